package reproduce

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/synod/synod/internal/proc"
)

const plainShell = "/bin/sh"

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// Command is what the user has written after --.
type Command struct {
	// Words are a program and its arguments, perhaps after variables. A single word is a line for the user's shell.
	Words []string
	// Dir is the working directory, as an absolute path with no links.
	Dir string
}

// isLine is false for a single word that is a program's path, which may have spaces.
func (c Command) isLine() bool {
	if len(c.Words) != 1 {
		return false
	}
	path := c.Words[0]
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.Dir, path)
	}
	return !strings.Contains(c.Words[0], "/") || !proc.Executable(path)
}

// String is the command as a shell takes it.
func (c Command) String() string {
	if c.isLine() {
		return c.Words[0]
	}
	quoted := make([]string, len(c.Words))
	leading := true
	for i, word := range c.Words {
		name := assignment.FindString(word)
		leading = leading && name != ""
		switch {
		case leading:
			quoted[i] = name + shellquote.Join(word[len(name):])
		case strings.HasPrefix(word, "#"): // Join would leave it a comment
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		default:
			quoted[i] = shellquote.Join(word)
		}
	}
	return strings.Join(quoted, " ")
}

// script is the command for /bin/sh. A line goes on to the user's own shell, in whose language it is written.
func (c Command) script(env proc.Environment) string {
	own := env.Get("SHELL")
	if c.isLine() && filepath.IsAbs(own) && proc.Executable(own) {
		return "exec " + shellquote.Join(own, "-c", c.Words[0])
	}
	return c.String()
}

// movedTo is the command in another checkout. Paths into the user's own are taken along, or it would test that.
func (c Command) movedTo(root, checkout string) Command {
	inRoot := regexp.MustCompile(`(^|[\s=:'"])` + regexp.QuoteMeta(root) + `($|[\s/:;'"])`)
	replacement := "${1}" + strings.ReplaceAll(checkout, "$", "$$") + "${2}"
	moved := Command{Dir: checkout + strings.TrimPrefix(c.Dir, root)}
	for _, word := range c.Words {
		moved.Words = append(moved.Words, inRoot.ReplaceAllString(word, replacement))
	}
	return moved
}

// Names lists those of the repository's files that the command names, such as a script.
func (c Command) Names(root string, files []string) []string {
	named := map[string]bool{}
	for _, word := range c.Words {
		inner, _ := shellquote.Split(word) // as in sh -c './a && ./b'
		for _, path := range append(inner, word) {
			path, _, _ = strings.Cut(strings.TrimSuffix(path, ";"), "::") // pytest's FILE::TEST
			if !filepath.IsAbs(path) {
				path = filepath.Join(c.Dir, path)
			}
			named[path] = true
		}
	}
	var found []string
	for _, file := range files {
		if named[filepath.Join(root, file)] {
			found = append(found, file)
		}
	}
	return found
}
