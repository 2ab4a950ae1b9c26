package task

import (
	"slices"

	"github.com/synod/synod/internal/run"
)

// Declined lists what the user has rejected in the task's runs, the oldest first and each reason once.
func (h History) Declined() []run.Declined {
	var all []run.Declined
	for _, rec := range h {
		for _, declined := range rec.Declined {
			repeated := func(old run.Declined) bool { return old.What == declined.What && old.Reason == declined.Reason }
			all = append(slices.DeleteFunc(all, repeated), declined)
		}
	}
	return all
}
