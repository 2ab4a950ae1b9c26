package recorder

import (
	"cmp"
	"fmt"

	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

func (t *Texts) addFollowing(r *record.Record) {
	pull, policy := t.Progress.Following, t.Spec.Policy.Follow
	r.FollowedBy = pull.Successor
	r.StartedBy = t.Spec.Policy.StartedBy
	if !t.Spec.RunType().Follows {
		return
	}
	r.Following = &follow.Record{
		Number: t.Spec.Follow.Pull.Number, URL: pull.URL, Status: pull.Status, Head: pull.Head, PolledAt: pull.PolledAt,
		Checks: pull.Tally, Conflicts: pull.Conflicts, Push: policy.Push,
		Revisions: pull.Revisions, MaxRevisions: policy.MaxRevisions,
		Events: pull.Events, Alerts: pull.Alerts, Others: read[[]follow.Other](t, pull.Others),
	}
	if !r.State.Closed() {
		r.Following.Active = pull.Active
	}
}

func followSummary(r *record.Record) string {
	f := r.Following
	summary := fmt.Sprintf("%s is %s, at %.10s.", f.URL, f.Status, f.Head)
	if !f.PolledAt.IsZero() && !r.State.Closed() {
		summary += fmt.Sprintf(" Its checks, as of %s: %s.", Clock(f.PolledAt), f.Checks)
	}
	if len(f.Conflicts) > 0 && !r.State.Closed() {
		summary += " It conflicts with its base in " + paths(f.Conflicts) + "."
	}
	summary += fmt.Sprintf(" It has had %d of at most %s.", f.Revisions, text.Count(f.MaxRevisions, "revision"))
	if spent := r.Budget.Spent; spent != (run.Amount{}) {
		summary += fmt.Sprintf(" The runs that this one has started have reported $%.4g and %d tokens.",
			spent.USD, spent.Tokens)
	}
	return summary
}

// followWaitNote is the waitNote of a run that follows a pull request, if its words differ from those of other runs.
func (t *Texts) followWaitNote(wait control.Wait) string {
	if !t.Spec.RunType().Follows {
		return ""
	}
	id := t.Spec.ID
	switch wait.For {
	case run.ForOwnRun:
		needs := "waiting"
		if active := t.Progress.Following.Active; active != nil {
			needs = cmp.Or(active.Needs, needs)
		}
		return fmt.Sprintf("Run %s is %s. Read it with `synod report %[1]s`.", wait.Detail, needs)
	case run.ForLimit:
		return fmt.Sprintf("The forge's rate limit is reached. The run looks again at %s.", Clock(wait.Until))
	case run.ForLogin:
		return fmt.Sprintf("The forge cannot be read: %s. The run keeps trying. If your token is in a variable, "+
			"`synod resume %s` gives it the new one.", wait.Detail, id)
	case run.ForSetup:
		return fmt.Sprintf("The run cannot go on: %s. It keeps trying, and `synod resume %s` tries at once.", wait.Detail, id)
	case run.ForPull:
		if wait.Detail != "" {
			return fmt.Sprintf("The last try has failed: %s. The run keeps trying.", wait.Detail)
		}
		return fmt.Sprintf("No agent is called while it waits. `synod resume %s` polls at once.", id)
	default:
		return ""
	}
}
