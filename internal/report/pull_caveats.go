package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

// caveats are all that stands against the work, the weightiest first.
func (p proposal) caveats() []group {
	return []group{
		{"It conflicts with " + p.code(p.Handoff.Base) + " in these files:", linesOf(p.Handoff.Conflicts, p.code)},
		{"It builds on these earlier commits, which the base lacks and so gets too:", p.earlierCommits()},
		{"Checks that did not pass:", p.ofPieces(p.failedChecks)},
		{"Criteria that are not shown to be met:", p.ofPieces(p.unmetCriteria)},
		{"Findings that stand:", p.ofPieces(p.standingFindings)},
		{"Findings that the author disputes:", p.disputedFindings()},
		{"What the tests do not show:", p.ofPieces(p.unprovenTests)},
		{"Acceptance tests:", p.ofPieces(p.acceptanceCaveats)},
		{"Flaky checks, which failed and then passed on the same files:", p.ofPieces(p.flakyChecks)},
		{"Changes to tests and checks, which could make one pass for the wrong reason:", p.ofPieces(p.suspects)},
		{"Changes outside the plan:", p.ofPieces(p.outOfPlan)},
		{"Other waivers:", p.otherWaivers()},
		{"Limits of the supervision:", p.supervisionCaveats()},
		{"Earlier rejections:", linesOf(verdictsOnHandoff(p.Record), p.rejection)},
	}
}

func linesOf[T any](items []T, line func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = line(item)
	}
	return lines
}

// earlierCommits is empty for a revision, which builds on the pull request itself.
func (p proposal) earlierCommits() []string {
	if p.Handoff.Revises() {
		return nil
	}
	lines := linesOf(p.Handoff.Subjects.Earlier, p.inline)
	if unlisted := p.Handoff.Subjects.Unlisted; unlisted > 0 {
		return append([]string{text.Count(unlisted, "older commit") + ", not listed here"}, lines...)
	}
	return lines
}

func (p proposal) waived(line, reason string) string {
	if reason == "" {
		return line
	}
	return line + " **Waived:** " + p.inline(reason)
}

func (p proposal) failedChecks(own piece) []string {
	return linesOf(without(own.receipts, run.Receipt.Passed), func(receipt run.Receipt) string {
		return p.waived(p.check(receipt)+" "+p.inline(CheckOutcome(receipt)+"."), receipt.Waiver)
	})
}

func (p proposal) flakyChecks(own piece) []string {
	return linesOf(without(own.receipts, func(r run.Receipt) bool { return !r.Flaky }), p.check)
}

func (p proposal) unmetCriteria(own piece) []string {
	return linesOf(without(own.criteria, isSatisfied), func(c build.Criterion) string {
		return p.waived(p.inline(capital(string(c.Status)))+": "+p.criterion(c), c.Waiver)
	})
}

func (p proposal) standingFindings(own piece) []string { return linesOf(own.findings, p.finding) }

func (p proposal) finding(f run.Statement) string {
	waiver, _ := run.Waived(p.Waivers, "", f.ID)
	return p.waived(fmt.Sprintf("**%s**: %s", f.Severity, p.inline(f.Title+places(f.Evidence))), waiver.Reason)
}

func (p proposal) disputedFindings() (lines []string) {
	if p.Supervision == nil {
		return nil
	}
	for _, f := range p.Supervision.Findings {
		if f.Status == supervise.FindingDisputed {
			lines = append(lines, p.finding(f.Statement)+" **Disputed:** "+p.inline(f.Reason))
		}
	}
	return lines
}

func (p proposal) unprovenTests(own piece) []string {
	proof := own.proof
	if proof == nil || proof.Status == build.Proven {
		return nil
	}
	line := p.inline(proof.Reason)
	if proof.Exemption != "" {
		exemption := proof.Exemption
		if p.Handoff.Revises() { // its plan is synod's own
			exemption = capital(strings.TrimPrefix(exemption, build.ExemptByPlan))
		}
		line += " **Exempt:** " + p.inline(exemption)
	}
	return []string{p.labelled(own, p.waived(line, proof.Waiver))}
}

