package activities

import (
	"os"
	"time"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const (
	// lingerLimit is how long an agent may stay alive and silent after its closing event.
	lingerLimit = 5 * time.Second
	// retryNoticeTail is room for a CLI's notice of a retry, with the API's error and a stack trace.
	retryNoticeTail = 16 << 10
	// setbackFile says why a sleeping agent was stopped, also to a daemon that has been started since.
	setbackFile = "setback.json"
)

// stopIfLingering returns a poll that ends an agent which has given its final answer and does not exit.
func (c *call) stopIfLingering() func() {
	var printed int64
	since := time.Now()
	looked := true
	return func() {
		if now := c.job.Printed(); now != printed {
			printed = now
			since = time.Now()
			looked = false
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
		if err != nil || transcript.Final || !transcript.Usage.Exceeds(c.Allowance) {
			return
		}
		if err := store.Write(c.file(store.OverBudgetFile), nil); err == nil {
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
