package testrun

import (
	"regexp"
	"slices"
)

// runner reads the output of one kind of test runner.
type runner struct {
	name string
	// opens reports whether its output begins at the first of the lines.
	opens func(lines []string) bool
	// read gets all lines from there on, and says how many of them it has read. It reads none only if its
	// output never ends, and is then not asked again.
	read func(lines []string) (report, int)
}

var runners = []runner{
	{"go", goOpens, readGo},
	{"go", opening(goEvent), readGoJSON},
	{"pytest", opening(pytestOpens), readPytest},
	{"unittest", unittestOpens, readUnittest},
	{"node", opening(tapOpens), readNodeTAP},
	{"node", opening(specOpens), readNodeSpec},
	{"jest", opening(jestOpens), readJest},
	{"vitest", opening(vitestOpens), readVitest},
	{"cargo", opening(cargoOpens), readCargo},
}

func opening(pattern *regexp.Regexp) func([]string) bool {
	// With one anchor for all alternatives, a line is given up at its first bytes.
	first := regexp.MustCompile(`^(?:` + pattern.String() + `)`)
	return func(lines []string) bool { return first.MatchString(lines[0]) }
}

// scan hands each stretch of the output to the runner that began it, so that what a test prints in the style of another
// runner is not read. It also returns the lines that belong to no runner.
func scan(lines []string) (all report, rest []string) {
	known := slices.Clone(runners)
	for len(lines) > 0 {
		at := slices.IndexFunc(known, func(r runner) bool { return r.opens(lines) })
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
