package eval

import (
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// The names of the council's two scores.
const (
	Confirmed = "council: confirmed"
	Standing  = "council: not refuted"
)

// Tally is the scores so far.
type Tally struct {
	Forecast
	Runs   []Run    `json:"runs"`
	Scores []*Score `json:"scores"`
	// Added says what each seat brought to those before it.
	Added []*Addition `json:"added"`
}

// Run names the review of one case.
type Run struct {
	Case  string    `json:"case"`
	ID    string    `json:"id"`
	State run.State `json:"state"`
}

// Score is for one worker alone, or for the council. Precision and Recall are null if their denominator is 0.
type Score struct {
	Name      string   `json:"name"`
	Findings  int      `json:"findings"`
	Right     int      `json:"right"`
	Issues    int      `json:"issues"`
	Precision *float64 `json:"precision"`
	Recall    *float64 `json:"recall"`
	// Wrong is how many of the set's WrongClaims are among the findings.
	Wrong       int `json:"wrong"`
	WrongClaims int `json:"wrongClaims"`
	run.Spending
}

// Complete reports whether every seat answered in every run.
func (t *Tally) Complete() bool {
	return !slices.ContainsFunc(t.Runs, func(r Run) bool { return r.State != run.Done })
}

// Add scores one review. A worker's first answer is what it would have given alone, so that costs no further call.
func (t *Tally) Add(c Case, r *record.Record) {
	t.Runs = append(t.Runs, Run{c.ID, r.ID, r.State})
	for _, seat := range r.Seats.In(run.Worker) {
		ownAnalysis := func(d record.Dispatch) bool { return d.Worker == seat.Name && d.Kind.Analyses() }
		t.score(seat.Name).add(c, raisedBy(r, seat.Name), r, ownAnalysis)
	}
	// A group counts as the one finding that represents it, or merging everything would win.
	var confirmed, standing []run.Statement
	for _, f := range r.Findings {
		if f.Status == run.Confirmed {
			confirmed = append(confirmed, f.Statement)
		}
		if f.Status.Stands() {
			standing = append(standing, f.Statement)
		}
	}
	everyCall := func(record.Dispatch) bool { return true }
	t.score(Confirmed).add(c, confirmed, r, everyCall)
	t.score(Standing).add(c, standing, r, everyCall)
	t.addSeats(c, r)
}

func (t *Tally) score(name string) *Score {
	if i := slices.IndexFunc(t.Scores, func(s *Score) bool { return s.Name == name }); i >= 0 {
		return t.Scores[i]
	}
	t.Scores = append(t.Scores, &Score{Name: name})
	return t.Scores[len(t.Scores)-1]
}

func raisedBy(r *record.Record, worker string) []run.Statement {
	var raised []run.Statement
	for _, f := range r.Findings {
		if len(f.Members) == 0 && slices.Contains(f.RaisedBy, worker) {
			raised = append(raised, f.Statement)
		}
		for _, member := range f.Members {
			if member.Worker == worker {
				raised = append(raised, member.Statement)
			}
		}
	}
	// It raised those as a voter, and would not have alone.
	return slices.DeleteFunc(raised, func(s run.Statement) bool { return s.Corrects != "" })
}

func (s *Score) add(c Case, findings []run.Statement, r *record.Record, paidFor func(record.Dispatch) bool) {
	found := c.judge(findings)
	s.Findings += found.Findings
	s.Right += found.Right
	s.Wrong += found.Wrong
	s.Issues += len(c.Issues)
	s.WrongClaims += len(c.Wrong)
	s.Precision = share(s.Right, s.Findings)
	s.Recall = share(s.Right, s.Issues)
	for _, d := range r.Dispatches {
		if paidFor(d) {
			s.Add(d.Usage)
		}
	}
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
