package task

import (
	"time"

	"github.com/synod/synod/internal/run"
)

// Standing is a task as `task show --json` prints it. Type and State are those of its latest run.
type Standing struct {
	*Task
	Type    string                 `json:"type"`
	State   run.State              `json:"state"`
	Next    string                 `json:"next"`
	Answers run.List[run.Exchange] `json:"answers"`
	Results run.List[run.Result]   `json:"results"`
	Runs    run.List[Run]          `json:"runs"`
	// Stages is the ledger of the latest approved plan.
	Stages  run.List[Entry] `json:"stages"`
	History History         `json:"-"`
}

// Run is one of a task's runs, in brief.
type Run struct {
	ID        string     `json:"id"`
	Type      string     `json:"type"`
	State     run.State  `json:"state"`
	CreatedAt time.Time  `json:"createdAt"`
	Counts    run.Counts `json:"counts"`
}

// Standing joins a task with its runs. types are those that can be run next.
func (s Store) Standing(t *Task, types []string) (Standing, error) {
	history, err := s.History(t)
	standing := Standing{Task: t, Next: history.Next(types), Answers: history.Answers(), Results: history.Results(), History: history}
	standing.Stages = t.Ledger(history)
	for _, r := range history {
		standing.Type, standing.State = r.Type, r.State
		standing.Runs = append(standing.Runs, Run{r.ID, r.Type, r.State, r.CreatedAt, r.Counts()})
	}
	return standing, err
}
