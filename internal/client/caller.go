package client

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// Request is a call that the calling agent is to answer in its own conversation.
type Request struct {
	ID     string     `json:"id"`
	Kind   run.Kind   `json:"kind"`
	Access run.Access `json:"access"`
	// Checkout has the code that the prompt is about.
	Checkout string          `json:"checkout"`
	Prompt   string          `json:"prompt"`
	Schema   json.RawMessage `json:"schema"`
	Input    json.RawMessage `json:"input"`
}

// Request returns the first call that waits for the calling agent.
func (r *Run) Request(ctx context.Context) (Request, error) {
	var key run.CallKey
	var job proc.Folder
	_, err := r.poll(ctx, func(now *record.Record) bool {
		i := slices.IndexFunc(now.Active, func(a record.ActiveCall) bool {
			return a.Native && !store.Exists(proc.Folder(r.Call(a.CallKey)).Stdout())
		})
		if i < 0 {
			job = ""
			return true
		}
		key = now.Active[i].CallKey
		job = proc.Folder(r.Call(key))
		return job.Defined() || now.WaitingFor != run.ForCaller
	})
	if err == nil && (job == "" || !job.Defined()) {
		err = fault.Usage("run %s has no request for the calling agent now", r.ID).
			Next("`synod watch %s` returns when it has one", r.ID)
	}
	if err != nil {
		return Request{}, err
	}
	defined, err := job.Job()
	if err != nil {
		return Request{}, err
	}
	prompt, err := os.ReadFile(defined.Stdin)
	if err != nil {
		return Request{}, err
	}
	asked, err := store.ReadJSON[provider.CommandRequest](r.Call(key, provider.RequestFile))
	if err != nil {
		return Request{}, err
	}
	return Request{
		ID: key.String(), Kind: key.Kind, Access: asked.Access, Checkout: defined.Dir,
		Prompt: string(prompt), Schema: asked.Schema, Input: asked.Input,
	}, nil
}

// Submit hands in the calling agent's answer, and returns once the run has taken it.
// One that cannot be used is refused before the run sees it, so the request stays open and no attempt is used.
func (r *Run) Submit(ctx context.Context, id, said string) error {
	current, err := r.Recent()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(current.Active, func(a record.ActiveCall) bool { return a.Native && a.String() == id })
	if i < 0 || !proc.Folder(r.Call(current.Active[i].CallKey)).Defined() {
		return fault.Usage("run %s has no open request %q", r.ID, id).Next("see `synod request %s`", r.ID)
	}
	if len(said) > text.MaxLine {
		return fault.Usage("the answer is longer than %d MB", text.MaxLine>>20).Next("keep what matters most")
	}
	key := current.Active[i].CallKey
	if err := r.checkAnswer(key, said); err != nil {
		return err
	}
	err = proc.Folder(r.Call(key)).Submit([]byte(said))
	if errors.Is(err, fs.ErrExist) {
		return fault.Usage("%s has been answered already", id).Next("see `synod status %s`", r.ID)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	ended := func(now *record.Record) int {
		return slices.IndexFunc(now.Dispatches, func(d record.Dispatch) bool { return d.CallKey == key })
	}
	current, err = r.poll(ctx, func(now *record.Record) bool { return ended(now) >= 0 })
	if err != nil {
		return err
	}
	if refusal := current.Dispatches[ended(current)].Error; refusal != nil {
		return fault.Usage("the answer was not taken: %s", refusal.Message).
			Next("if `synod request %s` asks again, answer that", r.ID)
	}
	return nil
}

// checkAnswer holds an answer to what the run will ask of it.
func (r *Run) checkAnswer(key run.CallKey, said string) error {
	asked, err := store.ReadJSON[provider.CommandRequest](r.Call(key, provider.RequestFile))
	if err != nil {
		return err
	}
	var input agent.CallInput
	if err := json.Unmarshal(asked.Input, &input); err != nil {
		return err
	}
	if err := answer.Check(r.Spec, key.Kind, input, said); err != nil {
		return fault.Usage("the answer was not taken: %w", err).
			Next("correct it and submit it again; the request %s is still open", key)
	}
	return nil
}
