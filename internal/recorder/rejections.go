package recorder

import (
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
)

// rejections lists those of the task's earlier runs, and those of this run's earlier attempts.
func (t *Texts) rejections() []build.Rejection {
	all := slices.Clone(t.Spec.Build.Rejections)
	for _, b := range t.builds {
		for _, rejected := range b.Rejected {
			current := slices.Equal(reviewCalls(b), callsOf(rejected.Reviews))
			if !current {
				all = append(all, t.rejection(b, rejected))
			}
		}
	}
	return all
}

func (t *Texts) rejection(b *build.State, rejected build.RejectedTree) build.Rejection {
	rejection := build.Rejection{
		Run: t.Spec.ID, Stage: b.Stage, Commit: rejected.Commit, Tree: rejected.Tree, Reason: rejected.Reason,
	}
	if b.Purpose == build.OfContract { // its criteria may have been amended since, and the journal has its findings
		return rejection
	}
	then := &build.State{Purpose: b.Purpose, Stage: b.Stage, Reviews: rejected.Reviews}
	sighted := func(worker string) bool {
		return slices.ContainsFunc(then.Reviews, func(r build.Review) bool { return r.Call.Worker == worker && !r.Blind })
	}
	rejection.Oppose(t.criteria(then), t.raisedIn(reviewCalls(then)), sighted)
	return rejection
}

// objections are what earlier runs hold against the build's commit.
func (t *Texts) objections(b *build.State) plan.Objections {
	if len(b.Objections) == 0 {
		return plan.Objections{}
	}
	_, criteria := t.demands(b)
	return plan.ObjectionsTo(t.Spec.Build.Rejections, b.Tree, criteria)
}

// waivedFindings words the findings of earlier runs that the user has waived, and gives those waivers.
func (t *Texts) waivedFindings(b *build.State) (waived []string, waivers []run.Waiver) {
	for _, rejection := range t.Spec.Build.Rejections {
		for _, finding := range rejection.Findings {
			if waiver, found := run.Waived(t.Progress.Waivers, b.Stage, finding.ID); found {
				waived = append(waived, finding.ID+": "+finding.Describe())
				waivers = append(waivers, waiver)
			}
		}
	}
	return waived, waivers
}

// repeatFeedback tells the executor that its files have been judged already.
func (t *Texts) repeatFeedback(b *build.State) []string {
	standing := plan.Assess(*b, t.Progress.Waivers)
	if !b.Repeated && len(standing.Rejected) == 0 {
		return nil
	}
	feedback := []string{"Exactly these files have been rejected before. That verdict stands until they change."}
	for _, finding := range t.objections(b).Findings {
		if slices.Contains(standing.Rejected, finding.ID) {
			feedback = append(feedback, "A verifier found: "+finding.Describe())
		}
	}
	return feedback
}
