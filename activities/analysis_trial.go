package activities

import (
	"cmp"
	"context"
	"time"

	"github.com/synod/synod/internal/analysis/proof"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// maxCompared is how much of the end of two outputs is compared.
const maxCompared = 1 << 20

// TrialRequest asks for the trial that is due in a proof.
type TrialRequest struct {
	Step
	Attempt run.Ref `json:"attempt"`
	// Time is what the run's deadline leaves for it, if there is one.
	Time time.Duration `json:"time,omitempty"`
}

// TryProof runs that trial in the build checkout which Setup has just restored, and judges it.
// The project's checks get the repro sandbox too, since they now run a model's code.
func (a *Activities) TryProof(ctx context.Context, in TrialRequest) (ProofProgress, error) {
	return withStep(ctx, a, in.Step, func(s *step) (ProofProgress, error) {
		attempt, err := store.GetJSON[*proof.Attempt](s.folder, in.Attempt)
		if err != nil {
			return ProofProgress{}, err
		}
		trial, _ := attempt.Next()
		if !s.job.Defined() {
			if err := s.defineTrial(ctx, trial, in.Time); err != nil {
				return ProofProgress{}, err
			}
		}
		exit, err := s.runCommand(ctx, trial.Check, false)
		if err != nil {
			return ProofProgress{}, err
		}
		files, err := s.filesOf(ctx, attempt)
		if err != nil {
			return ProofProgress{}, err
		}
		outcome := proof.Outcome{Receipt: receiptOf(trial.Check.Run, s.Commit, s.job, exit)}
		if trial.IsCheck {
			outcome.Receipt.Check = trial.Check.ID()
		} else {
			outcome.Result = readSandboxedTests(s.job, exit).Named()
			outcome.Receipt.Reproduced = reproduces(outcome.Result.Outcome, outcome.Receipt.ExitCode)
			outcome.Output = proc.Tail(s.job.Stdout(), maxCompared)
			outcome.Receipt.Tests = &outcome.Result.TestResult
		}
		attempt.Take(outcome, files)
		return s.storeAttempt(attempt)
	})
}

func (s *step) defineTrial(ctx context.Context, trial proof.Trial, left time.Duration) error {
	if err := s.requireCheckout(); err != nil {
		return err
	}
	job, err := s.reproJob(ctx, trial.Check.Run)
	if err != nil {
		return err
	}
	if trial.IsCheck {
		job.Limits.Timeout = cmp.Or(trial.Check.Timeout, commandTimeout)
	} else {
		nameEachTest(&job)
	}
	if left > 0 {
		job.Limits.Timeout = min(job.Limits.Timeout, left)
	}
	return s.job.Define(job)
}

// reproJob runs a model's command in the step's checkout.
func (s *step) reproJob(ctx context.Context, command string) (proc.Job, error) {
	query := libraryQuery{
		folder: s.folder, spec: s.spec, source: s.source, host: s.activities.hostID(), checkout: s.checkout.Work(),
		base: s.Base, commit: s.Commit, setUp: s.setup.Setup != "",
	}
	return reproJob(ctx, query, s.checkout.Checkout, command)
}

// nameEachTest makes `go test` name the tests that pass or are skipped, which other runners count by themselves.
func nameEachTest(job *proc.Job) {
	env := proc.Environment(job.Set)
	job.Set = env.With(env.VerboseTests())
}

func (s *step) filesOf(ctx context.Context, attempt *proof.Attempt) (proof.Files, error) {
	fix, err := s.source.FileDiffs(ctx, attempt.TestsCommit, attempt.Commit)
	if err != nil {
		return proof.Files{}, err
	}
	tests, err := s.source.Contents(ctx, attempt.TestsCommit, attempt.Tests)
	return proof.Files{Tests: tests, Fix: proofFiles(fix)}, err
}
