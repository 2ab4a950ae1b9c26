package workflows

import (
	"slices"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/acceptance"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// withAcceptanceTests puts the writing of tests before the execution, in a run that has a seat for it.
func (b builder) withAcceptanceTests(write func(workflow.Context) error, phases []phase) []phase {
	if len(b.in.Seats.In(run.TestWriter)) == 0 {
		return phases
	}
	execution := slices.IndexFunc(phases, func(p phase) bool { return p.name == run.PhaseExecution })
	return slices.Insert(phases, execution, phase{run.PhaseTests, write})
}

func (b builder) testWriter() run.Seat { return b.in.Seats.In(run.TestWriter)[0] }

// releases are the waivers of acceptance tests.
func (b builder) releases() []run.Waiver {
	var releases []run.Waiver
	for _, waiver := range b.Waivers {
		if strings.HasPrefix(waiver.ID, build.AcceptancePrefix) {
			releases = append(releases, waiver)
		}
	}
	return releases
}

// writeTests is one turn of the test writer's, and synod's run of what it wrote.
// The phase comes again until the tests are frozen, or the user has released them.
func (b builder) writeTests(ctx workflow.Context) error {
	tests := &b.Build.Acceptance
	if _, released := run.Waived(b.Waivers, b.Build.Stage, build.AcceptanceCheck(b.Build.Stage)); released {
		return nil
	}
	b.next = b.Phase
	if tests.Draft == "" && !b.draftTests(ctx) {
		return nil
	}
	if tests.Draft != "" && !b.freezeTests(ctx) {
		return nil
	}
	draft := tests.Draft
	tests.Draft = ""
	switch {
	case tests.Refusal == "":
		b.takeTests(ctx, draft)
	case tests.Turns >= build.WriterTurns:
		b.askAboutTests(ctx)
	}
	return nil
}

// draftTests gives the test writer a turn, and reports whether that has left a draft or a refusal.
func (b builder) draftTests(ctx workflow.Context) bool {
	tests := &b.Build.Acceptance
	req := b.writingRequest(b.testWriter(), run.KindTests)
	if tests.Turns > 0 {
		req.reason = agent.AfterFeedback
	}
	// After a refusal the writer finds its files as it left them, unless it has broken its checkout.
	step := activities.Step{Seat: req.seat.Name, Keep: tests.Turns > 0 && tests.Refusal != acceptance.BrokeCheckout}
	if !b.setUpFor(ctx, step) {
		return false
	}
	b.dropGaps(run.KindTests)
	answered := b.askAlone(ctx, req)
	*tests = build.AcceptanceState{Turns: tests.Turns + 1, Call: req.call}
	switch {
	case req.code == run.CodeViolation:
		tests.Refusal = acceptance.BrokeCheckout
		return true
	case !answered:
		tests.Refusal = acceptance.NoAnswer
		b.giveUpOnTests()
		return false
	}
	committed, done := b.makeCommit(ctx, req.seat.Name, &req.call)
	tests.Draft = committed.Commit
	if done && tests.Draft == "" {
		tests.Refusal = acceptance.NoFile
	}
	return done
}

// freezeTests runs the draft's command where the checks run, and reports false if it could not.
func (b builder) freezeTests(ctx workflow.Context) bool {
	tests := &b.Build.Acceptance
	ready := false
	tried, err := retryIfLost(func() (activities.Freezing, error) {
		ready = b.mayStart(ctx) && b.setUpFor(ctx, activities.Step{Commit: tests.Draft})
		if !ready {
			return activities.Freezing{}, nil
		}
		request := activities.FreezeRequest{Step: b.step("acceptance", ""), Call: tests.Call, Again: tests.Turns > 1}
		request.Commit = tests.Draft
		return execute(ctx, activities.FreezeTests, b.summary(), request)
	})
	tests.Refusal = tried.Refusal
	tests.Receipt = tried.Receipt
	return ready && !b.handleObstacle(ctx, control.Obstacle{}, err)
}

// takeTests makes the frozen tests the commit on which the executor starts, and which its own commit replaces.
func (b builder) takeTests(ctx workflow.Context, commit string) {
	b.Build.MoveTo(commit)
	if b.branch(ctx, commit, "") && b.Build.Purpose == build.OfContract {
		b.Result = commit
	}
	b.next = run.PhaseExecution
}

// askAboutTests leaves it to the user whether the writer tries again or the work goes on without tests.
func (b builder) askAboutTests(ctx workflow.Context) {
	if b.in.Policy.Unattended {
		b.giveUpOnTests()
		return
	}
	question := acceptance.Unusable(b.testWriter().Name, b.Build.Stage, b.Build.Acceptance)
	b.changeControls(ctx, control.Change{Asks: []run.Question{question}})
	asked := b.Asked(question.Text)
	if asked == nil { // the run has been halted, or has no room for another question
		b.giveUpOnTests()
		return
	}
	b.waitFor(ctx, control.Wait{For: run.ForAnswer, Question: asked.ID})
}

func (b builder) giveUpOnTests() {
	b.fail(b.testWriter().Name + " wrote no usable acceptance tests, since " + b.Build.Acceptance.Refusal)
}
