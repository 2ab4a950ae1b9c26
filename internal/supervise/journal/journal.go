// Package journal keeps what a supervised run remembers from turn to turn: its findings, dead ends and notes.
package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

// A journal goes into every prompt, so it keeps only the latest of these.
const maxAudits, maxCarry, maxDeadEnds = 50, 50, 100

func latest[T any](items []T, most int) []T { return items[max(len(items)-most, 0):] }

// Writer keeps the journal of a supervised run, at the end of one turn.
type Writer struct {
	*supervise.Journal
	Run, Commit, Tree string
	Turn              int
	// Locate looks in the code as it is now, and Original in that from which the run started.
	Locate, Original lineage.Locator
	// Check is Locate for a new quote, which must tell one place from others.
	Check lineage.Locator
}

// EnterTurn takes in what the executor has said. A dispute needs a quote that checks out.
func (w Writer) EnterTurn(answer agent.Answer, told []string) {
	for _, message := range told {
		w.Messages = append(w.Messages, supervise.Delivered{Turn: w.Turn, Text: message})
	}
	w.Carry = latest(text.Union(w.Carry, answer.Carry), maxCarry)
	w.PullRequest.Title = cmp.Or(answer.PullRequest.Title, w.PullRequest.Title)
	w.PullRequest.Description = cmp.Or(answer.PullRequest.Description, w.PullRequest.Description)
	for _, dispute := range answer.Disputes {
		f := w.finding(dispute.ID)
		quotes := w.checked(dispute.Evidence)
		if f != nil && f.Stands() && len(quotes) > 0 {
			f.Status = supervise.FindingDisputed
			f.Reason = dispute.Reason
			f.CounterEvidence = quotes
			f.Turn = w.Turn
		}
	}
	for _, end := range answer.RuledOut {
		end.Evidence = w.checked(end.Evidence)
		end.Run = w.Run
		end.Turn = w.Turn
		end.Commit = w.Commit
		end.Original = len(run.Anchors(end.Evidence)) > 0 && !Moved(end, w.Original)
		w.RuledOut = latest(MergeDeadEnds(w.RuledOut, end), maxDeadEnds)
	}
}

func (w Writer) checked(quotes []run.Evidence) []run.Evidence {
	found := make([]run.Evidence, len(quotes))
	for i, quote := range quotes {
		found[i] = w.Check(quote.Citation)
	}
	return run.WithoutExcerpts(found)
}

func (w Writer) finding(id string) *supervise.TrackedFinding {
	if i := slices.IndexFunc(w.Findings, func(f supervise.TrackedFinding) bool { return f.ID == id }); i >= 0 {
		return &w.Findings[i]
	}
	return nil
}

// EnterAudit takes in an audit and, if it was heard, its findings. A finding that the audit leaves out
// counts as fixed only if the code has changed.
func (w Writer) EnterAudit(entry supervise.AuditEntry, raised []run.Statement) {
	w.Audits = latest(append(w.Audits, entry), maxAudits)
	if entry.Outcome != supervise.AuditHeard {
		return
	}
	upheld := map[string]bool{}
	for _, statement := range raised {
		if run.Invented(statement.Evidence) && !statement.Serious() {
			continue
		}
		f := w.recognise(statement, upheld)
		if f == nil {
			w.Findings = append(w.Findings, supervise.TrackedFinding{
				Statement: statement, Status: supervise.FindingOpen, Turn: w.Turn,
			})
			f = &w.Findings[len(w.Findings)-1]
		}
		if !f.Stands() {
			f.Reason = fmt.Sprintf("it was %s, and the audit found: %s", f.Status, cmp.Or(statement.Detail, statement.Title))
			f.Status = supervise.FindingReopened
			f.Turn = w.Turn
		}
		statement.ID = f.ID
		statement.Evidence = run.WithoutExcerpts(statement.Evidence)
		f.Statement = statement
		f.Tree = w.Tree
		upheld[f.ID] = true
	}
	for i, f := range w.Findings {
		if f.Stands() && !upheld[f.ID] && f.Tree != w.Tree && !entry.Blind {
			w.Findings[i].Status = supervise.FindingFixed
			w.Findings[i].Reason = w.whyFixed(f)
			w.Findings[i].Turn = w.Turn
		}
	}
}

func (w Writer) whyFixed(f supervise.TrackedFinding) string {
	spans, whole := lineage.Tracer{Locate: w.Locate}.Relocate(run.Anchors(f.Evidence))
	if whole && len(spans) > 0 {
		return "other code has changed, and the audit no longer finds it; the code that it quotes is unchanged"
	}
	return "the code has changed, and the audit no longer finds it"
}

// recognise finds the finding that a statement repeats: by its id, else by its title, else by its quotes and words.
func (w Writer) recognise(statement run.Statement, taken map[string]bool) *supervise.TrackedFinding {
	if named := w.finding(statement.ID); named != nil && !taken[named.ID] {
		return named
	}
	var known *supervise.TrackedFinding
	var best float64
	for i, f := range w.Findings {
		spans, _ := lineage.Tracer{Locate: w.Locate}.Relocate(run.Anchors(f.Evidence))
		score := lineage.Likeness(lineage.Case{statement}, f.Statement, spans)
		if strings.EqualFold(statement.Title, f.Title) {
			score++
		}
		if score > best && !taken[f.ID] {
			known, best = &w.Findings[i], score
		}
	}
	return known
}
