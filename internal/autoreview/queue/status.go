package queue

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/table"
)

// Status is how a repository's automatic reviews stand.
type Status struct {
	Spent autoreview.Amount
	// Branches has the one that changed last first. One with a Notice has no Run.
	Branches []Branch
}

// StatusOf reads without the lock, which is held for as long as a review takes to start.
func StatusOf(home store.Home, repo run.Repository, now time.Time) (Status, error) {
	log, err := Read(home, autoreview.KeyOf(repo, ""))
	if err != nil {
		return Status{}, err
	}
	working := log.Settle()
	status := Status{Spent: log.Spent(now)}
	for key, branch := range log.Branches {
		if pending, waits := Find(home, key); waits {
			branch.Run = ""
			branch.Notice = whyWaiting(pending, branch.Notice, working, now)
		}
		if branch.Run != "" || branch.Notice.Kind != "" {
			status.Branches = append(status.Branches, *branch)
		}
	}
	slices.SortFunc(status.Branches, func(a, b Branch) int {
		return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.Name, b.Name))
	})
	return status, nil
}

func whyWaiting(pending Pending, last Notice, working string, now time.Time) Notice {
	due := pending.At.Add(pending.Quiet)
	switch {
	case last.Kind == Postponed && last.Until.After(now):
		return last
	case due.After(now):
		return Notice{Kind: Waiting, Reason: fmt.Sprintf("starts in %s, unless another commit comes", roundUp(due.Sub(now)))}
	case working != "":
		return Notice{Kind: Waiting, Reason: "starts when run " + working + " has ended"}
	default:
		return Notice{Kind: Waiting, Reason: "is due, and starts as soon as the daemon runs"}
	}
}

func roundUp(length time.Duration) time.Duration { return length.Truncate(time.Second) + time.Second }

// String can follow "The automatic review".
func (n Notice) String() string {
	switch n.Kind {
	case Postponed:
		return fmt.Sprintf("waits until %s, since %s", table.Time(n.Until), n.Reason)
	case Failed:
		return "did not start: " + n.Reason
	case Skipped:
		return "was skipped: " + n.Reason
	default:
		return n.Reason
	}
}
