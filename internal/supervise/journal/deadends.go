package journal

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// MergeDeadEnds adds dead ends, each in place of an earlier account of the same approach.
func MergeDeadEnds(known []supervise.DeadEnd, more ...supervise.DeadEnd) []supervise.DeadEnd {
	for _, end := range more {
		same := func(old supervise.DeadEnd) bool { return strings.EqualFold(old.Approach, end.Approach) }
		known = append(slices.DeleteFunc(slices.Clone(known), same), end)
	}
	return known
}

// Moved reports whether some of the code that a dead end quotes is no longer there.
func Moved(end supervise.DeadEnd, locate lineage.Locator) bool {
	return slices.ContainsFunc(run.Anchors(end.Evidence), func(a run.Anchor) bool {
		return locate(a.Citation).Source != run.InSnapshot
	})
}

// Age marks the dead ends whose code has changed. same reports whether a commit has the files of now.
func Age(ends []supervise.DeadEnd, locate lineage.Locator, same func(commit string) bool) {
	for i, end := range ends {
		ends[i].Stale = Moved(end, locate) || len(run.Anchors(end.Evidence)) == 0 && (end.Stale || !same(end.Commit))
	}
}
