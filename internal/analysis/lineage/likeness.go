package lineage

import (
	"slices"

	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/run"
)

// profile is what findings are compared by. It is made once for each, since every pair is compared.
type profile struct {
	words grouping.Bag
	spans []run.Span
	files []string
}

func profileOf(s run.Statement, vocabulary grouping.Vocabulary) profile {
	p := profile{words: vocabulary.Bag(s.Words()), spans: run.Spans(s.Evidence)}
	for _, anchor := range run.Anchors(s.Evidence) {
		p.files = append(p.files, anchor.Path)
	}
	return p
}

func profilesOf(c Case, vocabulary grouping.Vocabulary) []profile {
	profiles := make([]profile, len(c))
	for i, member := range c {
		profiles[i] = profileOf(member, vocabulary)
	}
	return profiles
}

// sharesFile also holds for two findings that quote no code.
func (p *profile) sharesFile(other *profile) bool {
	shared := func(file string) bool { return slices.Contains(other.files, file) }
	return len(p.files)+len(other.files) == 0 || slices.ContainsFunc(p.files, shared)
}

// Repeats reports whether a merged finding says the same as its representative, so that votes on that settle both.
func Repeats(member, representative run.Statement) bool {
	pair := profilesOf(Case{member, representative}, grouping.Vocabulary{})
	return pair[0].sharesFile(&pair[1]) && pair[0].words.Similarity(pair[1].words) >= sameWords
}

// Likeness is 0 unless the case is the finding old, whose quotes are now at spans; above 1 if it quotes those lines.
func Likeness(c Case, old run.Statement, spans []run.Span) float64 {
	vocabulary := grouping.Vocabulary{}
	moved := profileOf(old, vocabulary)
	moved.spans = spans
	return likeness(profilesOf(c, vocabulary), &moved)
}

func likeness(members []profile, old *profile) float64 {
	var best float64
	for i := range members {
		member := &members[i]
		words := member.words.Similarity(old.words)
		switch {
		case words < onSameLines:
		case consensus.Overlap(member.spans, old.spans):
			best = max(best, 1+words)
		case words >= inSameFile && member.sharesFile(old):
			best = max(best, words)
		}
	}
	return best
}
