// Package eval scores reviews against changes whose issues are known.
package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// Case is a change with its known issues. An empty list says that it has none.
type Case struct {
	ID string `json:"id"`
	// Repo is a folder or a URL.
	Repo   string  `json:"repo"`
	Base   string  `json:"base"`
	Head   string  `json:"head"`
	Brief  string  `json:"brief"`
	Issues []Issue `json:"issues"`
	// Wrong lists claims about the change that are known to be wrong.
	Wrong []Issue `json:"wrong"`
	// FixedBy is the commit that fixed the issues. It is only for the set's readers.
	FixedBy string `json:"fixedBy"`
}

// Issue is known by its place, by its words, or by both.
type Issue struct {
	Place
	Text string `json:"text"`
	// Also lists other places at which the same issue shows.
	Also []Place `json:"also"`
}

// Place is a file, or some of its lines.
type Place struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
}

func (p Place) hasLine() bool { return p.Path != "" && p.Line > 0 }

// url matches git's two ways to write an address: scheme://host/path and user@host:path.
var url = regexp.MustCompile(`^(?:[a-z][a-z0-9+.-]*://|\w[\w.-]*@[\w.-]+:)`)

func (c Case) byURL() bool { return url.MatchString(c.Repo) }

// Parse reads a set. The folders of its repositories are named from the file's own folder.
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
		c.ID = cmp.Or(c.ID, fmt.Sprint("line ", line))
		if err == nil {
			err = c.check(cases)
		}
		if err != nil {
			return nil, fault.Usage("%s:%d: %w", file, line, plainly(err)).Next("see `synod eval --help` for the format")
		}
		for _, place := range c.labelledFiles() {
			place.Path = path.Clean(place.Path)
		}
		if !c.byURL() && !filepath.IsAbs(c.Repo) {
			c.Repo = filepath.Join(filepath.Dir(file), c.Repo)
		}
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, fault.Usage("%s holds no case", file).Next("see `synod eval --help` for the format")
	}
	return cases, nil
}

// plainly says what a value should have been, without the names of Go's types.
func plainly(err error) error {
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	if !isMismatch {
		return err
	}
	if mismatch.Field == "" {
		return errors.New("a case must be a JSON object")
	}
	wanted := map[reflect.Kind]string{
		reflect.Struct: `a list of objects, such as [{"path": "page.go", "line": 31, "text": "the last page is dropped"}]`,
		reflect.Slice:  "a list of objects",
		reflect.Int:    "a whole number",
		reflect.String: "a string",
	}
	key := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
	return fmt.Errorf("`%s` must be %s", key, wanted[mismatch.Type.Kind()])
}

func (c Case) check(earlier []Case) error {
	if slices.Contains(idsOf(earlier), c.ID) {
		return fmt.Errorf("an earlier case has the id %q too", c.ID)
	}
	if c.Repo == "" || c.Base == "" || c.Head == "" || c.Issues == nil {
		return errors.New("a case needs repo, base, head and issues")
	}
	for _, issue := range c.Issues {
		if issue.Text == "" && !issue.hasLine() {
			return errors.New("an issue needs a path and a line, or a text")
		}
	}
	for _, claim := range c.Wrong {
		if claim.Text == "" {
			return errors.New("a wrong claim needs a text")
		}
	}
	lacksLine := func(p Place) bool { return !p.hasLine() }
	for _, label := range slices.Concat(c.Issues, c.Wrong) {
		if len(label.Also) > 0 && slices.ContainsFunc(label.places(), lacksLine) {
			return errors.New("with `also`, every place needs a path and a line")
		}
	}
	return c.checkLines()
}

// Select returns the cases that have one of the ids, or all if no id is given.
func Select(cases []Case, ids []string) ([]Case, error) {
	if len(ids) == 0 {
		return cases, nil
	}
	known := idsOf(cases)
	for _, id := range ids {
		if !slices.Contains(known, id) {
			return nil, fault.Usage("--case: the set has no case %q", id).Next("choose from %s", text.Capped(known, 20))
		}
	}
	return slices.DeleteFunc(slices.Clone(cases), func(c Case) bool { return !slices.Contains(ids, c.ID) }), nil
}

func idsOf(cases []Case) []string {
	ids := make([]string, len(cases))
	for i, c := range cases {
		ids[i] = c.ID
	}
	return ids
}
