package workspace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
)

// Split divides a diff into what a prompt holds, and the rest, whose files it marks.
// The smallest files go first, so that one huge file cannot push out the others.
func Split(files []FileDiff) (inline, overflow string) {
	bySize := make([]*FileDiff, len(files))
	for i := range files {
		bySize[i] = &files[i]
	}
	slices.SortStableFunc(bySize, func(a, b *FileDiff) int { return cmp.Compare(len(a.Patch), len(b.Patch)) })
	size := 0
	for _, file := range bySize {
		size += len(file.Patch)
		file.Overflow = size > run.MaxInlineDiff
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

// Parts divides the files that Split has marked among further prompts, and gives each file the number of its part.
// They keep git's order, so that a folder's files stay together. A file that no prompt could hold is in no part.
func Parts(files []FileDiff) []string {
	var parts [][]byte
	for i := range files {
		file := &files[i]
		if !file.Overflow || len(file.Patch) > run.MaxInlineDiff {
			continue
		}
		fits := len(parts) > 0 && len(parts[len(parts)-1])+len(file.Patch) <= run.MaxInlineDiff
		if !fits && len(parts) == run.MaxDiffParts {
			break
		}
		if !fits {
			parts = append(parts, nil)
		}
		file.Part = len(parts)
		parts[file.Part-1] = append(parts[file.Part-1], file.Patch...)
	}
	diffs := make([]string, len(parts))
	for i, part := range parts {
		diffs[i] = string(part)
	}
	return diffs
}
