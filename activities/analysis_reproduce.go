package activities

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

const (
	reproTimeout = 5 * time.Minute
	// reproCache is the build cache of one run's repro commands. No earlier run can have left anything in it.
	reproCache = "repro-cache"
)

// Repro names the claim whose command is to be run.
type Repro struct {
	Run    string  `json:"run"`
	Answer run.Ref `json:"answer"`
	Claim  string  `json:"claim"`
	// SetUp means that the checks' build checkout has just been set up for it. The next use restores that.
	SetUp bool `json:"furnished,omitempty"`
}

// Reproduce runs a claim's command in a sandboxed checkout that is then thrown away, and stores the receipt.
func (a *Activities) Reproduce(ctx context.Context, in Repro) (run.Ref, error) {
	folder := a.Home.Run(in.Run)
	name := filepath.Join(store.JobsDir, "repro."+in.Claim)
	unlock, err := store.Lock(ctx, folder.Path(name, "call.lock"))
	if err != nil {
		return run.Ref{}, err
	}
	defer unlock()
	spec, err := folder.Spec()
	if err != nil {
		return run.Ref{}, err
	}
	answer, err := store.GetJSON[agent.Answer](folder, in.Answer)
	if err != nil {
		return run.Ref{}, err
	}
	i := slices.IndexFunc(answer.Findings, func(s run.Statement) bool { return s.ID == in.Claim })
	if i < 0 {
		return run.Ref{}, fmt.Errorf("%s has no finding %s", in.Answer.Path, in.Claim)
	}
	command := answer.Findings[i].Repro
	job := proc.Folder(folder.Path(name))
	source := workspace.OpenFor(folder, spec.Repository)
	throwaway := source.Checkout(folder.Path(name, "checkout"))
	if !job.Defined() {
		place := workspace.BuildCheckout{Checkout: throwaway}
		if in.SetUp {
			place, err = source.LeaseBuildCheckout(ctx, a.Home, workspace.Holder{Run: in.Run})
		} else {
			err = throwaway.Prepare(ctx, spec.Snapshot.Commit, spec.Base())
		}
		if err != nil {
			return run.Ref{}, err
		}
		query := libraryQuery{
			folder: folder, spec: spec, source: source, host: a.hostID(), checkout: place.Work(),
			base: spec.Base(), commit: spec.Snapshot.Commit, setUp: in.SetUp,
		}
		defined, err := reproJob(ctx, query, place.Checkout, command)
		if err != nil {
			return run.Ref{}, err
		}
		if err := job.Define(defined); err != nil {
			return run.Ref{}, err
		}
	}
	done := recorder.AnnounceCommand(folder, job, record.ActiveCommand{Kind: record.ReproCommand, Command: command})
	defer done()
	exit, err := a.wait(ctx, job, func() {})
	if err != nil {
		return run.Ref{}, err
	}
	if err := throwaway.Discard(); err != nil {
		return run.Ref{}, err
	}
	receipt := reproReceipt(command, spec.Snapshot.Commit, job, exit)
	receipt.Output = folder.Secrets().Text(receipt.Output)
	return store.PutJSON(folder, filepath.Join(name, receiptFile), receipt)
}

// reproJob runs a model's command in the tight sandbox, and never without one.
func reproJob(ctx context.Context, query libraryQuery, checkout workspace.Checkout, command string) (proc.Job, error) {
	folder, spec := query.folder, query.spec
	shell, err := store.ReadJSON[proc.Environment](folder.Env())
	if err != nil {
		return proc.Job{}, err
	}
	sandbox, err := sandboxConfig(spec)
	if err != nil {
		return proc.Job{}, err
	}
	if sandbox.Mechanism == run.Unconfined {
		return proc.Job{}, errors.New("a model's command needs a sandbox, and this machine has none")
	}
	chosen, err := query.answer(ctx)
	if err != nil {
		return proc.Job{}, err
	}
	defined, err := tightJob(spec, sandbox, shell, checkout, chosen.Folders())
	if err != nil {
		return proc.Job{}, err
	}
	defined = defined.Running(command)
	defined.Sandbox.Cache = folder.Local(reproCache)
	defined.Limits.Timeout = min(reproTimeout, spec.Limits[run.Worker].Timeout)
	defined.StopFile = folder.Path(store.StopFile)
	defined.SecretsFile = folder.SecretsFile()
	defined.Host = query.host
	return defined, nil
}
