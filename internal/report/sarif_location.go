package report

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// repositoryRoot stands for a file where the run names none.
const repositoryRoot = "."

// sarifPlace is where a result is shown. It has a remark if those are not the lines that the finding quotes.
type sarifPlace struct {
	path          string
	line, endLine int
	remark        string
}

// placesOf returns at least one place, the best first: code scanning refuses a whole log for a result with none.
func placesOf(r *record.Record, f analysis.Finding) []sarifPlace {
	var kept, removed []sarifPlace
	for _, e := range f.Evidence {
		switch e.Source {
		case run.InSnapshot:
			kept = append(kept, sarifPlace{path: e.Path, line: e.Line, endLine: e.EndLine})
		case run.InBase:
			remark := fmt.Sprintf("The change removes the quoted code, which was at line %d of %s.", e.Line, e.Path)
			removed = append(removed, sarifPlace{path: currentPath(r, e.Path), remark: remark})
		}
	}
	kept = append(kept, removed...)
	if len(kept) == 0 {
		remark := "This finding quotes no line of the repository, so its location is only a placeholder."
		return []sarifPlace{{path: placeholderPath(r), remark: remark}}
	}
	return kept[:min(len(kept), maxLocations)]
}

func changedFiles(r *record.Record) []run.ChangedFile {
	if r.Change == nil {
		return nil
	}
	return r.Change.Files
}

// currentPath follows a rename. A deleted file keeps its name.
func currentPath(r *record.Record, inBase string) string {
	for _, file := range changedFiles(r) {
		if file.OldPath == inBase {
			return file.Path
		}
	}
	return inBase
}

// placeholderPath prefers a file to which the change adds lines, since that one still exists.
func placeholderPath(r *record.Record) string {
	files := changedFiles(r)
	for _, file := range files {
		if file.Added > 0 {
			return file.Path
		}
	}
	if len(files) > 0 {
		return files[0].Path
	}
	return repositoryRoot
}

// location always has a region, which code scanning requires: the first line, if the place names none.
func (p sarifPlace) location() *sarif.Location {
	line := max(p.line, 1)
	physical := sarif.NewPhysicalLocation().
		WithArtifactLocation(sarif.NewSimpleArtifactLocation(relativeURI(p.path))).
		WithRegion(sarif.NewSimpleRegion(line, max(p.endLine, line)))
	location := sarif.NewLocationWithPhysicalLocation(physical)
	if p.remark != "" {
		location.WithMessage(sarifMessage(p.remark))
	}
	return location
}

// relativeURI escapes colons too, or the start of a name could pass for a scheme.
func relativeURI(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	return strings.Join(segments, "/")
}
