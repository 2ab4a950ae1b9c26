package task

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
)

// History is a task's runs, the oldest first.
type History []*run.Record

// History reads the runs of a task. One whose folder was deleted is left out.
func (s Store) History(t *Task) (History, error) {
	var history History
	for _, id := range t.RunIDs {
		record, err := s.Home.Run(id).Record()
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		history = append(history, record)
	}
	return history, nil
}

// Answers lists the user's latest answer to each question.
func (h History) Answers() []run.Exchange {
	var answers []run.Exchange
	for _, record := range h {
		for _, q := range record.Questions {
			if q.Answer != nil {
				answers = slices.DeleteFunc(answers, func(e run.Exchange) bool { return e.Question == q.Text })
				answers = append(answers, run.Exchange{ID: record.ID + "/" + q.ID, Question: q.Text, Answer: *q.Answer})
			}
		}
	}
	return answers
}

// Results gives what the latest finished run of each type settled.
func (h History) Results() []run.Result {
	var results []run.Result
	for _, record := range h {
		if !record.State.Settled() || record.Type == run.TypeCheck {
			continue
		}
		results = append(slices.DeleteFunc(results, func(r run.Result) bool { return r.Type == record.Type }), record.Result())
	}
	return results
}

// Next is the command that takes the task further. types are those that can be run.
func (h History) Next(types []string) string {
	if len(h) == 0 {
		return ""
	}
	last := h[len(h)-1]
	for _, record := range h {
		if !record.State.Closed() {
			return record.Next()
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
func (h History) Approval() *run.Approval {
	for _, record := range slices.Backward(h) {
		if record.Plan != nil && record.Plan.Approval != nil && record.Plan.Approval.Run == record.ID && record.Type != run.TypeFix {
			return record.Plan.Approval
		}
	}
	return nil
}

// Under lists the runs that have worked under an approval.
func (h History) Under(approval *run.Approval) History {
	return slices.DeleteFunc(slices.Clone(h), func(r *run.Record) bool { return r.Plan == nil || !r.Plan.Approval.Same(approval) })
}

// Stages gives each stage as the last run that took it has left it. A stage that a closed run never began is free again.
func (h History) Stages() []run.StageRecord {
	var stages []run.StageRecord
	for _, record := range h {
		for _, stage := range record.Stages {
			begun := stage.State == run.StageVerified || stage.State == run.StageFailed
			if stage.Run == record.ID && (begun || !record.State.Closed()) {
				stages = append(slices.DeleteFunc(stages, func(s run.StageRecord) bool { return s.ID == stage.ID }), stage)
			}
		}
	}
	return stages
}

// Waivers lists all that the user has given.
func (h History) Waivers() []run.Waiver {
	var desk run.Desk
	for _, record := range h {
		for _, waiver := range record.Waivers {
			desk.Waive(run.Waive{Waiver: waiver})
		}
	}
	return desk.Waivers
}

// Executor names the seat that wrote the task's latest work.
func (h History) Executor() string {
	for _, record := range slices.Backward(h) {
		if executors := record.Seats.In(run.Executor); len(executors) > 0 {
			return executors[0].Name
		}
	}
	return ""
}

// RuledOut lists what the task's supervised runs have tried in vain, each as the latest of them saw it.
func (h History) RuledOut() (ends []run.DeadEnd) {
	for _, record := range h {
		if record.Supervision != nil {
			ends = lineage.MergeDeadEnds(ends, record.Supervision.RuledOut...)
		}
	}
	return ends
}

// CommitsOn lists the commits that the runs have put on a branch.
func (h History) CommitsOn(branch string) []string {
	var commits []string
	for _, record := range h {
		if record.Branch != nil && *record.Branch == branch {
			commits = append(commits, record.Commit)
		}
	}
	return commits
}
