package task

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/supervise/journal"
)

// History is a task's runs, the oldest first.
type History []*record.Record

// History reads the runs of a task. One whose folder was deleted is left out.
func (s Store) History(t *Task) (History, error) {
	var history History
	for _, id := range t.RunIDs {
		rec, err := s.Home.Run(id).Record()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		history = append(history, rec)
	}
	return history, nil
}

// Answers lists the user's latest answer to each question.
func (h History) Answers() []run.Exchange {
	var answers []run.Exchange
	for _, rec := range h {
		for _, q := range rec.Questions {
			if q.Answer != nil {
				answers = slices.DeleteFunc(answers, func(e run.Exchange) bool { return e.Question == q.Text })
				answers = append(answers, run.Exchange{ID: rec.ID + "/" + q.ID, Question: q.Text, Answer: *q.Answer})
			}
		}
	}
	return answers
}

// Results gives what the latest finished run of each type settled.
func (h History) Results() []analysis.Result {
	var results []analysis.Result
	for _, rec := range h {
		if !rec.State.Settled() || rec.RunType().ChecksOnly() {
			continue
		}
		results = slices.DeleteFunc(results, func(r analysis.Result) bool { return r.Type == rec.Type })
		results = append(results, rec.Result())
	}
	return results
}

// Next is the command that takes the task further. types are those that can be run.
func (h History) Next(types []string) string {
	if len(h) == 0 {
		return ""
	}
	last := h[len(h)-1]
	for _, rec := range h {
		if !rec.State.Closed() {
			return rec.Next()
		}
	}
	if last.State != run.Done {
		return last.Next()
	}
	for _, section := range last.Sections {
		if section.Name == run.SectionNextType && slices.Contains(types, section.Text) {
			return fmt.Sprintf("synod run %s --task %s", section.Text, last.Task)
		}
	}
	return last.Next()
}

// Approval is the latest one of a plan in the task, with the run in whose folder that plan lies.
func (h History) Approval() *build.Approval {
	for _, rec := range slices.Backward(h) {
		madeAtIntake := rec.Type == run.TypeFix || rec.Type == run.TypeRevise
		if rec.Plan != nil && rec.Plan.Approval != nil && rec.Plan.Approval.Run == rec.ID && !madeAtIntake {
			return rec.Plan.Approval
		}
	}
	return nil
}

// Under lists the runs that have worked under an approval.
func (h History) Under(approval *build.Approval) History {
	return slices.DeleteFunc(slices.Clone(h), func(r *record.Record) bool {
		return r.Plan == nil || !r.Plan.Approval.Same(approval)
	})
}

// Stages gives each stage as the last run that took it has left it.
// A stage that a closed run never began is free again.
func (h History) Stages() []build.StageRecord {
	var stages []build.StageRecord
	for _, rec := range h {
		for _, stage := range rec.Stages {
			begun := stage.State == build.StageVerified || stage.State == build.StageFailed
			if stage.Run == rec.ID && (begun || !rec.State.Closed()) {
				stages = append(slices.DeleteFunc(stages, func(s build.StageRecord) bool { return s.ID == stage.ID }), stage)
			}
		}
	}
	return stages
}

// Waivers lists all that the user has given.
func (h History) Waivers() []run.Waiver {
	var controls control.Controls
	for _, rec := range h {
		for _, waiver := range rec.Waivers {
			controls.Waive(control.Waive{Waiver: waiver})
		}
	}
	return controls.Waivers
}

// Executor names the seat that wrote the task's latest work.
func (h History) Executor() string {
	for _, rec := range slices.Backward(h) {
		if executors := rec.Seats.In(run.Executor); len(executors) > 0 {
			return executors[0].Name
		}
	}
	return ""
}

// RuledOut lists what the task's supervised runs have tried in vain, each as the latest of them saw it.
func (h History) RuledOut() (ends []supervise.DeadEnd) {
	for _, rec := range h {
		if rec.Supervision != nil {
			ends = journal.MergeDeadEnds(ends, rec.Supervision.RuledOut...)
		}
	}
	return ends
}

// CommitsOn lists the commits that the runs have put on a branch.
func (h History) CommitsOn(branch string) []string {
	var commits []string
	for _, rec := range h {
		if rec.Branch != nil && *rec.Branch == branch {
			commits = append(commits, rec.Commit)
		}
	}
	return commits
}
