package testrun

import (
	"cmp"
	"regexp"
)

var (
	compilerError = anyOf(
		`^(?:vet: )?\S+\.go:\d+:\d+: `,
		`^error\[E\d+\]: `, "^error: (?:could not compile|failed to (?:download|get|parse manifest))",
		`^\S+\.(?:c|cc|cpp|h|hpp|m|java|swift):\d+(?::\d+)?: (?:fatal )?error: `, "undefined reference to [`']",
		`^\S.*\berror (?:TS|CS)\d+: `, `^\[ERROR\] COMPILATION ERROR`,
	)
	compilerMisses = anyOf(
		`\.go:\d+:\d+: undefined: (?:\w+\.)?(\w+)`,
		`\.go:\d+:\d+: .*\.(\w+) undefined \(`,
		`\.go:\d+:\d+: unknown field (\w+) in struct literal`,
		`\.go:\d+:\d+: (?:too many|not enough) arguments in call to (?:\S+\.)?(\w+)`,
		`\.go:\d+:\d+: no required module provides package ([^\s;]+)`,
		`\.go:\d+:\d+: package (\S+) is not in std`,
		"^error\\[E\\d+\\]: (?:cannot find|unresolved import|failed to resolve|no |.* has no field)[^`]*`(?:\\w+::)*(\\w+)`",
		`: fatal error: '?([^\s:']+)(?:: No such file|' file not found)`,
		"(?:undefined reference to|implicit declaration of function|undeclared identifier) [`'‘](\\w+)",
		`^ +symbol: +\w+ (\w+)`,
		`TS\d+: (?:Cannot find (?:name|module)|.* has no exported member(?: named)?|Property) '([^']+)'`,
	)
	notStarted = anyOf(
		`^\S*python[\d.]*: (?:No module named (\S+)|can't open file '([^']+)')`,
		`^\S*make\S*: \*\*\* (?:.* Error 12[67]$|No rule to make target)`,
		`^\S*sh: (?:\d+: |line \d+: )?(?:cd: |cannot open |[Ss]yntax error)`,
		`^npm (?:error|ERR!) (?:Missing script|npx canceled|could not determine executable|code E[A-Z_]+$)`,
		`^go: (?:cannot find main module|go\.mod file not found|go\.mod requires go)`,
		`^\S*(?:pytest|__main__\.py|unittest): error: `,
		"^error: could not find `Cargo.toml`", `^● (?:Validation Error|Unrecognized CLI Parameter)`,
	)
	noTests = anyOf(
		`^ERROR: file or directory not found: ([^\s:]+)`, `^Could not find '([^']+)'$`, `^no packages to test$`,
		"^error: no test target named `([^`]+)`",
	)

	pythonStart = regexp.MustCompile(`^Traceback \(most recent call last\):$|^ImportError while loading conftest`)
	// jsNotLoaded matches only at the start of a line, since runners indent the errors of tests that did run.
	jsNotLoaded = regexp.MustCompile(`^(?: ?Exception during run: )?` +
		`(?:Error.*: Cannot find (?:module|package) |SyntaxError\b)`)
	noFile = anyOf(goNoFile.String(), `([^\s:'‘’]+)['’]?: No such file or directory`)
)

// scriptProblem recognises, in the output of a command that failed, that it did not get as far as testing anything.
func scriptProblem(lines []string) *problem {
	raised := parseTraceback(afterLast(lines, pythonStart))
	switch {
	case pythonImport.MatchString(raised.message), pythonSyntax.MatchString(raised.message):
		return new(raised.loadProblem())
	case raised.message != "":
		return nil
	case anyMatch(lines, jsNotLoaded) && !anyMatch(lines, jsParsedData):
		return new(jsLoadProblem(lines))
	case anyMatch(lines, compilerError), anyMatch(lines, pythonSyntax) && !anyMatch(lines, jsParsedData):
		return new(buildProblem(missingInBuild(lines)))
	case anyMatch(lines, notStarted):
		return new(notStartedProblem(capture(lines, notStarted)))
	case anyMatch(lines, noTests):
		return new(noTestsProblem(capture(lines, noTests)))
	default:
		return nil
	}
}

func missingInBuild(lines []string) string { return capture(lines, compilerMisses) }

// missingInScript names what a command that no known runner speaks for has missed, if its output says so.
func missingInScript(lines []string) string {
	if trace := afterLast(lines, pythonStart); trace != nil {
		return parseTraceback(trace).missing()
	}
	thrown := findLast(lines, jsThrown)
	if thrown < 0 {
		return capture(lines, noFile)
	}
	return cmp.Or(jsMissing(lines[thrown:]), capture(lines, noFile))
}

var jsThrown = regexp.MustCompile(`^\s*\w*Error\b.*: `)
