package synod

import (
	"context"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
)

// Run is a handle on one run. Get one from [Client.Start] or [Client.Run].
//
// The methods that send a signal return once the run has taken it. If it refuses, the error matches [ErrInvalid].
type Run struct {
	client *Client
	id     string
}

// ID is the id by which the commands and [Client.Run] know the run.
func (r *Run) ID() string {
	if r == nil {
		return ""
	}
	return r.id
}

// with opens the run for one call. Calls thus share no connection, and may overlap.
func (r *Run) with(ctx context.Context, do func(*client.Run) error) error {
	if r.ID() == "" {
		return publicError(fault.Usage("the run was not opened").Next("get one from Client.Start or Client.Run"))
	}
	if err := r.client.check(ctx); err != nil {
		return publicError(err)
	}
	opened, err := r.client.inner.Open(ctx, r.id)
	if err != nil {
		return publicError(err)
	}
	defer opened.Close()
	return publicError(do(opened))
}

// read is with for a call that ends in a record.
func (r *Run) read(ctx context.Context, get func(*client.Run) (*record.Record, error)) (*Report, error) {
	var report *Report
	err := r.with(ctx, func(opened *client.Run) error {
		current, err := get(opened)
		if err != nil {
			return err
		}
		report, err = newReport(current)
		return err
	})
	return report, err
}

// Report says how the run stands now.
func (r *Run) Report(ctx context.Context) (*Report, error) {
	return r.read(ctx, (*client.Run).Record)
}

// Wait returns when the run has ended or needs a person, which [State.Ended] tells apart.
// A run that has failed is no error. If ctx ends first, Wait returns its error and the run goes on.
func (r *Run) Wait(ctx context.Context) (*Report, error) {
	return r.read(ctx, func(opened *client.Run) (*record.Record, error) {
		return opened.Follow(ctx, func(*record.Record) {})
	})
}

// Cancel ends the run, and returns once its agents are gone. What it has found is kept.
// A run that has ended stays as it is.
func (r *Run) Cancel(ctx context.Context) error {
	return r.with(ctx, func(opened *client.Run) error {
		_, err := opened.Cancel(ctx)
		return err
	})
}

// Answer answers the question with that id. An answer to a run that has ended goes to the later runs of its task.
func (r *Run) Answer(ctx context.Context, question, text string) error {
	answers := []control.AnswerQuestion{{Question: client.QuestionID(question), Text: text}}
	return r.with(ctx, func(opened *client.Run) error { return opened.AnswerAll(ctx, answers) })
}

// Approve approves the plan or the pull request that waits. option is the id of one of a plan's options,
// or "" for the recommended one.
func (r *Run) Approve(ctx context.Context, option string) error {
	return r.with(ctx, func(opened *client.Run) error { return opened.Approve(ctx, control.Approve{Option: option}) })
}

// Reject sends a plan back to be drafted again, or calls off a pull request.
func (r *Run) Reject(ctx context.Context, reason string) error {
	return r.send(ctx, run.SignalReject, control.Reject{Reason: reason})
}

// Reverify runs another round of votes, also on a run that has ended. It is about the findings with those ids,
// or else the contested and unverified ones, or else all. The note is for the voters, and may be empty.
func (r *Run) Reverify(ctx context.Context, note string, findings ...string) error {
	request := control.Reverify{Findings: findings, Note: note}
	return r.with(ctx, func(opened *client.Run) error { return opened.Reverify(ctx, request) })
}

// Prove has a test and a fix written and run for the findings with those ids, or else for the most severe that stand
// and are not proven, also on a run that has ended. The note is for the seats that write them, and may be empty.
func (r *Run) Prove(ctx context.Context, note string, findings ...string) error {
	request := control.Reverify{Findings: findings, Note: note, Prove: true}
	return r.with(ctx, func(opened *client.Run) error { return opened.Reverify(ctx, request) })
}

// Pause lets the calls in progress finish, and starts no more.
func (r *Run) Pause(ctx context.Context) error {
	return r.send(ctx, run.SignalPause, control.Pause{})
}

// ResumeOptions change a run as it goes on. The zero value changes nothing.
type ResumeOptions struct {
	// BudgetUSD, BudgetTokens and MaxTurns are new totals. Only a supervised run has turns.
	BudgetUSD    float64
	BudgetTokens int64
	MaxTurns     int
	// Without names seats that are not to be called again.
	Without []string
}

// Resume lets the run go on after a pause, a login, a usage limit or a spent budget.
// Its later calls get this client's environment.
func (r *Run) Resume(ctx context.Context, o ResumeOptions) error {
	resume := control.Resume{
		BudgetUSD: o.BudgetUSD, BudgetTokens: o.BudgetTokens, MaxTurns: o.MaxTurns, Without: o.Without,
	}
	return r.with(ctx, func(opened *client.Run) error { return opened.Resume(ctx, resume) })
}

// Waive records that the criterion, check or verifier's finding with that id need not be met.
// It holds for this run and the later ones of its plan.
func (r *Run) Waive(ctx context.Context, id, reason string) error {
	waive := control.Waive{Waiver: run.Waiver{ID: id, Reason: reason}}
	return r.with(ctx, func(opened *client.Run) error { return opened.Waive(ctx, waive) })
}

// Message gives an executor a text: at the next turn of a supervised run, or at the next attempt of the one stage that
// can still have one.
func (r *Run) Message(ctx context.Context, text string) error { return r.MessageStage(ctx, "", text) }

// MessageStage is Message for the stage with that id.
func (r *Run) MessageStage(ctx context.Context, stage, text string) error {
	return r.with(ctx, func(opened *client.Run) error {
		_, err := opened.Message(ctx, control.Message{Text: text, Stage: stage})
		return err
	})
}

// Amendment has the parts of a supervised run's contract that are to be replaced. An empty part stays as it is.
type Amendment struct {
	Objective string
	Criteria  []string
	// Checks replace those of Options. The configured ones stay.
	Checks []string
}

// Amend changes a supervised run's contract. Its verdicts and waivers so far no longer count.
func (r *Run) Amend(ctx context.Context, a Amendment) error {
	amend := control.Amend{Objective: a.Objective, Criteria: a.Criteria, Checks: a.Checks}
	return r.with(ctx, func(opened *client.Run) error { return opened.Amend(ctx, amend) })
}

func (r *Run) send(ctx context.Context, signal run.Signal, payload control.Payload) error {
	return r.with(ctx, func(opened *client.Run) error { return client.Send(ctx, opened, signal, payload) })
}
