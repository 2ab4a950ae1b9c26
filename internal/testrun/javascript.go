package testrun

import (
	"regexp"
	"slices"
)

const jsExtension = `\.(?:[cm]?[jt]sx?|vue|svelte)`

var (
	jsFrame = regexp.MustCompile(`(?:file://)?([^\s(]+` + jsExtension + `):\d+:\d+\)?(?: \{)?$`)
	// jsMessageEnd is the first frame, or the first line of quoted source.
	jsMessageEnd = anyOf(jsFrame.String(), `^\s*>? *\d+ *\|`)
	jsRunner     = regexp.MustCompile(`node_modules/(?:@?jest|@?vitest|expect/|tinyspy/|mocha/)`)

	jsNoModule = anyOf(
		`Cannot find (?:module|package) '([^']+)'`,
		`Failed to (?:resolve import "|load url )([^"\s]+)`,
		`does not provide an export named '(\w+)'`,
		`Named export '(\w+)' not found`,
	)
	// jsLacks matches the errors that mean the same wherever they are thrown.
	jsLacks = anyOf(jsNoModule.String(), `ENOENT: no such file or directory, \w+ '([^']+)'`)
	// jsMisnames matches the errors that are a fault like any other when the code under test throws them.
	jsMisnames = anyOf(
		"[Pp]roperty [`\"](\\w+)[`\"] (?:does not exist|is not defined)",
		`([\w$]+)\)? is not (?:a function|a constructor|defined)`,
	)
	// jsBuiltIn has methods that a test misses when a result has the wrong type.
	jsBuiltIn = []string{"then", "catch", "map", "filter", "forEach", "includes", "join", "slice", "split", "trim"}

	jsSyntax = anyOf(
		`^\s*SyntaxError: `, `error:? TS\d+`, `Transform failed with`, `Failed to parse source`, `Parse failure`,
	)
	// jsParsedData is a SyntaxError that running code throws.
	jsParsedData = regexp.MustCompile(`SyntaxError: .*(?:JSON|Invalid regular expression|BigInt)`)
	jsTimeout    = regexp.MustCompile(`Exceeded timeout of \d+ ?ms|(?i:test|hook) timed out (?:in|after) \d+ms`)
)

// jsMissing names what a test used and did not find, given the error's message and stack.
func jsMissing(lines []string) string {
	message := before(lines, jsMessageEnd)
	var files []string
	for _, line := range lines {
		if frame := jsFrame.FindStringSubmatch(line); frame != nil && !jsRunner.MatchString(frame[1]) {
			files = append(files, frame[1])
		}
	}
	name := capture(message, jsMisnames)
	if name != "" && !slices.Contains(jsBuiltIn, name) && inTestCode(files) {
		return name
	}
	return capture(message, jsLacks)
}

// jsLoadProblem is for a test file that could not be run.
func jsLoadProblem(lines []string) problem {
	if module := capture(lines, jsNoModule); module != "" {
		return importProblem(module)
	}
	if anyMatch(lines, jsSyntax) {
		return buildProblem("")
	}
	return importProblem(capture(lines, jsMisnames))
}

// failInScript takes a JavaScript test that is reported as failed, with its error.
func (r *report) failInScript(name, file string, lines []string) {
	if anyMatch(before(lines, jsMessageEnd), jsTimeout) {
		r.note(timeoutProblem())
		return
	}
	r.fail(Failure{Test: name, File: file, Missing: jsMissing(lines)})
}
