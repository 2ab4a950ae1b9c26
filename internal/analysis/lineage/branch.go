package lineage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// Branch is the list of a branch's reviews.
type Branch struct {
	home store.Home
	path string
}

// BranchOf returns the reviews that a run follows on from.
func BranchOf(home store.Home, spec *frozen.Spec) Branch {
	name := []string{spec.Type.Name, cmp.Or(spec.Snapshot.At, spec.Repository.Branch)}
	if spec.Pull != nil {
		name[1] = fmt.Sprint("pull request ", spec.Pull.Number)
	} else if name[1] == "" {
		name = append(name, spec.Repository.Root, spec.Base()) // a detached HEAD has only these to be known by
	}
	return Branch{home, home.Repository(spec.Repository, "branches", run.ShortDigest(name...)+".json")}
}

// Add puts a run at the end of the list.
func (b Branch) Add(ctx context.Context, id string) error {
	unlock, err := store.Lock(ctx, b.path+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	ids, err := store.ReadOptional[[]string](b.path)
	if err != nil {
		return err
	}
	return store.WriteJSON(b.path, append(ids, id))
}

// review is a settled review, with the threshold of its gate.
type review struct {
	*record.Record
	threshold run.Severity
}

// last is the branch's last settled review, if it has one.
func (b Branch) last() (review, bool, error) {
	ids, err := store.ReadOptional[[]string](b.path)
	for _, id := range slices.Backward(ids) {
		rec, errRecord := b.home.Run(id).Record()
		spec, errSpec := b.home.Run(id).Spec()
		if errRecord == nil && errSpec == nil && rec.State.Settled() {
			return review{rec, spec.Policy.FailOn}, true, nil
		}
	}
	return review{}, false, err
}

// Previous is what the last settled review knew, or nil if there is none. The same code may since have been
// reviewed under another name, such as a commit's id. If that review did not pass, its open findings count too.
// sameCode tells such a review, and is nil for a run without a gate.
func (b Branch) Previous(sameCode func(*record.Record) bool) (*analysis.Previous, error) {
	own, found, err := b.last()
	if err != nil {
		return nil, err
	}
	var previous *analysis.Previous
	if found {
		previous = Memory(own.Record, own.threshold)
	}
	if sameCode == nil {
		return previous, nil
	}
	others := b.lastOfOthers()
	i := slices.IndexFunc(others, func(other review) bool {
		return (!found || other.CreatedAt.After(own.CreatedAt)) && other.Gate != "" && sameCode(other.Record)
	})
	if i < 0 || others[i].Gate == run.GatePassed {
		return previous, nil
	}
	return merged(Memory(others[i].Record, others[i].threshold), previous), nil
}

// lastOfOthers lists the last review of each other branch of the repository, the latest first.
func (b Branch) lastOfOthers() []review {
	dir := filepath.Dir(b.path)
	entries, _ := os.ReadDir(dir) // the repository may have had no review
	var reviews []review
	for _, entry := range entries {
		other := Branch{b.home, filepath.Join(dir, entry.Name())}
		if other.path == b.path || filepath.Ext(other.path) != ".json" {
			continue
		}
		last, found, _ := other.last() // a damaged list stops the reviews of its own branch only
		if found {
			reviews = append(reviews, last)
		}
	}
	slices.SortFunc(reviews, func(a, b review) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return reviews
}

// merged adds to what one review knew the findings that only an earlier one knew, and those that it left open.
// An id comes from a quote, so the same id in the later review may be another fault, and settles nothing.
func merged(latest, earlier *analysis.Previous) *analysis.Previous {
	if earlier == nil {
		return latest
	}
	for _, finding := range earlier.Findings {
		i := slices.IndexFunc(latest.Findings, func(e analysis.Earlier) bool { return e.ID == finding.ID })
		switch {
		case i < 0:
			latest.Findings = append(latest.Findings, finding)
		case finding.Open() && (!latest.Findings[i].Open() || finding.Severity.Rank() > latest.Findings[i].Severity.Rank()):
			latest.Findings[i] = finding
		}
	}
	return latest
}
