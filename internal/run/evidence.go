package run

import (
	"slices"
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

// The inputs that hold what the author of a change, or anybody on its issue or its review, says of it.
const (
	IntentInput   = "intent"
	PullInput     = "pull request"
	CommentsInput = "issue comments"
	RepliesInput  = "review replies"
)

// ByAuthor reports whether the quote was found in one of those.
func (e Evidence) ByAuthor() bool {
	theirs := []string{IntentInput, PullInput, CommentsInput, RepliesInput}
	return e.Source == InInput && slices.Contains(theirs, e.Path)
}

// LinterInput is followed by a check's name in the name of the input that holds its results.
const LinterInput = "check "

// ByLinter reports whether the quote was found among a linter's results.
func (e Evidence) ByLinter() bool {
	return e.Source == InInput && strings.HasPrefix(e.Path, LinterInput)
}

// Backed reports whether a vote has a quote that was found and that can show what it says.
func (o Opinion) Backed() bool { return slices.ContainsFunc(o.Evidence, o.isBackedBy) }

// isBackedBy is stricter with a refutation. The author's words can show what is meant, and not that a claim is false,
// old or harmless. A linter names only faults, and the change may have configured what it prints.
func (o Opinion) isBackedBy(e Evidence) bool {
	switch {
	case !e.Checked || o.Verdict != Refute:
		return e.Checked
	case e.ByAuthor():
		return o.Basis == BasisIntended
	default:
		return !e.ByLinter()
	}
}

// Span returns the lines of a checked quote.
func (e Evidence) Span() Span {
	return Span{File: ShortDigest(string(e.Source), e.Path), From: e.Line, To: e.EndLine}
}

// Excerpt is the text around a checked quote.
type Excerpt struct {
	FirstLine int      `json:"firstLine"`
	Lines     []string `json:"lines"`
}

// Span is the lines of one checked quote. File is a digest of its source and path.
type Span struct {
	File string `json:"file"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// Overlaps reports whether two spans share a line.
func (s Span) Overlaps(other Span) bool {
	return s.File == other.File && s.From <= other.To && other.From <= s.To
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

// WithoutExcerpts returns the quotes that check out, without the text around them.
func WithoutExcerpts(evidence []Evidence) []Evidence {
	checked := Checked(evidence)
	for i := range checked {
		checked[i].Excerpt = nil
	}
	return checked
}

// Anchor is a quote from the code, by which a finding is known again.
type Anchor struct {
	Citation
	// Deleted means that the change had removed these lines.
	Deleted bool `json:"deleted,omitempty" toml:"deleted,omitempty"`
}

// Anchors returns the checked quotes that come from the code.
func Anchors(evidence []Evidence) []Anchor {
	var anchors []Anchor
	for _, e := range evidence {
		if e.InCode() {
			anchors = append(anchors, Anchor{e.Citation, e.Source == InBase})
		}
	}
	return anchors
}
