package eval

import (
	"slices"

	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
)

const (
	// lineSlack allows for a quote that starts just beside the labelled line.
	lineSlack = 2
	// leastLikeness is what a finding's words must share with a wrong claim, or with an issue that has no line.
	leastLikeness = 0.2
)

// Count is what some findings amount to.
type Count struct {
	Findings int `json:"findings"`
	// Right counts the known issues among them, and Wrong the claims that are known to be wrong.
	Right int `json:"right"`
	Wrong int `json:"wrong"`
}

// judge holds findings against the case's labels. One that makes a wrong claim is not right, wherever it points.
func (c Case) judge(findings []run.Statement) Count {
	var wrong, others []run.Statement
	for _, finding := range findings {
		if c.isWrong(finding) {
			wrong = append(wrong, finding)
		} else {
			others = append(others, finding)
		}
	}
	return Count{
		Findings: len(findings),
		Right:    matched(c.Issues, others, Issue.foundBy),
		Wrong:    matched(c.Wrong, wrong, Issue.saidBy),
	}
}

// isWrong reports whether the finding makes a wrong claim, and is more like that than like any issue that it finds.
func (c Case) isWrong(finding run.Statement) bool {
	closest := func(labels []Issue, fits matcher) (likeness float64) {
		for _, label := range labels {
			if fits(label, finding) {
				likeness = max(likeness, label.likeness(finding))
			}
		}
		return likeness
	}
	return closest(c.Wrong, Issue.saidBy) > closest(c.Issues, Issue.foundBy)
}

type matcher func(Issue, run.Statement) bool

// matched is the most pairs in which each label and each finding is used once.
func matched(labels []Issue, findings []run.Statement, fits matcher) int {
	holder := map[int]int{} // by finding, the label that it stands for
	var place func(label int, tried map[int]bool) bool
	place = func(label int, tried map[int]bool) bool {
		for i, finding := range findings {
			if tried[i] || !fits(labels[label], finding) {
				continue
			}
			tried[i] = true
			if other, taken := holder[i]; !taken || place(other, tried) {
				holder[i] = label
				return true
			}
		}
		return false
	}
	for label := range labels {
		place(label, map[int]bool{})
	}
	return len(holder)
}

// foundBy goes by the place alone if that has a line.
func (i Issue) foundBy(finding run.Statement) bool {
	if i.hasLine() {
		return i.quotedBy(finding)
	}
	return i.saidBy(finding)
}

// saidBy goes by the words, and by the place too if there is one.
func (i Issue) saidBy(finding run.Statement) bool {
	return (i.Path == "" || i.quotedBy(finding)) && i.likeness(finding) >= leastLikeness
}

func (i Issue) likeness(finding run.Statement) float64 {
	return grouping.Similarity(i.Text, finding.Words())
}

func (i Issue) places() []Place { return append([]Place{i.Place}, i.Also...) }

func (i Issue) quotedBy(finding run.Statement) bool {
	quotes := run.Checked(finding.Evidence)
	return slices.ContainsFunc(i.places(), func(p Place) bool { return slices.ContainsFunc(quotes, p.holds) })
}

func (p Place) holds(quote run.Evidence) bool {
	onItsLines := quote.Line <= max(p.Line, p.EndLine)+lineSlack && p.Line-lineSlack <= quote.EndLine
	return quote.Path == p.Path && (p.Line == 0 || onItsLines)
}
