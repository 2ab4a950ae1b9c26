package proof

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A runner reports a test as failed whatever it asserts. These rules read the patches for failures that say nothing
// about the code's behaviour.

var (
	// declaration matches a line that declares a function, a type or a top-level value.
	declaration = regexp.MustCompile(strings.Join([]string{
		`^\s*(?:async )?def (\w+)`,
		`^(?:export )?(?:async )?(?:class|function|const|let|var) (\w+)`,
		`^(?:(?:module\.)?exports\.)?(\w+)(?:: [^=]+)? *=(?:[^=]|$)`,
	}, "|"))
	// exportList matches the start of a line that lists a module's exports, and exportKey each of them.
	exportList = regexp.MustCompile(`^(?:module\.exports *=|export) *\{`)
	exportKey  = regexp.MustCompile(`[{,] *(\w+)`)
	comment    = regexp.MustCompile(`^\s*(?:(?:#|//)(?:\s.*)?)?$`)
	imports    = regexp.MustCompile(`\b(?:import|from|require)[ (]*['"][^'"]*['"]|^\s*(?:\.|source|from|import) .*`)
	// readsCode matches the ways to get at source code without naming its file.
	readsCode = regexp.MustCompile(`\bgit\b.{1,6}\b(?:show|diff|log|grep|status)\b|getsource|\w\.__(?:file|code)__`)
)

// Objections are what the patches alone hold against a proof.
type Objections struct {
	// Needs is a name or a file that the tests use and that only the fix adds.
	Needs string `json:"needs,omitempty"`
	// NoCode means that the fix changes nothing but comments and white space.
	NoCode bool `json:"noCode,omitempty"`
}

// Inspect holds the tests against the fix. before maps each of the fix's paths to its content without the fix.
func (s *Split) Inspect(before map[string]string) Objections {
	var tests []string
	for _, file := range s.Tests {
		tests = append(tests, file.lines('+')...)
	}
	for _, file := range s.Fix {
		namesFile := func(line string) bool {
			return strings.Contains(imports.ReplaceAllString(line, ""), path.Base(file.Path))
		}
		if slices.ContainsFunc(tests, namesFile) {
			s.doubt(fmt.Sprintf("a test names %s, and may read it as text", file.Path))
		}
	}
	if slices.ContainsFunc(tests, readsCode.MatchString) {
		s.doubt("a test looks at the source code or its history")
	}
	return Objections{
		Needs:  s.needed(strings.Join(tests, "\n"), before),
		NoCode: len(s.Fix) > 0 && !slices.ContainsFunc(s.Fix, File.changesCode),
	}
}

// needed does not count a call. That fails by itself if the name is missing, and otherwise the name was inherited.
func (s *Split) needed(tests string, before map[string]string) string {
	old := ""
	for _, content := range before {
		old += content + "\n"
	}
	for _, file := range s.Fix {
		if file.New && hasWord(tests, path.Base(file.Path)) {
			return file.Path
		}
		for _, name := range file.declared() {
			use := regexp.MustCompile(`(?m)['"]` + name + `['"]\s*(?:[,)]|in\b)|\.` + name + `(?:[^\w(]|$)|\{[^=:}]*\b` +
				name + `\b[^=:}]*\}\s*(?:=|from)`)
			if !hasWord(old, name) && use.MatchString(tests) {
				return name
			}
		}
	}
	return ""
}

func hasWord(content, word string) bool {
	literal := regexp.QuoteMeta(strings.ToValidUTF8(word, ""))
	return regexp.MustCompile(`(?:^|\W)` + literal + `(?:\W|$)`).MatchString(content)
}

// lines are those that the patch adds or removes, by their mark, without comments and blank ones.
func (f File) lines(mark byte) []string {
	_, hunks, _ := strings.Cut("\n"+f.Patch, "\n@@")
	var lines []string
	for line := range strings.Lines(hunks) {
		content := strings.TrimRight(line[1:], " \t\r\n")
		if line[0] == mark && !comment.MatchString(content) {
			lines = append(lines, content)
		}
	}
	return lines
}

func (f File) declared() []string {
	var names []string
	for _, line := range f.lines('+') {
		if match := declaration.FindStringSubmatch(line); match != nil {
			names = append(names, strings.Join(match[1:], ""))
		}
		if !exportList.MatchString(line) {
			continue
		}
		for _, key := range exportKey.FindAllStringSubmatch(line, -1) {
			names = append(names, key[1])
		}
	}
	return names
}

// changesCode takes a change that has no lines, as of a file's mode or name, for one of code.
// So it does lines that have only moved, since their order matters.
func (f File) changesCode() bool {
	_, hunks, hasLines := strings.Cut("\n"+f.Patch, "\n@@")
	if !hasLines || f.OldPath != "" || strings.Contains(f.Patch, "\nold mode") {
		return true
	}
	side := func(mark byte) []string {
		asMarked := strings.ReplaceAll(hunks, "\n ", "\n"+string(mark))
		return File{Patch: "\n@@" + asMarked}.lines(mark)
	}
	return !slices.Equal(side('-'), side('+'))
}
