package run

import (
	"fmt"
	"strings"
)

// Source is where a quote was found.
type Source string

// The places in which a quote can check out.
const (
	InSnapshot   Source = "snapshot"
	InBase       Source = "base"
	InDependency Source = "dependency"
	InBrief      Source = "brief"
	InAnswer     Source = "answer"
	InInput      Source = "input"
)

// Citation is a quote and where it is said to stand.
type Citation struct {
	Path  string `json:"path" toml:"path"`
	Line  int    `json:"line" toml:"line"`
	Quote string `json:"quote" toml:"quote"`
}

// Evidence is a citation after synod has looked it up.
type Evidence struct {
	Citation
	Checked bool     `json:"checked"`
	Source  Source   `json:"source,omitempty"`
	EndLine int      `json:"endLine,omitempty"`
	Excerpt *Excerpt `json:"excerpt,omitempty"`
}

// InCode reports whether the quote was found in the repository.
func (e Evidence) InCode() bool { return e.Source == InSnapshot || e.Source == InBase }

// Span returns the lines of a checked quote.
func (e Evidence) Span() Span {
	return Span{File: ShortDigest(string(e.Source), e.Path), From: e.Line, To: e.EndLine}
}

// Excerpt is the text around a checked quote.
type Excerpt struct {
	FirstLine int      `json:"firstLine"`
	Lines     []string `json:"lines"`
}

// Checked returns the quotes that check out.
func Checked(evidence []Evidence) []Evidence {
	var checked []Evidence
	for _, e := range evidence {
		if e.Checked {
			checked = append(checked, e)
		}
	}
	return checked
}

// Invented reports whether there are quotes, and none of them checks out.
func Invented(evidence []Evidence) bool { return len(evidence) > 0 && len(Checked(evidence)) == 0 }

// Spans returns the lines of the quotes that check out.
func Spans(evidence []Evidence) []Span {
	var spans []Span
	for _, e := range Checked(evidence) {
		spans = append(spans, e.Span())
	}
	return spans
}

// Citations returns the quotes that check out, without what synod added to them.
func Citations(evidence []Evidence) List[Citation] {
	var citations List[Citation]
	for _, e := range Checked(evidence) {
		citations = append(citations, e.Citation)
	}
	return citations
}

// Field is a value that a task type adds to a finding or to an answer.
type Field struct {
	Name     string     `json:"name"`
	Title    string     `json:"title"`
	Text     string     `json:"text,omitempty"`
	Items    []string   `json:"items,omitempty"`
	Evidence []Evidence `json:"evidence,omitempty"`
}

// WithoutExcerpts is the field as it goes into a prompt: with the quotes that check out, and no more.
func (f Field) WithoutExcerpts() Field {
	f.Evidence = WithoutExcerpts(f.Evidence)
	return f
}

// WithoutExcerpts returns the quotes that check out, without the text around them.
func WithoutExcerpts(evidence []Evidence) []Evidence {
	checked := Checked(evidence)
	for i := range checked {
		checked[i].Excerpt = nil
	}
	return checked
}

// Fields are the additions to one finding or answer.
type Fields []Field

// Text returns the text of the named field.
func (f Fields) Text(name string) string {
	for _, field := range f {
		if field.Name == name {
			return field.Text
		}
	}
	return ""
}

