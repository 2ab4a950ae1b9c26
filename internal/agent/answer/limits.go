package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
)

// limit holds an answer to what a history can keep. The agent is first asked to choose what matters.
// An answer that is still too large is cut down, and keeps the rest as its excess.
func (f Form) limit(answer agent.Answer) (agent.Answer, error) {
	if !f.repaired {
		return answer, f.checkLimits(answer)
	}
	answer = f.CutFindings(answer)
	var short, long []run.Question
	for _, q := range answer.Questions {
		if tooLong(q) {
			long = append(long, q)
		} else {
			short = append(short, q)
		}
	}
	kept, surplus := keepFirst(short, run.MaxQuestions, blockingFirst)
	answer.Questions, answer.Excess.Questions = kept, slices.Concat(long, surplus)
	return answer, nil
}

// CutFindings moves the least severe findings into the answer's excess, if it has too many.
func (f Form) CutFindings(answer agent.Answer) agent.Answer {
	kept, surplus := keepFirst(answer.Findings, f.maxFindings, mostSevereFirst)
	answer.Findings, answer.Excess.Findings = kept, slices.Concat(answer.Excess.Findings, surplus)
	return answer
}

func (f Form) checkLimits(answer agent.Answer) error {
	const tooMany = "the answer has %d %s; keep the %d that matter most"
	if len(answer.Findings) > f.maxFindings {
		return fmt.Errorf(tooMany, len(answer.Findings), "findings", f.maxFindings)
	}
	if len(answer.Questions) > run.MaxQuestions {
		return fmt.Errorf(tooMany, len(answer.Questions), "questions", run.MaxQuestions)
	}
	i := slices.IndexFunc(answer.Questions, tooLong)
	if i >= 0 {
		return fmt.Errorf("question %d must have at most %d bytes with its options", i+1, run.MaxQuestionSize)
	}
	return nil
}

func tooLong(q run.Question) bool {
	return len(q.Text)+len(strings.Join(q.Options, `","`)) > run.MaxQuestionSize
}

// keepFirst leaves the order alone unless there are too many.
func keepFirst[T any](items []T, most int, order func(a, b T) int) (kept, rest []T) {
	if len(items) <= most {
		return items, nil
	}
	slices.SortStableFunc(items, order)
	return items[:most:most], items[most:]
}

func mostSevereFirst(a, b run.Statement) int {
	return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
}

func blockingFirst(a, b run.Question) int {
	switch {
	case a.Blocking == b.Blocking:
		return 0
	case a.Blocking:
		return -1
	default:
		return 1
	}
}
