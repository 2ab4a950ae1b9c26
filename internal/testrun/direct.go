package testrun

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	python = regexp.MustCompile(`^python[\d.]*$`)
	// loadsCode matches the variables and options that put other code in the runner's place, or in front of it.
	loadsCode = anyOf(
		`^(?:PATH|LD_\w+|DYLD_\w+|BASH_ENV|ENV|PYTEST_PLUGINS|RUSTC\w*|RUSTDOC|CARGO_TARGET_\w+_RUNNER)=`,
		`^(?i:npm_config_\w+)=`,
		`(?:^|[ =])--?(?:exec|toolexec|overlay|eval|print|script-shell|testRunner|testResultsProcessor)(?:[ =]|$)`,
		`--(?:test-)?reporters?=[./]`, `data:text/`, `\.runner ?=`,
	)
)

// Direct reports whether a shell command does nothing but start test runners that Read knows, so that its output is
// theirs. It may change folder and set variables first. `npm test` counts, as the project defines what that runs.
func Direct(command string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return false
	}
	started := false
	for _, statement := range file.Stmts {
		calls, plain := callsOf(statement)
		if !plain {
			return false
		}
		for _, words := range calls {
			switch {
			case slices.ContainsFunc(words, loadsCode.MatchString):
				return false
			case startsRunner(words):
				started = true
			case !prepares(words):
				return false
			}
		}
	}
	return started
}

// callsOf gives the words of each command in a list that is joined by &&. Any other construct is not plain.
func callsOf(statement *syntax.Stmt) (calls [][]string, plain bool) {
	if statement.Negated || statement.Background || slices.ContainsFunc(statement.Redirs, divertsOutput) {
		return nil, false
	}
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		first, firstPlain := callsOf(command.X)
		second, secondPlain := callsOf(command.Y)
		return append(first, second...), command.Op == syntax.AndStmt && firstPlain && secondPlain
	case *syntax.Subshell:
		if len(command.Stmts) != 1 {
			return nil, false
		}
		return callsOf(command.Stmts[0])
	case *syntax.DeclClause:
		words, plain := wordsOf(command.Args, nil)
		return [][]string{words}, plain && command.Variant.Value == "export"
	case *syntax.CallExpr:
		words, plain := wordsOf(command.Assigns, command.Args)
		return [][]string{words}, plain
	default:
		return nil, false
	}
}

func divertsOutput(r *syntax.Redirect) bool {
	joinsStreams := r.Op == syntax.DplOut && (r.Word.Lit() == "1" || r.Word.Lit() == "2")
	closesInput := r.Op == syntax.RdrIn && r.N == nil && r.Word.Lit() == "/dev/null"
	return !joinsStreams && !closesInput
}

func wordsOf(assigns []*syntax.Assign, args []*syntax.Word) (words []string, plain bool) {
	for _, assign := range assigns {
		if assign.Name == nil || assign.Index != nil || assign.Array != nil {
			return nil, false
		}
		var parts []syntax.WordPart
		if assign.Value != nil {
			parts = assign.Value.Parts
		}
		value, plain := textOf(parts)
		if !plain {
			return nil, false
		}
		words = append(words, assign.Name.Value+"="+value)
	}
	for _, arg := range args {
		word, plain := textOf(arg.Parts)
		if !plain {
			return nil, false
		}
		words = append(words, word)
	}
	return words, true
}

