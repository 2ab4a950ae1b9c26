package autoreview

import (
	"fmt"
	"time"

	"github.com/synod/synod/internal/text"
)

// Amount is what a repository's automatic reviews may use in a day, or have used.
// The count bounds the providers that report no cost.
type Amount struct {
	Reviews int
	USD     float64
}

// Obstacle says why the limit allows no further review, if it does not.
func (spent Amount) Obstacle(limit Amount) string {
	switch {
	case spent.USD >= limit.USD:
		return fmt.Sprintf("today's budget of $%.2f is spent", limit.USD)
	case spent.Reviews >= limit.Reviews:
		return fmt.Sprintf("today's budget of %s is spent", text.Count(limit.Reviews, "review"))
	default:
		return ""
	}
}

// RaiseFlag is the flag of `synod install git` that gets past the Obstacle.
func (spent Amount) RaiseFlag(limit Amount) (flags string) {
	if spent.USD >= limit.USD {
		flags += fmt.Sprintf(" --daily-usd %.2f", spent.USD+max(limit.USD, 0.01))
	}
	if spent.Reviews >= limit.Reviews {
		flags += fmt.Sprint(" --daily-reviews ", spent.Reviews+limit.Reviews)
	}
	return flags
}

// Day returns the start of the day that holds now, and of the next one, in now's time zone.
func Day(now time.Time) (today, tomorrow time.Time) {
	return startOfDay(now, 0), startOfDay(now, 1)
}

func startOfDay(now time.Time, ahead int) time.Time {
	year, month, day := now.Date()
	start := time.Date(year, month, day+ahead, 0, 0, 0, 0, now.Location())
	if start.Hour() == 23 { // summer time has skipped midnight
		return start.Add(time.Hour)
	}
	return start
}
