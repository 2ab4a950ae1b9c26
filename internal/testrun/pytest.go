package testrun

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const pytestCount = `\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \w+)`

var (
	pytestHeader   = regexp.MustCompile(`^=+ test session starts =+$`)
	pytestProgress = regexp.MustCompile(`^(?:\S+ )?([.FEsxXu,y-]+) +\[ *(\d+)%\]$`)
	pytestErrors   = regexp.MustCompile(`^=+ ERRORS =+$`)
	pytestFailures = regexp.MustCompile(`^=+ FAILURES =+$`)
	pytestList     = regexp.MustCompile(`^=+ short test summary info =+$`)
	pytestSummary  = regexp.MustCompile(`^(?:=+ )?(?:no tests ran|` + pytestCount + `(?:, ` + pytestCount + `)*)` +
		` in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`)
	pytestBegins = anyOf(pytestHeader.String(), pytestProgress.String(), pytestErrors.String(), pytestFailures.String())
	pytestOpens  = anyOf(pytestBegins.String(), pytestList.String(), pytestSummary.String())

	pytestTitle    = regexp.MustCompile(`^_+ (.*[^_ ].*?) _+$`)
	pytestTraceEnd = regexp.MustCompile(`^-+ Captured .* -+$|^=+ .* =+$`)
	pytestListed   = regexp.MustCompile(`^(?:FAILED|SUBFAIL(?:ED)?.*?) (\S+?)::([^\[ ]+(?:\[.*?\])?)(?: - (.*))?$`)
	pytestListLine = regexp.MustCompile(`^(?:FAILED|SUBFAIL\S*|ERROR) |^!+ .* !+$`)
	pytestStopped  = regexp.MustCompile(`^!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit)|^INTERNALERROR>`)
	// pytestUnclear matches the messages that may mean that a test missed something, which only a traceback shows.
	pytestUnclear = regexp.MustCompile(`^(?:Attr|Name|Impo|Modu|Type|File|\.*$)`)
)

func readPytest(lines []string) (report, int) {
	length := pytestLength(lines)
	if length == 0 {
		return readSilentPytest(lines)
	}
	return pytestReport(lines[:length], counts(lines[length-1])), length
}

// pytestLength goes to the last summary before the next session, since a test may print one, or a whole session.
func pytestLength(lines []string) int {
	length, depth := 0, 1
	for i, line := range lines {
		switch {
		case pytestSummary.MatchString(line):
			length, depth = i+1, max(depth-1, 0)
		case depth == 0 && pytestBegins.MatchString(line):
			return length
		case i > 0 && pytestHeader.MatchString(line):
			depth++
		}
	}
	return length
}

// readSilentPytest reads a session without a summary: one that crashed, or one with -qq.
func readSilentPytest(lines []string) (report, int) {
	if pytestHeader.MatchString(lines[0]) {
		return report{problem: new(crashProblem())}, len(lines)
	}
	length := max(findLast(lines, pytestProgress), findLast(lines, pytestListLine)) + 1
	if !pytestProgress.MatchString(lines[0]) && !anyMatch(lines, pytestList) {
		return report{}, 0
	}
	var marks strings.Builder
	for _, line := range before(lines[:length], pytestTraceEnd) {
		marks.WriteString(capture([]string{line}, pytestProgress))
	}
	count := func(mark string) int { return strings.Count(marks.String(), mark) }
	told := map[string]int{"passed": count("."), "failed": count("F"), "skipped": count("s"), "xfailed": count("x")}
	if anyMatch(afterLast(lines[:length], pytestList), pytestListed) {
		told["failed"] = max(told["failed"], 1)
	}
	return pytestReport(lines[:length], told), length
}

func pytestReport(lines []string, told map[string]int) report {
	r := report{passed: told["passed"] + told["xpassed"], skipped: told["skipped"] + told["xfailed"]}
	if told["failed"] > 0 {
		pytestBlame(&r, lines)
		r.passed = max(r.passed-failedOnlyInSubtests(lines), 0)
		r.expect(told["failed"])
	}
	for _, s := range sections(after(before(lines, pytestFailures), pytestErrors), pytestTitle) {
		t := parseTraceback(before(s.body, pytestTraceEnd))
		if strings.HasPrefix(s.heading[1], "ERROR collecting") {
			r.note(t.loadProblem())
		}
		r.note(setupProblem(t.missing()))
	}
	if told["error"]+told["errors"] > 0 {
		r.note(setupProblem(""))
	}
	if anyMatch(lines, pytestStopped) && r.failed == 0 {
		r.note(crashProblem())
	}
	return r
}

// failedOnlyInSubtests counts the tests that pytest calls passed, although a subtest of theirs failed.
func failedOnlyInSubtests(lines []string) int {
	inSubtest, itself := map[string]bool{}, map[string]bool{}
	for _, entry := range sections(afterLast(lines, pytestList), pytestListed) {
		id := entry.heading[1] + "::" + entry.heading[2]
		if strings.HasPrefix(entry.heading[0], "SUBFAIL") {
			inSubtest[id] = true
		} else {
			itself[id] = true
		}
	}
	maps.DeleteFunc(inSubtest, func(id string, _ bool) bool { return itself[id] })
	return len(inSubtest)
}

// pytestBlame joins the list of failed tests, which has their files, with their tracebacks.
func pytestBlame(r *report, lines []string) {
	traces := sections(after(lines, pytestFailures), pytestTitle)
	listed := sections(afterLast(lines, pytestList), pytestListed)
	failed := map[string]int{}
	if len(listed) == 0 {
		for _, s := range traces {
			t := parseTraceback(before(s.body, pytestTraceEnd))
			pytestFail(r, failed, Failure{Test: s.heading[1], File: t.file()}, t)
		}
	}
	for _, entry := range listed {
		failure := Failure{File: entry.heading[1], Test: entry.heading[2]}
		title, message := strings.ReplaceAll(failure.Test, "::", "."), entry.heading[3]
		at := slices.IndexFunc(traces, func(s section) bool {
			return strings.HasPrefix(strings.ReplaceAll(s.heading[1], "::", ".")+" ", title+" ")
		})
		switch {
		case at >= 0:
			pytestFail(r, failed, failure, parseTraceback(before(traces[at].body, pytestTraceEnd)))
			// Both are in the same order.
			traces = traces[at+1:]
		case len(traces) == 0 && pytestUnclear.MatchString(message):
			r.note(problem{cause: CauseUnexplained, reason: "pytest printed no traceback to show why a test failed"})
		default:
			pytestFail(r, failed, failure, traceback{message: message})
		}
	}
}

func pytestFail(r *report, failed map[string]int, failure Failure, t traceback) {
	failure.Missing = t.missing()
	switch {
	case strings.HasPrefix(t.message, "Failed: Timeout"):
		r.note(timeoutProblem())
	case t.inSetup():
		r.note(setupProblem(failure.Missing))
	default:
		r.failOnce(failed, failure.File+"::"+failure.Test, failure)
	}
}
