package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/text"
)

// lineKind says what a line of a patch is. The HTML report uses it as a class.
type lineKind string

const (
	fileLine lineKind = "file"
	// noteLine says something that the file's lines do not show, such as a new mode.
	noteLine    lineKind = "note"
	gapLine     lineKind = "gap"
	contextLine lineKind = "context"
	plusLine    lineKind = "added"
	minusLine   lineKind = "removed"
)

var (
	hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)`)
	fileName   = regexp.MustCompile(`^(?:--- a|\+\+\+ b)/(.*)`)
	// dullHeader is what a reader need not see of a file's header.
	dullHeader = regexp.MustCompile(`^(?:index |--- |\+\+\+ |new file mode 100644)`)
)

type patchLine struct {
	Kind lineKind
	// Number is the line's place in the new file. A removed line has that of the line which follows it.
	Number int
	Text   string
}

func (l patchLine) changed() bool { return l.Kind == plusLine || l.Kind == minusLine }

// patchLines reads a patch as workspace writes it, which may have remarks of its own and may have been cut anywhere.
func patchLines(patch string) []patchLine {
	var lines []patchLine
	file, number, inHunk := -1, 0, false
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(line, "\n")
		hunk, name := hunkHeader.FindStringSubmatch(line), fileName.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "diff --git "):
			file, inHunk = len(lines), false
			lines = append(lines, patchLine{Kind: fileLine, Text: line})
		case hunk != nil:
			if inHunk {
				lines = append(lines, patchLine{Kind: gapLine})
			}
			number, _ = strconv.Atoi(hunk[1])
			inHunk = true
		case inHunk:
			read := patchLine{hunkLineKind(line), number, line}
			if read.Kind == plusLine || read.Kind == contextLine {
				number++
			}
			lines = append(lines, read)
		case name != nil && file >= 0:
			lines[file].Text = strings.TrimSuffix(name[1], "\t")
		case !dullHeader.MatchString(line):
			lines = append(lines, patchLine{Kind: noteLine, Text: line})
		}
	}
	return lines
}

func hunkLineKind(line string) lineKind {
	switch {
	case strings.HasPrefix(line, "+"):
		return plusLine
	case strings.HasPrefix(line, "-"):
		return minusLine
	case strings.HasPrefix(line, " "):
		return contextLine
	default:
		return noteLine
	}
}

// addedLine is the first line from one to another that a patch adds, or 0.
func addedLine(patch string, from, to int) int {
	for _, line := range patchLines(patch) {
		if line.Kind == plusLine && from <= line.Number && line.Number <= to {
			return line.Number
		}
	}
	return 0
}

// shortPatch is a patch for reading, with less context and with each file's name in place of its header.
func shortPatch(patch string) []patchLine {
	const context = 2
	lines := patchLines(patch)
	var kept []patchLine
	for i, line := range lines {
		around := lines[max(i-context, 0):min(i+context+1, len(lines))]
		switch {
		case line.Kind == gapLine, line.Kind == contextLine && !slices.ContainsFunc(around, patchLine.changed):
			line = patchLine{Kind: gapLine, Text: " ⋮"}
			if len(kept) == 0 || kept[len(kept)-1].Number == 0 {
				continue
			}
		case line.Kind == fileLine:
			kept = withoutLastGap(kept)
		}
		line.Text = text.Safe(line.Text)
		kept = append(kept, line)
	}
	return withoutLastGap(kept)
}

func withoutLastGap(lines []patchLine) []patchLine {
	if len(lines) > 0 && lines[len(lines)-1].Kind == gapLine {
		return lines[:len(lines)-1]
	}
	return lines
}

// shortPatchText is shortPatch as plain text.
func shortPatchText(patch string) string {
	var out strings.Builder
	for _, line := range shortPatch(patch) {
		out.WriteString(line.Text + "\n")
	}
	return out.String()
}