// Statement is a finding in the words of the seat that raised it.
type Statement struct {
	ID       string         `json:"id"`
	Title    string         `json:"title"`
	Detail   string         `json:"detail"`
	Severity Severity       `json:"severity"`
	Evidence List[Evidence] `json:"evidence"`
	Repro    string         `json:"repro,omitempty"`
	Fields   Fields         `json:"fields,omitempty"`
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

// Opinion is a vote in the voter's words.
type Opinion struct {
	ID       string         `json:"id"`
	Verdict  Verdict        `json:"verdict"`
	Reason   string         `json:"reason"`
	Severity Severity       `json:"severity,omitempty"`
	Evidence List[Evidence] `json:"evidence"`
}

// RuleStatus says whether a rule holds.
type RuleStatus string

// The statuses of a rule.
const (
	RuleSatisfied     RuleStatus = "satisfied"
	RuleFailed        RuleStatus = "failed"
	RuleUnverified    RuleStatus = "unverified"
	RuleNotApplicable RuleStatus = "not_applicable"
)

// Assessment is one seat's view of one rule.
type Assessment struct {
	ID       string         `json:"id"`
	Worker   string         `json:"worker,omitempty"`
	Status   RuleStatus     `json:"status"`
	Reason   string         `json:"reason"`
	Evidence List[Evidence] `json:"evidence"`
}

// Answer is what an agent said, validated and with its quotes looked up. It lives in a file.
type Answer struct {
	Summary   string       `json:"summary,omitempty"`
	Findings  []Statement  `json:"findings,omitempty"`
	Questions []Question   `json:"questions,omitempty"`
	Groups    [][]string   `json:"groups,omitempty"`
	Votes     []Opinion    `json:"votes,omitempty"`
	Resolved  []Opinion    `json:"resolved,omitempty"` // earlier findings that it says are mended
	Rules     []Assessment `json:"rules,omitempty"`
	Covered   []string     `json:"covered,omitempty"`
	Fields    Fields       `json:"fields,omitempty"`
	Excess    Excess       `json:"excess,omitzero"`

	Plan      *Plan        `json:"plan,omitempty"`
	Criteria  []Assessment `json:"criteria,omitempty"`
	OutOfPlan []Excursion  `json:"outOfPlan,omitempty"`
	Carry     []string     `json:"carry,omitempty"`
	// Message is the commit message that the executor proposes.
	Message string `json:"message,omitempty"`
	// The rest is for supervision: the executor's claim, its objections to findings, its dead ends, and an opinion.
	Done     bool      `json:"done,omitempty"`
	Disputes []Opinion `json:"disputes,omitempty"`
	RuledOut []DeadEnd `json:"ruledOut,omitempty"`
	Advice   Advice    `json:"advice,omitempty"`
}

// Docket is what one call is about: the `input` of the command protocol.
type Docket struct {
	Brief    string         `json:"brief"`
	Answers  List[Exchange] `json:"answers"`
	Findings List[Item]     `json:"findings"`
	Note     string         `json:"note,omitempty"`
	// RuledOut is what the task has tried in vain.
	RuledOut []DeadEnd `json:"ruledOut,omitempty"`
	*Order
}

// Order is the part of a Docket that planning, building and verifying add.
type Order struct {
	Plan     *Plan      `json:"plan,omitempty"`
	Stage    *Stage     `json:"stage,omitempty"`
	Criteria List[Rule] `json:"criteria"`
	// Checks are the commands that synod runs on a commit.
	Checks    List[string]    `json:"checks"`
	Protected List[string]    `json:"protected"`
	Carry     List[string]    `json:"carry"`
	Feedback  List[string]    `json:"feedback"`
	Receipts  List[Receipt]   `json:"receipts"`
	OutOfPlan List[Excursion] `json:"outOfPlan"`
	// Suspects name changes that could make a check pass without the work being done.
	Suspects List[string] `json:"suspects"`
	// Waived are findings of earlier runs that the user has accepted, and Waivers give the reasons.
	Waived  []string `json:"waived,omitempty"`
	Waivers []Waiver `json:"waivers,omitempty"`
	// Rejections are the user's reasons against earlier drafts of a plan. Feedback starts with them too.
	Rejections []string `json:"rejections,omitempty"`

	// The rest is for supervision. Amended means that the contract is news to the executor.
	Objective string   `json:"objective,omitempty"`
	Amended   bool     `json:"amended,omitempty"`
	Turn      int      `json:"turn,omitempty"`
	Messages  []string `json:"messages,omitempty"`
	LastTurn  *Turn    `json:"lastTurn,omitempty"`
}

// Exchange is a question that the user has answered.
type Exchange struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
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
	// Status is given to the report writer only.
	Status FindingStatus `json:"status,omitempty"`
}

// Argument is everything that one side of a dispute has said, as one voice.
type Argument struct {
	Reason   string         `json:"reason"`
	Evidence List[Citation] `json:"evidence"`
}
