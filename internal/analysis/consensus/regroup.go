package consensus

import (
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// Regrouping relates cases of one claim each, on which votes were held, to the cases into which they were then grouped.
type Regrouping struct {
	grouped []analysis.Case
	// within and represents give, for the id of a single case, the index of the grouped one that has its claim, and that
	// has it first.
	within, represents map[string]int
}

// Regroup relates the two by their claims, since grouping can change the ids.
func Regroup(single, grouped []analysis.Case) Regrouping {
	idOf := make(map[string]string, len(single))
	for _, c := range single {
		idOf[c.Members[0].ID] = c.ID
	}
	r := Regrouping{grouped: grouped, within: map[string]int{}, represents: map[string]int{}}
	for i, c := range grouped {
		for j, member := range c.Members {
			id, wasSingle := idOf[member.ID]
			if wasSingle {
				r.within[id] = i
			}
			if wasSingle && j == 0 {
				r.represents[id] = i
			}
		}
	}
	return r
}

// Cast records the ballots of one call on single cases. Only those on a representative speak for its group.
func (r Regrouping) Cast(call run.CallKey, asked []string, ballots []analysis.Ballot) {
	last := lastBallots(ballots)
	for _, id := range asked {
		b, voted := last[id]
		i, represents := r.represents[id]
		if !voted || !represents || !needsVote(r.grouped[i]) {
			continue
		}
		b.Call = call
		if id == r.grouped[i].ID {
			b.Case = ""
		}
		r.grouped[i].Ballots = append(r.grouped[i].Ballots, b)
	}
}

// CaseOf is the id of the group that a single case has gone into. It is empty if there is none.
func (r Regrouping) CaseOf(id string) string {
	if i, found := r.within[id]; found {
		return r.grouped[i].ID
	}
	return ""
}

// CasesOf is CaseOf for a list, and names each group once.
func (r Regrouping) CasesOf(ids []string) []string {
	var groups []string
	for _, id := range ids {
		if group := r.CaseOf(id); group != "" {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// NotAmong lists the groups that none of those single cases represents.
func (r Regrouping) NotAmong(ids []string) []analysis.Case {
	among := map[int]bool{}
	for _, id := range ids {
		if i, represents := r.represents[id]; represents {
			among[i] = true
		}
	}
	var rest []analysis.Case
	for i, c := range r.grouped {
		if !among[i] {
			rest = append(rest, c)
		}
	}
	return rest
}

func needsVote(c analysis.Case) bool { return Votable(c) && !NeedsNoVote(c) }
