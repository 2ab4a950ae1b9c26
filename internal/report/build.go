package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

func buildHeadline(r *record.Record) string {
	if r.Type == run.TypePlanning && r.Plan != nil && r.Plan.Approval != nil {
		return " · approved"
	}
	count := map[build.StageState]int{}
	for _, stage := range r.Stages {
		count[stage.State]++
	}
	line := ""
	for _, state := range []build.StageState{build.StageVerified, build.StageFailed, build.StageBlocked} {
		if n := count[state]; n > 0 {
			line += fmt.Sprintf(" · %d of %d stages %s", n, len(r.Stages), state)
		}
	}
	if s := r.Supervision; s != nil {
		line += strings.TrimSuffix(" · "+text.Count(s.Turns, "turn")+" · "+string(s.Grounds), " · ")
	}
	if r.Verification != nil {
		line += " · " + string(r.Verification.Verdict)
	}
	return line
}

// CheckOutcome says in a word or two how a check went.
func CheckOutcome(receipt run.Receipt) string {
	switch {
	case receipt.Flaky:
		return "passed, flaky"
	case receipt.Passed():
		return "passed"
	case receipt.ExitCode == 0:
		return "did not pass, because " + receipt.Tests.Reason
	case receipt.TimedOut:
		return "timed out"
	default:
		return fmt.Sprintf("failed with exit code %d", receipt.ExitCode)
	}
}

// build writes what a run has planned, built and verified: the result first, the plan last.
func (d *document) build(r *record.Record) {
	d.work(r)
	d.plannedWork(r)
}

func (d *document) work(r *record.Record) {
	if r.Branch != nil {
		d.add(fmt.Sprintf("The result is the branch %s, at %s.", code(*r.Branch), commitCode(r.Commit)))
	}
	if r.Handoff != nil {
		d.handoff(r)
	}
	if r.Following != nil {
		d.following(r.Following)
	}
	if r.Supervision != nil {
		d.supervision(r)
	}
	if v := r.Verification; v != nil {
		d.add(fmt.Sprintf("## Final verification of %s: %s", commitCode(v.Commit), v.Verdict))
		d.judgement(finalReceipts(r), r.Criteria, v.Findings, v.Suspects)
	}
	for _, stage := range r.Stages {
		if r.Type != run.TypePlanning {
			d.stage(stage)
		}
	}
	d.rejections(r)
	d.section("Waivers", bullets(r.Waivers, waiverLine))
	if len(r.Baseline) > 0 {
		d.add("## Checks on the starting commit, " + commitCode(r.Baseline[0].Commit))
		d.receipts(r.Baseline)
	}
}

func (d *document) plannedWork(r *record.Record) {
	if r.Plan != nil && r.RunType().Plans {
		d.plan(r.ID, r.Plan)
	}
}

func waiverLine(w run.Waiver) string {
	return code(strings.TrimSpace(w.ID+" "+w.Stage)) + ": " + inline(w.Reason)
}

func commitCode(commit string) string { return code(short(commit)) }

func (d *document) stage(s build.StageRecord) {
	d.add("## " + inline(fmt.Sprintf("Stage %s: %s", s.ID, s.State)))
	facts := []string{inline(s.Title)}
	if s.Commit != "" {
		facts = append(facts, fmt.Sprintf("%s on %s", commitCode(s.Commit), code(s.Branch)))
	}
	if s.Attempts > 1 {
		facts = append(facts, fmt.Sprint(s.Attempts, " attempts"))
	}
	d.add(strings.Join(facts, " · "), inline(capital(s.Reason)))
	d.hasKept(s)
	d.stageMessages(s.Messages)
	if s.Commit != "" {
		d.judgement(s.Receipts, s.Criteria, s.Findings, s.Suspects)
		d.testProof(s.Proof)
	}
	d.acceptance(s.Acceptance, s.Proof)
	d.outOfPlan(s.OutOfPlan)
	d.executorsWords(s.Summaries, s.Carry)
}

// executorsWords shows why an executor stopped and what it warns of. Nobody has checked these words.
func (d *document) executorsWords(summaries, notes []string) {
	d.list("What the executor says, which nobody has checked:", bullets(slices.Concat(summaries, notes), inline))
}

// finalReceipts are those of the run's final verification.
func finalReceipts(r *record.Record) []run.Receipt {
	return slices.DeleteFunc(slices.Clone(r.Receipts), func(c run.Receipt) bool {
		return c.Commit != r.Verification.Commit || c.Stage != ""
	})
}

func (d *document) outOfPlan(changes []build.OutOfPlanChange) {
	d.list("Changed outside the plan:", bullets(changes, func(e build.OutOfPlanChange) string {
		return code(e.Path) + ": " + inline(e.Reason)
	}))
}

func (d *document) judgement(
	receipts []run.Receipt, criteria []build.Criterion, findings []run.Member, suspects []string,
) {
	d.receipts(receipts)
	if d.medium == onScreen {
		criteria = d.countSatisfied(criteria)
	}
	d.add(table([]string{"criterion", "status", "text", "why"}, criteria, func(c build.Criterion) []string {
		status := string(c.Status)
		if c.Waiver != "" {
			status += ", waived"
		}
		title, _, _ := strings.Cut(c.Text, "\n")
		return []string{c.ID, status, title, ruleReasons(c.Ruling)}
	}))
	d.list("The verifiers' findings:", bullets(findings, identified))
	d.suspects(suspects)
}

// countSatisfied gives those criteria one line, and returns the others.
func (d *document) countSatisfied(criteria []build.Criterion) []build.Criterion {
	others := without(criteria, func(c build.Criterion) bool { return c.Status == run.RuleSatisfied })
	if len(criteria) > 0 {
		d.add(fmt.Sprintf("Criteria satisfied: %d of %d.", len(criteria)-len(others), len(criteria)))
	}
	return others
}

func (d *document) suspects(suspects []string) {
	d.list("Changes that could make a check pass for the wrong reason:", bullets(suspects, inline))
}

func raised(m run.Member) string {
	return fmt.Sprintf("**%s**, %s", m.Severity, inline(m.Worker+": "+m.Title+". "+m.Detail+places(m.Evidence)))
}

func (d *document) receipts(receipts []run.Receipt) {
	d.add(bullets(receipts, func(r run.Receipt) string {
		line := fmt.Sprintf("**%s**: %s (check %s, sandbox: %s)",
			inline(CheckOutcome(r)), code(r.Command), code(r.Check), r.Sandbox)
		if r.Waiver != "" {
			line += ", waived"
		}
		return line
	}))
	for _, r := range receipts {
		if !r.Passed() {
			d.add(codeBlock(transcript(&r)))
		}
	}
}
