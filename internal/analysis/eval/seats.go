package eval

import (
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// Addition counts the standing findings that a seat raised and no seat before it did, and what all its calls cost.
// The additions of a roster sum to the score of the findings that were not refuted.
type Addition struct {
	Seat string `json:"seat"`
	Count
	run.Spending
}

// addSeats takes the seats one by one, and credits each with the difference that it makes.
func (t *Tally) addSeats(c Case, r *record.Record) {
	seats := payingSeats(r)
	var before Count
	for i, seat := range seats {
		now := c.judge(standingFrom(r, seats[:i+1]))
		added := t.addition(seat)
		added.Findings += now.Findings - before.Findings
		added.Right += now.Right - before.Right
		added.Wrong += now.Wrong - before.Wrong
		for _, d := range r.Dispatches {
			if d.Worker == seat {
				added.Add(d.Usage)
			}
		}
		before = now
	}
}

// reviewers names the workers, and then the critic.
func reviewers(seats run.Seats) []string {
	return slices.Concat(seats.In(run.Worker), seats.In(run.Critic)).Names()
}

// payingSeats names the reviewers, and then any other seat that made a call, such as the lead.
func payingSeats(r *record.Record) []string {
	seats := reviewers(r.Seats)
	for _, d := range r.Dispatches {
		seats = text.Union(seats, []string{d.Worker})
	}
	return seats
}

func standingFrom(r *record.Record, seats []string) []run.Statement {
	var standing []run.Statement
	for _, f := range r.Findings {
		raised := slices.ContainsFunc(f.RaisedBy, func(seat string) bool { return slices.Contains(seats, seat) })
		if raised && f.Status.Stands() {
			standing = append(standing, f.Statement)
		}
	}
	return standing
}

func (t *Tally) addition(seat string) *Addition {
	i := slices.IndexFunc(t.Added, func(a *Addition) bool { return a.Seat == seat })
	if i < 0 {
		i = len(t.Added)
		t.Added = append(t.Added, &Addition{Seat: seat})
	}
	return t.Added[i]
}
