package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// prover has the steps by which a finding gets a test and a fix. Whatever goes wrong in them makes the proof
// inconclusive, and leaves the finding and the run as they were.
type prover struct{ *runner }

// prove makes the proofs one at a time, so that their tests cannot starve each other into a timeout.
func (p prover) prove(ctx workflow.Context) error {
	for len(p.ProofRequests) > 0 && p.halted == nil {
		request := p.ProofRequests[0]
		p.ProofRequests = p.ProofRequests[1:]
		p.proveAll(ctx, request)
	}
	return nil
}

func (p prover) proveAll(ctx workflow.Context, request control.Reverify) {
	for _, id := range consensus.ToProve(p.Cases, request.Findings, p.in.Policy.Proofs.Most) {
		if !p.mayStart(ctx) {
			return
		}
		if obstacle := p.obstacle(ctx); obstacle != "" {
			p.AddNote("No further proof was tried, since %s.", obstacle)
			return
		}
		i := slices.IndexFunc(p.Cases, func(c analysis.Case) bool { return c.ID == id })
		p.proveCase(ctx, &p.Cases[i], request.Note)
		p.changed()
	}
}

// obstacle says why no proof can be begun.
func (p prover) obstacle(ctx workflow.Context) string {
	switch {
	case len(p.provers()) == 0:
		return "no worker is left that can write one"
	case isPast(ctx, p.until()):
		return "the deadline is near"
	default:
		return p.finalBudgetObstacle(ctx)
	}
}

// until leaves the end of the deadline for the summary and for posting the review. It is zero if there is none.
func (p prover) until() time.Time {
	if p.Deadline.IsZero() {
		return time.Time{}
	}
	return p.Deadline.Add(-min(p.in.Policy.Deadline/5, 10*time.Minute))
}

// isPast is false for the zero time, which stands for no limit.
func isPast(ctx workflow.Context, limit time.Time) bool {
	return !limit.IsZero() && !now(ctx).Before(limit)
}

// timeUntil is zero only for the zero time, since a call or command takes that for no limit.
func timeUntil(ctx workflow.Context, limit time.Time) time.Duration {
	if limit.IsZero() {
		return 0
	}
	return max(limit.Sub(now(ctx)), time.Second)
}

// provers are the workers that have answered so far. The calling agent is none, since its writes cannot be checked.
func (p prover) provers() run.Seats {
	return slices.DeleteFunc(p.workersLeft(), func(seat run.Seat) bool { return seat.Runner == run.RunnerNative })
}

func (p prover) workersLeft() run.Seats {
	return slices.DeleteFunc(p.in.Seats.In(run.Worker), func(seat run.Seat) bool { return p.excluded(seat.Name) })
}

// proverOf prefers a seat that has raised the finding, unless that has made the last attempt.
func (p prover) proverOf(c analysis.Case) run.Seat {
	seats := p.provers()
	rank := func(seat run.Seat) int {
		switch {
		case seat.Name == c.Proof.Call.Worker:
			return 2
		case slices.Contains(consensus.Raisers(c), seat.Name):
			return 0
		default:
			return 1
		}
	}
	return slices.MinFunc(seats, func(a, b run.Seat) int { return cmp.Compare(rank(a), rank(b)) })
}

// proveCase publishes the result only at its end, so that the prover is shown the attempt before.
func (p prover) proveCase(ctx workflow.Context, c *analysis.Case, note string) {
	p.Proofs++
	req := p.optionalRequest(p.proverOf(*c), run.KindProve, c.ID)
	req.round = p.Proofs
	req.subject.Note = note
	result := analysis.ProofResult{
		Status: analysis.Inconclusive, Call: run.CallKey{Worker: req.seat.Name, Kind: run.KindProve, Round: req.round},
	}
	progress, err := p.writeAndTry(ctx, req)
	if progress.File.Path != "" {
		result = analysis.ProofResult{
			Status: progress.Status, Origin: progress.Origin, Call: req.call, File: progress.File, Ran: progress.Ran,
		}
	}
	switch {
	case err != nil && p.halted != nil:
		result.Reason = "The run ended before the proof did."
	case err != nil:
		result.Reason = fmt.Sprintf("The proof was cut off: %s.", cause(err))
	case progress.NeedsVoter:
		p.judge(ctx, c.ID, &result)
	}
	if result.Strength() >= c.Proof.Strength() {
		c.Proof = result
	}
}

