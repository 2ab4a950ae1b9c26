// Package evidence looks up the quotes with which agents back what they say.
package evidence

import (
	"errors"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/text"
)

// Commits reads files out of commits, never from a file system.
type Commits interface {
	Read(commit, path string) ([]byte, bool)
	Has(commit string) bool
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
	// Secrets have been masked in an agent's output before it is read, so they are masked in what it quotes too.
	Secrets secret.Mask

	commits        Commits
	snapshot, base string
	// reviewed is the commit from which the agents' diff starts under --since.
	reviewed  string
	oldPaths  map[string]string
	documents []document
	pages     map[[2]string]*page
	files     []*pagedFile
}

type document struct {
	source run.Source
	name   string
	// copyName names the file that an agent gets in place of a long input.
	copyName string
	// Only one of these is set, and neither for a file that is not there.
	page *page
	file *pagedFile
}

// find returns where a quote stands, if that tells one place from others.
func (d document) find(r reading, near int) (run.Evidence, bool) {
	found := d.search(r.parts, near)
	if found.places == 0 {
		return run.Evidence{}, false
	}
	placed := found.places <= fewPlaces || found.distance <= lineTolerance
	return d.evidence(r.text, found), placed && found.page.tells(r, found.match, found.places)
}

func (d document) search(parts []string, near int) hit {
	if d.file != nil {
		return d.file.search(parts, near)
	}
	return d.page.search(parts, near)
}

// At makes other commits than the run's snapshot and base the ones to quote from.
func (l *Library) At(commit, base string) { l.snapshot, l.base = commit, base }

// Of returns a library of nothing but another commit, and whether the repository has that.
func (l *Library) Of(commit string) (*Library, bool) {
	other := &Library{Secrets: l.Secrets, commits: l.commits, snapshot: commit, pages: l.pages}
	return other, commit != "" && l.commits.Has(commit)
}

// New returns the library of a run's snapshot, base and brief, and of what the change's author says.
func New(commits Commits, spec *frozen.Spec) *Library {
	l := &Library{
		commits: commits, snapshot: spec.Snapshot.Commit, base: spec.Base(),
		oldPaths: map[string]string{}, pages: map[[2]string]*page{},
	}
	if spec.Change != nil {
		for _, file := range spec.Change.Files {
			l.oldPaths[file.Path] = file.OldPath
		}
		if spec.Change.Since != nil {
			l.reviewed = spec.Change.Since.Commit
		}
	}
	l.Add(run.InBrief, string(run.InBrief), strings.Join(slices.Concat([]string{spec.Brief}, spec.Directives), "\n"))
	if spec.Intent != "" {
		l.Add(run.InInput, run.IntentInput, spec.Intent)
	}
	return l
}

// Add makes a text from the user quotable.
func (l *Library) Add(source run.Source, name, content string) {
	l.documents = append(l.documents, document{source: source, name: name, page: newPage(l.Secrets.Text(content))})
}

// AddFile is Add for a text of any size. It is read only when a quote may be from it, and never held whole.
func (l *Library) AddFile(source run.Source, name, copyName string, file io.ReaderAt) {
	paged := &pagedFile{file: file, secrets: l.Secrets}
	l.files = append(l.files, paged)
	l.documents = append(l.documents, document{source: source, name: name, copyName: copyName, file: paged})
}

// Err reports whether such a file could not be read, so that a quote may have been missed.
func (l *Library) Err() error {
	var failures error
	for _, file := range l.files {
		failures = errors.Join(failures, file.err)
	}
	return failures
}

// Check looks a quote up, first as it was written and then without what was added to it.
// The evidence has the quote that was found, and the line of the nearest match.
func (l *Library) Check(c run.Citation) run.Evidence {
	places := l.places(c.Path)
	line := c.Line
	if line == 0 {
		_, line = barePath(c.Path)
	}
	for _, r := range readings(l.Secrets.Text(c.Quote)) {
		if r.before != "" && !inBase(places, r.before) {
			continue
		}
		for _, d := range places {
			if evidence, found := d.find(r, line); found {
				return evidence
			}
		}
	}
	return run.Evidence{Citation: c}
}

