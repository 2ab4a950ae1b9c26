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
	// claims gives the id of a single case's claim, and backed has the claims that a vote has confirmed.
	claims map[string]string
	backed map[string]bool
}

// Regroup relates the two by their claims, since grouping can change the ids.
func Regroup(single, grouped []analysis.Case) Regrouping {
	r := Regrouping{
		grouped: grouped, within: map[string]int{}, represents: map[string]int{},
		claims: map[string]string{}, backed: map[string]bool{},
	}
	idOf := make(map[string]string, len(single))
	for _, c := range single {
		idOf[c.Members[0].ID] = c.ID
		r.claims[c.ID] = c.Members[0].ID
	}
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
		if b.Counts() && b.Verdict == run.Confirm {
			r.backed[r.claims[id]] = true
		}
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

// DoubtRepeats is for after the votes. A merged claim that was confirmed while its representative was refuted does not
// say the same, however alike their words are. So Separate may give it a case of its own.
func (r Regrouping) DoubtRepeats() {
	for _, c := range r.grouped {
		refuted := len(Side(c, run.Refute)) > 0
		for i, member := range c.Members {
			c.Members[i].Repeats = member.Repeats && (!refuted || !r.backed[member.ID])
		}
	}
}

// RepresentedBy is the id of the group for which a single case stands. It is empty if there is none.
func (r Regrouping) RepresentedBy(id string) string {
	if i, found := r.represents[id]; found {
		return r.grouped[i].ID
	}
	return ""
}

// CasesOf lists the groups that those single cases have gone into, each once.
func (r Regrouping) CasesOf(ids []string) []string {
	var groups []string
	for _, id := range ids {
		if i, found := r.within[id]; found {
			groups = append(groups, r.grouped[i].ID)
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
