// Package eval scores reviews against changes whose issues are known.
package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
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
		line := 1 + strings.Count(content, "\n") - strings.Count(strings.TrimLeft(content[decoder.InputOffset():], " \t\n"), "\n")
		var c Case
		err := decoder.Decode(&c)
		if errors.Is(err, io.EOF) {
			break
		}
		if err := cmp.Or(err, c.check()); err != nil {
			return nil, fault.Usage("%s:%d: %w", file, line, err).Next("see `synod eval --help` for the format")
		}
		if c.ID = cmp.Or(c.ID, fmt.Sprint("line ", line)); !filepath.IsAbs(c.Repo) {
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

// Requests makes a review of each case, and rehearses them all so that a bad one is found before any is paid for.
func Requests(ctx context.Context, cases []Case, settings intake.Request) ([]intake.Request, error) {
	requests := make([]intake.Request, len(cases))
	for i, c := range cases {
		request := settings
		request.Base, request.At, request.Brief = c.Base, c.Head, c.Brief
		var err error
		if request.Source, err = workspace.Discover(ctx, c.Repo); err == nil {
			err = rehearse(ctx, request)
		}
		if err != nil {
			return nil, fmt.Errorf("case %s: %w", c.ID, err)
		}
		requests[i] = request
	}
	return requests, nil
}

func rehearse(ctx context.Context, request intake.Request) error {
	prepared, err := intake.Prepare(ctx, request)
	if err != nil {
		return err
	}
	return store.RemoveAll(prepared.Folder.Dir)
}
