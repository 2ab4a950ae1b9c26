package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// NumberDiff puts a line number before each line in the hunks of git's unified diff.
// A deleted line gets its number in the old file, and any other its number in the new one.
func NumberDiff(diff string) string {
	var out strings.Builder
	var before, after lineRange
	for line := range strings.Lines(diff) {
		width := len(strconv.Itoa(max(before.end, after.end) - 1))
		header := hunkHeader.FindStringSubmatch(line)
		inHunk := before.next < before.end || after.next < after.end
		switch {
		case header != nil:
			before, after = newLineRange(header[1], header[2]), newLineRange(header[3], header[4])
		case !inHunk, line[0] == '\\': // as in "\ No newline at end of file"
		case line[0] == '-':
			fmt.Fprintf(&out, "%*d ", width, before.take())
		case line[0] == '+':
			fmt.Fprintf(&out, "%*d ", width, after.take())
		default:
			before.take()
			fmt.Fprintf(&out, "%*d ", width, after.take())
		}
		out.WriteString(line)
	}
	return out.String()
}

// lineRange is what is left of one side of a hunk: the lines from next up to, and without, end.
type lineRange struct{ next, end int }

func newLineRange(start, count string) lineRange {
	first, _ := strconv.Atoi(start) // it is all digits
	lines, err := strconv.Atoi(count)
	if err != nil { // git leaves out a count of 1
		lines = 1
	}
	return lineRange{next: first, end: first + lines}
}

func (r *lineRange) take() int {
	r.next++
	return r.next - 1
}
