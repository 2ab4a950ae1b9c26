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
	// lingerLimit is how long an agent may stay alive and silent after its closing event.
	lingerLimit = 5 * time.Second
	stderrTail  = 1000
	maxProblem  = 2000
	// retryNoticeTail is room for a CLI's notice of a retry, with the API's error and a stack trace.
	retryNoticeTail = 16 << 10
	// setbackFile says why a sleeping agent was stopped, also to a daemon that has been started since.
	setbackFile = "setback.json"
)

// Await waits for the agent to end. How it ended is a value; only synod's own trouble is an error.
func (a *Activities) Await(ctx context.Context, in agent.Call) (run.Outcome, error) {
	return withCall(ctx, a, in, func(c *call) (run.Outcome, error) {
		lingering, overspending, asleep := c.stopIfLingering(), c.stopIfOverBudget(), c.stopIfAsleep()
		exit, err := a.wait(ctx, c.job, func() { lingering(); overspending(); asleep() })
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
		outcome.Afresh = before.Session == ""
		return outcome, errors.Join(store.WriteJSON(c.file(store.ResultFile), transcript), c.explain(transcript.Message))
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

// explainStop gives a call that one of the polls below has stopped the reason for that.
func (c *call) explainStop(t provider.Transcript) provider.Transcript {
	t.Unheard = t.Unheard || !c.job.Launched()
	if store.Exists(c.file(store.OverBudgetFile)) {
		t.Code, t.Message = run.CodeOverBudget, "it was stopped when its usage passed the budget"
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
	t, errRead := provider.Read(c.adapter, c.job, exit)
	before, errBefore := c.predecessor()
	if adopted := c.adopted(); adopted != nil && before.Session == "" {
		before.Total = adopted.Total
	} else if before.Session == "" {
		before = provider.Transcript{}
	}
	if exit.Ending == proc.Lost && !t.Final {
		t = c.salvage(t, cmp.Or(t.Thread, before.Session))
	}
	t = t.Continuing(before, exit)
	t.Provider = c.seat.Provider
	c.estimate(&t)
	return t, errors.Join(errRead, errBefore)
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

// salvage asks the CLI's own record how far a call came that a crash has cut off from its stream.
func (c *call) salvage(t provider.Transcript, session string) provider.Transcript {
	shell, errShell := c.shell()
	sent, errPrompt := os.ReadFile(c.file(store.PromptFile))
	job, errJob := os.Stat(c.file(store.PromptFile))
	conversation, found := provider.Recall(c.adapter, shell, session)
	if !found || errors.Join(errShell, errPrompt, errJob) != nil {
		return t
	}
	// Two turns can have the same prompt, so the time counts too.
	if conversation.LastPrompt != strings.TrimSpace(string(sent)) || conversation.AskedAt.Before(job.ModTime().Truncate(time.Millisecond)) {
		t.Unheard = t.Session == ""
		return t
	}
	if t.Session = session; !conversation.MidTurn && conversation.LastAnswer != "" {
		t.Final, t.Text, t.Total, t.Usage = true, conversation.LastAnswer, conversation.Total, cmp.Or(conversation.Total, t.Usage)
	}
	return t
}

// stopIfLingering returns a poll that ends an agent which has said its last word and stays.
func (c *call) stopIfLingering() func() {
	printed, since, looked := int64(0), time.Now(), true
	return func() {
		if now := c.job.Printed(); now != printed {
			printed, since, looked = now, time.Now(), false
		}
		if looked || time.Since(since) < lingerLimit {
			return
		}
		looked = true
		if transcript, err := provider.Read(c.adapter, c.job, proc.Exit{}); err == nil && transcript.Final {
			_ = c.job.Stop() // failing that, the stall limit ends it
		}
	}
}

// stopIfOverBudget returns a poll that ends an agent whose streamed usage is past its allowance.
func (c *call) stopIfOverBudget() func() {
	const restFactor = 10 // the whole stream is read each time, so a long one is read less often
	var printed int64
	var due time.Time
	return func() {
		if c.Allowance == (run.Amount{}) || time.Now().Before(due) || c.job.Printed() == printed {
			return
		}
		began := time.Now()
		printed = c.job.Printed()
		transcript, err := c.transcript(proc.Exit{})
		due = time.Now().Add(restFactor * time.Since(began))
		if err == nil && !transcript.Final && transcript.Usage.Exceeds(c.Allowance) && store.Write(c.file(store.OverBudgetFile), nil) == nil {
			_ = c.job.Stop() // failing that, no further call starts
		}
	}
}

// stopIfAsleep returns a poll that ends an agent whose CLI has begun a long or hopeless wait for its API.
func (c *call) stopIfAsleep() func() {
	var seen int64
	return func() {
		info, err := os.Stat(c.job.Stderr())
		if err != nil || info.Size() == seen {
			return
		}
		seen = info.Size()
		stderr := proc.Tail(c.job.Stderr(), retryNoticeTail)
		setback, asleep := provider.Asleep(c.adapter, stderr, info.ModTime(), time.Now())
		if !asleep {
			return
		}
		if err := store.WriteJSON(c.file(setbackFile), setback); err == nil {
			_ = c.job.Stop() // failing that, the stall limit ends it
		}
	}
}

// explain keeps the reason why the call gave no usable answer.
func (c *call) explain(problem string) error {
	if problem == "" {
		return nil
	}
	return store.Write(c.file(store.ProblemFile), []byte(text.Clip(strings.ToValidUTF8(problem, "\ufffd"), maxProblem)))
}
