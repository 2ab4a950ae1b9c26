// Package eval scores reviews against changes whose issues are known.
package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/synod/synod/internal/fault"
)

// Case is a change with its known issues. An empty list says that it has none.
type Case struct {
	ID     string  `json:"id"`
	Repo   string  `json:"repo"`
	Base   string  `json:"base"`
	Head   string  `json:"head"`
	Brief  string  `json:"brief"`
	Issues []Issue `json:"issues"`
}

// Issue is known by its place, by its words, or by both.
type Issue struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
	Text    string `json:"text"`
}

// Parse reads a set. Its repositories are named from the file's own folder.
func Parse(file, content string) ([]Case, error) {
	var cases []Case
	decoder := json.NewDecoder(strings.NewReader(content))
	decoder.DisallowUnknownFields()
	for {
		rest := strings.TrimLeft(content[decoder.InputOffset():], " \t\n")
		line := 1 + strings.Count(content, "\n") - strings.Count(rest, "\n")
		var c Case
		err := decoder.Decode(&c)
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = c.check()
		}
		if err != nil {
			return nil, fault.Usage("%s:%d: %w", file, line, err).Next("see `synod eval --help` for the format")
		}
		c.ID = cmp.Or(c.ID, fmt.Sprint("line ", line))
		if !filepath.IsAbs(c.Repo) {
			c.Repo = filepath.Join(filepath.Dir(file), c.Repo)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fault.Usage("%s holds no case", file).Next("see `synod eval --help` for the format")
	}
	return cases, nil
}

func (c Case) check() error {
	if c.Repo == "" || c.Base == "" || c.Head == "" || c.Issues == nil {
		return errors.New("a case needs repo, base, head and issues")
	}
	for _, issue := range c.Issues {
		if issue.Text == "" && (issue.Path == "" || issue.Line < 1) {
			return errors.New("an issue needs a path and a line, or a text")
		}
	}
	return nil
}