// textOf removes a word's quotes. Of the expansions it allows only the folders that a path is likely to start from.
func textOf(parts []syntax.WordPart) (text string, plain bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += strings.ReplaceAll(part.Value, `\`, "")
		case *syntax.SglQuoted:
			if part.Dollar {
				return "", false
			}
			text += part.Value
		case *syntax.DblQuoted:
			inner, plain := textOf(part.Parts)
			if !plain {
				return "", false
			}
			text += inner
		case *syntax.ParamExp:
			if !namesFolder(part) {
				return "", false
			}
			text += "/" + part.Param.Value
		default:
			return "", false
		}
	}
	return text, true
}

func namesFolder(p *syntax.ParamExp) bool {
	bare := p.Param != nil && p.Exp == nil && p.Repl == nil && p.Slice == nil && p.Index == nil && !p.Excl
	return bare && slices.Contains([]string{"PWD", "HOME", "TMPDIR", "PYTHONPATH"}, p.Param.Value)
}

func prepares(words []string) bool {
	words = withoutVariables(words)
	return len(words) == 0 || len(words) == 2 && words[0] == "cd"
}

func withoutVariables(words []string) []string {
	for len(words) > 0 {
		name, _, assigns := strings.Cut(words[0], "=")
		if !assigns || !syntax.ValidName(name) {
			break
		}
		words = words[1:]
	}
	return words
}

// launchers run the command that follows them.
var launchers = [][]string{
	{"env"}, {"exec"}, {"npx"}, {"npm", "exec"}, {"pnpm", "exec"}, {"yarn", "exec"}, {"pnpm"}, {"yarn"},
	{"uv", "run"}, {"poetry", "run"}, {"pipenv", "run"}, {"pdm", "run"},
}

func startsRunner(words []string) bool {
	words = withoutVariables(words)
	if len(words) == 0 {
		return false
	}
	program, args := programOf(words[0]), words[1:]
	if isRunner(program, args) {
		return true
	}
	if program == "timeout" && len(args) > 0 {
		return startsRunner(args[1:])
	}
	return slices.ContainsFunc(launchers, func(launcher []string) bool {
		rest, launches := cutPrefix(append([]string{program}, args...), launcher...)
		return launches && startsRunner(withoutSwitches(rest))
	})
}

// installed matches the folders of installed programs. One in any other folder may be a script with a runner's name.
var installed = regexp.MustCompile(`^/(?:usr|opt)/.*bin$|(?:^|/)(?:node_modules/\.bin|\.?venv/bin)$`)

func programOf(word string) string {
	if installed.MatchString(path.Dir(word)) {
		return path.Base(word)
	}
	return word
}

func isRunner(program string, args []string) bool {
	switch program {
	case "pytest", "py.test", "jest", "vitest":
		return true
	case "go":
		if len(args) > 2 && args[0] == "-C" {
			args = args[2:]
		}
		return hasPrefix(args, "test")
	case "cargo":
		if len(args) > 0 && strings.HasPrefix(args[0], "+") {
			args = args[1:]
		}
		return hasPrefix(withoutSwitches(args), "test")
	case "npm", "pnpm", "yarn":
		args = withoutSwitches(args)
		return hasPrefix(args, "test") || hasPrefix(args, "t") || hasPrefix(args, "run", "test")
	case "node", "tsx":
		return startsNodeRunner(args)
	default:
		args = withoutSwitches(args)
		return python.MatchString(program) && (hasPrefix(args, "-m", "pytest") || hasPrefix(args, "-m", "unittest"))
	}
}

// startsNodeRunner looks for --test among node's own options, which end at the name of a script.
func startsNodeRunner(args []string) bool {
	for i, arg := range args {
		isLoader := i > 0 && args[i-1] == "--import" && arg == "tsx"
		if arg == "--test" {
			return true
		}
		if !strings.HasPrefix(arg, "--") && !isLoader {
			return slices.Contains([]string{"node_modules/jest/bin/jest.js", "node_modules/.bin/jest"}, path.Clean(arg))
		}
	}
	return false
}

// withoutSwitches drops the options that are known to take no value and to run nothing.
func withoutSwitches(args []string) []string {
	switches := []string{
		"--", "-q", "--quiet", "-s", "--silent", "-y", "--yes", "--no", "--no-install", "--offline", "--frozen",
		"--locked", "--no-sync", "-B", "-u", "-I", "-E",
	}
	for len(args) > 0 && slices.Contains(switches, args[0]) {
		args = args[1:]
	}
	return args
}

func hasPrefix(words []string, prefix ...string) bool {
	_, found := cutPrefix(words, prefix...)
	return found
}

func cutPrefix(words []string, prefix ...string) (rest []string, found bool) {
	if len(words) < len(prefix) || !slices.Equal(words[:len(prefix)], prefix) {
		return nil, false
	}
	return words[len(prefix):], true
}
