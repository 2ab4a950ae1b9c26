// Package cost sums up what runs have spent, and what each agent's findings were worth.
package cost

import (
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// Line is the spending under one name.
type Line struct {
	Name string `json:"name"`
	run.Spending
}

// Merit is what became of the findings that one agent raised in analyses, and what its calls in those cost.
type Merit struct {
	Line
	Runs      int `json:"runs"`
	Raised    int `json:"raised"`
	Confirmed int `json:"confirmed"`
	// Unique counts the confirmed ones that no other seat raised.
	Unique     int `json:"unique"`
	Refuted    int `json:"refuted"`
	Ungrounded int `json:"ungrounded"`
}

// Ledger is the spending of some runs in every grouping.
// A seat is known by its provider and model, and a phase by its kind of call.
type Ledger struct {
	Total   run.Spending    `json:"total"`
	ByRun   run.List[Line]  `json:"runs"`
	ByTask  run.List[Line]  `json:"tasks"`
	BySeat  run.List[Line]  `json:"seats"`
	ByPhase run.List[Line]  `json:"phases"`
	Merits  run.List[Merit] `json:"findings"`

	// places has the index of each name in each list of lines.
	places map[*run.List[Line]]map[string]int
}

// Add takes in a run.
func (l *Ledger) Add(r *record.Record) {
	for _, d := range r.Dispatches {
		l.Total.Add(d.Usage)
		l.line(&l.ByRun, r.ID).Add(d.Usage)
		l.line(&l.ByTask, r.Task).Add(d.Usage)
		l.line(&l.BySeat, agent(r, d)).Add(d.Usage)
		l.line(&l.ByPhase, string(d.Kind)).Add(d.Usage)
	}
	if r.State.Settled() {
		l.addMerits(r)
	}
}

func (l *Ledger) line(lines *run.List[Line], name string) *Line {
	if l.places == nil {
		l.places = map[*run.List[Line]]map[string]int{&l.ByRun: {}, &l.ByTask: {}, &l.BySeat: {}, &l.ByPhase: {}}
	}
	if _, known := l.places[lines][name]; !known {
		l.places[lines][name] = len(*lines)
		*lines = append(*lines, Line{Name: name})
	}
	return &(*lines)[l.places[lines][name]]
}

// agent is who made a call, which may have been the seat's substitute.
func agent(r *record.Record, d record.Dispatch) string {
	seat, _ := r.Seats.Named(d.Worker)
	if d.Provider != "" && (d.Provider != seat.Provider || d.Model != seat.Model) {
		seat = run.Seat{Provider: d.Provider, Model: d.Model}
	}
	return seat.Written()
}

func (l *Ledger) addMerits(r *record.Record) {
	analysers := map[string]string{}
	counted := map[string]bool{}
	for _, d := range r.Dispatches {
		if d.Kind.Analyses() {
			analysers[d.Worker] = agent(r, d)
		}
	}
	for _, d := range r.Dispatches {
		if name, analysed := analysers[d.Worker]; analysed && (d.Kind.Analyses() || d.Kind == run.KindReverify) {
			merit := l.merit(name)
			merit.Add(d.Usage)
			if !counted[name] {
				merit.Runs++
				counted[name] = true
			}
		}
	}
	for _, f := range r.Findings {
		for _, seat := range f.RaisedBy {
			merit := l.merit(analysers[seat])
			merit.Raised++
			switch f.Status {
			case run.Confirmed:
				merit.Confirmed++
				if len(f.RaisedBy) == 1 {
					merit.Unique++
				}
			case run.Refuted:
				merit.Refuted++
			case run.Ungrounded:
				merit.Ungrounded++
			}
		}
	}
}

func (l *Ledger) merit(name string) *Merit {
	i := slices.IndexFunc(l.Merits, func(m Merit) bool { return m.Name == name })
	if i < 0 {
		i = len(l.Merits)
		l.Merits = append(l.Merits, Merit{Line: Line{Name: name}})
	}
	return &l.Merits[i]
}
