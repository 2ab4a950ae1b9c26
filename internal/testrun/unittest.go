package testrun

import (
	"regexp"
	"slices"
	"strings"
)

var (
	unittestThickRule = regexp.MustCompile(`^={70}$`)
	unittestThinRule  = regexp.MustCompile(`^-{70}$`)
	unittestHeading   = regexp.MustCompile(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+)(?: \(([^)]+)\))?`)
	unittestRan       = regexp.MustCompile(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestVerdict   = regexp.MustCompile(`^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$`)
	unittestFailed    = regexp.MustCompile(`^FAILED \(.*\)$`)
	unittestSkipped   = regexp.MustCompile(`(?:skipped|expected failures)=(\d+)`)
	blank             = regexp.MustCompile(`^$`)
)

func unittestOpens(lines []string) bool {
	return beginsWith(lines, unittestThickRule, unittestHeading) || beginsWith(lines, unittestThinRule, unittestRan)
}

func readUnittest(lines []string) (report, int) {
	verdict := unittestVerdict
	if unittestThickRule.MatchString(lines[0]) {
		verdict = unittestFailed
	}
	end := find(lines, unittestThinRule, unittestRan, blank, verdict)
	if end < 0 {
		return report{}, 0
	}
	var r report
	for _, match := range unittestSkipped.FindAllStringSubmatch(lines[end+3], -1) {
		r.skipped += number(match[1])
	}
	// Each subtest has a heading of its own.
	notPassed, failed := map[string]bool{}, map[string]int{}
	for _, s := range sections(lines[:end], unittestThickRule) {
		if !beginsWith(s.body, unittestHeading) {
			continue
		}
		heading := unittestHeading.FindStringSubmatch(s.body[0])
		name, id, t := heading[1], heading[2], parseTraceback(s.body[1:])
		if slices.Contains([]string{"setUpClass", "tearDownClass", "setUpModule", "tearDownModule"}, name) {
			r.note(setupProblem(t.missing()))
			continue
		}
		test := name + " " + id
		notPassed[test] = true
		switch {
		case strings.HasPrefix(id, "unittest.loader._FailedTest"):
			r.note(t.loadProblem())
		case t.inSetup():
			r.note(setupProblem(t.missing()))
		default:
			failure := Failure{Test: name, Package: unittestModule(name, id), File: t.file(), Missing: t.missing()}
			r.failOnce(failed, test, failure)
		}
	}
	r.passed = max(number(capture(lines[end:], unittestRan))-len(notPassed)-r.skipped, 0)
	return r, end + 4
}

// unittestModule takes the class off a test's id, and the method, which is there since Python 3.11.
func unittestModule(name, id string) string {
	class := strings.TrimSuffix(id, "."+name)
	return class[:max(strings.LastIndex(class, "."), 0)]
}
