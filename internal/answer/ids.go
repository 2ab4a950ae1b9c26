package answer

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
)

// FitIDs corrects the ids that an agent wrote in another letter case or in brackets, so that no verdict is lost to that.
func FitIDs(answer *run.Answer, asked []string) {
	for i := range answer.Votes {
		answer.Votes[i].ID = fitID(answer.Votes[i].ID, asked)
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
