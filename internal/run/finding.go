package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Severity ranks a finding.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Rank orders severities; an unknown one ranks below all.
func (s Severity) Rank() int { return slices.Index(Severities, s) }

// Reaches reports whether a gate with that threshold counts the severity. An empty one means that there is no gate.
func Reaches(s, threshold Severity) bool {
	return threshold != "" && s.Rank() >= threshold.Rank()
}

// Severities lists them from the least to the most severe.
var Severities = []Severity{Low, Medium, High, Critical}

// FindingStatus is how a finding was settled.
type FindingStatus string

// The statuses of a finding.
const (
	Confirmed  FindingStatus = "confirmed"
	Contested  FindingStatus = "contested"
	Unverified FindingStatus = "unverified"
	Refuted    FindingStatus = "refuted"
	Dismissed  FindingStatus = "dismissed"
	Ungrounded FindingStatus = "ungrounded"
)

// Stands reports whether a reader still has to consider a finding with this status.
func (s FindingStatus) Stands() bool { return s == Confirmed || s == Contested || s == Unverified }

// FindingStatuses lists them in the order of a report.
var FindingStatuses = []FindingStatus{Confirmed, Contested, Unverified, Refuted, Dismissed, Ungrounded}

// Verdict is one worker's vote.
type Verdict string

// The verdicts.
const (
	Confirm Verdict = "confirm"
	Refute  Verdict = "refute"
	Unsure  Verdict = "unsure"
)

// Statement is a finding in the words of the seat that raised it.
type Statement struct {
	ID       string         `json:"id"`
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Severity Severity       `json:"severity"`
	Evidence List[Evidence] `json:"evidence"`
	Repro    string         `json:"repro,omitempty"`
	Fields   Fields         `json:"fields,omitempty"`
	// Corrects is the id of the finding in whose place a voter has raised this one.
	Corrects string `json:"corrects,omitempty"`
}

// Serious reports whether a verifier's finding sends the work back. It does so also without a quote that was found.
func (s Statement) Serious() bool { return s.Severity.Rank() >= High.Rank() }

// Describe is the finding as one text, with the quotes that check out.
func (s Statement) Describe() string {
	lines := []string{s.Title + " (" + string(s.Severity) + ")", s.Detail}
	for _, quote := range Citations(s.Evidence) {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", quote.Path, quote.Line, quote.Quote))
	}
	return strings.Join(lines, "\n")
}

// Words is the text by which findings are compared.
func (s Statement) Words() string { return s.Title + "\n" + s.Detail }

// Item is the finding as another seat may see it.
func (s Statement) Item() Item {
	item := Item{ID: s.ID, Title: s.Title, Detail: s.Detail, Severity: s.Severity, Evidence: Citations(s.Evidence)}
	for _, field := range s.Fields {
		item.Fields = append(item.Fields, field.WithoutExcerpts())
	}
	return item
}

// Member is one of the findings that were merged.
type Member struct {
	Statement
	// Worker is empty for one that an earlier review has merged.
	Worker string `json:"worker"`
}

// EarlierReview is named as the author of a finding that no seat of this run has raised.
const EarlierReview = "an earlier review"

// Author is who has raised it, for a reader.
func (m Member) Author() string { return cmp.Or(m.Worker, EarlierReview) }

// Opinion is a vote in the voter's words.
type Opinion struct {
	ID       string         `json:"id"`
	Verdict  Verdict        `json:"verdict"`
	Basis    Basis          `json:"basis,omitempty"`
	Reason   string         `json:"reason"`
	Severity Severity       `json:"severity,omitempty"`
	Evidence List[Evidence] `json:"evidence"`
}

// Item is a finding as another seat sees it. It has no room for an author or a tally.
type Item struct {
	ID       string         `json:"id"`
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Severity Severity       `json:"severity"`
	Evidence List[Citation] `json:"evidence"`
	Fields   Fields         `json:"fields,omitempty"`
	Receipt  *Receipt       `json:"receipt,omitempty"`
	For      *Argument      `json:"argumentFor,omitempty"`
	Against  *Argument      `json:"argumentAgainst,omitempty"`
	// Outdated means that the code which it quotes has changed since it was made.
	Outdated bool `json:"outdated,omitempty"`
	// Status and Proven are given to the report writer only.
	Status FindingStatus `json:"status,omitempty"`
	Proven bool          `json:"proven,omitempty"`
	// Aside comes with Status. Unchallenged means that no voter has examined it.
	Aside        Aside `json:"aside,omitempty"`
	Unchallenged bool  `json:"unchallenged,omitempty"`
}

// Argument is everything that one side of a dispute has said, as one voice.
type Argument struct {
	Reason   string         `json:"reason"`
	Evidence List[Citation] `json:"evidence"`
}
