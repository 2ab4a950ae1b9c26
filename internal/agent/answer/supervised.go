package answer

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

// supervised gives the fields of a turn's answer and of an audit's.
func supervised(policy run.Policy, kind run.Kind) []shape {
	summary := must(str("summary", "What you did and what you conclude."))
	if kind == run.KindVerify {
		repeated := str("id", "The id of the earlier finding that this repeats, or empty.")
		return []shape{assessments("criteria", "One entry for each criterion."), findings(nil, repeated), summary}
	}
	fields := []shape{
		list("disputes", "The auditor's findings that are wrong.", object(
			must(str("id", "")), str("reason", ""),
			evidence("evidence", "Quotes that show it. A dispute without one is ignored."),
		)),
		list("ruledOut", "What you tried in this turn that cannot work, so that nobody tries it again.", object(
			must(str("approach", "In one line.")), str("reason", "What you saw."),
			evidence("evidence", "Quotes of the code that it depends on."),
		)),
		loosely(texts("carry", "What a later turn must not forget.")),
		str("commitMessage", "A message for all the work so far, or empty to keep the last."),
	}
	if policy.Handoff {
		fields = append(fields, pullText("For the pull request that all the work so far will become. "+
			"An empty text keeps the last."))
	}
	return append(fields,
		questions(), must(str("summary", executorsSummary)),
		shape{name: "done", kind: typeBoolean, about: "True only if you believe that every criterion is met."},
	)
}

func (r *reader) readTurn(top members, answer *agent.Answer) {
	answer.Done = pick[bool](r, top, "done")
	answer.PullRequest = r.pullText(top)
	answer.Disputes = each(r, top, "disputes", r.opinion)
	answer.RuledOut = each(r, top, "ruledOut", func(m members) supervise.DeadEnd {
		return supervise.DeadEnd{
			Approach: text.Line(pick[string](r, m, "approach")),
			Reason:   pick[string](r, m, "reason"),
			Evidence: r.evidence(m, "evidence"),
		}
	})
}

// advice makes a question of the advice to ask.
func (r *reader) advice(top members) agent.Answer {
	answer := agent.Answer{
		Advice:  pick[supervise.Advice](r, top, "verdict"),
		Summary: strings.TrimSpace(pick[string](r, top, "reason")),
	}
	if answer.Advice == supervise.AdviseAsk {
		// An opinion gets no turn to repair, so a long question is clipped. The summary has all of it.
		words := text.Clip(answer.Summary, run.MaxQuestionSize/utf8.UTFMax)
		answer.Questions = []run.Question{{Text: cmp.Or(words, "How is the work to go on?"), Blocking: true}}
	}
	return answer
}
