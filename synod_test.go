package synod

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/client/clienttest"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// The test binary is a build of this module, so it passes for synod. It must not run the tests again as a daemon.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == daemonctl.DaemonCommand {
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func newConfig(t *testing.T) Config {
	t.Helper()
	c := clienttest.New(t)
	self, err := os.Executable()
	require.NoError(t, err)
	return Config{Dir: c.Dir, Home: c.Home.Dir, Env: c.Shell, Executable: self}
}

func requireInvalid(t *testing.T, err error, want string) {
	t.Helper()
	require.ErrorIs(t, err, ErrInvalid, want)
	require.ErrorContains(t, err, want)
	require.NotEmpty(t, NextStep(err))
	require.ErrorContains(t, err, "Next: "+NextStep(err))
}

func TestOpenRefusesWhatItCannotWorkWith(t *testing.T) {
	good := newConfig(t)
	for want, change := range map[string]func(*Config){
		"no repository is named":           func(c *Config) { *c = Config{} },
		"is not a folder":                  func(c *Config) { c.Dir = filepath.Join(c.Dir, "nonesuch") },
		"is not in a git repository":       func(c *Config) { c.Dir = c.Home },
		"synod is not on the PATH":         func(c *Config) { c.Executable = "" },
		"cannot find the synod executable": func(c *Config) { c.Executable += "-nonesuch" },
		"is not a synod binary":            func(c *Config) { c.Executable = "/bin/sh" },
	} {
		cfg := good
		change(&cfg)
		_, err := Open(t.Context(), cfg)
		requireInvalid(t, err, want)
	}
}

func TestTheEnvironmentNamesTheHomeAndTheExecutable(t *testing.T) {
	cfg := newConfig(t)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(cfg.Executable, filepath.Join(bin, "synod")))
	c, err := Open(t.Context(), Config{Dir: cfg.Dir, Env: []string{"PATH=" + bin, "SYNOD_HOME=" + cfg.Home}})
	require.NoError(t, err)
	require.Equal(t, cfg.Home, c.inner.Home.Dir)
	require.Equal(t, filepath.Base(cfg.Executable), filepath.Base(c.inner.Executable), "the link is followed")
}

func TestBadOptionsAndUnknownRunsAreRefused(t *testing.T) {
	c, err := Open(t.Context(), newConfig(t))
	require.NoError(t, err)
	for want, options := range map[string]Options{
		"the run has no type":   {},
		"there is no task type": {Type: "nonesuch"},
		"a fix is about":        {Type: TypeFix},
		"--budget-usd":          {Type: TypeReview, BudgetUSD: -1},
		"brief":                 {Type: TypeShip},
	} {
		_, err := c.Start(t.Context(), options)
		requireInvalid(t, err, want)
	}
	for _, id := range []string{"", "last", "nonesuch", ".."} {
		_, err := c.Run(t.Context(), id)
		requireInvalid(t, err, "there is no run")
	}
}

// signals sends each signal that only an open run takes.
func signals(ctx context.Context, r *Run) []error {
	return []error{
		r.Approve(ctx, ""), r.Reject(ctx, "no"), r.Pause(ctx), r.Resume(ctx, ResumeOptions{}),
		r.Message(ctx, "hello"), r.Amend(ctx, Amendment{Objective: "other"}),
	}
}

func TestNilAndZeroValuesAreErrors(t *testing.T) {
	ctx := t.Context()
	for _, c := range []*Client{nil, {}} {
		_, err := c.Start(ctx, Options{Type: TypeReview})
		requireInvalid(t, err, "the client was not opened")
		_, err = c.Run(ctx, "last")
		requireInvalid(t, err, "the client was not opened")
	}
	for _, r := range []*Run{nil, {}} {
		_, errReport := r.Report(ctx)
		_, errWait := r.Wait(ctx)
		others := []error{errReport, errWait, r.Cancel(ctx), r.Answer(ctx, "", ""), r.Reverify(ctx, ""), r.Waive(ctx, "", "")}
		for _, err := range append(others, signals(ctx, r)...) {
			requireInvalid(t, err, "the run was not opened")
		}
	}
	var none context.Context
	_, err := Open(none, Config{Dir: "."})
	requireInvalid(t, err, "the context is nil")
}

func TestARunThatHasEndedCanBeReadAndAnswered(t *testing.T) {
	ctx := t.Context()
	c, err := Open(ctx, newConfig(t))
	require.NoError(t, err)
	id := clienttest.EndedRun(t, c.inner, run.Question{ID: "q1", Text: "Which?", Options: []string{"a"}})
	r, err := c.Run(ctx, "last")
	require.NoError(t, err)
	require.Equal(t, id, r.ID())

	report, err := r.Wait(ctx)
	require.NoError(t, err)
	require.Equal(t, TypeReview, report.Type)
	require.Equal(t, StateCancelled, report.State)
	require.True(t, report.State.Ended())
	require.Equal(t, []Question{{ID: "q1", Text: "Which?", Options: []string{"a"}}}, report.Questions)
	for _, err := range signals(ctx, r) {
		requireInvalid(t, err, "the run has ended")
	}

	require.NoError(t, r.Answer(ctx, "q1", "That."))
	report, err = r.Report(ctx)
	require.NoError(t, err)
	require.Empty(t, report.Questions)
	require.Equal(t, "That.", gjson.GetBytes(report.JSON, "questions.0.answer").Str)
}