// optionalRequest is for a call about one case, without which the run can end well.
func (p prover) optionalRequest(seat run.Seat, kind run.Kind, id string) *callRequest {
	req := newRequest(seat, kind)
	req.subject.Cases = []string{id}
	req.optional = true
	req.until = p.until()
	return req
}

// writeAndTry returns the proof as far as it has come, also with an error.
func (p prover) writeAndTry(ctx workflow.Context, req *callRequest) (progress activities.ProofProgress, err error) {
	req.restore = func(ctx workflow.Context) {
		step := p.step("setup", req.seat.Name, "")
		step.Keep = true
		_ = p.setUp(ctx, step) // the call restores a checkout that is still missing
	}
	p.setUpForReading(ctx, req.seat.Name, fmt.Sprint("proof.", p.Proofs))
	if !p.hasSetUp() {
		if err := p.setUp(ctx, p.step("setup", req.seat.Name, "")); err != nil {
			return progress, err
		}
	}
	req.setUp = p.hasSetUp()
	answered := p.askAlone(ctx, req)
	// synod runs the tests itself, so it does not matter whether the prover's tools worked.
	p.Gaps = slices.DeleteFunc(p.Gaps, func(g state.Gap) bool { return g.Blind && g.Call.SameRequest(req.call) })
	if !answered {
		return progress, fmt.Errorf("%s gave no usable answer", req.seat.Name)
	}
	split := activities.ProofRequest{Step: p.step("split", req.seat.Name, ""), Call: req.call}
	progress, err = execute(ctx, activities.SplitProof, "finding "+req.subject.Cases[0], split)
	for err == nil && progress.Next != "" {
		var next activities.ProofProgress
		next, err = retryIfLost(func() (activities.ProofProgress, error) { return p.try(ctx, progress) })
		if err == nil {
			progress = next
		}
	}
	return progress, err
}

// try restores the checkout first, so that no trial sees what another has left.
func (p prover) try(ctx workflow.Context, progress activities.ProofProgress) (activities.ProofProgress, error) {
	if !p.mayStart(ctx) || isPast(ctx, p.until()) {
		return progress, errors.New("the deadline is near")
	}
	if err := p.setUp(ctx, p.step("setup", "", progress.Next)); err != nil {
		return progress, err
	}
	request := activities.TrialRequest{Step: p.step("trial", "", progress.Next), Attempt: progress.File}
	request.Time = timeUntil(ctx, p.until())
	return execute(ctx, activities.TryProof, fmt.Sprintf("proof %d on %.10s", p.Proofs, progress.Next), request)
}

// step is on that commit or, with none, on the snapshot.
func (p prover) step(what, seat, commit string) activities.Step {
	step := builder{runner: p.runner}.step(what, seat)
	step.Commit = commit
	step.Bare = !p.hasSetUp()
	return step
}

func (p prover) setUp(ctx workflow.Context, step activities.Step) error {
	obstacle, err := execute(ctx, activities.Setup, fmt.Sprint("for proof ", p.Proofs), step)
	if err == nil && obstacle.Detail != "" {
		return errors.New(obstacle.Detail)
	}
	return err
}

// judge has a voter read the output, if possible another than the prover. Its vote is on the proof, not on the case.
func (p prover) judge(ctx workflow.Context, id string, result *analysis.ProofResult) {
	seats := p.workersLeft()
	if len(seats) == 0 || isPast(ctx, p.until()) {
		return
	}
	other := slices.IndexFunc(seats, func(seat run.Seat) bool { return seat.Name != result.Call.Worker })
	p.Round++
	req := p.optionalRequest(seats[max(other, 0)], run.KindReverify, id)
	req.round = p.Round
	req.subject.Proof = result.File
	answered := p.askAlone(ctx, req)
	p.Gaps = slices.DeleteFunc(p.Gaps, func(g state.Gap) bool { return g.Call.SameRequest(req.call) })
	if !answered {
		return
	}
	result.Judge = req.call
	confirms := func(b analysis.Ballot) bool { return b.Case == id && b.Counts() && b.Verdict == run.Confirm }
	if slices.ContainsFunc(req.reply.Ballots, confirms) {
		result.Status = analysis.Proven
	}
}
