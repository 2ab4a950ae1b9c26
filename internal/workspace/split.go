package workspace

import (
	"cmp"
	"slices"
	"strings"
)

// Split divides a diff into what a prompt holds, about 50,000 tokens, and the rest, whose files it marks.
// The smallest files go first, so that one huge file cannot push out the others.
func Split(files []FileDiff) (inline, overflow string) {
	const maxInline = 200 << 10
	bySize := make([]*FileDiff, len(files))
	for i := range files {
		bySize[i] = &files[i]
	}
	slices.SortStableFunc(bySize, func(a, b *FileDiff) int { return cmp.Compare(len(a.Patch), len(b.Patch)) })
	size := 0
	for _, file := range bySize {
		size += len(file.Patch)
		file.Overflow = size > maxInline
	}
	var kept, rest strings.Builder
	for _, file := range files {
		if file.Overflow {
			rest.WriteString(file.Patch)
		} else {
			kept.WriteString(file.Patch)
		}
	}
	return kept.String(), rest.String()
}
