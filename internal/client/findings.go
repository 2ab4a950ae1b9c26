package client

import (
	"slices"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// RecordsOf keeps the runs of one repository.
func RecordsOf(records []*record.Record, repo run.Repository) []*record.Record {
	elsewhere := func(r *record.Record) bool { return r.Repository.GitDir != repo.GitDir }
	return slices.DeleteFunc(slices.Clone(records), elsewhere)
}

// FirstFinding looks for a finding by the start of its id, and returns it with the first of the runs that has one.
// The run is nil if none has.
func FirstFinding(records []*record.Record, prefix string) (*record.Record, run.Statement, error) {
	for _, r := range records {
		matching := r.FindingsLike(prefix)
		var ids []string
		for _, s := range matching {
			ids = text.Union(ids, []string{s.ID})
		}
		if len(ids) > 1 {
			return nil, run.Statement{}, fault.Usage("%q is the start of %d findings' ids", prefix, len(ids)).
				Next("give one of %s", text.Capped(ids, 10))
		}
		if len(ids) == 1 {
			return r, matching[0], nil
		}
	}
	return nil, run.Statement{}, nil
}

// FindingHere is FirstFinding for the runs of the user's repository, where it is an error if none has it.
func FindingHere(records []*record.Record, prefix string) (run.Statement, error) {
	r, finding, err := FirstFinding(records, prefix)
	if err == nil && r == nil {
		err = fault.Usage("no run in this repository has a finding %q", prefix).Next("see the ids in `synod report last`")
	}
	return finding, err
}