// Find looks for a quote that has checked out before, wherever its lines have moved.
func (l *Library) Find(c run.Citation) run.Evidence {
	if found := l.Check(c); found.Checked {
		return found
	}
	for _, d := range l.places(c.Path) {
		if found := d.search([]string{text.Squeeze(c.Quote)}, c.Line); found.places > 0 {
			return d.evidence(c.Quote, found)
		}
	}
	return run.Evidence{Citation: c}
}

func (d document) evidence(quote string, found hit) run.Evidence {
	p := found.page
	from, to := p.lineAt(found.start), p.lineAt(found.end-1)
	return run.Evidence{
		Citation: run.Citation{Path: d.name, Line: p.linesBefore + from, Quote: quote},
		Checked:  true, Source: d.source, EndLine: p.linesBefore + to, Excerpt: p.excerpt(from, to),
	}
}

func inBase(places []document, quote string) bool {
	parts := ellipsisParts(quote)
	return len(parts) == 0 || slices.ContainsFunc(places, func(d document) bool {
		return d.source == run.InBase && len(d.page.matches(parts)) > 0
	})
}

// CheckAll looks up every quote of an answer.
func (l *Library) CheckAll(answer *agent.Answer) {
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
	check(answer.Evidence, answer.Fields...)
}

// places lists where to look, in order: the file, its deleted lines, a dependency, and the user's texts.
func (l *Library) places(claimed string) []document {
	var places []document
	names := spellings(claimed)
	for _, name := range names {
		places = append(places, document{source: run.InSnapshot, name: name, page: l.file(l.snapshot, name)})
	}
	for _, name := range names {
		if old := l.oldPaths[name]; old != "" {
			name = old
		}
		places = append(places, document{source: run.InBase, name: name, page: l.file(l.base, name)})
	}
	for _, name := range names {
		places = append(places, document{source: run.InBase, name: name, page: l.file(l.reviewed, name)})
	}
	// A path that the repository has means that file, though a library may have one of the same name.
	inRepository := slices.ContainsFunc(places, func(d document) bool { return d.page != nil })
	bare, _ := barePath(claimed)
	if l.Installed != nil {
		name := path.Clean(bare)
		installed := l.load(string(run.InDependency), name, l.Installed)
		places = append(places, document{source: run.InDependency, name: name, page: installed})
	}
	if l.Outside != nil && !inRepository {
		for name, data := range l.Outside.Lookup(bare) {
			places = append(places, document{source: run.InDependency, name: name, page: l.page(data)})
		}
	}
	return append(places, l.userTexts(bare)...)
}

// userTexts lists the text of that name, and then the user's others, which agents mix up.
// A quote that is said to be from a file of the code is not looked for in them.
func (l *Library) userTexts(claimed string) []document {
	var named, others []document
	for _, d := range l.documents {
		isCopy := path.IsAbs(claimed) && path.Base(claimed) == d.copyName
		if isCopy || strings.EqualFold(path.Base(d.name), path.Base(claimed)) {
			named = append(named, d)
		} else {
			others = append(others, d)
		}
	}
	isFile := strings.ContainsAny(claimed, "./") || l.file(l.snapshot, claimed) != nil
	if isFile && len(named) == 0 {
		return nil
	}
	return append(named, others...)
}

func (l *Library) file(commit, name string) *page {
	return l.load(commit, name, func(name string) ([]byte, bool) { return l.commits.Read(commit, name) })
}

func (l *Library) load(origin, name string, read func(string) ([]byte, bool)) *page {
	key := [2]string{origin, name}
	if _, known := l.pages[key]; !known {
		l.pages[key] = nil
		if data, found := read(name); found {
			l.pages[key] = l.page(data)
		}
	}
	return l.pages[key]
}

// page makes a file quotable, also source that holds a NUL byte.
func (l *Library) page(data []byte) *page {
	return newPage(l.Secrets.Text(text.DecodeSource(data)))
}