func (p proposal) acceptanceCaveats(own piece) (lines []string) {
	tests := own.acceptance
	if tests == nil {
		return nil
	}
	if tests.Refusal != "" {
		lines = append(lines, "None were frozen, since "+p.inline(tests.Refusal+"."))
	}
	for _, path := range tests.Restored {
		lines = append(lines, "The author changed "+p.code(path)+", and it was put back.")
	}
	for _, question := range tests.Questions {
		answer := "**No answer.**"
		if question.Answer != nil {
			answer = "**Answer:** " + p.inline(*question.Answer)
		}
		lines = append(lines, p.inline(question.Text)+" "+answer)
	}
	if tests.Released != "" {
		const released = "**Released:** the tests of %s were not frozen, and did not have to pass. %s"
		lines = append(lines, fmt.Sprintf(released, p.code(tests.Check), p.inline(tests.Released)))
	}
	return linesOf(lines, func(line string) string { return p.labelled(own, line) })
}

func (p proposal) suspects(own piece) []string { return linesOf(own.suspects, p.inline) }

func (p proposal) outOfPlan(own piece) []string {
	return linesOf(own.outOfPlan, func(change build.OutOfPlanChange) string {
		return p.code(change.Path) + ": " + p.inline(change.Reason)
	})
}

// otherWaivers are those that no other caveat shows, and that are not about a stage which stays behind.
func (p proposal) otherWaivers() []string {
	others := without(p.Waivers, func(w run.Waiver) bool {
		shown := slices.ContainsFunc(p.pieces, func(own piece) bool { return own.shows(w.ID) })
		return shown || p.isOfOtherStage(w)
	})
	return linesOf(others, func(w run.Waiver) string { return p.code(w.ID) + ": " + p.inline(w.Reason) })
}

// shows reports whether one of the piece's caveats has the waiver of that id.
func (own piece) shows(id string) bool {
	return slices.ContainsFunc(own.receipts, func(r run.Receipt) bool { return r.Check == id && r.Waiver != "" }) ||
		hasCriterion(without(own.criteria, isSatisfied), id) ||
		slices.ContainsFunc(own.findings, func(f run.Statement) bool { return f.ID == id }) ||
		own.proof != nil && own.proof.Status != build.Proven && own.proof.Waiver != "" && id == build.ProofID ||
		own.acceptance != nil && own.acceptance.Released != "" && own.acceptance.Check == id
}

func (p proposal) isOfOtherStage(w run.Waiver) bool {
	return slices.ContainsFunc(p.Stages, func(s build.StageRecord) bool {
		ofStage := w.Stage == s.ID || strings.HasPrefix(w.ID, s.ID+".") || w.ID == build.AcceptanceCheck(s.ID)
		return ofStage && !slices.Contains(p.Handoff.Stages, s.ID)
	})
}

func (p proposal) supervisionCaveats() (lines []string) {
	s := p.Supervision
	if s == nil {
		return nil
	}
	if len(p.Seats.In(run.Auditor)) == 0 {
		lines = append(lines, "No auditor has held the work to its criteria.")
	}
	if s.Grounds == supervise.ByApproval {
		lines = append(lines, "No check proves the work. It was approved by hand.")
	}
	if standing := s.StandingDrift(s.ContractSHA256); len(standing) > 0 {
		last := standing[len(standing)-1]
		for _, drift := range last.Findings {
			found := "After turn %d the auditor found this drift, and no later drift audit has cleared it: %s"
			if last.Commit != p.Commit {
				found = "After turn %d the auditor found this drift. The work has changed since, and may no longer have it: %s"
			}
			lines = append(lines, fmt.Sprintf(found, last.Turn, p.inline(drift.Title)))
		}
	}
	if len(s.Undelivered) > 0 {
		lines = append(lines, fmt.Sprintf("The author did not get the last %s.", text.Count(len(s.Undelivered), "message")))
	}
	return lines
}

func (p proposal) rejection(j build.Rejection) string {
	return commitCode(j.Commit) + ": " + p.inline(j.Reason+".")
}
