package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// proofs are what synod has itself seen of the work.
func (p proposal) proofs() []group {
	return []group{
		{"These checks passed:", p.passedChecks()},
		{"The new tests were also run without the change:", p.ofPieces(p.provenTests)},
		{"Acceptance tests came first:", p.ofPieces(p.acceptanceTests)},
	}
}

// passedChecks has each command once, with the last commit on which it ran.
func (p proposal) passedChecks() []string {
	var last []run.Receipt
	for _, own := range p.pieces {
		for _, receipt := range own.receipts {
			last = slices.DeleteFunc(last, func(r run.Receipt) bool { return r.Command == receipt.Command })
			last = append(last, receipt)
		}
	}
	var lines []string
	for _, receipt := range last {
		if receipt.Passed() && !receipt.Flaky && receipt.Check != build.MarkersCheck {
			lines = append(lines, p.check(receipt))
		}
	}
	return lines
}

// check names a hook instead of giving its command, which is a path on the user's machine.
func (p proposal) check(receipt run.Receipt) string {
	command := receipt.Command
	if strings.HasPrefix(receipt.Check, build.HookPrefix) || receipt.Check == build.MarkersCheck {
		command = receipt.Check
	}
	return p.code(command) + " on " + commitCode(receipt.Commit)
}

func (p proposal) provenTests(own piece) []string {
	if own.proof == nil || own.proof.Status != build.Proven {
		return nil
	}
	return []string{p.labelled(own, p.inline(own.proof.Reason))}
}

func (p proposal) acceptanceTests(own piece) []string {
	tests := own.acceptance
	if tests == nil || tests.Refusal != "" {
		return nil
	}
	var files []string
	for _, path := range tests.Paths() {
		files = append(files, p.code(path))
	}
	line := fmt.Sprintf("%s wrote %s before the work.", p.inline(tests.Worker), text.Capped(files, 10))
	if tests.Before != nil && tests.Before.Tests != nil {
		line += fmt.Sprintf(" At that point %s %s.", p.code(tests.Command), p.inline(beforeWork(*tests.Before)))
	}
	return []string{p.labelled(own, line)}
}

// metCriteria leaves out a criterion that is unmet for any stage.
func (p proposal) metCriteria() string {
	var unmet []build.Criterion
	for _, own := range p.pieces {
		unmet = append(unmet, without(own.criteria, isSatisfied)...)
	}
	met := p.ofPieces(func(own piece) (lines []string) {
		for _, criterion := range own.criteria {
			if !hasCriterion(unmet, criterion.ID) && !slices.ContainsFunc(criterion.Assessments, isNotApplicable) {
				lines = append(lines, p.criterion(criterion))
			}
		}
		return lines
	})
	if len(met) == 0 {
		return ""
	}
	return writeGroups([]group{{"An agent read the code and found these criteria met:", met}})
}

func isSatisfied(c build.Criterion) bool { return c.Status == run.RuleSatisfied }

func isNotApplicable(a run.Assessment) bool { return a.Status == run.RuleNotApplicable }

func (p proposal) criterion(c build.Criterion) string {
	whole := cmp.Or(c.Text, c.ID)
	return p.inline(cmp.Or(firstLine(whole), whole))
}
