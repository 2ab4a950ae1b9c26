package report

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

const (
	// forgeContext is how many unchanged lines GitHub shows around a change. It takes comments on no others.
	forgeContext = 3
	// A larger suggestion is harder to read than the diff.
	maxSuggestedLines, maxSuggestedBytes = 40, 8000
)

// replacement puts Lines in place of those from First to Last, which count from 1.
type replacement struct {
	First, Last int
	Lines       []string
}

// suggest turns an edit into one that GitHub can apply from a comment on the pull request's patch of that file.
func suggest(edit workspace.Edit, patch string) (replacement, bool) {
	before, after := slices.Collect(strings.Lines(edit.Before)), slices.Collect(strings.Lines(edit.After))
	head, tail := commonEnds(before, after)
	shown := commentable(patch)
	if head+tail == len(before) { // a suggestion replaces lines, so an insertion takes in a neighbour
		switch {
		case tail > 0 && shown[head+1]:
			tail--
		case head > 0:
			head--
		default:
			return replacement{}, false
		}
	}
	r := replacement{First: head + 1, Last: len(before) - tail, Lines: after[head : len(after)-tail]}
	for number := r.First; number <= r.Last; number++ {
		if !shown[number] {
			return replacement{}, false
		}
	}
	return r, survivesComment(before[head:r.Last]) && survivesComment(r.Lines) && !onlyBlank(r.Lines)
}

// commonEnds counts the lines that are the same at the start, and of the rest at the end.
func commonEnds(a, b []string) (head, tail int) {
	most := min(len(a), len(b))
	for head < most && a[head] == b[head] {
		head++
	}
	for head+tail < most && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// commentable has the lines of the new file that GitHub's diff shows. Those that are adjacent are in one hunk there.
func commentable(patch string) map[int]bool {
	shown := map[int]bool{}
	for _, line := range patchLines(patch) {
		if !line.changed() {
			continue
		}
		last := line.Number + forgeContext
		if line.Kind == minusLine {
			last--
		}
		for number := line.Number - forgeContext; number <= last; number++ {
			shown[number] = true
		}
	}
	return shown
}

// survivesComment reports whether a comment can carry the lines byte for byte, with nothing hidden from its reader.
// It cannot carry a CR, or say that the last line has no end.
func survivesComment(lines []string) bool {
	size := 0
	for _, line := range lines {
		content, ended := strings.CutSuffix(line, "\n")
		if !ended || text.Reveal(content, false) != content {
			return false
		}
		size += len(line)
	}
	return len(lines) <= maxSuggestedLines && size <= maxSuggestedBytes
}

// onlyBlank is true of lines that could be taken for an empty suggestion, which deletes.
func onlyBlank(lines []string) bool {
	return len(lines) > 0 && strings.TrimSpace(strings.Join(lines, "")) == ""
}

// block is the end of a comment that offers the replacement.
func (r replacement) block() string {
	return "**The fix**, which does not add the test:\n\n" + fenced("suggestion", strings.Join(r.Lines, ""))
}