func TestAReportHasTheFindingsAndTheBranch(t *testing.T) {
	branch := "synod/result"
	evidence := run.Evidence{Citation: run.Citation{Path: "a.go", Line: 3, Quote: "x / y"}, Checked: true}
	statement := run.Statement{ID: "f1", Title: "T", Detail: "D", Severity: run.High, Evidence: []run.Evidence{evidence}}
	report, err := newReport(&record.Record{
		State: run.Done, Gate: run.GateFailed, Branch: &branch,
		Findings: []analysis.Finding{{Statement: statement, Status: run.Contested}},
	})
	require.NoError(t, err)
	require.Equal(t, GateFailed, report.Gate)
	require.Equal(t, branch, report.Branch)
	require.Equal(t, []Finding{{
		ID: "f1", Title: "T", Detail: "D", Severity: SeverityHigh, Status: StatusContested,
		Evidence: []Evidence{{Path: "a.go", Line: 3, Quote: "x / y", Checked: true}},
	}}, report.Findings)
}

func TestOnlyBadInputIsInvalid(t *testing.T) {
	cause := errors.New("the disk is full")
	err := publicError(fault.New("%w", cause).Next("free some room"))
	require.EqualError(t, err, "the disk is full. Next: free some room")
	require.ErrorIs(t, err, cause)
	require.NotErrorIs(t, err, ErrInvalid)
	require.Equal(t, context.Canceled, publicError(context.Canceled))
}

func TestTheNamesAreThoseOfTheRecord(t *testing.T) {
	for public, internal := range map[any]any{
		TypeReview: run.TypeReview, TypeErrorAnalysis: run.TypeErrorAnalysis, TypePlanning: run.TypePlanning,
		TypeImplementation: run.TypeImplementation, TypeVerification: run.TypeVerification, TypeHandoff: run.TypeHandoff,
		TypeShip: run.TypeShip, TypeSupervise: run.TypeSupervise, TypeCheck: run.TypeCheck, TypeFix: run.TypeFix,

		StateRunning: run.Running, StateWaiting: run.Waiting, StatePaused: run.Paused, StateDone: run.Done,
		StateIncomplete: run.Incomplete, StateFailed: run.Failed, StateCancelled: run.Cancelled,

		WaitAnswer: run.ForAnswer, WaitApproval: run.ForApproval, WaitBudget: run.ForBudget, WaitHost: run.ForCaller,
		WaitConflict: run.ForConflict, WaitEdits: run.ForEdits, WaitLimit: run.ForLimit, WaitLogin: run.ForLogin,
		WaitSetup: run.ForSetup,

		GatePassed: run.GatePassed, GateFailed: run.GateFailed, GateUndecided: run.GateUndecided,
		SeverityCritical: run.Critical, SeverityHigh: run.High, SeverityMedium: run.Medium, SeverityLow: run.Low,

		StatusConfirmed: run.Confirmed, StatusContested: run.Contested, StatusUnverified: run.Unverified,
		StatusRefuted: run.Refuted, StatusDismissed: run.Dismissed, StatusUngrounded: run.Ungrounded,

		SignalAnswer: run.SignalAnswer, SignalApprove: run.SignalApprove, SignalReject: run.SignalReject,
		SignalReverify: run.SignalReverify, SignalPause: run.SignalPause, SignalResume: run.SignalResume,
		SignalWaive: run.SignalWaive, SignalMessage: run.SignalMessage, SignalAmend: run.SignalAmend,
	} {
		require.EqualValues(t, internal, public)
	}
}

func TestStartRefusesAnEmptyEntry(t *testing.T) {
	c, err := Open(t.Context(), newConfig(t))
	require.NoError(t, err)
	empty := []string{"a", " "}
	for _, o := range []Options{{Paths: empty}, {Workers: empty}, {Checks: empty}, {Criteria: empty}} {
		o.Type, o.Brief = TypeShip, "Do it."
		_, err := c.Start(t.Context(), o)
		requireInvalid(t, err, "is empty")
	}
}

func TestAContextThatHasEndedIsNotTakenForBadInput(t *testing.T) {
	cfg := newConfig(t)
	c, err := Open(t.Context(), cfg)
	require.NoError(t, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, errOpen := Open(ended, cfg)
	_, errStart := c.Start(ended, Options{Type: TypeReview})
	for _, err := range []error{errOpen, errStart} {
		require.ErrorIs(t, err, context.Canceled)
		require.NotErrorIs(t, err, ErrInvalid)
	}
}

func TestEnvNamesTheSharedStorageAlsoForTheDefaultHome(t *testing.T) {
	own, shared := t.TempDir(), t.TempDir()
	t.Setenv(store.HomeVariable, own)
	t.Setenv(store.SharedVariable, t.TempDir())
	home, err := findHome("", []string{store.SharedVariable + "=" + shared})
	require.NoError(t, err)
	require.Equal(t, own, home.Dir)
	require.Equal(t, shared, home.Shared)
}
