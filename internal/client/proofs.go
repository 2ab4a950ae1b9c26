package client

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// ProvenFindings looks findings up by the starts of their ids, and refuses any that is not proven.
func ProvenFindings(r *record.Record, prefixes []string) ([]analysis.Finding, error) {
	var findings []analysis.Finding
	for _, prefix := range prefixes {
		f, err := provenFinding(r, prefix)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(findings, func(named analysis.Finding) bool { return named.ID == f.ID }) {
			findings = append(findings, f)
		}
	}
	return findings, nil
}

func provenFinding(r *record.Record, prefix string) (analysis.Finding, error) {
	matching := slices.DeleteFunc(slices.Clone(r.Findings), func(f analysis.Finding) bool {
		return prefix == "" || !strings.HasPrefix(f.ID, prefix)
	})
	if len(matching) == 0 {
		return analysis.Finding{}, errUnknownFinding(r, prefix)
	}
	f := matching[0]
	switch {
	case len(matching) > 1:
		return f, fault.Usage("%q is the start of %d findings' ids", prefix, len(matching)).Next("give more of the id")
	case f.Proven():
		return f, nil
	case !r.State.Closed():
		return f, fault.Usage("finding %s is not proven so far, and run %s has not ended", f.ID, r.ID).Next("%s", r.Next())
	case f.Proof == nil:
		return f, fault.Usage("finding %s has no proof, so there is no test and no fix to take", f.ID).
			Next("ask for one with `synod reverify %[1]s %[2]s --prove`, or run `synod fix %[1]s %[2]s`", r.ID, f.ID)
	default:
		reason := strings.TrimSuffix(text.Line(f.Proof.Reason), ".")
		return f, fault.Usage("finding %s is not proven (%s): %s", f.ID, f.Proof.Status, reason).
			Next("try again with `synod reverify %[1]s %[2]s --prove`, or run `synod fix %[1]s %[2]s`", r.ID, f.ID)
	}
}

func errUnknownFinding(r *record.Record, prefix string) error {
	unknown := fault.Usage("run %s has no finding %q", r.ID, prefix)
	if proven := r.ProvenIDs(); len(proven) > 0 {
		return unknown.Next("choose among its proven findings: %s", strings.Join(proven, ", "))
	}
	return unknown.Next("see the ids in `synod report %s`", r.ID)
}

// errOnlyProofs is for a run that has no result as a whole, but has proven findings.
func errOnlyProofs(r *record.Record) error {
	var named []string
	proven := r.ProvenIDs()
	for _, f := range r.Findings {
		if slices.Contains(proven, f.ID) {
			named = append(named, f.ID+" ("+text.Clip(text.Line(f.Title), 60)+")")
		}
	}
	return fault.Usage("run %s has made no commit, but has a test and a fix for %s", r.ID, strings.Join(named, ", ")).
		Next("name those that you want, as with --finding %s", proven[0])
}

// JoinProofs returns a commit that is the run's snapshot with the tests and the fixes of all those proven findings.
func JoinProofs(ctx context.Context, source workspace.Source, findings []analysis.Finding) (string, error) {
	joined := ""
	var ids []string
	for _, f := range findings {
		commit := f.Proof.Commit
		if !source.HasWhole(ctx, []string{commit}) {
			return "", fault.New("the test and the fix of finding %s are no longer in the run's folder", f.ID).
				Next("copy them from `synod report`, or review again with --prove")
		}
		if joined != "" {
			tree, conflicts, err := source.MergeTrees(ctx, joined, commit)
			if err != nil {
				return "", err
			}
			if len(conflicts) > 0 {
				return "", fault.New("the proof of finding %s conflicts with that of %s in %s",
					f.ID, strings.Join(ids, " and "), text.Capped(conflicts, 10)).
					Next("take one at a time; `synod apply --conflicts` marks where a later one overlaps")
			}
			commit, err = source.Draft(ctx, tree, joined, commit)
			if err != nil {
				return "", err
			}
		}
		joined = commit
		ids = append(ids, f.ID)
	}
	return joined, nil
}
