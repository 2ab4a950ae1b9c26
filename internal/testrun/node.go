package testrun

import (
	"regexp"
	"slices"
	"strings"
)

var (
	tapOpens    = regexp.MustCompile(`^TAP version 1[34]$`)
	tapPoint    = regexp.MustCompile(`^( *)(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?$`)
	tapLocation = regexp.MustCompile(`^ +location: ['"](.*):\d+:\d+['"]$`)
	tapError    = regexp.MustCompile(`^ +error: `)
	tapSuite    = regexp.MustCompile(`^ +type: 'suite'$`)
	tapParent   = regexp.MustCompile(`^ +failureType: 'subtestsFailed'$`)
	tapSummary  = nodeSummary("#")

	specTest    = regexp.MustCompile(`^([✔✖﹣⚠]) (.*) \([\d.]+ms\)( # .*)?$`)
	specOpens   = anyOf(specTest.String(), `^▶ `, `^ℹ tests \d+$`)
	specList    = regexp.MustCompile(`^✖ failing tests:$`)
	specPlace   = regexp.MustCompile(`^test at (.*):\d+:\d+$`)
	specInList  = anyOf(specList.String(), specPlace.String(), `^[✖⚠] |^ |^$`)
	specSummary = nodeSummary("ℹ")

	specCoverageStart = regexp.MustCompile(`^ℹ start of coverage report$`)
	specCoverageEnd   = regexp.MustCompile(`^ℹ end of coverage report$`)

	nodeCount = regexp.MustCompile(`(\d+)$`)
	// nodeFile matches the name of a file that is reported as if it were a test, as it has none or did not load.
	nodeFile       = regexp.MustCompile(`^(?:/.*|\S+)` + jsExtension + `$`)
	nodeFileFailed = regexp.MustCompile(`^ +(?:error: )?'test failed'$`)
	nodeDied       = regexp.MustCompile(`^Node\.js v\d+`)
	nodeInHook     = regexp.MustCompile(`failureType: 'hookFailed'|\b(?:TestHook\.run|SuiteContext\.<anonymous>)`)
	nodeCancelled  = anyOf(`failureType: '(?:cancelledByParent|testAborted)'`,
		`'test did not finish before its parent`, `'Promise resolution is still pending`)
)

// The lines of the summary.
const (
	nodePass, nodeFail, nodeSkipped, nodeTodo = 2, 3, 5, 6
)

func nodeSummary(mark string) []*regexp.Regexp {
	var lines []*regexp.Regexp
	for _, name := range []string{"tests", "suites", "pass", "fail", "cancelled", "skipped", "todo", "duration_ms"} {
		lines = append(lines, regexp.MustCompile("^"+mark+" "+name+` [\d.]+$`))
	}
	return lines
}

func countAt(summary []string, line int) int { return number(capture(summary[line:], nodeCount)) }

// readNodeTAP reads `node --test` in its TAP format, in which all that a test prints is a comment.
func readNodeTAP(lines []string) (report, int) {
	end := find(lines, tapSummary...)
	if end < 0 {
		return report{}, 0
	}
	r := report{skipped: countAt(lines[end:], nodeSkipped) + countAt(lines[end:], nodeTodo)}
	var printed []string
	for i := 0; i < end; i++ {
		if comment, isComment := strings.CutPrefix(lines[i], "# "); isComment {
			printed = append(printed, comment)
		}
		point := tapPoint.FindStringSubmatch(lines[i])
		if point == nil {
			continue
		}
		details := tapDetails(lines[i+1:end], point[1])
		i += len(details)
		name := strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(point[3])
		switch {
		case point[4] != "", anyMatch(details, tapParent):
		case point[2] == "not ok":
			r.failInNode(name, capture(details, tapLocation), details, printed)
		case !anyMatch(details, tapSuite) && !nodeFile.MatchString(name):
			r.passed++
		}
		printed = nil
	}
	return r, end + len(tapSummary)
}

// tapDetails is the YAML block under a test.
func tapDetails(lines []string, indent string) []string {
	if len(lines) == 0 || lines[0] != indent+"  ---" {
		return nil
	}
	if end := slices.Index(lines, indent+"  ..."); end >= 0 {
		return lines[:end]
	}
	return lines
}

// readNodeSpec reads the spec format, by its summary and the list of failures below that.
func readNodeSpec(lines []string) (report, int) {
	end := find(lines, specSummary...)
	if end < 0 {
		return report{}, 0
	}
	summary := lines[end:]
	r := report{passed: countAt(summary, nodePass), skipped: countAt(summary, nodeSkipped) + countAt(summary, nodeTodo)}
	for _, s := range sections(lines[:end], specTest) {
		if s.heading[1] == "✔" && nodeFile.MatchString(s.heading[2]) {
			r.passed = max(r.passed-1, 0)
		}
	}
	start := end + len(specSummary)
	if beginsWith(lines[start:], specCoverageStart) {
		start += find(lines[start:], specCoverageEnd) + 1
	}
	length := start
	for length < len(lines) && specInList.MatchString(lines[length]) {
		length++
	}
	for _, s := range sections(after(lines[start:length], specList), specPlace) {
		if len(s.body) == 0 {
			continue
		}
		name := strings.TrimPrefix(s.body[0], "✖ ")
		if test := specTest.FindStringSubmatch(s.body[0]); test != nil {
			if test[3] != "" {
				continue
			}
			name = test[2]
		}
		r.failInNode(name, s.heading[1], s.body[1:], lines[:end])
	}
	r.expect(countAt(summary, nodeFail))
	return r, length
}

// failInNode takes what node reports as failed, with its details and what was printed before it.
func (r *report) failInNode(name, file string, details, printed []string) {
	isFile := nodeFile.MatchString(name) && anyMatch(details, nodeFileFailed)
	thrown := details[max(find(details, tapError), 0):]
	switch {
	case isFile && anyMatch(printed, nodeDied):
		r.note(jsLoadProblem(printed))
	case isFile, anyMatch(details, nodeCancelled):
		r.note(crashProblem())
	case anyMatch(details, nodeInHook), anyMatch(details, tapSuite):
		r.note(setupProblem(jsMissing(thrown)))
	default:
		r.failInScript(name, file, thrown)
	}
}
