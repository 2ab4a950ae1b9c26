// Package synod starts, signals and reads synod's runs from a Go program.
//
// A run is carried out by synod's daemon, as when the command starts it. So it outlives the program, the commands
// can follow and steer it, and the synod executable must be installed. This package does not link the Temporal server.
//
// A [Client] and a [Run] hold no connection, need no closing, and are safe for concurrent use.
package synod

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

// modulePath tells a build of synod from any other program.
const modulePath = "github.com/synod/synod"

// Config says where a [Client] works. Only Dir is required.
type Config struct {
	// Dir is a folder in the git repository.
	Dir string
	// Home holds synod's config.toml and its state. The default is the SYNOD_HOME of Env, or else
	// the home that the command would use in this process.
	Home string
	// Env has NAME=value pairs: the SYNOD_* settings, and the environment of the agents and checks.
	// Nil means this process's.
	Env []string
	// Executable is the path of the synod binary that runs the daemon. The default is the synod on the PATH of Env.
	Executable string
}

// Client starts and finds the runs of one repository. Get one from [Open].
type Client struct{ inner client.Client }

// Open returns a client for the repository that contains cfg.Dir. It starts nothing.
func Open(ctx context.Context, cfg Config) (*Client, error) {
	inner, err := newClient(ctx, cfg)
	if err != nil {
		return nil, publicError(err)
	}
	return &Client{inner}, nil
}

func newClient(ctx context.Context, cfg Config) (c client.Client, err error) {
	if ctx == nil {
		return c, errNoContext
	}
	if cfg.Dir == "" {
		return c, fault.Usage("no repository is named").Next(`set Config.Dir, to "." for the working directory`)
	}
	c.Dir, err = filepath.Abs(cfg.Dir)
	if err != nil {
		return c, err
	}
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return c, fault.Usage("%s is not a folder", c.Dir).Next("set Config.Dir to a folder in the repository")
	}
	c.Shell = slices.Clone(cfg.Env)
	if cfg.Env == nil {
		c.Shell = os.Environ()
	}
	c.Home, err = findHome(cfg.Home, c.Shell)
	if err != nil {
		return c, err
	}
	c.Executable, err = findExecutable(cfg.Executable, c.Shell)
	if err != nil {
		return c, err
	}
	_, err = c.Discover(ctx)
	return c, err
}

func findHome(dir string, env proc.Environment) (store.Home, error) {
	dir = cmp.Or(dir, env.Get(store.HomeVariable), os.Getenv(store.HomeVariable))
	return store.LocateWith(dir, env.Get(store.SharedVariable))
}

// findExecutable makes sure that the file is synod, since a running daemon is stopped to be replaced by it.
func findExecutable(path string, env proc.Environment) (string, error) {
	const next = "run `go install " + modulePath + "/cmd/synod@latest`, or set Config.Executable to the binary"
	if path == "" {
		found, onPath := env.LookPath("synod")
		if !onPath {
			return "", fault.Usage("synod is not on the PATH").Next(next)
		}
		path = found
	}
	// The daemon runs from a hard link to the file, which must not be a link to a symbolic link.
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fault.Usage("cannot find the synod executable: %w", err).Next(next)
	}
	if info, err := buildinfo.ReadFile(resolved); err != nil || info.Main.Path != modulePath {
		return "", fault.Usage("%s is not a synod binary", path).Next(next)
	}
	return filepath.Abs(resolved)
}

// Options say what a run is to do. Each stands for the flag that its comment names, and only Type is always required.
// All other settings come from the config files and the SYNOD_* variables.
type Options struct {
	// Type is one of the constants, or the name of a type that the project defines.
	Type Type
	// Brief says what is wanted. For a supervised run it is the objective.
	Brief string
	// Base is the git ref against which a change is read (--base).
	Base string
	// Paths are globs, from Config.Dir, that narrow the scope (--path).
	Paths []string
	// Workers are seats, each written provider[:model][@effort] (--workers).
	Workers []string
	// Checks are shell commands that built work must pass (--check).
	Checks []string
	// Criteria must be true of the result (--criterion).
	Criteria []string
	// Task is a key that ties runs into one task (--task).
	Task string
	// BudgetUSD makes the run wait once it has spent this much (--budget-usd).
	BudgetUSD float64
	// Unattended approves a plan in advance and asks no question. It needs a sandbox (--unattended).
	Unattended bool
	// RequireProof sends built work back unless it has a test that fails without it (--require-proof).
	RequireProof bool
	// Prove has a test and a fix written and run for the most severe findings. It needs a sandbox (--prove).
	Prove bool
	// TestsBy is the seat that writes acceptance tests before the executor starts (--tests-by).
	TestsBy string
	// Commit, Range and Staged have a review look at one commit, at "A..B" or at the index (--commit, --range, --staged).
	Commit, Range string
	Staged        bool
	// SinceLast gives a review's agents only what has changed after the branch's last review (--since last).
	SinceLast bool
	// After is the id of a run for which a ship waits, and on whose result it builds (--after).
	After string
}

// Start starts a run, and the daemon if that is not running. It returns at once: the run goes on after ctx has ended.
func (c *Client) Start(ctx context.Context, o Options) (*Run, error) {
	if err := c.check(ctx); err != nil {
		return nil, publicError(err)
	}
	if err := o.check(); err != nil {
		return nil, publicError(err)
	}
	subject := intake.Subject{Commit: o.Commit, Range: o.Range, Staged: o.Staged}
	if o.SinceLast {
		subject.Since = intake.SinceLast
	}
	request, err := c.inner.Request(ctx, client.Options{
		Type: string(o.Type), Brief: o.Brief, Base: o.Base, Paths: o.Paths, Workers: o.Workers, Checks: o.Checks,
		Criteria: o.Criteria, Task: o.Task, BudgetUSD: o.BudgetUSD, Unattended: o.Unattended, Prove: o.Prove,
		TestsBy: o.TestsBy, RequireProof: o.RequireProof, Subject: subject, After: o.After,
	})
	if err != nil {
		return nil, publicError(err)
	}
	return c.publicRun(c.inner.Start(ctx, request))
}

// check refuses an empty entry too, since dropping it would start a paid run without a check or a seat that was meant.
func (o Options) check() error {
	if o.Type == "" {
		return fault.Usage("the run has no type").Next("set Options.Type, such as to synod.TypeReview")
	}
	entries := slices.Concat(o.Paths, o.Workers, o.Checks, o.Criteria)
	if slices.ContainsFunc(entries, func(entry string) bool { return strings.TrimSpace(entry) == "" }) {
		return fault.Usage("a path, a worker, a check or a criterion is empty").Next("fill it in, or leave it out")
	}
	return nil
}

// Run finds an existing run by its id or the start of that. The id "last" means the run that was started last
// in this repository or, if it has none, in any.
func (c *Client) Run(ctx context.Context, id string) (*Run, error) {
	if err := c.check(ctx); err != nil {
		return nil, publicError(err)
	}
	return c.publicRun(c.inner.Open(ctx, id))
}

func (c *Client) publicRun(opened *client.Run, err error) (*Run, error) {
	if err != nil {
		return nil, publicError(err)
	}
	opened.Close()
	return &Run{client: c, id: opened.ID}, nil
}

// check refuses a client that is nil or zero, which would start the calling program as the daemon.
func (c *Client) check(ctx context.Context) error {
	if c == nil || c.inner.Executable == "" {
		return fault.Usage("the client was not opened").Next("get one from synod.Open")
	}
	if ctx == nil {
		return errNoContext
	}
	return nil
}
