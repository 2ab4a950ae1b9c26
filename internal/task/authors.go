package task

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/run"
)

// Authors lists the agents that have written some of the stages or, if none is named, any.
func (h History) Authors(stages []string) run.Seats {
	var authors run.Seats
	for _, rec := range h {
		for _, d := range rec.Dispatches {
			if d.Kind != run.KindExecute || len(d.Changed) == 0 || len(stages) > 0 && !slices.Contains(stages, d.Stage) {
				continue
			}
			seat, _ := rec.Seats.Named(d.Worker)
			author := run.Seat{Name: d.Worker, Provider: cmp.Or(d.Provider, seat.Provider), Model: d.Model}
			if !slices.Contains(authors, author) {
				authors = append(authors, author)
			}
		}
	}
	return authors
}

// Outsiders are the seats that are none of the authors. A seat's name depends on its roster, so an author is
// known by its provider and model first. Another seat of the same model is somebody else.
func Outsiders(seats, authors run.Seats) run.Seats {
	var names []string
	for _, author := range authors {
		sameAgent := func(s run.Seat) bool { return s.Provider == author.Provider && s.Model == author.Model }
		sameName := func(s run.Seat) bool { return s.Name == author.Name }
		sameSeat := func(s run.Seat) bool { return sameAgent(s) && sameName(s) }
		for _, is := range []func(run.Seat) bool{sameSeat, sameAgent, sameName} {
			if i := slices.IndexFunc(seats, is); i >= 0 {
				names = append(names, seats[i].Name)
				break
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(seats), func(s run.Seat) bool { return slices.Contains(names, s.Name) })
}
