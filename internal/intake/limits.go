package intake

import (
	"context"
	"unicode/utf8"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

// checkStorable refuses what a run could not store. Its files are JSON, which would change a path that is not UTF-8.
func (r Request) checkStorable() error {
	for _, folder := range []struct{ what, path string }{
		{"the repository", r.Source.Root}, {"the repository's git folder", r.Source.GitDir}, {"synod's state", r.Home.Dir},
	} {
		if !utf8.ValidString(folder.path) {
			return fault.Usage("the path of %s, %q, is not valid UTF-8", folder.what, folder.path).
				Next("rename the folder, or move it to a path that is")
		}
	}
	if len(r.Config.Workers) > run.MaxSeats {
		return fault.Usage("there are %d workers, and a run takes at most %d", len(r.Config.Workers), run.MaxSeats).
			Next("name fewer")
	}
	return nil
}

// checkLimits holds the parts of the spec that enter the workflow's history to their limits.
func (d *draft) checkLimits(context.Context) error {
	for _, seat := range d.spec.Seats {
		if max(len(seat.Written()), len(seat.Fallback), len(seat.Lens)) > run.MaxName {
			return fault.Usage("the model, lenses or fallback of the seat %s take more than %d bytes", seat.Name, run.MaxName).
				Next("write the seat as provider[:model][@effort], such as claude:opus@high")
		}
	}
	buildSpec := d.spec.Build
	if buildSpec == nil {
		return nil
	}
	var ids []string
	for _, check := range buildSpec.Checks {
		ids = append(ids, check.ID())
	}
	for _, rule := range buildSpec.ProjectRules() {
		ids = append(ids, rule.ID)
	}
	for _, criterion := range run.Numbered(d.Criteria) {
		ids = append(ids, criterion.ID)
	}
	for _, id := range ids {
		if len(id) > run.MaxName {
			return fault.Usage("the name %.20q… of a check or rule is longer than %d bytes", id, run.MaxName).Next("shorten it")
		}
	}
	if run.Size(ids) > run.MaxIDBytes {
		return fault.Usage("the ids of the %d checks, criteria and rules take more than %d KB", len(ids), run.MaxIDBytes>>10).
			Next("give fewer, or shorter names")
	}
	return nil
}
