package stophook

import (
	"cmp"
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// reviewSpec is as much of a review of the working tree as it takes to find the branch's earlier ones.
func (p *project) reviewSpec() *frozen.Spec {
	return &frozen.Spec{Type: run.TaskType{Name: run.TypeReview}, Repository: p.source.Repository}
}

// readReviews is nil unless the branch's reviews have left a confirmed finding open.
func (p *project) readReviews(ctx context.Context) (*analysis.Previous, error) {
	spec := p.reviewSpec()
	if p.source.Branch == "" {
		head, _ := p.source.Lookup(ctx, "HEAD")
		base, _, _ := p.source.Base(ctx, "", head) // without one, no review is known by it
		spec.Change = &run.Change{Base: base}
	}
	previous, err := lineage.BranchOf(p.home, spec).Previous(nil)
	if err != nil || previous == nil {
		return nil, err
	}
	previous.Findings = slices.DeleteFunc(previous.Findings, func(e analysis.Earlier) bool { return !confirmed(e) })
	if len(previous.Findings) == 0 {
		return nil, nil
	}
	return previous, nil
}

// confirmed also holds for a finding that was confirmed once, and that a later review could not vote on.
func confirmed(e analysis.Earlier) bool {
	return e.Open() && (e.Status == run.Confirmed || e.WasConfirmed && e.Status == run.Unverified)
}

// newFindings lists the open findings that are not dismissed and that no agent has been handed, the worst first.
// Their quotes have the lines that they have in the agent's files.
func (p *project) newFindings(ctx context.Context, files *snapshot) ([]analysis.Earlier, error) {
	if p.reviewed == nil {
		return nil, p.errReviews
	}
	dismissals, err := config.Project{Root: p.source.Root}.Dismissals()
	if err != nil {
		return nil, err
	}
	spec := p.reviewSpec()
	spec.Snapshot = files.Snapshot
	spec.Previous = p.reviewed
	spec.Dismissals = dismissals
	last, err := p.home.Run(p.reviewed.Run).Spec()
	if err != nil {
		return nil, err
	}
	spec.Change = last.Change // a finding may quote a line that the change has deleted
	objects, err := files.source.Objects(ctx)
	if err != nil {
		return nil, err
	}
	library := evidence.New(objects, spec)
	library.Secrets = p.secrets
	findings, _ := lineage.Tracer{Spec: spec, Locate: library.Find}.Unraised(nil, nil)
	handed := p.handed()
	findings = slices.DeleteFunc(findings, func(e analysis.Earlier) bool {
		// A dismissal lapses when its code changes, but it is for a review to say that the finding is back.
		names := func(d analysis.Dismissal) bool { return d.ID == e.ID && d.Title == e.Title }
		return !e.Open() || slices.Contains(handed, e.ID) || slices.ContainsFunc(dismissals, names)
	})
	for i := range findings {
		findings[i].Evidence = relocated(library, findings[i].Evidence)
	}
	slices.SortStableFunc(findings, func(a, b analysis.Earlier) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})
	return findings, objects.Close()
}

func relocated(library *evidence.Library, quotes []run.Evidence) []run.Evidence {
	quotes = run.Checked(quotes)
	for i, quote := range quotes {
		now := library.Find(quote.Citation)
		if now.Checked && now.Source == quote.Source {
			quotes[i] = now
		}
	}
	return quotes
}

func (p *project) handedFile() string {
	return p.home.Repository(p.source.Repository, stateDir, "handed-"+run.ShortDigest(p.source.Branch)+".json")
}

// handed lists the ids of the findings that an agent has been handed on this branch, in any conversation.
func (p *project) handed() []string {
	ids, _ := store.ReadOptional[[]string](p.handedFile()) // a damaged list is written anew
	return ids
}

// markHanded takes no lock. If two agents stop at once, a finding is at worst handed on once more.
func (p *project) markHanded(findings []analysis.Earlier) error {
	if len(findings) == 0 {
		return nil
	}
	return store.WriteJSON(p.handedFile(), text.Union(p.handed(), idsOf(findings)))
}

// forgetClosed lets a finding be handed on again if a later review reopens it, or gives its id to another fault.
func (p *project) forgetClosed() {
	var open []string
	if p.reviewed != nil {
		open = idsOf(p.reviewed.Findings)
	}
	handed := p.handed()
	kept := slices.DeleteFunc(slices.Clone(handed), func(id string) bool { return !slices.Contains(open, id) })
	if len(kept) < len(handed) {
		_ = store.WriteJSON(p.handedFile(), kept) // the next call tries again
	}
}

func idsOf(findings []analysis.Earlier) []string {
	ids := make([]string, len(findings))
	for i, finding := range findings {
		ids[i] = finding.ID
	}
	return ids
}
