package testrun

import (
	"regexp"
	"slices"
	"strings"
)

var (
	pythonFrame = regexp.MustCompile(`^ *File "(.+)", line \d+(?:, in (\S+))?|^(\S.*\.py):\d+:(?: in (\S+)| \w+)?$`)
	pythonChain = regexp.MustCompile(`^During handling of the above exception|^The above exception was the direct cause`)
	pythonError = regexp.MustCompile(`^(?:E +)?((?:assert |fixture '|[\w.]*(?:Error|Exception|Failed)(?:: |$)).*)`)

	// pythonLacks matches the errors that mean the same wherever they are raised.
	pythonLacks = anyOf(
		`^ModuleNotFoundError: No module named '([^']+)'`,
		`^FileNotFoundError: .*No such file or directory: (?:\w+\()?'([^']+)'`,
		`^fixture '(\w+)' not found`,
	)
	// pythonMisnames matches the errors that are a fault like any other when the code under test raises them.
	pythonMisnames = anyOf(
		`^AttributeError: .*(?:has no|does not have the) attribute '(\w+)'`,
		`^NameError: name '(\w+)' is not defined`,
		`^ImportError: cannot import name '(\w+)'`,
		`^TypeError: .* got an unexpected keyword argument '(\w+)'`,
		`^TypeError: (?:\S+\.)?(\w+)\(\) (?:takes .*argument|missing \d+ required)`,
	)
	// pythonWrongValue is what a test gets when it uses a result that is None, or of the wrong type.
	pythonWrongValue = regexp.MustCompile(`^AttributeError: '(?:NoneType|bool|int|float|str|bytes|list|tuple|dict|set)' `)
	pythonSyntax     = regexp.MustCompile(`^(?:Syntax|Indentation|Tab)Error\b`)
	pythonImport     = regexp.MustCompile(`^(?:Import|ModuleNotFound)Error\b`)
)

// traceback is a Python exception, as Python or pytest prints it.
type traceback struct {
	// files and functions are those of the stack, the innermost first, without Python's and pytest's own.
	files, functions []string
	// message is the line with the exception's class.
	message string
}

// parseTraceback reads the last of a chain of exceptions.
func parseTraceback(lines []string) traceback {
	var t traceback
	for _, line := range lines[findLast(lines, pythonChain)+1:] {
		if frame := pythonFrame.FindStringSubmatch(line); frame != nil && !inPython(frame[1]+frame[3]) {
			t.files = append(t.files, frame[1]+frame[3])
			t.functions = append(t.functions, frame[2]+frame[4])
		}
		// unittest puts an error of its own in front of a failed import.
		if t.message == "" && !strings.HasPrefix(line, "ImportError: Failed to import test module") {
			t.message = capture([]string{line}, pythonError)
		}
	}
	slices.Reverse(t.files)
	slices.Reverse(t.functions)
	return t
}

func inPython(file string) bool {
	standard := strings.Contains(file, "/lib/python") && !strings.Contains(file, "-packages/")
	return standard || strings.HasPrefix(file, "<frozen") ||
		strings.Contains(file, "/_pytest/") || strings.Contains(file, "/pluggy/")
}

// file is the outermost one.
func (t traceback) file() string {
	if len(t.files) == 0 {
		return ""
	}
	return t.files[len(t.files)-1]
}

// missing names what a test used and did not find.
func (t traceback) missing() string {
	message := []string{t.message}
	if inTestCode(t.files) && !pythonWrongValue.MatchString(t.message) && pythonMisnames.MatchString(t.message) {
		return capture(message, pythonMisnames)
	}
	return capture(message, pythonLacks)
}

// inSetup reports whether it was raised under a hook of unittest, whose errors are reported as the test's.
func (t traceback) inSetup() bool {
	hooks := []string{"setUp", "tearDown", "asyncSetUp", "asyncTearDown"}
	return len(t.functions) > 0 && slices.Contains(hooks, t.functions[len(t.functions)-1])
}

// loadProblem is for an exception that was raised while a module was loaded.
func (t traceback) loadProblem() problem {
	if pythonSyntax.MatchString(t.message) {
		return buildProblem("")
	}
	t.files = nil
	return importProblem(t.missing())
}
