package intake

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/synod/synod/internal/bisect"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/reproduce"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/text"
)

// maxFailedTests bounds the names in the record. The output has them all.
const maxFailedTests = 50

const dotenvFiles = "{.env,.env.*}"

var globCharacter = regexp.MustCompile(`[\\*?\[\]{}]`)

// Failing is the command of `synod debug -- COMMAND`.
type Failing struct {
	Command reproduce.Command
	// Stdin is what the command reads. It may be nil.
	Stdin io.Reader
	// Good is the revision from which to bisect, if any.
	Good string
	// Say shows the progress.
	Say func(format string, args ...any)
}

// takeFailure runs the failing command and bisects. It comes after the steps that can refuse the run,
// since it may take long.
func (d *draft) takeFailure(ctx context.Context) (err error) {
	if d.Failing == nil {
		return nil
	}
	d.learnCommandSecrets(ctx)
	good := ""
	if d.Failing.Good != "" {
		good, err = bisect.ResolveGood(ctx, d.Source, d.Failing.Good, d.spec.Snapshot)
	}
	if err != nil {
		return err
	}
	if d.DryRun {
		d.note("A dry run does not run the command, so the prompts lack its output and any bisection.")
	} else if err := d.runFailing(ctx, good); err != nil {
		return err
	}
	if err := d.addRecentCommits(ctx); err != nil {
		return err
	}
	return d.addBranchDiff(ctx)
}

// learnCommandSecrets adds those that are typed into the command, and those that it may load from the working tree.
func (d *draft) learnCommandSecrets(ctx context.Context) {
	dir, _ := filepath.Rel(d.Source.Root, d.Failing.Command.Dir) // it is within
	dotenv := []string{dotenvFiles, filepath.Join(asGlob(dir), dotenvFiles)}
	found := slices.Concat(gather.Command(d.Failing.Command.String()), gather.Included(ctx, d.Source.Root, dotenv))
	d.secrets.Known = d.secrets.Known.With(gather.WithoutPublic(found, d.Source.Root, d.Home.Dir)...)
}

func asGlob(path string) string { return globCharacter.ReplaceAllString(path, `\$0`) }

func (d *draft) runFailing(ctx context.Context, good string) error {
	// On these signals, as on Ctrl-C, the command is stopped and its checkout removed.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	runner, err := d.runner(ctx)
	if err != nil {
		return err
	}
	if err := runner.Open(ctx, d.spec.ID); err != nil {
		return err
	}
	defer runner.Close()
	outcome, err := d.reproduce(ctx, runner)
	if err == nil && good != "" {
		err = d.bisect(ctx, runner, good, outcome)
	}
	return cmp.Or(ctx.Err(), err) // Ctrl-C reaches git too, whose complaint is not the cause
}

func (d *draft) runner(ctx context.Context) (*reproduce.Runner, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	sandbox := d.spec.Sandbox
	if d.pooled() { // the command runs here, and not on a host
		sandbox, err = Sandbox(ctx, d.Config, d.agentEnv)
	}
	if err != nil && d.spec.Confined {
		return nil, fault.Usage("the command needs a sandbox, and %w", err).Next("install bubblewrap")
	}
	setup := d.Config.Workspace.SetupConfig()
	setup.Setup, _ = d.secrets.Known.Reveal(setup.Setup) // this run has concealed it, so no value is missing
	setup.Include = slices.Clone(setup.Include)
	for _, file := range d.carriedFiles() {
		setup.Include = append(setup.Include, asGlob(file))
	}
	return &reproduce.Runner{
		Command: d.Failing.Command, Stdin: d.Failing.Stdin, Executable: executable,
		Home: d.Home, Source: d.Source, Shell: d.Shell, Secrets: d.secrets.Known,
		Setup: setup, Sandbox: sandbox, Confined: d.spec.Confined,
	}, nil
}

// carriedFiles are the untracked files that the command names, such as a script that shows the failure.
// Every commit gets them, as under `git bisect`.
func (d *draft) carriedFiles() []string {
	return d.Failing.Command.Names(d.Source.Root, d.spec.Snapshot.Untracked)
}

// reproduce refuses to go on unless the command has failed.
func (d *draft) reproduce(ctx context.Context, runner *reproduce.Runner) (outcome reproduce.Outcome, err error) {
	say := d.Failing.Say
	line := d.secrets.Known.Text(d.Failing.Command.String())
	shown := text.Clip(text.Line(line), 100)
	if d.At != "" || d.spec.Confined {
		say("Running `%s` on %s, in a private checkout.", shown, cmp.Or(d.At, "your working tree"))
		outcome, err = runner.On(ctx, d.spec.Snapshot.Commit)
	} else {
		say("Running `%s`.", shown)
		outcome, err = runner.InWorkingTree(ctx)
	}
	switch {
	case err != nil:
		return outcome, err
	case outcome.Obstacle != "":
		return outcome, fault.Usage("the command cannot be run on commit %.10s: %s%s",
			d.spec.Snapshot.Commit, outcome.Obstacle, outcome.LastLines()).Next("correct that, and try again")
	case outcome.Passed():
		return outcome, fault.Usage("the command succeeded, so there is no failure to explain").
			Next("give one that exits with an error; if its output is what is wrong, pipe that into `synod debug BRIEF`")
	case outcome.NotStarted():
		return outcome, fault.Usage("the command could not be started: %s%s", outcome.Ending(), outcome.LastLines()).
			Next("check its name; a brief goes before --. To debug this very error, pipe it into `synod debug`")
	}
	debug := &run.Debug{Command: line, ExitCode: outcome.Code()}
	failures := outcome.Tests().Failures
	for _, failure := range failures[:min(len(failures), maxFailedTests)] {
		debug.FailedTests = text.Union(debug.FailedTests, []string{failure.Test})
	}
	d.spec.Debug = debug
	ending := outcome.Ending()
	if len(debug.FailedTests) > 0 {
		ending += ", and these tests failed: " + text.Capped(debug.FailedTests, 5)
	}
	say("The command failed: %s.", ending)
	return outcome, d.addOutput(outcome, ending)
}

func (d *draft) bisect(ctx context.Context, runner *reproduce.Runner, good string, failed reproduce.Outcome) error {
	say := d.Failing.Say
	say("Bisecting from %s, in a private checkout and with no model.", d.Failing.Good)
	if carried := d.carriedFiles(); len(carried) > 0 {
		note := fmt.Sprintf("Each commit is tested with your untracked %s, which the command names.", text.Capped(carried, 5))
		say("%s", note)
		d.note("%s", note)
	}
	tests, err := d.uncommittedTests(ctx)
	if err != nil {
		return err
	}
	search := bisect.Search{
		Source: d.Source, Dir: runner.Path("bisect"), Good: good, Bad: d.spec.Snapshot, Sought: failed.Tests(),
		Test: runner.On, NewTests: tests, Say: say, Secrets: d.secrets.Known,
	}
	result, err := search.Run(ctx)
	if err != nil {
		return err
	}
	say("%s", result.Summary())
	if len(result.Tests) > 0 {
		d.note("Each commit was tested with your uncommitted %s.", text.Capped(result.Tests, 5))
	}
	d.spec.Debug.Bisection = result
	return d.addBisection(ctx, result)
}

func (d *draft) uncommittedTests(ctx context.Context) ([]string, error) {
	snapshot := d.spec.Snapshot
	if snapshot.Head == "" {
		return nil, nil
	}
	changed, err := d.Source.Changed(ctx, snapshot.Head, snapshot.Commit)
	return slices.DeleteFunc(changed, func(file string) bool { return !plan.IsTest(file) }), err
}
