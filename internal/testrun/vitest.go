package testrun

import (
	"regexp"
	"slices"
)

var (
	vitestHeader       = regexp.MustCompile(`^ (?:RUN|DEV) +v\d+\.\d+`)
	vitestFiles        = regexp.MustCompile(`^ Test Files  `)
	vitestTests        = regexp.MustCompile(`^      Tests  `)
	vitestNoTests      = regexp.MustCompile(`^No test files found`)
	vitestFailedSuites = regexp.MustCompile(`^⎯+ Failed Suites \d+ ⎯+$`)
	vitestFailedTests  = regexp.MustCompile(`^⎯+ Failed Tests \d+ ⎯+$`)
	vitestUnhandled    = regexp.MustCompile(`^⎯+ Unhandled Errors ⎯+$`)
	vitestOpens        = anyOf(vitestHeader.String(), vitestFailedSuites.String(), vitestFailedTests.String())

	vitestRule    = regexp.MustCompile(`^⎯`)
	vitestHeading = regexp.MustCompile(`^ FAIL  (?:.*? )??(\S+` + jsExtension + `)(?: > (.+)| \[ .* \])$`)
	vitestEmpty   = regexp.MustCompile(`No test (?:suite )?found in`)
)

func readVitest(lines []string) (report, int) {
	own := before(lines[1:], vitestHeader)
	if none := find(own, vitestNoTests); none >= 0 && !anyMatch(own, vitestFiles) {
		return report{}, none + 2
	}
	end := find(lines, vitestFiles, vitestTests)
	if end < 0 {
		return report{problem: new(crashProblem())}, len(lines)
	}
	lines = lines[:end+2]
	told := counts(lines[end+1])
	r := report{passed: told["passed"], skipped: told["skipped"] + told["todo"]}
	for _, s := range vitestErrors(before(afterLast(lines, vitestFailedSuites), vitestFailedTests)) {
		switch {
		case anyMatch(s.body, vitestEmpty):
			r.note(noTestsProblem(""))
		case s.heading[2] != "":
			r.note(setupProblem(jsMissing(s.body)))
		default:
			r.note(jsLoadProblem(s.body))
		}
	}
	if told["failed"] > 0 {
		for _, s := range vitestErrors(afterLast(lines, vitestFailedTests)) {
			r.failInScript(s.heading[2], s.heading[1], s.body)
		}
		r.expect(told["failed"])
	}
	if anyMatch(lines, vitestUnhandled) {
		r.note(problem{cause: CauseCrash, reason: "an error was thrown outside any test"})
	}
	return r, len(lines)
}

// vitestErrors gives each failure its first error. Tests with the same error are listed together, above it.
func vitestErrors(lines []string) []section {
	found := sections(lines, vitestHeading)
	for i, s := range slices.Backward(found) {
		found[i].body = before(s.body, vitestRule)
		if len(s.body) == 0 && i+1 < len(found) {
			found[i].body = found[i+1].body
		}
	}
	return slices.CompactFunc(found, func(a, b section) bool { return a.heading[0] == b.heading[0] })
}
