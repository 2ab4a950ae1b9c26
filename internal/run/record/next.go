package record

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
)

// Next is the command that takes the run further, or shows its result.
func (r *Record) Next() string {
	if r.State.Closed() {
		return r.nextAfterEnd()
	}
	open := r.Awaited()
	switch {
	case r.State == run.Paused, r.WaitingFor == run.ForLogin, r.WaitingFor == run.ForSetup:
		return "synod resume " + r.ID
	case r.WaitingFor == run.ForOwnRun && r.Following.Active != nil:
		return r.Following.Active.Next
	case r.WaitingFor == run.ForCaller:
		return "synod request " + r.ID
	case r.WaitingFor == run.ForBudget:
		return "synod resume " + r.ID + r.Budget.RaiseFlag()
	case r.WaitingFor == run.ForApproval:
		return "synod approve " + r.ID
	case r.WaitingFor == run.ForConflict:
		return "synod open " + r.ID
	case r.WaitingFor == run.ForAnswer && len(open) > 0:
		return fmt.Sprintf("synod answer %s %s TEXT", r.ID, open[0].ID)
	default:
		return "synod watch " + r.ID
	}
}

func (r *Record) nextAfterEnd() string {
	switch {
	case r.State == run.Cancelled && r.reachedSummary(): // to repeat it would pay for the same findings again
		return "synod report " + r.ID
	case !r.State.Settled():
		return r.Command
	case r.FollowedBy != "":
		return "synod watch " + r.FollowedBy
	case r.Following != nil && r.Following.Status == handoff.PullOpen:
		return r.Command
	case r.stoppedByBlindness():
		return "synod doctor"
	case r.Handoff != nil:
		return r.nextAfterHandoff()
	default:
		return r.nextForResult()
	}
}

func (r *Record) nextAfterHandoff() string {
	switch h := r.Handoff; {
	case h.Held:
		return r.SyncCommand()
	case h.Revises() && !h.Pushed:
		return r.Command
	case h.URL != "":
		return "synod follow --task " + r.Task
	case h.Revises(), h.Pushed && r.RunType().InTurns:
		return "synod report " + r.ID
	default:
		return r.nextForResult()
	}
}

func (r *Record) nextForResult() string {
	runType := r.RunType()
	switch {
	case runType.ForWorkingTree && r.Commit != "" && r.Gate == run.GatePassed:
		return "synod apply " + r.ID
	case runType.InTurns && r.Commit != "":
		return "synod diff " + r.ID
	case r.Plan != nil && !runType.ForWorkingTree:
		return r.nextBuildStep()
	case runType.ForWorkingTree && len(r.Stages) > 0 && r.Stages[0].Commit != "":
		return fmt.Sprintf("synod diff %s --stage %s", r.ID, r.Stages[0].ID)
	case (r.State == run.Incomplete || r.Gate == run.GateUndecided) && r.Counts().Unverified > 0:
		return "synod reverify " + r.ID
	case len(r.ProvenIDs()) > 0:
		return r.ApplyCommand(r.ProvenIDs()...)
	case r.Gate == run.GateFailed && r.Counts().Confirmed > 0:
		return "synod fix " + r.ID
	default:
		return "synod report " + r.ID
	}
}

func (r *Record) reachedSummary() bool {
	isSummary := func(d Dispatch) bool { return d.Kind == run.KindReport }
	return r.Plan == nil && slices.ContainsFunc(r.Dispatches, isSummary)
}

// stoppedByBlindness reports whether a settled run fell short while an agent's tools did not work.
func (r *Record) stoppedByBlindness() bool {
	fellShort := r.State == run.Incomplete || r.Gate != ""
	return fellShort && r.Gate != run.GatePassed && r.HasBlindAnswer()
}

func (r *Record) nextBuildStep() string {
	unbuilt := slices.ContainsFunc(r.Stages, func(s build.StageRecord) bool { return s.State != build.StageVerified })
	switch {
	case r.Handoff != nil && r.Handoff.Pushed:
		return "synod reconcile --task " + r.Task
	case r.Verification != nil && r.Branch != nil:
		return "synod diff " + r.ID
	case r.Verification != nil:
		return "synod report " + r.ID
	case unbuilt, r.Type == run.TypePlanning: // stages that are all kept still have to be joined
		return fmt.Sprintf("synod run %s --task %s", run.TypeImplementation, r.Task)
	default:
		return fmt.Sprintf("synod run %s --task %s", run.TypeVerification, r.Task)
	}
}

// SyncCommand takes up verified work that the base has kept from being pushed.
func (r *Record) SyncCommand() string { return "synod revise --task " + r.Task + " --sync" }
