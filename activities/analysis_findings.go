package activities

import (
	"context"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/analysis/grouping"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Group groups the claims with no model.
func (a *Activities) Group(_ context.Context, s State) ([][]string, error) {
	texts, err := a.texts(s)
	if err != nil {
		return nil, err
	}
	var findings []grouping.Finding
	for _, claim := range consensus.Groupable(s.Progress.Claims()) {
		words := texts.Statement(claim).Words()
		findings = append(findings, grouping.Finding{ID: claim.ID, Author: claim.Worker, Text: words, Spans: claim.Spans})
	}
	return grouping.Group(findings, grouping.Threshold), nil
}

// Identified is the result of Identify.
type Identified struct {
	Identities []analysis.Identity `json:"identities,omitempty"`
	// Earlier holds what became of the last review's findings that have no case now.
	Earlier run.Ref `json:"earlier,omitzero"`
	// Again holds the last review's findings that are to be voted on again. One with the id of a case joins that.
	Again  []analysis.Case `json:"again,omitempty"`
	Unseen analysis.Unseen `json:"unseen,omitzero"`
	// Repeats lists the merged claims that say what the representative of their case says.
	Repeats []string `json:"repeats,omitempty"`
	// Proofs are those that earlier reviews have made.
	Proofs []analysis.EarlierProof `json:"proofs,omitempty"`
}

// Identify gives each case the id that it keeps from run to run, and applies the dismissals.
func (a *Activities) Identify(ctx context.Context, s State) (Identified, error) {
	texts, err := a.texts(s)
	if err != nil {
		return Identified{}, err
	}
	cases := make([]lineage.Case, len(s.Progress.Cases))
	for i, c := range s.Progress.Cases {
		for _, claim := range c.Members {
			cases[i] = append(cases[i], texts.Statement(claim))
		}
	}
	var resolved []run.Opinion
	for _, submission := range texts.Analyses() {
		resolved = append(resolved, submission.Resolved...)
	}
	result := Identified{Unseen: texts.Unseen(), Proofs: texts.Spec.Proofs.Earlier}
	for i, c := range s.Progress.Cases {
		result.Repeats = append(result.Repeats, repeatsIn(c.Members, cases[i])...)
	}
	var earlier []analysis.Earlier
	err = withLibrary(ctx, texts.Folder, texts.Spec, nil, func(library *evidence.Library) {
		tracer := tracerOf(texts, library)
		result.Identities = tracer.Identify(cases)
		earlier, result.Again = tracer.Unraised(result.Identities, resolved)
		earlier, result.Again = tracer.StayMerged(cases, result.Identities, earlier, result.Again)
		reworded, joining := tracer.Reworded(cases, result.Identities)
		earlier = append(earlier, reworded...)
		result.Again = append(result.Again, joining...)
	})
	// A later round only names the cases that it has separated.
	if err == nil && len(earlier) > 0 && s.Progress.Round == 0 {
		result.Earlier, err = store.PutJSON(texts.Folder, "earlier.json", earlier)
	}
	return result, err
}

// repeatsIn lists the merged claims that say what the first says, of the same lines. The same words about other lines
// are another fault, on which nobody has voted.
func repeatsIn(members []analysis.Claim, statements lineage.Case) (ids []string) {
	for i := 1; i < len(members); i++ {
		sameLines := len(members[i].Spans) == 0 || consensus.Overlap(members[i].Spans, members[0].Spans)
		if sameLines && lineage.Repeats(statements[i], statements[0]) {
			ids = append(ids, members[i].ID)
		}
	}
	return ids
}

func tracerOf(texts *recorder.Texts, library *evidence.Library) lineage.Tracer {
	spec := texts.Spec
	tracer := lineage.Tracer{Spec: spec, Locate: library.Find}
	tracer.Blind = len(texts.Analyses()) == 0 && !spec.Unchanged()
	if len(spec.Scope) > 0 {
		tracer.InScope = func(path string) bool { return pathglob.Matches(spec.Scope, path) }
	}
	if spec.Previous == nil {
		return tracer
	}
	if before, kept := library.Of(spec.Previous.Commit); kept {
		tracer.Before = before.Find
	}
	return tracer
}
