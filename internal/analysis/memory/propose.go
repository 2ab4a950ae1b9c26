package memory

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

const (
	// enoughOfAKind is how many dismissals make a rule worth proposing.
	enoughOfAKind = 3
	// Two dismissals are of a kind if their titles, or their reasons, share this much of their terms, and at least so
	// many. That keeps a reason such as "false positive" from making a kind.
	alikeTitles, leastTitleTerms   = 0.5, 2
	alikeReasons, leastReasonTerms = 0.7, 3
	// restated is the share of a dismissal's title or reason that a rule must have, to be about the same.
	restated = 0.7

	proposedPrefix = "accepted-"
	maxExamples    = 3
	maxExample     = 100
	maxReasons     = 2
	maxRuleReason  = 300
)

// plainPath needs no escapes in a rule's scope.
var plainPath = regexp.MustCompile(`^[\pL\pN_.@+/-]+$`)

// Proposal is a line for the project's rules, with the ids of the dismissals from which it was made.
type Proposal struct {
	Line       string   `json:"line"`
	Dismissals []string `json:"dismissals"`
}

// dismissed is a dismissal with the terms of its words.
type dismissed struct {
	analysis.Dismissal
	title, reason []string
}

func termsOf(words string) []string {
	_, terms := grouping.Divide(words, "")
	return terms
}

func withTerms(d analysis.Dismissal) dismissed {
	return dismissed{Dismissal: d, title: termsOf(d.Title), reason: termsOf(d.Reason)}
}

// Propose makes a rule for each kind of the latest dismissals that has enough members which no rule is about yet.
// all has every dismissal, the latest ones too, in the order in which they were made.
func Propose(latest, all []analysis.Dismissal, rules []run.Rule) []Proposal {
	open := unruled(all, rules)
	var proposals []Proposal
	for _, d := range latest {
		i := slices.IndexFunc(open, func(other dismissed) bool { return keyOf(other.Dismissal) == keyOf(d) })
		if i < 0 {
			continue
		}
		seed := open[i]
		kind := slices.DeleteFunc(slices.Clone(open), func(other dismissed) bool { return !seed.alike(other) })
		if len(kind) < enoughOfAKind {
			continue
		}
		open = slices.DeleteFunc(open, seed.alike)
		proposals = append(proposals, proposalFor(kind))
	}
	return proposals
}

// unruled has each dismissed finding once, unless a rule is about it.
func unruled(all []analysis.Dismissal, rules []run.Rule) []dismissed {
	ruleTerms := make([][]string, len(rules))
	for i, rule := range rules {
		ruleTerms[i] = termsOf(rule.Text)
	}
	var open, ruled []dismissed
	seen := map[string]bool{}
	for _, dismissal := range all {
		if seen[dismissal.ID] {
			continue
		}
		seen[dismissal.ID] = true
		d := withTerms(dismissal)
		open = append(open, d)
		if slices.ContainsFunc(rules, func(rule run.Rule) bool { return rule.ID == d.ruleID() }) {
			ruled = append(ruled, d)
		}
	}
	return slices.DeleteFunc(open, func(d dismissed) bool {
		for i, rule := range rules {
			// A rule that was proposed is known by its id, however it has been reworded.
			proposedForKind := func(first dismissed) bool { return rule.ID == first.ruleID() && first.alike(d) }
			about := slices.ContainsFunc(ruled, proposedForKind) || d.restatedBy(ruleTerms[i])
			if rule.ID == d.ruleID() || about && run.RuleApplies(rule, d.files()) {
				return true
			}
		}
		return false
	})
}

// ruleID is that of a rule whose first dismissal this is.
func (d dismissed) ruleID() string { return proposedPrefix + run.ShortDigest(d.ID) }

func (d dismissed) alike(other dismissed) bool {
	titles := shared(d.title, other.title) >= leastTitleTerms && grouping.Overlap(d.title, other.title) >= alikeTitles
	reasons := shared(d.reason, other.reason) >= leastReasonTerms &&
		grouping.Overlap(d.reason, other.reason) >= alikeReasons
	return d.Title == other.Title || titles || reasons
}

func (d dismissed) restatedBy(rule []string) bool {
	has := func(terms []string, least int) bool {
		common := shared(terms, rule)
		return common >= least && float64(common) >= restated*float64(len(terms))
	}
	return has(d.title, leastTitleTerms) || has(d.reason, leastReasonTerms)
}

func shared(a, b []string) (count int) {
	for _, term := range a {
		if slices.Contains(b, term) {
			count++
		}
	}
	return count
}

// files has the file of the first quote, which is where the fault is, or nothing.
func (d dismissed) files() []string {
	if len(d.Evidence) == 0 {
		return nil
	}
	return []string{d.Evidence[0].Path}
}

func proposalFor(kind []dismissed) Proposal {
	var ids, examples, reasons []string
	for _, d := range kind {
		ids = append(ids, d.ID)
		examples = text.Union(examples, []string{`"` + text.Clip(text.Line(d.Title), maxExample) + `"`})
		reason := strings.TrimRight(text.Clip(text.Line(d.Reason), maxRuleReason), ".")
		reasons = text.Union(reasons, []string{reason})
	}
	line := fmt.Sprintf("- [%s] %sDo not report findings like %s. They are accepted here: %s.",
		kind[0].ruleID(), scopeOf(kind), listing(examples[:min(len(examples), maxExamples)]),
		strings.Join(reasons[:min(len(reasons), maxReasons)], "; "))
	return Proposal{Line: line, Dismissals: ids}
}

// scopeOf names the file that has all the dismissed faults, or else the deepest folder that has.
func scopeOf(kind []dismissed) string {
	var files []string
	for _, d := range kind {
		if len(d.Evidence) == 0 {
			return ""
		}
		files = text.Union(files, d.files())
	}
	if len(files) == 1 && plainPath.MatchString(files[0]) {
		if path.Dir(files[0]) == "." { // or it would match in any folder
			return "(paths: /" + files[0] + ") "
		}
		return "(paths: " + files[0] + ") "
	}
	for dir := path.Dir(files[0]); dir != "." && dir != "/"; dir = path.Dir(dir) {
		outside := func(file string) bool { return !strings.HasPrefix(file, dir+"/") }
		if plainPath.MatchString(dir) && !slices.ContainsFunc(files, outside) {
			return "(paths: " + dir + "/**) "
		}
	}
	return ""
}
