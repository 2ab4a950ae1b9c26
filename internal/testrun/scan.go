package testrun

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// runner reads the output of one kind of test runner.
type runner struct {
	name string
	// opens matches the lines with which its output can begin.
	opens *regexp.Regexp
	// read gets all lines from such a one on, and says how many of them it has read. It reads none only if its
	// output never ends, and is then not asked again.
	read func(lines []string) (report, int)
}

func runners() []runner {
	return []runner{
		{"go", goOpens, readGo},
		{"go", goEvent, readGoJSON},
	}
}

// scan hands each stretch of the output to the runner that began it, so that what a test prints in the style of another
// runner is not read. It also returns the lines that belong to no runner.
func scan(lines []string) (all report, rest []string) {
	known := runners()
	for len(lines) > 0 {
		at := slices.IndexFunc(known, func(r runner) bool { return r.opens.MatchString(lines[0]) })
		if at < 0 {
			rest = append(rest, lines[0])
			lines = lines[1:]
			continue
		}
		one, length := known[at].read(lines)
		if length == 0 {
			known = slices.Delete(known, at, at+1)
			continue
		}
		one.runners = []string{known[at].name}
		all.add(one)
		lines = lines[length:]
	}
	return all, rest
}

// splitLines gives the lines as a terminal would show them, without colours.
func splitLines(output string) []string {
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		if strings.Contains(line, "\x1b") {
			line = ansi.Strip(line)
		}
		line = strings.TrimRight(line, " \r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return lines
}

func anyMatch(lines []string, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(lines, pattern.MatchString)
}

// capture gives the first group that is not empty, in the first line that has one.
func capture(lines []string, pattern *regexp.Regexp) string {
	for _, line := range lines {
		for i, group := range pattern.FindStringSubmatch(line) {
			if i > 0 && group != "" {
				return group
			}
		}
	}
	return ""
}

// anyOf compiles alternatives.
func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(patterns, "|"))
}
