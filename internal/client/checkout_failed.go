package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/task"
)

// FailedStage is a checkout of the last work of a stage that has failed.
type FailedStage struct {
	Stage, Dir string
	// Next is the command that takes the user's edits on to the checks and the verifiers.
	Next string
}

// OpenFailed checks out the stage that the user means, if that is one which has failed. Otherwise it returns nil.
func (c Client) OpenFailed(ctx context.Context, r *Run, id string) (*FailedStage, error) {
	current, err := r.Record()
	if err != nil {
		return nil, err
	}
	stage, err := failedStage(current, id)
	if err != nil || stage == nil {
		return nil, err
	}
	source, err := c.SourceOf(ctx, r)
	if err != nil {
		return nil, err
	}
	next, err := r.continuation(current, *stage)
	if err != nil {
		return nil, err
	}
	if err := source.Recover(ctx, r.Folder); err != nil {
		return nil, err
	}
	dir := r.server.Home.Opened(r.ID, stage.ID)
	err = source.OpenWorktree(ctx, dir, r.Spec.StageBranch(stage.ID), cmp.Or(stage.Commit, stage.Base))
	return &FailedStage{Stage: stage.ID, Dir: dir, Next: next}, err
}

// failedStage is the named stage if it has failed. With no name it is the failed one, unless other work is under way.
func failedStage(current *record.Record, id string) (*build.StageRecord, error) {
	var failed []string
	var found build.StageRecord
	for _, stage := range current.Stages {
		switch {
		case stage.Run != current.ID, id != "" && stage.ID != id:
		case stage.State == build.StageRunning:
			return nil, nil
		case stage.State == build.StageFailed:
			failed = append(failed, stage.ID)
			found = stage
		}
	}
	switch {
	case len(failed) == 0, id == "" && current.WaitingFor == run.ForConflict:
		return nil, nil
	case len(failed) > 1:
		return nil, fault.Usage("several stages have failed").
			Next("choose one of %s with --stage", strings.Join(failed, ", "))
	case found.Base == "":
		return nil, fault.Usage("stage %s ended before it had any code", found.ID).Next("%s", current.Next())
	default:
		return &found, nil
	}
}

// continuation is the command that goes on from a failed stage. It refuses a stage that no command would take up.
func (r *Run) continuation(current *record.Record, stage build.StageRecord) (string, error) {
	if !r.Spec.RunType().BuildsTaskPlan() {
		return current.Command, nil
	}
	tasks := task.In(r.server.Home, r.Spec.Repository)
	t, err := tasks.Find(current.Task)
	if err != nil {
		return "", err
	}
	history, err := tasks.History(t)
	if err != nil {
		return "", err
	}
	latest := func(e task.Entry) bool { return e.ID == stage.ID && e.Run == r.ID }
	if !slices.ContainsFunc(t.Ledger(history), latest) {
		return "", fault.Usage("a later run or plan of the task has replaced stage %s of run %s", stage.ID, r.ID).
			Next("see `synod task show %s`, and open the latest run", shellquote.Join(current.Task))
	}
	return fmt.Sprintf("synod run %s --task %s --stage %s",
		run.TypeImplementation, shellquote.Join(current.Task), shellquote.Join(stage.ID)), nil
}
