package control

import (
	"errors"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/run"
)

// Payload is what one of the signals carries.
type Payload interface {
	Check(revision int) error
}

// Validator decides whether a run takes a signal. The workflow asks it for an open run, and the client for a closed
// one, so both refuse the same things in the same words.
type Validator struct {
	*Controls
	Type       run.Type
	Seats      run.Seats
	WaitingFor run.WaitReason
	// Stages are the ids of the run's stages, and Turns counts those that its executor has had.
	Stages []string
	Turns  int
	// Unfinished are the stages that may still get an attempt, as far as the root knows.
	Unfinished []string
	// HandingOff means that the work is finished, and on its way to a pull request.
	HandingOff bool
	// Requests are those for votes and for proofs that are queued.
	Requests []Reverify
	Policy   run.Policy
	// CheckFindings refuses a request for its findings. It is nil until the findings have their ids.
	CheckFindings func(Reverify) error
}

// Check says why the run does not take a signal, if it does not.
func (v Validator) Check(p Payload) error {
	if err := v.CheckLimits(p); err != nil {
		return err
	}
	return v.CheckMeaning(p)
}

// CheckMeaning is the part of Check that asks whether the signal makes sense for the run as it stands.
func (v Validator) CheckMeaning(p Payload) error {
	if err := p.Check(v.Revision); err != nil {
		return err
	}
	switch p := p.(type) {
	case AnswerQuestion:
		return v.CheckAnswer(p)
	case Reverify:
		return v.checkReverify(p)
	case Pause:
		return v.checkPause(p)
	case Resume:
		return v.checkResume(p)
	case Message:
		return v.checkMessage(p)
	case Amend:
		return v.checkAmend(p)
	case Approve: // the planner checks the option, since the user may have added it to the plan's file
		return v.CheckDecision()
	case Reject:
		return v.checkReject(p)
	case Waive:
		return v.checkWaive(p)
	default:
		return errors.New("a run takes no such signal")
	}
}

func (v Validator) checkReverify(request Reverify) error {
	switch {
	case !v.Type.TakesSignal(run.SignalReverify):
		return errors.New("only an analysis has rounds of votes to add to")
	case len(request.Note) > run.MaxSignalText:
		return CheckLength("note", request.Note)
	case len(v.Requests) >= run.MaxQueued:
		return fmt.Errorf("%d rounds are queued already", run.MaxQueued)
	case request.Prove && v.Policy.Proofs.Check() != nil:
		return v.Policy.Proofs.Check()
	case request.Prove && v.Policy.Unattended && v.Budget.Obstacle() != "":
		return fmt.Errorf("%s, and the run waits for nobody to raise it; start a new run with --prove", v.Budget.Obstacle())
	case v.CheckFindings != nil:
		return v.CheckFindings(request)
	case len(request.Findings) > 0:
		return errors.New("the findings get their ids when they are grouped; ask again then, or name none")
	default:
		return nil
	}
}

// errHandingOff refuses what would change supervised work, or its contract, under a push that waits.
var errHandingOff = errors.New("the work is being handed off; reject the push to give it back to the executor")

func (v Validator) checkPause(pause Pause) error {
	switch {
	case pause.Checkout && !v.Type.InTurns:
		return errors.New("only a supervised run has a single checkout; name a stage")
	case pause.Checkout && v.HandingOff:
		return errHandingOff
	default:
		return v.checkStage(pause.Stage)
	}
}

func (v Validator) checkStage(id string) error {
	if id != "" && !slices.Contains(v.Stages, id) {
		return fmt.Errorf("the run has no stage %q", id)
	}
	return nil
}

func (v Validator) checkReject(reject Reject) error {
	if err := v.CheckDecision(); err != nil {
		return err
	}
	return CheckText("reason", reject.Reason)
}

func (v Validator) checkWaive(w Waive) error {
	if !v.Type.TakesSignal(run.SignalWaive) {
		return errors.New("an analysis has no criteria or checks")
	}
	if err := CheckText("id", w.ID); err != nil {
		return err
	}
	if err := CheckText("reason", w.Reason); err != nil {
		return err
	}
	return v.checkStage(w.Stage)
}

func (v Validator) checkResume(resume Resume) error {
	for _, name := range resume.Without {
		if _, seated := v.Seats.Named(name); !seated {
			return fmt.Errorf("the run has no seat %q", name)
		}
	}
	if _, err := v.Substitute(resume); err != nil {
		return err
	}
	if err := v.checkMaxTurns(resume.MaxTurns); err != nil {
		return err
	}
	if resume.Message != "" {
		if err := v.checkMessage(Message{Text: resume.Message}); err != nil {
			return err
		}
	}
	return v.checkBudget(resume)
}

func (v Validator) checkMaxTurns(turns int) error {
	switch {
	case turns == 0:
		return nil
	case !v.Type.InTurns:
		return errors.New("only a supervised run has turns")
	case turns <= v.Turns:
		return fmt.Errorf("the limit must be above the %d turns that the run has had", v.Turns)
	default:
		return nil
	}
}

func (v Validator) checkBudget(resume Resume) error {
	raised := v.Budget.Raised(resume)
	switch {
	case resume.BudgetUSD < 0 || resume.BudgetTokens < 0:
		return errors.New("a budget must be above zero")
	case !v.Budget.Set() && raised.Set():
		return errors.New("the run was started with no budget, and has not counted towards one")
	case v.WaitingFor == run.ForBudget && raised.Obstacle() != "" && len(resume.Without) == 0:
		return fmt.Errorf("%s; raise the budget", raised.Obstacle())
	default:
		return nil
	}
}

// Substitute is the seat with the model that a resume names, or nil if it names none.
func (v Validator) Substitute(resume Resume) (*run.Seat, error) {
	if resume.Model == "" {
		return nil, nil
	}
	name := resume.Seat
	executors := v.Seats.In(run.Executor)
	if name == "" && len(executors) > 0 {
		name = executors[0].Name
	}
	seat, seated := slices.Concat(v.StandIns, v.Seats).Named(name)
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

func (v Validator) checkMessage(m Message) error {
	switch {
	case !v.Type.TakesSignal(run.SignalMessage):
		return errors.New("the run has no executor to take a message")
	case !v.Type.InTurns:
		return v.checkStageMessage(m)
	case v.HandingOff:
		return errHandingOff
	case m.Stage != "":
		return v.checkStage(m.Stage)
	default:
		return v.CheckMessage(m)
	}
}

func (v Validator) checkAmend(a Amend) error {
	switch {
	case !v.Type.TakesSignal(run.SignalAmend):
		return errors.New("only a supervised run has a contract")
	case v.HandingOff:
		return errHandingOff
	case len(v.Amendments) >= run.MaxQueued:
		return fmt.Errorf("%d amendments are queued already", run.MaxQueued)
	default:
		return a.Validate()
	}
}
