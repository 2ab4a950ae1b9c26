package eval

import (
	"slices"

	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

const (
	// lineSlack allows for a quote that starts just beside the labelled line.
	lineSlack = 2
	// leastLikeness is what a finding's words must share with an issue that has no line.
	leastLikeness = 0.2
)

// The names of the council's two scores.
const (
	Confirmed = "council: confirmed"
	Standing  = "council: not refuted"
)

// Tally is the scores so far.
type Tally struct {
	Runs   []Run    `json:"runs"`
	Scores []*Score `json:"scores"`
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
		ownAnalysis := func(d record.Dispatch) bool { return d.Worker == seat.Name && d.Kind == run.KindInitial }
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
	return raised
}

func (s *Score) add(c Case, findings []run.Statement, r *record.Record, paidFor func(record.Dispatch) bool) {
	s.Findings += len(findings)
	s.Issues += len(c.Issues)
	s.Right += matched(c.Issues, findings)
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

// matched is the most pairs in which each issue and each finding is used once.
func matched(issues []Issue, findings []run.Statement) int {
	holder := map[int]int{} // by finding, the issue that it stands for
	var place func(issue int, tried map[int]bool) bool
	place = func(issue int, tried map[int]bool) bool {
		for i, finding := range findings {
			if tried[i] || !issues[issue].foundBy(finding) {
				continue
			}
			tried[i] = true
			if other, taken := holder[i]; !taken || place(other, tried) {
				holder[i] = issue
				return true
			}
		}
		return false
	}
	for issue := range issues {
		place(issue, map[int]bool{})
	}
	return len(holder)
}

func (i Issue) foundBy(finding run.Statement) bool {
	quoted := slices.ContainsFunc(run.Checked(finding.Evidence), func(e run.Evidence) bool {
		onItsLines := e.Line <= max(i.Line, i.EndLine)+lineSlack && i.Line-lineSlack <= e.EndLine
		return e.Path == i.Path && (i.Line == 0 || onItsLines)
	})
	if i.Path != "" && i.Line > 0 {
		return quoted
	}
	return (quoted || i.Path == "") && grouping.Similarity(i.Text, finding.Words()) >= leastLikeness
}
