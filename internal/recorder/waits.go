package recorder

import (
	"fmt"
	"slices"
	"time"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

const timeOfDay = "15:04:05 MST"

// waitNote says what the run waits for, and how the user ends the wait.
func (t *Texts) waitNote(wait control.Wait) []string {
	if note := t.followWaitNote(wait); note != "" {
		return []string{note}
	}
	subject := "The run"
	if wait.Stage != "" {
		subject = "Stage " + wait.Stage
	}
	switch wait.For {
	case run.ForLimit:
		return []string{fmt.Sprintf("%s %s. `synod resume %s --without %[1]s` does not wait.",
			wait.Worker, LimitWait(wait), t.Spec.ID)}
	case run.ForLogin:
		how := "Log it in"
		seat, _ := slices.Concat(t.Progress.StandIns, t.Spec.Seats).Named(wait.Worker)
		if adapter, err := provider.Of(t.Spec, seat); err == nil && adapter.Login() != "" {
			how = "Run `" + adapter.Login() + "`"
		}
		return []string{fmt.Sprintf("%s is not logged in. %s, then `synod resume %s`; "+
			"add `--without %[1]s` to go on without it.", wait.Worker, how, t.Spec.ID)}
	case run.ForBudget:
		return []string{fmt.Sprintf("No call starts, since %s. `synod resume %s` takes a new total as "+
			"--budget-usd or --budget-tokens, and accepts unknown usage.", wait.Detail, t.Spec.ID)}
	case run.ForSetup:
		return []string{fmt.Sprintf("%s cannot go on: %s.%s Fix it, then `synod resume %s`; this costs no attempt.",
			subject, wait.Detail, t.logTail(wait.Log), t.Spec.ID)}
	case run.ForRetry:
		return []string{fmt.Sprintf("%s %s.%s `synod resume %s` tries at once; this costs no attempt.",
			subject, RetryWait(wait), t.logTail(wait.Log), t.Spec.ID)}
	case run.ForRun:
		return []string{fmt.Sprintf("It makes no call until run %s has passed, and then builds on its result. "+
			"`synod status %[1]s` shows whether that run needs you.", wait.Detail)}
	case run.ForConflict:
		return []string{fmt.Sprintf("%s has a merge conflict in %s. Remove the markers in %s (`synod open %s`), "+
			"then `synod resume %[4]s`.", subject, wait.Detail, wait.Dir, t.Spec.ID)}
	case run.ForEdits:
		return []string{fmt.Sprintf("%s is yours, in %s. `synod resume %s` takes in your edits.",
			subject, wait.Dir, t.Spec.ID)}
	default:
		return nil
	}
}

// LimitWait says why a seat waits for its provider, and until when. The seat's name goes before it.
func LimitWait(wait control.Wait) string {
	soon := wait.Until.Local().Format(timeOfDay)
	switch wait.Cause {
	case run.Overload:
		return "is waiting because its provider is overloaded or unreachable, and tries again at " + soon
	case run.RateLimit:
		return "is waiting because of a rate limit, and tries again at " + soon
	default:
		return "has reached a usage limit, and goes on at " + Clock(wait.Until)
	}
}

// RetryWait says when a failed step is tried again, and why it failed. The subject goes before it.
func RetryWait(wait control.Wait) string {
	return fmt.Sprintf("tries again at %s after a failure: %s", wait.Until.Local().Format(timeOfDay), wait.Detail)
}

// Clock is how a moment is shown to people.
func Clock(at time.Time) string { return at.Local().Format("Mon 2 Jan 15:04 MST") }
