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
func (s Writer) EnterTurn(answer agent.Answer, told []string) {
	for _, message := range told {
		s.Messages = append(s.Messages, supervise.Delivered{Turn: s.Turn, Text: message})
	}
	s.Carry = latest(text.Union(s.Carry, answer.Carry), maxCarry)
	for _, dispute := range answer.Disputes {
		if f, quotes := s.finding(dispute.ID), s.checked(dispute.Evidence); f != nil && f.Stands() && len(quotes) > 0 {
			f.Status, f.Reason, f.CounterEvidence, f.Turn = supervise.FindingDisputed, dispute.Reason, quotes, s.Turn
		}
	}
	for _, end := range answer.RuledOut {
		end.Evidence, end.Run, end.Turn, end.Commit = s.checked(end.Evidence), s.Run, s.Turn, s.Commit
		end.Original = len(run.Anchors(end.Evidence)) > 0 && !Moved(end, s.Original)
		s.RuledOut = latest(MergeDeadEnds(s.RuledOut, end), maxDeadEnds)
	}
}

func (s Writer) checked(quotes []run.Evidence) []run.Evidence {
	found := make([]run.Evidence, len(quotes))
	for i, quote := range quotes {
		found[i] = s.Check(quote.Citation)
	}
	return run.WithoutExcerpts(found)
}

func (s Writer) finding(id string) *supervise.TrackedFinding {
	if i := slices.IndexFunc(s.Findings, func(f supervise.TrackedFinding) bool { return f.ID == id }); i >= 0 {
		return &s.Findings[i]
	}
	return nil
}

// EnterAudit takes in an audit and, if it was heard, its findings. Silence about unchanged code fixes nothing.
func (s Writer) EnterAudit(entry supervise.AuditEntry, raised []run.Statement) {
	if s.Audits = latest(append(s.Audits, entry), maxAudits); entry.Outcome != supervise.AuditHeard {
		return
	}
	upheld := map[string]bool{}
	for _, statement := range raised {
		if run.Invented(statement.Evidence) && !statement.Serious() {
			continue
		}
		f := s.recognise(statement, upheld)
		if f == nil {
			s.Findings = append(s.Findings, supervise.TrackedFinding{Statement: statement, Status: supervise.FindingOpen, Turn: s.Turn})
			f = &s.Findings[len(s.Findings)-1]
		}
		if !f.Stands() {
			f.Reason = fmt.Sprintf("it was %s, and the audit found: %s", f.Status, cmp.Or(statement.Detail, statement.Title))
			f.Status, f.Turn = supervise.FindingReopened, s.Turn
		}
		statement.ID, statement.Evidence = f.ID, run.WithoutExcerpts(statement.Evidence)
		f.Statement, f.Tree, upheld[f.ID] = statement, s.Tree, true
	}
	for i, f := range s.Findings {
		if f.Stands() && !upheld[f.ID] && f.Tree != s.Tree && !entry.Blind {
			s.Findings[i].Status, s.Findings[i].Reason, s.Findings[i].Turn = supervise.FindingFixed, s.whyFixed(f), s.Turn
		}
	}
}

func (s Writer) whyFixed(f supervise.TrackedFinding) string {
	spans, whole := lineage.Tracer{Locate: s.Locate}.Relocate(run.Anchors(f.Evidence))
	if whole && len(spans) > 0 {
		return "other code has changed, and the audit no longer finds it; the code that it quotes is unchanged"
	}
	return "the code has changed, and the audit no longer finds it"
}

// recognise finds the finding that a statement repeats: by its id, else by its title, else by its quotes and words.
func (s Writer) recognise(statement run.Statement, taken map[string]bool) (known *supervise.TrackedFinding) {
	if known = s.finding(statement.ID); known != nil && !taken[known.ID] {
		return known
	}
	known = nil
	var best float64
	for i, f := range s.Findings {
		spans, _ := lineage.Tracer{Locate: s.Locate}.Relocate(run.Anchors(f.Evidence))
		score := lineage.Likeness(lineage.Case{statement}, f.Statement, spans)
		if strings.EqualFold(statement.Title, f.Title) {
			score++
		}
		if score > best && !taken[f.ID] {
			known, best = &s.Findings[i], score
		}
	}
	return known
}

// MergeDeadEnds adds dead ends, each in place of an earlier account of the same approach.
func MergeDeadEnds(known []supervise.DeadEnd, more ...supervise.DeadEnd) []supervise.DeadEnd {
	for _, end := range more {
		known = append(slices.DeleteFunc(slices.Clone(known), func(old supervise.DeadEnd) bool { return strings.EqualFold(old.Approach, end.Approach) }), end)
	}
	return known
}

// Moved reports whether some of the code that a dead end quotes is no longer there.
func Moved(end supervise.DeadEnd, locate lineage.Locator) bool {
	return slices.ContainsFunc(run.Anchors(end.Evidence), func(a run.Anchor) bool { return locate(a.Citation).Source != run.InSnapshot })
}

// Age marks the dead ends whose code has changed. same reports whether a commit has the files of now.
func Age(ends []supervise.DeadEnd, locate lineage.Locator, same func(commit string) bool) {
	for i, end := range ends {
		ends[i].Stale = Moved(end, locate) || len(run.Anchors(end.Evidence)) == 0 && (end.Stale || !same(end.Commit))
	}
}
