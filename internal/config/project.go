package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// ProjectDir is the folder of a checkout that holds synod's settings.
const ProjectDir = ".synod"

// ProjectPath is the path of a project's file from the root of its checkout.
func ProjectPath(names ...string) string { return path.Join(ProjectDir, path.Join(names...)) }

// Project is the .synod folder of a checkout. The checkout may be hostile, so no link leads out of it.
// With no Root it has no files.
type Project struct {
	Root string
	// CopyOf is the checkout whose trust applies, if Root only holds a copy of the folder from one of its branches.
	CopyOf string
	// AssumeTrusted means that the files are the base's, which a pipeline trusts as it trusts its own definition.
	AssumeTrusted bool
	// Notes, if set, gets a note for each file that is read in an assumed encoding.
	Notes *[]string
}

func (p Project) within(use func(*os.Root) error) error {
	if p.Root == "" {
		return fs.ErrNotExist
	}
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}

// Read returns a file's text, or an error that is fs.ErrNotExist.
func (p Project) Read(name string) (string, error) {
	var file *os.File
	err := p.within(func(root *os.Root) (err error) {
		file, err = root.Open(ProjectPath(name))
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if err != nil {
		return "", unreadable(ProjectPath(name), err)
	}
	defer file.Close()
	limit := FileLimit
	if name == RulesFile {
		limit = RulesLimit
	}
	decoded, err := ReadTextFrom(ProjectPath(name), file, limit)
	if p.Notes != nil {
		*p.Notes = text.Union(*p.Notes, decoded.Notes(ProjectPath(name)))
	}
	return decoded.Text, err
}

// List names what a folder holds, hidden files aside.
func (p Project) List(dir string) []string {
	var names []string
	_ = p.within(func(root *os.Root) error {
		entries, err := fs.ReadDir(root.FS(), ProjectPath(dir))
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				names = append(names, entry.Name())
			}
		}
		return err
	})
	return names
}

// Write replaces a file atomically.
func (p Project) Write(name, content string) error {
	return p.within(func(root *os.Root) error {
		target := ProjectPath(name)
		if err := root.MkdirAll(path.Dir(target), 0o777); err != nil {
			return err
		}
		draft := fmt.Sprintf("%s.%d.tmp", target, os.Getpid())
		if err := root.WriteFile(draft, []byte(content), 0o666); err != nil {
			return errors.Join(err, root.Remove(draft))
		}
		return root.Rename(draft, target)
	})
}

// Decode reads TOML over what target holds already. An unknown key is refused with its line.
func Decode[T any](name, content string, target *T) error {
	err := decode(content, target)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fault.Usage("%s:%d: unknown key %q", name, line, strings.Join(first.Key(), ".")).
			Next("correct or remove it; the manual lists the keys")
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fault.Usage("%s:%d: %s", name, line, strings.TrimPrefix(bad.Error(), "toml: ")).Next("correct that line")
	}
	if err == nil {
		return nil
	}
	// The decoder gives no place for a number that a type refused: it is the line with which the error first appears.
	line, head := 0, ""
	for more := range strings.Lines(content) {
		line++
		head += more
		if same := decode(head, new(T)); same != nil && same.Error() == err.Error() {
			break
		}
	}
	return fault.Usage("%s:%d: %w", name, line, err).Next("correct that line")
}

func decode[T any](content string, target *T) error {
	return toml.NewDecoder(strings.NewReader(content)).DisallowUnknownFields().Decode(target)
}
