package testrun

import (
	"regexp"
	"strings"
)

var (
	jestFile    = regexp.MustCompile(`^ ?(PASS|FAIL) +(?:.* )?(\S+` + jsExtension + `)(?: \(.*\))?$`)
	jestSuites  = regexp.MustCompile(`^Test Suites: .*\d+ total$`)
	jestTests   = regexp.MustCompile(`^Tests: +.*\d+ total$`)
	jestNoTests = regexp.MustCompile(`^No tests found(?:, exiting with code \d| related to files changed)`)
	jestOpens   = anyOf(jestFile.String(), jestSuites.String(), jestNoTests.String())
	jestHeading = regexp.MustCompile(`^  ● (.+)$`)
	jestRepeats = regexp.MustCompile(`^Summary of all failing tests$`)
	jestEmpty   = regexp.MustCompile(`Your test suite must contain at least one test`)
)

func readJest(lines []string) (report, int) {
	if jestNoTests.MatchString(lines[0]) {
		return report{}, 1
	}
	end := find(lines, jestSuites, jestTests)
	if end < 0 {
		return report{}, 0
	}
	told := counts(lines[end+1])
	r := report{passed: told["passed"], skipped: told["skipped"] + told["todo"]}
	for _, file := range sections(before(lines[:end], jestRepeats), jestFile) {
		if file.heading[1] == "FAIL" {
			jestBlame(&r, file.heading[2], file.body, told["failed"] > 0)
		}
	}
	r.expect(told["failed"])
	return r, end + 2
}

func jestBlame(r *report, file string, lines []string, testsFailed bool) {
	// A test has a heading for each of its errors.
	previous := ""
	for _, s := range sections(lines, jestHeading) {
		switch name := s.heading[1]; {
		case name == "Console", name == previous:
		case name == "Test suite failed to run" && anyMatch(s.body, jestEmpty):
			r.note(noTestsProblem(""))
		case name == "Test suite failed to run":
			r.note(jsLoadProblem(s.body))
		case testsFailed:
			r.failInScript(strings.ReplaceAll(name, " › ", nesting), file, s.body)
		}
		previous = s.heading[1]
	}
}
