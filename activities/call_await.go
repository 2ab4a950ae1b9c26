package activities

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

const (
	stderrTail = 1000
	maxProblem = 2000
)

// Await waits for the agent to end. How it ended is a value; only synod's own trouble is an error.
// If it cannot finish a call that it was to finish, it still gives the outcome, so that the call is charged. The
// workflow then runs those steps one by one, and deals with their errors.
func (a *Activities) Await(ctx context.Context, in agent.Call) (agent.Ending, error) {
	outcome, err := a.awaitOutcome(ctx, in)
	if err != nil || !in.Finish {
		return agent.Ending{Outcome: outcome}, err
	}
	checked, err := in.Check(outcome.Code == "",
		func() (bool, error) { return a.CheckWrites(ctx, in) },
		func() (agent.Reply, error) { return a.Collect(ctx, in) },
	)
	finished := agent.Ending{Outcome: outcome, Checked: &checked}
	if err != nil || run.Size(finished) > run.MaxPayload {
		return agent.Ending{Outcome: outcome}, ctx.Err()
	}
	return finished, nil
}

func (a *Activities) awaitOutcome(ctx context.Context, in agent.Call) (run.Outcome, error) {
	return withCall(ctx, a, in, func(c *call) (run.Outcome, error) {
		polls := []func(){c.stopIfLingering(), c.stopIfOverBudget(), c.stopIfAsleep()}
		exit, err := a.wait(ctx, c.job, func() {
			for _, poll := range polls {
				poll()
			}
		})
		if err != nil {
			return run.Outcome{}, err
		}
		transcript, err := c.transcript(exit)
		if err != nil {
			return run.Outcome{}, err
		}
		transcript = provider.Conclude(transcript, exit, proc.Tail(c.job.Stderr(), stderrTail))
		if transcript.Code == run.CodeCancelled {
			transcript = c.explainStop(transcript)
		}
		if err := secret.Within(c.folder.Secrets(), &transcript); err != nil { // it may come from the CLI's own record
			return run.Outcome{}, err
		}
		transcript.RetryAt = run.ClampTime(transcript.RetryAt, time.Now())
		outcome := run.Outcome{
			Code: transcript.Code, RetryAt: transcript.RetryAt, Usage: transcript.Usage,
			Throttled: transcript.Throttled, Tools: transcript.Tools, Commands: c.offeredCommands(),
		}
		before, _ := c.predecessor() // reading the transcript has reported any trouble with it
		outcome.NewConversation = before.Session == ""
		if err := store.WriteJSON(c.file(store.ResultFile), transcript); err != nil {
			return outcome, err
		}
		return outcome, c.recordProblem(transcript.Message)
	})
}

// noteCommands keeps what the agent can run, for the call's outcome.
func (c *call) noteCommands(request provider.Request) error {
	commands := request.Commands(c.adapter.Capabilities())
	if commands == run.CommandsUnknown {
		return nil
	}
	return store.Write(c.file(store.CommandsFile), []byte(commands))
}

func (c *call) offeredCommands() run.Commands {
	noted, _ := os.ReadFile(c.file(store.CommandsFile)) // without the file they are unknown
	return run.Commands(noted)
}

// explainStop says why a call was stopped, if one of the polls did that.
func (c *call) explainStop(t provider.Transcript) provider.Transcript {
	t.Unheard = t.Unheard || !c.job.Launched()
	if store.Exists(c.file(store.OverBudgetFile)) {
		t.Code = run.CodeOverBudget
		t.Message = "it was stopped when its usage passed the budget"
		return t
	}
	setback, err := store.ReadJSON[provider.Setback](c.file(setbackFile))
	if err != nil {
		return t
	}
	return t.After(setback)
}

// transcript reads the stream as one stretch of its conversation.
func (c *call) transcript(exit proc.Exit) (provider.Transcript, error) {
	t, err := provider.Read(c.adapter, c.job, exit)
	if err != nil {
		return t, err
	}
	before, err := c.predecessor()
	if err != nil {
		return t, err
	}
	if adopted := c.adopted(); adopted != nil && before.Session == "" {
		before.Total = adopted.Total
	} else if before.Session == "" {
		before = provider.Transcript{}
	}
	if exit.Ending == proc.Lost && !t.Final {
		t = c.recoverFromSession(t, cmp.Or(t.Thread, before.Session))
	}
	t = t.Continuing(before, exit)
	t.Provider = c.seat.Provider
	c.estimate(&t)
	return t, nil
}

// estimate prices a usage that came with no cost, by the model that the CLI says it used, or else the seat's.
func (c *call) estimate(t *provider.Transcript) {
	prices := c.spec.Providers[c.seat.Provider].Prices
	if t.Usage == nil || t.Usage.CostUSD != nil || len(prices) == 0 {
		return
	}
	if shell, err := c.shell(); err == nil && t.Model == "" && c.seat.Model == "" {
		conversation, _ := provider.Recall(c.adapter, shell, t.Thread)
		t.Model = conversation.Model
	}
	for _, model := range []string{t.Model, c.seat.Model} {
		if price, known := prices[model]; known {
			t.Usage = new(*t.Usage) // it may be the total too
			price.Estimate(t.Usage)
			return
		}
	}
}

// recoverFromSession asks the CLI's own record how far a call came that a crash has cut off from its stream.
func (c *call) recoverFromSession(t provider.Transcript, session string) provider.Transcript {
	shell, errShell := c.shell()
	sent, errPrompt := os.ReadFile(c.file(store.PromptFile))
	job, errJob := os.Stat(c.file(store.PromptFile))
	conversation, found := provider.Recall(c.adapter, shell, session)
	if !found || errors.Join(errShell, errPrompt, errJob) != nil {
		return t
	}
	// Two turns can have the same prompt, so the time counts too.
	samePrompt := conversation.LastPrompt == strings.TrimSpace(string(sent))
	if !samePrompt || conversation.AskedAt.Before(job.ModTime().Truncate(time.Millisecond)) {
		t.Unheard = t.Session == ""
		return t
	}
	t.Session = session
	if !conversation.MidTurn && conversation.LastAnswer != "" {
		t.Final = true
		t.Text = conversation.LastAnswer
		t.Total = conversation.Total
		t.Usage = cmp.Or(conversation.Total, t.Usage)
	}
	return t
}

// recordProblem keeps the reason why the call gave no usable answer.
func (c *call) recordProblem(problem string) error {
	if problem == "" {
		return nil
	}
	return store.Write(c.file(store.ProblemFile), []byte(text.Clip(strings.ToValidUTF8(problem, "\ufffd"), maxProblem)))
}
