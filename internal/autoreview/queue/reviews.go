package queue

import (
	"slices"
	"time"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// Review is a run that was started for a branch's commits.
type Review struct {
	autoreview.Review
	Started time.Time `json:"started"`
	// For is the At of the Pending that it answers, and First the earliest of those commits.
	For   time.Time `json:"for"`
	First string    `json:"first,omitempty"`
	// Ended means that the figures are final. They are kept here, since the run's folder may be deleted.
	Ended bool    `json:"ended,omitempty"`
	USD   float64 `json:"usd,omitempty"`
	// Free means that it ended without a call.
	Free bool `json:"free,omitempty"`
}

// Reserve is called before a run is launched, so that a process which dies then leaves a trace of it.
func (l *Log) Reserve(p Pending, id string, now time.Time) error {
	review := autoreview.Review{Key: p.Key, Run: id}
	l.Reviews = append(l.Reviews, Review{Review: review, Started: now, For: p.At, First: l.Branch(p).First})
	return l.save()
}

// Confirm ends the branch's wait if a run has been launched for it, and returns that run.
// It forgets a reservation whose run never was.
func (l *Log) Confirm(p Pending) (id string, err error) {
	i := slices.IndexFunc(l.Reviews, func(r Review) bool { return r.Key == p.Key && r.For.Equal(p.At) })
	if i < 0 {
		return "", nil
	}
	id = l.Reviews[i].Run
	if !l.Reviews[i].Ended && !l.home.Run(id).Published() {
		l.Reviews = slices.Delete(l.Reviews, i, i+1)
		return "", nil
	}
	branch := l.Branch(p)
	branch.Run = id
	branch.First = ""
	branch.Notice = Notice{}
	return id, store.Remove(pendingFile(l.home, p.Key))
}

// Settle takes the figures of the reviews that had not ended, and returns one that is still at work, if any is.
func (l *Log) Settle() (working string) {
	for i := range l.Reviews {
		review := &l.Reviews[i]
		if review.Ended {
			continue
		}
		current, err := l.home.Run(review.Run).Record()
		if err != nil { // it counts as a review, at the cost that was last seen
			continue
		}
		spent := current.Spending()
		review.USD = spent.CostUSD + spent.EstimatedUSD
		review.Ended = current.State.Closed()
		review.Free = review.Ended && spent.Calls == 0
		fellShort := current.State == run.Failed || current.State == run.Incomplete
		if branch := l.Branches[review.Key]; fellShort && branch != nil && review.First != "" {
			branch.First = review.First
		}
		if AtWork(l.home, current) {
			working = review.Run
		}
	}
	return working
}

// AtWork reports whether a run will end without a person. One that the user has paused holds up no other.
func AtWork(home store.Home, r *record.Record) bool {
	return !r.State.Closed() && !r.NeedsPerson() && store.Exists(home.OpenMarker(r.ID))
}

// Spent sums up the reviews that were started on the day that holds now.
func (l *Log) Spent(now time.Time) (spent autoreview.Amount) {
	today, _ := autoreview.Day(now)
	for _, review := range l.Reviews {
		if !review.Free && !review.Started.Before(today) {
			spent.Reviews++
			spent.USD += review.USD
		}
	}
	return spent
}
