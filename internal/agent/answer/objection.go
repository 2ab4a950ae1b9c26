package answer

import (
	"errors"
	"regexp"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
)

// An answer that cannot be read may still plainly object to the work. Asking again must not make that go away.

var (
	seriousInJSON = regexp.MustCompile(`(?i)"severity\\?"\s*:\s*\\?"(?:critical|high|blocker|major|severe|fatal|error)`)
	// plainlySerious leaves out the words of seriousInJSON that an agent may fairly repair to "medium".
	plainlySerious = regexp.MustCompile(`(?i)"severity\\?"\s*:\s*\\?"(?:critical|high|blocker|fatal)`)
	failedInJSON   = regexp.MustCompile(`(?i)"status\\?"\s*:\s*\\?"fail`)
)

// Objects reports whether an answer that could not be used has a serious finding or a failed criterion.
// What stands only in its summary or in a draft does not count, since the agent may have meant its last word.
func (f Form) Objects(said string) bool {
	finding, failure := f.objections(said)
	return finding || failure
}

func (f Form) objections(said string) (finding, failure bool) {
	f.repaired = false
	_, err := f.Parse(said)
	if errors.Is(err, errBesideAnswer) || !f.asksForFindings() {
		return false, false
	}
	return seriousInJSON.MatchString(said), f.kind == run.KindVerify && failedInJSON.MatchString(said)
}

// CheckRepair refuses a repaired answer that has lost what the one before it objected to.
func (f Form) CheckRepair(before string, repaired agent.Answer) error {
	finding, failure := f.objections(before)
	failed := slices.ContainsFunc(repaired.Criteria, func(a run.Assessment) bool { return a.Status == run.RuleFailed })
	switch {
	case finding && len(repaired.Findings) == 0:
		return errors.New("the answer that could not be read had a serious finding, and the repaired one has no finding")
	case finding && plainlySerious.MatchString(before) && !slices.ContainsFunc(repaired.Findings, run.Statement.Serious):
		return errors.New("the answer that could not be read had a serious finding, " +
			"and the repaired one has only lesser ones")
	case failure && !failed:
		return errors.New("the answer that could not be read failed a criterion, and the repaired one fails none")
	default:
		return nil
	}
}
