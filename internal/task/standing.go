package task

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/supervise/journal"
	"github.com/synod/synod/internal/text"
)

// Standing is a task as `task show --json` prints it. Type and State are those of its latest run.
type Standing struct {
	*Task
	Type    string                    `json:"type"`
	State   run.State                 `json:"state"`
	Next    string                    `json:"next"`
	Answers run.List[run.Exchange]    `json:"answers"`
	Results run.List[analysis.Result] `json:"results"`
	Runs    run.List[Run]             `json:"runs"`
	// Stages is the ledger of the latest approved plan.
	Stages   run.List[Entry]             `json:"stages"`
	RuledOut run.List[supervise.DeadEnd] `json:"ruledOut"`
	Declined run.List[run.Declined]      `json:"declined"`
	History  History                     `json:"-"`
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
	standing := Standing{
		Task: t, Next: history.Next(types), Answers: history.Answers(), Results: history.Results(),
		Stages: t.Ledger(history), RuledOut: history.RuledOut(), Declined: history.Declined(), History: history,
	}
	for _, r := range history {
		standing.Type, standing.State = r.Type, r.State
		standing.Runs = append(standing.Runs, Run{r.ID, r.Type, r.State, r.CreatedAt, r.Counts()})
	}
	for i, end := range standing.RuledOut {
		// A dead end that quotes the executor's own code says nothing of a working tree that lacks that code.
		root := history[len(history)-1].Repository.Root
		standing.RuledOut[i].Stale = end.Stale || end.Original && journal.Moved(end, inWorkingTree(root))
	}
	return standing, err
}

func inWorkingTree(root string) lineage.Locator {
	return func(c run.Citation) (found run.Evidence) {
		data, _ := os.ReadFile(filepath.Join(root, c.Path))
		if strings.Contains(text.Squeeze(text.DecodeSource(data)), text.Squeeze(c.Quote)) {
			found.Source = run.InSnapshot
		}
		return found
	}
}
