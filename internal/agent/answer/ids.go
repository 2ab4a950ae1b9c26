package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// FitIDs corrects the ids that an agent wrote in another letter case or in brackets, so that no verdict is lost.
func FitIDs(answer *agent.Answer, asked []string) {
	for i := range answer.Votes {
		answer.Votes[i].ID = fitID(answer.Votes[i].ID, asked)
	}
	for i := range answer.Findings {
		answer.Findings[i].Corrects = fitID(answer.Findings[i].Corrects, asked)
	}
	for _, verdicts := range [][]run.Assessment{answer.Criteria, answer.Rules} {
		for i := range verdicts {
			verdicts[i].ID = fitID(verdicts[i].ID, asked)
		}
	}
}

// fitID leaves an id as it is unless it can mean only one.
func fitID(written string, asked []string) string {
	if slices.Contains(asked, written) {
		return written
	}
	bare := strings.Trim(written, "[]` ")
	var meant []string
	for _, id := range asked {
		if strings.EqualFold(id, bare) || strings.EqualFold(id, run.RulePrefix+bare) {
			meant = append(meant, id)
		}
	}
	if len(meant) != 1 {
		return written
	}
	return meant[0]
}

// CheckIDs refuses an answer that has a verdict under an id that was not asked about, and none for one that was.
// The first was most likely meant for the second.
func CheckIDs(answer agent.Answer, asked []string) error {
	var written []string
	for _, vote := range answer.Votes {
		written = append(written, vote.ID)
	}
	for _, verdict := range answer.Criteria {
		written = append(written, verdict.ID)
	}
	unknown, missing := without(written, asked), without(asked, written)
	if len(unknown) == 0 || len(missing) == 0 {
		return nil
	}
	const most = 20
	return fmt.Errorf("the answer has verdicts under ids that were not asked about (%s), and none for %s; "+
		"use the ids exactly as they were given", text.Clip(text.Capped(unknown, most), 1000), text.Capped(missing, most))
}

func without(ids, others []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(others, id) })
}

// Harshest keeps one verdict for each id. A model may judge a criterion in parts, and then the worst part decides.
func Harshest(verdicts []run.Assessment) []run.Assessment {
	order := []run.RuleStatus{run.RuleSatisfied, run.RuleNotApplicable, run.RuleUnverified, run.RuleFailed}
	var kept []run.Assessment
	for _, verdict := range verdicts {
		i := slices.IndexFunc(kept, func(other run.Assessment) bool { return other.ID == verdict.ID })
		switch {
		case i < 0:
			kept = append(kept, verdict)
		case slices.Index(order, verdict.Status) >= slices.Index(order, kept[i].Status):
			kept[i] = verdict
		}
	}
	return kept
}
