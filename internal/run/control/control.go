// Package control decides whether a run takes a signal. The workflow asks it for an open run, and the client for a
// closed one, so both refuse the same things in the same words.
//
// Workflows call it, so it does no I/O, and a change of behaviour belongs behind GetVersion.
package control

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
)

// Payload is what one of the signals carries.
type Payload interface {
	Check(revision int) error
}

// Run is what a signal is checked against.
type Run struct {
	Workflow string
	Seats    run.Seats
	*run.Progress
}

// Check says why the run does not take a signal, if it does not.
func (r Run) Check(p Payload) error {
	if err := r.CheckLimits(p); err != nil {
		return err
	}
	return r.CheckMeaning(p)
}

// CheckMeaning is the part of Check that asks whether the signal makes sense for the run as it stands.
func (r Run) CheckMeaning(p Payload) error {
	if err := p.Check(r.Revision); err != nil {
		return err
	}
	switch p := p.(type) {
	case run.AnswerQuestion:
		return r.CheckAnswer(p)
	case run.Reverify:
		return r.checkReverify(p)
	case run.Pause:
		return r.checkStage(p.Stage)
	case run.Resume:
		return r.checkResume(p)
	case run.Message:
		return r.checkMessage(p)
	case run.Amend:
		return r.checkAmend(p)
	case run.Approve: // the planner checks the option, since the user may have added it to the plan's file
		return r.CheckDecision()
	case run.Reject:
		return r.checkReject(p)
	case run.Waive:
		return r.checkWaive(p)
	default:
		return errors.New("a run takes no such signal")
	}
}

func (r Run) checkReverify(request run.Reverify) error {
	grouped := r.Round > 0 || len(r.Cases) > 0 || r.Outcome != ""
	switch {
	case r.Workflow != run.WorkflowDeliberate:
		return errors.New("only an analysis has rounds of votes to add to")
	case len(request.Note) > run.MaxSignalText:
		return run.CheckLength("note", request.Note)
	case len(r.Requests) >= run.MaxQueued:
		return fmt.Errorf("%d rounds are queued already", run.MaxQueued)
	case grouped:
		return consensus.CheckRequest(r.Cases, request.Findings)
	case len(request.Findings) > 0:
		return errors.New("the findings get their ids when they are grouped; ask again then, or name none")
	default:
		return nil
	}
}

func (r Run) checkStage(id string) error {
	if id != "" && plan.Find(r.Stages, id) == nil {
		return fmt.Errorf("the run has no stage %q", id)
	}
	return nil
}

func (r Run) checkReject(reject run.Reject) error {
	if err := r.CheckDecision(); err != nil {
		return err
	}
	return run.CheckText("reason", reject.Reason)
}

func (r Run) checkWaive(w run.Waive) error {
	if r.Workflow == run.WorkflowDeliberate {
		return errors.New("an analysis has no criteria or checks")
	}
	if err := run.CheckText("id", w.ID); err != nil {
		return err
	}
	if err := run.CheckText("reason", w.Reason); err != nil {
		return err
	}
	return r.checkStage(w.Stage)
}

func (r Run) checkResume(resume run.Resume) error {
	for _, name := range resume.Without {
		if _, seated := r.Seats.Named(name); !seated {
			return fmt.Errorf("the run has no seat %q", name)
		}
	}
	if _, err := r.StandIn(resume); err != nil {
		return err
	}
	switch {
	case resume.MaxTurns == 0:
	case r.Workflow != run.WorkflowSupervise:
		return errors.New("only a supervised run has turns")
	case resume.MaxTurns <= r.Build.Attempts:
		return fmt.Errorf("the limit must be above the %d turns that the run has had", r.Build.Attempts)
	}
	if resume.Message != "" {
		if err := r.checkMessage(run.Message{Text: resume.Message}); err != nil {
			return err
		}
	}
	return r.checkBudget(resume)
}

func (r Run) checkBudget(resume run.Resume) error {
	_, waitingFor := r.State()
	raised := r.Budget.Raised(resume)
	switch {
	case resume.BudgetUSD < 0 || resume.BudgetTokens < 0:
		return errors.New("a budget must be above zero")
	case !r.Budget.Set() && raised.Set():
		return errors.New("the run was started with no budget, and has not counted towards one")
	case waitingFor == run.ForBudget && raised.Obstacle() != "" && len(resume.Without) == 0:
		return fmt.Errorf("%s; raise the budget", raised.Obstacle())
	default:
		return nil
	}
}

// StandIn is the seat with the model that a resume names, or nil if it names none.
func (r Run) StandIn(resume run.Resume) (*run.Seat, error) {
	if resume.Model == "" {
		return nil, nil
	}
	name := cmp.Or(append([]string{resume.Seat}, r.Seats.In(run.Executor).Names()...)...)
	seat, seated := slices.Concat(r.StandIns, r.Seats).Named(name)
	if !seated {
		return nil, fmt.Errorf("the model is for one seat, and the run has no seat %q", name)
	}
	chosen, valid := run.ParseSeat(seat.Provider + ":" + resume.Model)
	if !valid {
		return nil, fmt.Errorf("%q is not written model[@effort]", resume.Model)
	}
	seat.Model, seat.Effort = chosen.Model, chosen.Effort
	return &seat, nil
}

func (r Run) checkMessage(m run.Message) error {
	if r.Workflow != run.WorkflowSupervise {
		return errors.New("only a supervised run has turns to take a message")
	}
	return r.CheckMessage(m)
}

func (r Run) checkAmend(a run.Amend) error {
	switch {
	case r.Workflow != run.WorkflowSupervise:
		return errors.New("only a supervised run has a contract")
	case len(r.Amendments) >= run.MaxQueued:
		return fmt.Errorf("%d amendments are queued already", run.MaxQueued)
	default:
		return a.Validate()
	}
}
