package lineage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

// Branch is the list of a branch's reviews.
type Branch struct {
	home store.Home
	path string
	// head is set for the reviews of what is staged, which follow on from each other only until it is committed.
	head string
}

// BranchOf returns the reviews that a run follows on from.
func BranchOf(home store.Home, spec *frozen.Spec) Branch {
	name := []string{spec.Type.Name, cmp.Or(spec.Snapshot.At, spec.Repository.Branch)}
	if spec.Pull != nil {
		name[1] = fmt.Sprint("pull request ", spec.Pull.Number)
	} else if name[1] == "" {
		name = append(name, spec.Repository.Root, spec.Base()) // a detached HEAD has only these to be known by
	}
	branch := Branch{home: home}
	// The index lacks the rest of the work, so its review must not close the branch's findings.
	if spec.Snapshot.Staged && spec.Base() == spec.Snapshot.Head {
		name = append(name, "staged")
		branch.head = spec.Snapshot.Head
	}
	branch.path = home.Repository(spec.Repository, "branches", run.ShortDigest(name...)+".json")
	return branch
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

// maxRecent bounds how many of a branch's reviews are searched for what the last one does not know.
const maxRecent = 20

// review is one of a branch's runs, as it stands now.
type review struct {
	*record.Record
	spec *frozen.Spec
	// voted means that its votes are over. It may be open all the same, or have been cut off since.
	voted bool
	// analysed means that each of its seats has given its analysis, with tools that worked.
	analysed bool
}

func (r review) memory() *analysis.Previous { return Memory(r.Record, r.spec.Policy.FailOn) }

// read reports false for a run whose folder is gone or damaged.
func (b Branch) read(id string) (review, bool) {
	folder := b.home.Run(id)
	progress, errProgress := folder.Progress() // first, so that the record is not from before the votes
	rec, errRecord := folder.Record()
	spec, errSpec := folder.Spec()
	if errRecord != nil || errSpec != nil {
		return review{}, false
	}
	r := review{Record: rec, spec: spec, voted: rec.State.Settled()}
	if errProgress == nil {
		r.voted = r.voted || progress.HasVoted()
		r.analysed = !slices.ContainsFunc(progress.Gaps, func(g state.Gap) bool { return g.Call.Kind.Analyses() })
	}
	return r, true
}

// isBefore reports whether a review was of what was staged for an earlier commit.
func (b Branch) isBefore(r review) bool { return b.head != "" && r.Snapshot.Head != b.head }

// recent lists the branch's last reviews, the latest first.
func (b Branch) recent() ([]review, error) {
	ids, err := store.ReadOptional[[]string](b.path)
	var reviews []review
	for _, id := range slices.Backward(ids[max(0, len(ids)-maxRecent):]) {
		r, found := b.read(id)
		if found && b.isBefore(r) {
			break
		}
		if found {
			reviews = append(reviews, r)
		}
	}
	return reviews, err
}

// last is the branch's last review whose votes are over, if it has one.
func (b Branch) last() (review, bool, error) {
	ids, err := store.ReadOptional[[]string](b.path)
	for _, id := range slices.Backward(ids) {
		r, found := b.read(id)
		if found && b.isBefore(r) {
			break
		}
		if found && r.voted {
			return r, true, nil
		}
	}
	return review{}, false, err
}

// Previous is what the branch's reviews knew, or nil if there is none. The same code may since have been
// reviewed under another name, such as a commit's id. If that review did not pass, its open findings count too.
// sameCode tells such a review, and is nil for a run without a gate.
func (b Branch) Previous(sameCode func(*record.Record) bool) (*analysis.Previous, error) {
	own, found, err := b.last()
	if err != nil {
		return nil, err
	}
	recent, err := b.recent()
	if err != nil {
		return nil, err
	}
	var previous *analysis.Previous
	var started time.Time
	if found {
		previous, started = own.memory(), own.CreatedAt
	}
	for _, r := range recent {
		previous = withMissed(previous, started, r)
	}
	if sameCode == nil {
		return previous, nil
	}
	others := b.lastOfOthers()
	i := slices.IndexFunc(others, func(other review) bool {
		return other.CreatedAt.After(started) && other.spec.Policy.FailOn != "" && sameCode(other.Record)
	})
	if i < 0 || others[i].Gate == run.GatePassed {
		return previous, nil
	}
	return merged(others[i].memory(), previous), nil
}

// WithUnposted adds to what a pull request remembers the open findings of the last reviews here that have not
// come as far as posting.
func (b Branch) WithUnposted(posted *analysis.Previous) (*analysis.Previous, error) {
	recent, err := b.recent()
	for _, r := range recent {
		if r.State.Settled() || r.ID == posted.Run {
			break
		}
		posted = withMissed(posted, time.Time{}, r)
	}
	return posted, err
}

// withMissed adds the open findings of a review that the last one, which started then, could not know: one that ran
// beside it, was voted on again, or came after it and was cut off in its votes. Such a review closes no finding.
func withMissed(previous *analysis.Previous, started time.Time, r review) *analysis.Previous {
	endedBefore := r.State.Closed() && r.EndedAt.Before(started)
	stillVoting := !r.State.Closed() && !r.voted
	if endedBefore || stillVoting {
		return previous
	}
	missed := r.memory()
	missed.Findings = slices.DeleteFunc(missed.Findings, func(e analysis.Earlier) bool {
		superseded := previous != nil && !r.CreatedAt.After(started) && indexOf(previous, e.ID) >= 0
		return !e.Open() || superseded && !r.confirmedSince(e, previous)
	})
	switch {
	case len(missed.Findings) == 0:
		return previous
	case previous == nil:
		return missed
	default:
		return merged(previous, missed)
	}
}

// confirmedSince reports whether further votes on an older review have confirmed a finding that is not known as fixed.
func (r review) confirmedSince(e analysis.Earlier, previous *analysis.Previous) bool {
	reverified := r.Revision > 1
	fixed := previous.Findings[indexOf(previous, e.ID)].Trend == analysis.TrendFixed
	return reverified && e.Status == run.Confirmed && !fixed
}

func indexOf(previous *analysis.Previous, id string) int {
	return slices.IndexFunc(previous.Findings, func(e analysis.Earlier) bool { return e.ID == id })
}

// lastOfOthers lists the last review of each other branch of the repository, the latest first.
func (b Branch) lastOfOthers() []review {
	dir := filepath.Dir(b.path)
	entries, _ := os.ReadDir(dir) // the repository may have had no review
	var reviews []review
	for _, entry := range entries {
		other := Branch{home: b.home, path: filepath.Join(dir, entry.Name())}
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
		i := indexOf(latest, finding.ID)
		switch {
		case i < 0:
			latest.Findings = append(latest.Findings, finding)
		case finding.Open() && (!latest.Findings[i].Open() || outranks(finding, latest.Findings[i])):
			latest.Findings[i] = finding
		}
	}
	return latest
}
