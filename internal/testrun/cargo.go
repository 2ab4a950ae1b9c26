package testrun

import (
	"regexp"
	"strings"
)

var (
	cargoOpens    = regexp.MustCompile(`^running (\d+) tests?$`)
	cargoSummary  = regexp.MustCompile(`^test result: (?:ok|FAILED)\. \d+ passed; \d+ failed; \d+ ignored; `)
	cargoGaveUp   = regexp.MustCompile(`^error: (?:doc)?test failed, to rerun pass `)
	cargoFailures = regexp.MustCompile(`^failures:$`)
	cargoListed   = regexp.MustCompile(`^    (\S.*)$`)
	cargoHeading  = regexp.MustCompile(`^---- (.+) stdout ----$`)
	cargoDocTest  = regexp.MustCompile(`^(.+\.\w+) - .*\(line \d+\)`)
	cargoNotBuilt = regexp.MustCompile(`^Couldn't compile the test\.`)
	cargoOverflow = regexp.MustCompile(`^thread '(\S+)'.* has overflowed its stack`)
)

// readCargo reads one test binary of `cargo test`, or the doc tests of one crate.
func readCargo(lines []string) (report, int) {
	total := number(capture(lines, cargoOpens))
	failing := false
	for i, line := range lines {
		failing = failing || cargoFailures.MatchString(line)
		if cargoGaveUp.MatchString(line) {
			return cargoCrash(lines[:i]), i + 1
		}
		if !cargoSummary.MatchString(line) {
			continue
		}
		// A summary that does not add up is one that a test has printed.
		told := counts(line)
		if told["passed"]+told["failed"]+told["ignored"]+told["measured"] == total && failing == (told["failed"] > 0) {
			return cargoReport(lines[:i], told), i + 1
		}
	}
	return report{}, 0
}

func cargoReport(lines []string, told map[string]int) report {
	r := report{passed: told["passed"], skipped: told["ignored"]}
	printed := map[string][]string{}
	for _, s := range sections(lines, cargoHeading) {
		printed[s.heading[1]] = s.body
	}
	for _, listed := range sections(afterLast(lines, cargoFailures), cargoListed) {
		name := listed.heading[1]
		file := capture([]string{name}, cargoDocTest)
		if file != "" && anyMatch(printed[name], cargoNotBuilt) {
			r.note(buildProblem(missingInBuild(printed[name])))
			continue
		}
		r.fail(Failure{Test: name, File: file})
	}
	r.expect(told["failed"])
	return r
}

// cargoCrash reads a binary that ended without a summary. Each test has a thread that is named after it.
func cargoCrash(lines []string) report {
	var r report
	thread := capture(lines, cargoOverflow)
	if thread == "" || thread == "main" || strings.HasPrefix(thread, "<") {
		r.note(crashProblem())
		return r
	}
	r.fail(Failure{Test: thread})
	return r
}
