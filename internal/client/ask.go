package client

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// Question is what the user wants to know about a finding.
type Question struct {
	// Finding is an id, or the start of one.
	Finding, Text string
	// Seat is the one to ask. Empty means one that has raised the finding.
	Seat string
	// Budget is what the question may cost. The zero value means what is left of the run's budget.
	Budget run.Amount
}

func (q Question) check() error {
	switch {
	case strings.TrimSpace(q.Text) == "":
		return fault.Usage("the question has no text").Next("write it after the finding's id, in quotes")
	case len(q.Text) > run.MaxSignalText:
		return fault.Usage("the question is longer than %d KB", run.MaxSignalText>>10).Next("keep what matters most")
	case !run.ValidAmount(q.Budget.USD) || !run.ValidAmount(q.Budget.Tokens):
		return fault.Usage("a budget must be above zero, and at most %d", run.MaxNumber).Next("give such a number")
	default:
		return nil
	}
}

// Ask puts a question about a finding to a seat of a run that has ended, and returns it while it is pending.
// The run stays closed, and nothing that it has settled can change.
func (r *Run) Ask(ctx context.Context, q Question) (analysis.Asked, error) {
	if err := q.check(); err != nil {
		return analysis.Asked{}, err
	}
	if err := store.CheckRoom(r.Dir); err != nil {
		return analysis.Asked{}, err
	}
	unlock, err := store.Lock(ctx, r.Path(amendLock))
	if err != nil {
		return analysis.Asked{}, err
	}
	defer unlock()
	progress, err := r.prepareQuestion(ctx, q)
	if err != nil {
		return analysis.Asked{}, err
	}
	if err := r.awaitReopening(ctx); err != nil {
		return analysis.Asked{}, err
	}
	var published *record.Record
	err = r.launch(ctx, progress, func(ctx context.Context) (err error) {
		if err := r.forgetStop(); err != nil {
			return err
		}
		published, err = recorder.Update(ctx, r.Folder, "", progress)
		return err
	})
	if err != nil {
		return analysis.Asked{}, err
	}
	return r.numbered(published, progress.Ask.Number)
}

// prepareQuestion stores what the question's calls are about, and returns the state that its workflow starts from.
func (r *Run) prepareQuestion(ctx context.Context, q Question) (*state.Progress, error) {
	current, err := r.Record()
	if err != nil {
		return nil, err
	}
	if !current.State.Closed() {
		return nil, fault.Usage("run %s has not ended, and its seats take questions only then", r.ID).
			Next("%s", current.Next())
	}
	if err := checkNotAsking(current); err != nil {
		return nil, err
	}
	root, err := r.Progress()
	if err != nil {
		return nil, err
	}
	s, err := subjectOf(current, q.Finding)
	if err != nil {
		return nil, err
	}
	seat, err := s.seatFor(r.Spec.Seats, root.LeftOut, q.Seat)
	if err != nil {
		return nil, err
	}
	progress := state.New(state.StartPoint{Base: s.base, Commit: s.commit})
	progress.Phase = run.PhaseAsk
	progress.Build.Stage = s.stage
	progress.Unfurnished = root.Unfurnished
	progress.StandIns = root.StandIns
	progress.Budget.Limit, err = r.allowance(current.Budget, q.Budget)
	if err != nil {
		return nil, err
	}
	progress.Ask = &state.Ask{
		Number: recorder.LastAskNumber(r.Folder) + 1, Finding: s.ID, Worker: seat.Name, AskedAt: time.Now().UTC(),
	}
	if call, found := conversationAbout(r.Folder, current, s, seat.Name); found {
		progress.Ask.Follows = &call
	}
	input := questionInput(current, s, seat.Name, q.Text)
	input.Answers = slices.Concat(r.Spec.Answers, root.Answers())
	if err := secret.Within(r.secrets(ctx).Known, &input); err != nil {
		return nil, err
	}
	progress.Ask.Input, err = store.PutByContent(r.Folder, store.CallInputsDir, input)
	return progress, err
}

