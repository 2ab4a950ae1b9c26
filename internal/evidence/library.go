// Package evidence looks up the quotes with which agents back what they say.
package evidence

import (
	"iter"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Commits reads files out of commits, never from a file system.
type Commits interface {
	Read(commit, path string) ([]byte, bool)
}

// Outside reads the source of the standard library and of dependencies, which lies outside the repository.
type Outside interface {
	// Lookup returns the files that a cited path may mean, by names that are the same on every machine.
	Lookup(cited string) iter.Seq2[string, []byte]
}

// Library is everything that a run's quotes may come from.
type Library struct {
	// Installed, if set, reads a file that set-up has put into the checkout.
	Installed func(path string) ([]byte, bool)
	// Outside may be nil.
	Outside Outside

	commits        Commits
	snapshot, base string
	oldPaths       map[string]string
	documents      []document
	pages          map[[2]string]*page
}

type document struct {
	source run.Source
	name   string
	page   *page
}

// At makes other commits than the run's snapshot and base the ones to quote from.
func (l *Library) At(commit, base string) { l.snapshot, l.base = commit, base }

// New returns the library of a run's snapshot, base and brief.
func New(commits Commits, spec *run.Spec) *Library {
	l := &Library{commits: commits, snapshot: spec.Snapshot.Commit, oldPaths: map[string]string{}, pages: map[[2]string]*page{}}
	if l.base = spec.Base(); spec.Change != nil {
		for _, file := range spec.Change.Files {
			l.oldPaths[file.Path] = file.OldPath
		}
	}
	l.Add(run.InBrief, string(run.InBrief), strings.Join(slices.Concat([]string{spec.Brief}, spec.Directives), "\n"))
	return l
}

// Add makes a text from the user quotable.
func (l *Library) Add(source run.Source, name, content string) {
	l.documents = append(l.documents, document{source, name, newPage(content)})
}

// Check looks a quote up, and corrects its line to the nearest match.
func (l *Library) Check(c run.Citation) run.Evidence {
	quote := text.Squeeze(c.Quote)
	if quote == "" {
		return run.Evidence{Citation: c}
	}
	for _, d := range l.places(c.Path) {
		if from, to, found := d.page.find(quote, c.Line); found {
			return run.Evidence{
				Citation: run.Citation{Path: d.name, Line: from, Quote: c.Quote},
				Checked:  true, Source: d.source, EndLine: to, Excerpt: d.page.excerpt(from, to),
			}
		}
	}
	return run.Evidence{Citation: c}
}

// CheckAll looks up every quote of an answer.
func (l *Library) CheckAll(answer *run.Answer) {
	check := func(evidence []run.Evidence, fields ...run.Field) {
		lists := [][]run.Evidence{evidence}
		for _, field := range fields {
			lists = append(lists, field.Evidence)
		}
		for _, list := range lists {
			for i := range list {
				list[i] = l.Check(list[i].Citation)
			}
		}
	}
	for _, finding := range answer.Findings {
		check(finding.Evidence, finding.Fields...)
	}
	for _, opinion := range slices.Concat(answer.Votes, answer.Resolved) {
		check(opinion.Evidence)
	}
	for _, rule := range slices.Concat(answer.Rules, answer.Criteria) {
		check(rule.Evidence)
	}
	check(nil, answer.Fields...)
}

// places lists where to look, in order: the file, its deleted lines, a dependency, the named document, the other documents.
func (l *Library) places(claimed string) []document {
	var places []document
	names := l.spellings(claimed)
	for _, name := range names {
		places = append(places, document{run.InSnapshot, name, l.file(l.snapshot, name)})
	}
	for _, name := range names {
		if old := l.oldPaths[name]; old != "" {
			name = old
		}
		places = append(places, document{run.InBase, name, l.file(l.base, name)})
	}
	// A path that the repository has means that file, though a library may have one of the same name.
	inRepository := slices.ContainsFunc(places, func(d document) bool { return d.page != nil })
	if l.Installed != nil {
		places = append(places, document{run.InDependency, names[0], l.load(string(run.InDependency), names[0], l.Installed)})
	}
	if l.Outside != nil && !inRepository {
		places = append(places, l.outside(claimed)...)
	}
	for _, named := range []bool{true, false} {
		for _, d := range l.documents {
			if (path.Base(d.name) == path.Base(claimed)) == named {
				places = append(places, d)
			}
		}
	}
	return places
}

func (l *Library) outside(claimed string) []document {
	var files []document
	for name, data := range l.Outside.Lookup(claimed) {
		if content, isText := text.Decode(data); isText {
			files = append(files, document{run.InDependency, name, newPage(content)})
		}
	}
	return files
}

// spellings allows for a diff's a/ and b/, and for the two ways to encode an accent.
func (l *Library) spellings(claimed string) []string {
	clean := path.Clean(strings.TrimSpace(claimed))
	names := []string{clean, norm.NFC.String(clean), norm.NFD.String(clean)}
	if strings.HasPrefix(clean, "a/") || strings.HasPrefix(clean, "b/") {
		names = append(names, clean[2:])
	}
	return slices.Compact(names)
}

func (l *Library) file(commit, name string) *page {
	return l.load(commit, name, func(name string) ([]byte, bool) { return l.commits.Read(commit, name) })
}

func (l *Library) load(origin, name string, read func(string) ([]byte, bool)) *page {
	key := [2]string{origin, name}
	if _, known := l.pages[key]; !known {
		l.pages[key] = nil
		if data, found := read(name); found {
			if content, isText := text.Decode(data); isText {
				l.pages[key] = newPage(content)
			}
		}
	}
	return l.pages[key]
}
