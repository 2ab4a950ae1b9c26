package intake

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/analysis/memory"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// takeMemory freezes what reviewers and voters are told of the past, and says so in the notes.
func (d *draft) takeMemory(ctx context.Context) error {
	known := d.knownPast(ctx)
	if len(known.Dismissals)+len(known.OtherDismissals)+len(known.PastFindings) == 0 {
		return nil
	}
	objects, err := d.Source.Objects(ctx)
	if err != nil {
		return err
	}
	library := evidence.New(objects, d.spec)
	library.Secrets = d.secrets.Known
	subject := memory.Subject{AtHand: d.atHand(), Locate: d.locator(library), Secrets: d.secrets.Known}
	if d.spec.Previous != nil {
		closed := func(e analysis.Earlier) bool { return !e.Open() }
		subject.Open = slices.DeleteFunc(slices.Clone(d.spec.Previous.Findings), closed)
	}
	d.spec.Memory = memory.Choose(known, subject)
	d.noteAll(memory.Notes(d.spec.Memory))
	return objects.Close()
}

// knownPast has only the base's dismissals in a pipeline, whose result must not depend on the machine.
// The rest only informs, so a failure to read it stops no run.
func (d *draft) knownPast(ctx context.Context) memory.Known {
	known := memory.Known{Dismissals: d.spec.Dismissals}
	hasPaths := d.spec.Change != nil || len(d.Paths) > 0
	if d.CI || !hasPaths {
		return known
	}
	others, err := memory.OtherDismissals(ctx, d.Source, known.Dismissals)
	if err == nil {
		known.OtherDismissals = others
	} else {
		d.note("The dismissals of other branches could not be read: %s.", text.Line(err.Error()))
	}
	past, damaged := memory.PastFindings(d.Home, d.spec.Repository)
	known.PastFindings = past
	if damaged > 0 {
		d.note("The agents are told nothing of %s that synod cannot read; `synod list` says why.",
			text.Count(damaged, "earlier review"))
	}
	return known
}

// atHand returns a test for whether the run looks at a path.
func (d *draft) atHand() func(string) bool {
	if d.spec.Change == nil {
		return func(path string) bool { return len(d.Paths) == 0 || pathglob.Matches(d.Paths, path) }
	}
	changed := map[string]bool{}
	for _, path := range d.changedPaths() {
		changed[path] = true
	}
	return func(path string) bool { return changed[path] }
}

// changedPaths has a renamed file under both its names. Under --since it still has the whole change, since the seats
// vote on findings in any part of that.
func (d *draft) changedPaths() []string {
	var paths []string
	for _, file := range d.spec.Change.Files {
		paths = append(paths, file.Paths()...)
	}
	return paths
}

// locator follows the files that the change renames, also if that was after the last review.
func (d *draft) locator(library *evidence.Library) func(run.Citation) run.Evidence {
	renamed := map[string]string{}
	if d.spec.Change != nil {
		for _, file := range slices.Concat(d.spec.Change.Files, d.spec.Change.Shown()) {
			renamed[file.OldPath] = file.Path
		}
	}
	return func(quote run.Citation) run.Evidence {
		if now, found := renamed[quote.Path]; found {
			quote.Path = now
		}
		return library.Find(quote)
	}
}
