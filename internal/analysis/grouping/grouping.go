// Package grouping groups findings with no model, by their words and where they point.
package grouping

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// Threshold is the least average likeness at which two groups are one issue.
// It was set before any measuring, and errs towards keeping findings apart.
const Threshold = 0.2

// How location scales the likeness of words. No labelled data has locations, so these are a judgement:
// one line often has two faults, and one fault seldom shows in two places that no quote links.
const (
	sameLines = 2.0
	elsewhere = 0.4
)

// Finding is what grouping looks at.
type Finding struct {
	ID     string
	Author string
	Text   string
	Spans  []run.Span
}

// Group returns the ids of the findings that are one issue, whatever their order. Lone ones are left out.
func Group(findings []Finding, threshold float64) [][]string {
	findings = slices.SortedFunc(slices.Values(findings), func(a, b Finding) int { return cmp.Compare(a.ID, b.ID) })
	groups := make([][]string, len(findings))
	for i, f := range findings {
		groups[i] = []string{f.ID}
	}
	likeness := likenesses(findings)
	// Under average linkage, groups that are each other's nearest can merge in any order.
	for merged := true; merged; {
		merged = false
		for i := range groups {
			if j := nearest(i, groups, likeness, threshold); j > i && nearest(j, groups, likeness, threshold) == i {
				merge(i, j, groups, likeness)
				merged = true
			}
		}
	}
	return slices.DeleteFunc(groups, func(group []string) bool { return len(group) < 2 })
}

func likenesses(findings []Finding) [][]float64 {
	texts := make([]string, len(findings))
	for i, f := range findings {
		texts[i] = f.Text
	}
	words := vectors(texts)
	likeness := make([][]float64, len(findings))
	for i, a := range findings {
		likeness[i] = make([]float64, len(findings))
		for j, b := range findings[:i] {
			likeness[i][j] = words[i].cosine(words[j]) * nearness(a, b)
			likeness[j][i] = likeness[i][j]
		}
	}
	return likeness
}

func nearness(a, b Finding) float64 {
	const nearbyLines = 10
	widened := slices.Clone(a.Spans)
	for i := range widened {
		widened[i].From -= nearbyLines
		widened[i].To += nearbyLines
	}
	switch {
	case a.Author == b.Author && !consensus.Overlap(a.Spans, b.Spans):
		return 0 // the author told them apart
	case len(a.Spans) == 0 || len(b.Spans) == 0:
		return 1
	case a.Author != b.Author && consensus.Overlap(a.Spans, b.Spans):
		return sameLines
	case consensus.Overlap(widened, b.Spans):
		return 1
	default:
		return elsewhere
	}
}

// nearest returns the group most like group i, or -1 if none reaches the threshold.
func nearest(i int, groups [][]string, likeness [][]float64, threshold float64) int {
	best := -1
	for j, value := range likeness[i] {
		if j != i && groups[i] != nil && groups[j] != nil && value >= threshold && (best < 0 || value > likeness[i][best]) {
			best = j
		}
	}
	return best
}

func merge(i, j int, groups [][]string, likeness [][]float64) {
	sizeI, sizeJ := float64(len(groups[i])), float64(len(groups[j]))
	for k := range groups {
		likeness[i][k] = (sizeI*likeness[i][k] + sizeJ*likeness[j][k]) / (sizeI + sizeJ)
		likeness[k][i] = likeness[i][k]
	}
	groups[i], groups[j] = append(groups[i], groups[j]...), nil
}
