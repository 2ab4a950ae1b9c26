package activities

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/text"
)

// StartRun starts the run for a step, in the environment of the shell that started or last resumed the one that asks.
func (a *Activities) StartRun(ctx context.Context, in follow.StartRequest) (follow.Result, error) {
	folder := a.Home.Run(in.Run)
	shell, err := ownShell(folder)
	if err != nil {
		return follow.Result{}, err
	}
	// The stored environment lacks the settings of the user's own cluster, which the daemon has.
	shell = shell.With(proc.Environment(os.Environ()).Only("TEMPORAL_*")...)
	input, _ := json.Marshal(in) // plain data
	result, err := runIntake[follow.Result](ctx, a, shell, input, follow.StartCommand)
	if err != nil {
		return result, err
	}
	err = secret.Within(folder.Secrets(), &result)
	return result, err
}

// TrackRun reads how the run for a step stands.
func (a *Activities) TrackRun(_ context.Context, active follow.Active) (follow.Outcome, error) {
	current, err := a.Home.Run(active.Run).Record()
	if err != nil {
		return follow.Outcome{}, err
	}
	return outcomeOf(active.Step, current), nil
}

func outcomeOf(step follow.Step, r *record.Record) follow.Outcome {
	if r.NeedsPerson() {
		return follow.Outcome{Needs: report.Awaiting(r), Next: r.Next()}
	}
	if !r.State.Closed() {
		return follow.Outcome{}
	}
	spent := r.Spending()
	outcome := follow.Outcome{
		Closed: true, Unknown: r.Budget.Unknown,
		Spent: run.Amount{USD: spent.CostUSD + spent.EstimatedUSD, Tokens: spent.InputTokens + spent.OutputTokens},
	}
	switch {
	case step.Kind == follow.Revise && r.Handoff != nil && r.Handoff.Pushed:
		outcome.Pushed = r.Commit
		outcome.Confirmed = keysWhere(step, func(c follow.Comment) bool { return report.MeetsClaim(r, c.Answers) })
	case step.Kind == follow.Vote && r.State.Settled():
		are := func(status follow.CommentStatus) []string {
			return keysWhere(step, func(c follow.Comment) bool { return follow.Verdict(c.Key, r.Findings) == status })
		}
		outcome.Confirmed, outcome.Refuted = are(follow.Confirmed), are(follow.Refuted)
	case step.Commit != "" && r.State.Settled() && len(r.Baseline) > 0:
		for _, receipt := range r.Baseline {
			if !receipt.Passed() {
				outcome.Failing = text.Union(outcome.Failing, []string{receipt.Check})
			}
		}
	default:
		outcome.Shortfall = shortfallOf(r)
	}
	return outcome
}

func keysWhere(step follow.Step, holds func(follow.Comment) bool) []string {
	var keys []string
	for _, comment := range step.Comments {
		if holds(comment) {
			keys = append(keys, comment.Key)
		}
	}
	return keys
}

// shortfallOf says, as a clause, why a run that has ended has no result.
func shortfallOf(r *record.Record) string {
	reasons := slices.DeleteFunc(append([]string{r.Failure}, r.GateReasons()...), func(s string) bool { return s == "" })
	ending := fmt.Sprintf("run %s is %s", r.ID, r.State)
	if r.Gate != "" && r.Gate != run.GatePassed {
		ending = fmt.Sprintf("the gate of run %s is %s", r.ID, r.Gate)
	}
	if len(reasons) == 0 {
		return ending
	}
	return fmt.Sprintf("%s (%s)", ending, text.Clip(strings.TrimSuffix(text.Line(reasons[0]), "."), maxMessage))
}
