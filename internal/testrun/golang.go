package testrun

import (
	"regexp"
	"slices"
	"strings"
)

var (
	goStart   = regexp.MustCompile(`^=== (RUN|CONT|NAME) +(\S+)$`)
	goVerdict = regexp.MustCompile(`--- (PASS|FAIL|SKIP): (\S+) \(-?[\d.]+s\)$`)
	// goPackageEnd is the line that ends the output of a package.
	goPackageEnd = regexp.MustCompile(`^(ok  |FAIL|\?   )\t(\S+)(?:\t[\d.]+s|\t\(cached\)|[\t ]\[[a-z ]+\])`)
	goPanic      = regexp.MustCompile(`^(?:panic|fatal error): `)
	goBinaryEnd  = regexp.MustCompile(`^(?:PASS|FAIL)$`)

	goTimeout   = regexp.MustCompile(`^panic: test timed out after |^\*\*\* Test killed.* ran too long`)
	goTestFrame = regexp.MustCompile(`^(?:created by )?\S+\.(Test\w*)(?:\(0x|\(\{|\.func| in goroutine)`)
	goTestFile  = regexp.MustCompile(`^\s+(?:\S*/)?([^\s/]+_test\.go):\d+`)
	goNoFile    = regexp.MustCompile(`\b(?:open|stat|lstat|chdir|fork/exec) (\S+): no such file or directory`)
)

const (
	goPass = "PASS"
	goFail = "FAIL"
	goSkip = "SKIP"
)

// goTest is one run of a test or subtest.
type goTest struct {
	name string
	// verdict is empty while it runs.
	verdict string
	output  []string
}

// goPackage collects what the tests of one package have printed.
type goPackage struct {
	tests  []*goTest
	latest map[string]*goTest
	output []string
	// verbose means that the start of each test is printed.
	verbose bool
}

func (p *goPackage) start(name string) *goTest {
	test := &goTest{name: name}
	p.tests = append(p.tests, test)
	if p.latest == nil {
		p.latest = map[string]*goTest{}
	}
	p.latest[name] = test
	return test
}

func goOpens(lines []string) bool {
	line := lines[0]
	return goStart.MatchString(line) || goVerdict.MatchString(line) ||
		goPackageEnd.MatchString(line) || goPanic.MatchString(line)
}

// readGo reads one package of `go test`, with or without -v.
func readGo(lines []string) (report, int) {
	var p goPackage
	var current *goTest
	insideUntil := 0
	for i, line := range lines {
		end := goPackageEnd.FindStringSubmatch(line)
		if end != nil && i >= insideUntil {
			insideUntil = i + p.verdictAhead(lines[i:], current)
			if insideUntil == i {
				return p.report(end[2], goEndingOf(line)), i + 1
			}
		}
		p.output = append(p.output, line)
		if test := p.take(line); test != nil {
			current = test
		} else if current != nil {
			current.output = append(current.output, line)
		}
	}
	return p.unfinished(lines)
}

// take returns the test to which the next lines belong, if this line names one.
func (p *goPackage) take(line string) *goTest {
	if start := goStart.FindStringSubmatch(line); start != nil {
		if start[1] == "RUN" {
			p.verbose = true
			return p.start(start[2])
		}
		return p.latest[start[2]]
	}
	verdict := goVerdict.FindStringSubmatch(line)
	if verdict == nil {
		return nil
	}
	// With -v, a verdict on a test that never started is something that a test has printed.
	test := p.latest[verdict[2]]
	if !p.verbose {
		test = p.start(verdict[2])
	}
	if test != nil {
		test.verdict = verdict[1]
	}
	return test
}

// verdictAhead finds a later verdict on the test that is printing. Up to there, a line that seems to end the package is
// that test's.
func (p *goPackage) verdictAhead(lines []string, test *goTest) int {
	if test == nil || !p.verbose {
		return 0
	}
	for i, line := range lines {
		started, starts := strings.CutPrefix(line, "=== RUN   ")
		if starts && (started == test.name || test.verdict != "") {
			break
		}
		if strings.Contains(line, ": "+test.name+" (") && goVerdict.MatchString(line) {
			return i
		}
	}
	return 0
}

// unfinished reads output that no package's line ends. A test binary that is run by itself prints none.
func (p *goPackage) unfinished(lines []string) (report, int) {
	end := findLast(lines, goBinaryEnd)
	switch {
	case end < 0 || len(p.tests) == 0:
		return report{}, 0
	case slices.Contains(lines, goFail):
		return p.report("", goFailed), end + 1
	default:
		return p.report("", goListed), end + 1
	}
}

// goEnding is what the go command, which no test can speak for, says of a package.
type goEnding int

const (
	goNotBuilt goEnding = iota
	goFailed
	// goPassed means that tests ran and passed, though they may not be listed.
	goPassed
	// goListed means that nothing failed, and that no test ran but those listed.
	goListed
)

func goEndingOf(line string) goEnding {
	switch {
	case strings.HasSuffix(line, "[build failed]"), strings.HasSuffix(line, "[setup failed]"):
		return goNotBuilt
	case strings.HasPrefix(line, goFail):
		return goFailed
	case strings.Contains(line, "[no test"):
		return goListed
	default:
		return goPassed
	}
}

func (p *goPackage) report(name string, ending goEnding) report {
	var r report
	for _, test := range p.tests {
		switch test.verdict {
		case goPass:
			r.passed++
		case goSkip:
			r.skipped++
		}
	}
	switch {
	case ending == goNotBuilt:
		r.note(buildProblem(""))
	case ending == goFailed:
		p.blame(&r, name)
		r.terse = !p.verbose && r.failed > 0
	case ending == goPassed && len(p.tests) == 0:
		r.passed, r.assumed = 1, 1
	}
	return r
}

// blame finds the tests for which a package has failed.
func (p *goPackage) blame(r *report, name string) {
	parents := map[string]bool{}
	for _, test := range p.tests {
		for i, c := range test.name {
			if c == '/' && test.verdict == goFail {
				parents[test.name[:i]] = true
			}
		}
	}
	for _, test := range p.tests {
		if test.verdict == goFail && !parents[test.name] {
			r.fail(goFailure(name, test.name, test.output))
		}
	}
	if anyMatch(p.output, goTimeout) {
		r.note(timeoutProblem())
		return
	}
	culprit, trace := p.panicked()
	known := parents[culprit] || slices.ContainsFunc(r.failures, func(f Failure) bool { return f.Test == culprit })
	if culprit != "" && !known {
		r.fail(goFailure(name, culprit, trace))
	}
	if r.failed == 0 {
		r.note(crashProblem())
	}
}

// panicked names the test behind a panic in another goroutine or a fatal error, for which Go prints no verdict.
func (p *goPackage) panicked() (name string, trace []string) {
	at := slices.IndexFunc(p.output, goPanic.MatchString)
	if at < 0 {
		return "", nil
	}
	trace = p.output[at:]
	for i, line := range trace {
		frame := goTestFrame.FindStringSubmatch(line)
		if frame != nil && frame[1] != "TestMain" && beginsWith(trace[i+1:], goTestFile) {
			return frame[1], trace
		}
	}
	return "", nil
}

func goFailure(pkg, name string, output []string) Failure {
	return Failure{Test: name, Package: pkg, File: capture(output, goTestFile), Missing: capture(output, goNoFile)}
}