// checkNotAsking refuses further calls while a question has the run's workflow id.
func checkNotAsking(current *record.Record) error {
	pending, asking := current.Asking()
	if !asking {
		return nil
	}
	return fault.Usage("%s is still answering a question about finding %s", pending.Worker, pending.Finding).
		Next("wait for it with `synod watch %[1]s`, or end it with `synod cancel %[1]s`; then try again", current.ID)
}

// allowance is what a question may cost.
func (r *Run) allowance(ofRun control.Budget, own run.Amount) (run.Amount, error) {
	if own != (run.Amount{}) {
		return own, nil
	}
	if obstacle := ofRun.Obstacle(); obstacle != "" {
		return own, fault.Usage("the budget of run %s allows no further call: %s", r.ID, obstacle).
			Next("give the question its own, with `synod ask --budget-usd DOLLARS` or `--budget-tokens N`")
	}
	return ofRun.Left(), nil
}

func questionInput(current *record.Record, s subject, seat, question string) agent.CallInput {
	item := s.Settled()
	item.Receipt = s.Receipt
	item.Proven = s.Proven()
	input := agent.CallInput{Brief: current.Brief, Finding: &item, Proof: s.Proof}
	input.Ask = agent.AskInput{Question: strings.TrimSpace(question), Seat: seat, RaisedBy: s.RaisedBy}
	for _, vote := range s.Votes {
		vote.Evidence = run.WithoutExcerpts(vote.Evidence)
		input.Ask.Votes = append(input.Ask.Votes, vote)
	}
	for _, earlier := range current.AskedAbout(s.ID) {
		if earlier.Status == analysis.AskAnswered {
			earlier.Evidence = run.WithoutExcerpts(earlier.Evidence)
			input.Ask.Earlier = append(input.Ask.Earlier, earlier)
		}
	}
	return input
}

// AwaitAnswer returns the question with that number once it is no longer pending.
func (r *Run) AwaitAnswer(ctx context.Context, number int) (analysis.Asked, error) {
	current, err := r.poll(ctx, func(now *record.Record) bool {
		pending, asking := now.Asking()
		return !asking || pending.Number != number
	})
	if err != nil {
		return analysis.Asked{}, err
	}
	return r.numbered(current, number)
}

func (r *Run) numbered(current *record.Record, number int) (analysis.Asked, error) {
	for _, asked := range current.Asked {
		if asked.Number == number {
			return asked, nil
		}
	}
	return analysis.Asked{}, fault.New("the record of run %s lacks question %d", r.ID, number).
		Next("see the notes in `synod status %s`", r.ID)
}

// Unanswered is the error for a question that has ended without an answer, and nil for any other.
func (r *Run) Unanswered(asked analysis.Asked) error {
	switch asked.Status {
	case analysis.AskCancelled:
		return fault.New("the question was cancelled before %s had answered", asked.Worker).Next("ask it again")
	case analysis.AskFailed:
		return fault.New("%s gave no answer (%s)", asked.Worker, asked.Failure).
			Next("see `synod logs %s --seat %s`, and ask again, or ask another seat", r.ID, asked.Worker)
	default:
		return nil
	}
}

// CancelQuestion ends the question with that number, if it is still pending.
func (r *Run) CancelQuestion(ctx context.Context, number int) error {
	current, err := r.Recent()
	if err != nil {
		return err
	}
	if pending, asking := current.Asking(); asking && pending.Number == number {
		_, err = r.cancelQuestion(ctx)
	}
	return err
}

// cancelQuestion ends the pending question of a run that has ended, and returns once its agent is gone.
func (r *Run) cancelQuestion(ctx context.Context) (*record.Record, error) {
	current, err := r.askToCancel(ctx)
	if err == nil || ctx.Err() != nil {
		return current, err
	}
	if err := os.WriteFile(r.Path(store.StopFile), nil, store.FileMode); err != nil {
		return nil, err
	}
	if r.terminate(ctx) {
		sweeping, cancel := context.WithTimeout(ctx, sweepTimeout)
		defer cancel()
		if current, err := r.poll(sweeping, (*record.Record).Idle); err == nil {
			return current, nil
		}
	}
	return nil, fault.New("the seat that answers in run %s is told to stop, but the question is not closed yet", r.ID).
		Next("the daemon closes it once it works again; see `synod server status`")
}
