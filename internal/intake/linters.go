package intake

import (
	"maps"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// maxLinters bounds the names that go into the workflow's history.
const maxLinters = 20

// linterNames lists the checks that print SARIF, if the run is a review. Those of an untrusted project are withheld.
func (d *draft) linterNames() []string {
	if d.Isolated || d.spec.Builds() || d.spec.Type.Subject != run.SubjectChange {
		return nil
	}
	names := slices.Sorted(maps.Keys(d.Config.Checks))
	return slices.DeleteFunc(names, func(name string) bool { return !d.Config.Checks[name].SARIF })
}

// takeLinters freezes those of them that are about the changed paths.
func (d *draft) takeLinters() error {
	if d.spec.Unchanged() {
		return nil
	}
	names := d.linterNames()
	if len(names) > maxLinters {
		return fault.Usage("%d checks have sarif = true, and a review runs at most %d", len(names), maxLinters).
			Next("join some of them; one check may print several SARIF logs")
	}
	for _, name := range names {
		check := d.Config.Checks[name].Named(name)
		check.SARIF = true
		if strings.TrimSpace(check.Run) == "" {
			return fault.Usage("the check %s has no command", name).Next("give it one, or remove it")
		}
		touched := func(path string) bool { return pathglob.Matches(check.Paths, path) }
		if len(check.Paths) > 0 && !slices.ContainsFunc(d.changedPaths(), touched) {
			continue
		}
		label := text.Clip(text.Line(name), run.MaxName)
		d.spec.Linters = append(d.spec.Linters, check)
		d.spec.Policy.Linters = append(d.spec.Policy.Linters, label)
		if d.DryRun {
			d.note("The check %s would run first. Its results on changed lines would be added to the prompts.", label)
		}
	}
	return nil
}
