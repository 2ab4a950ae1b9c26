package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

const (
	// sameFinding is how alike a finding's words must be to those of one in the last answer to repeat it.
	sameFinding = 0.5
	maxUnquoted = 50
	maxQuoted   = 200
)

// Unquoted describes, for the agent, what matters in its answer and has no quote that was found.
// asked are the findings that it voted on. A finding or a vote matters from the severity least on.
func Unquoted(kind run.Kind, a agent.Answer, asked []run.Item, least run.Severity) []string {
	var lines []string
	for _, f := range a.Findings {
		// Other seats look for the evidence of an analyser's finding that has no quote at all.
		lacks := run.Invented(f.Evidence) || kind == run.KindVerify && f.Serious() && len(f.Evidence) == 0
		if lacks && f.Severity.Rank() >= least.Rank() {
			lines = append(lines, fmt.Sprintf("The finding %q %s", f.Title, lack(f.Evidence)))
		}
	}
	for _, vote := range a.Votes {
		i := slices.IndexFunc(asked, func(item run.Item) bool { return item.ID == vote.ID })
		matters := i >= 0 && asked[i].Severity.Rank() >= least.Rank() && vote.Verdict != run.Unsure
		if matters && !vote.Backed() {
			lines = append(lines, fmt.Sprintf("The vote to %s %s %s", vote.Verdict, vote.ID, lack(vote.Evidence)))
		}
	}
	for _, verdict := range slices.Concat(a.Criteria, a.Rules) {
		if run.Invented(verdict.Evidence) && verdict.Status != run.RuleUnverified {
			lines = append(lines, unquotedVerdict(verdict))
		}
	}
	return lines[:min(len(lines), maxUnquoted)]
}

// BareVerdicts describes, for the agent, the criteria that it called satisfied with no quote at all.
func BareVerdicts(a agent.Answer) []string {
	var lines []string
	for _, verdict := range a.Criteria {
		if verdict.Status == run.RuleSatisfied && len(verdict.Evidence) == 0 {
			lines = append(lines, unquotedVerdict(verdict))
		}
	}
	return lines[:min(len(lines), maxUnquoted)]
}

func unquotedVerdict(verdict run.Assessment) string {
	return fmt.Sprintf("The verdict that %s is %s %s", verdict.ID, verdict.Status, lack(verdict.Evidence))
}

func quoted(evidence []run.Evidence) bool { return len(run.Checked(evidence)) > 0 }

func lack(evidence []run.Evidence) string {
	if len(evidence) == 0 {
		return "has no quote."
	}
	if slices.ContainsFunc(evidence, run.Evidence.ByAuthor) {
		return "quotes only the author's words, which cannot show that. Quote the code."
	}
	if slices.ContainsFunc(evidence, run.Evidence.ByLinter) {
		return "quotes only a linter's result, which cannot show that. Quote the code."
	}
	quote := text.Clip(evidence[0].Quote, maxQuoted)
	return fmt.Sprintf("quotes %q, which is not in %s, or is too short to tell one place from another.",
		quote, evidence[0].Path)
}

// WithQuotesFrom completes an answer with the quotes of the one that its agent gave when asked for better ones.
// Whatever else the later one says, nothing of the first is lost.
func WithQuotesFrom(first, later agent.Answer) agent.Answer {
	first.Findings = slices.Clone(first.Findings)
	for _, f := range later.Findings {
		i := repeated(first.Findings, f)
		switch {
		case !quoted(f.Evidence):
		case i < 0:
			first.Findings = append(first.Findings, f)
		case !quoted(first.Findings[i].Evidence):
			first.Findings[i].Evidence = f.Evidence
		}
	}
	vote := func(v run.Opinion) (string, bool) { return v.ID, v.Backed() }
	first.Votes = better(first.Votes, later.Votes, vote)
	verdict := func(a run.Assessment) (string, bool) { return a.ID, quoted(a.Evidence) }
	first.Criteria = better(first.Criteria, withoutRetractions(later.Criteria, first.Criteria), verdict)
	first.Rules = better(first.Rules, withoutRetractions(later.Rules, first.Rules), verdict)
	return first
}

// withoutRetractions drops the later verdicts that would take back a failure.
func withoutRetractions(later, first []run.Assessment) []run.Assessment {
	return slices.DeleteFunc(slices.Clone(later), func(verdict run.Assessment) bool {
		failedIt := func(earlier run.Assessment) bool { return earlier.ID == verdict.ID && earlier.Status == run.RuleFailed }
		return verdict.Status != run.RuleFailed && slices.ContainsFunc(first, failedIt)
	})
}

// repeated is the index of the finding that f repeats, or -1. Of two that are as alike, it is the one without a quote.
func repeated(findings []run.Statement, f run.Statement) int {
	index, best := -1, 0.0
	for i, earlier := range findings {
		score := grouping.Similarity(earlier.Words(), f.Words())
		if strings.EqualFold(earlier.Title, f.Title) {
			score++
		}
		if score >= sameFinding && (score > best || score == best && !quoted(earlier.Evidence)) {
			index, best = i, score
		}
	}
	return index
}

// better replaces each item that has no quote with the later one of its id, if that has one.
func better[T any](first, later []T, parts func(T) (id string, backed bool)) []T {
	first = slices.Clone(first)
	for i, item := range first {
		id, backed := parts(item)
		for _, other := range later {
			otherID, otherBacked := parts(other)
			if otherID == id && !backed && otherBacked {
				first[i] = other
			}
		}
	}
	return first
}
