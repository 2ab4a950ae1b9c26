// Package client starts runs, follows them and answers them. Every front end goes through it: the commands,
// the MCP server and the Go API.
package client

import (
	"context"
	"os"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Client is the place from which a front end works. It looks nothing up until asked, and is safe for concurrent use.
type Client struct {
	// Dir is the working directory, as an absolute path. Empty means this process's.
	Dir string
	// Shell has the SYNOD_* settings, and is what the agents of a run get.
	Shell proc.Environment
	// Home has the config and the runs. The zero value means the one that this process's environment names.
	Home store.Home
	// Executable is the synod binary from which a daemon is started. Empty means this process.
	Executable string
	// Warn is told of problems that do not stop the call. It may be nil.
	Warn func(format string, args ...any)
}

func (c Client) warn(format string, args ...any) {
	if c.Warn != nil {
		c.Warn(format, args...)
	}
}

// LocateHome returns the home that is in use.
func (c Client) LocateHome() (store.Home, error) {
	if c.Home.Dir != "" {
		return c.Home, nil
	}
	return store.Locate()
}

func (c Client) workingDir() (string, error) {
	if c.Dir != "" {
		return c.Dir, nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", fault.Usage("the working directory is gone: %w", err).Next("change to the project's folder")
	}
	return dir, nil
}

// Discover finds the repository of the working directory. Use Source for one in which git is to be run.
func (c Client) Discover(ctx context.Context) (workspace.Source, error) {
	dir, err := c.workingDir()
	if err != nil {
		return workspace.Source{}, err
	}
	return workspace.Discover(ctx, dir)
}

// Source is the repository of the working directory. Unless it is trusted, the programs in its git config do not run.
func (c Client) Source(ctx context.Context) (workspace.Source, error) {
	source, err := c.Discover(ctx)
	if err != nil {
		return source, err
	}
	home, err := c.LocateHome()
	if err == nil && config.Trusted(home, config.Project{Root: source.Root}) {
		return source, nil
	}
	return source.Distrusted(ctx), nil
}

// Here only names the repository of the working directory. It is the zero value outside any.
func (c Client) Here(ctx context.Context) run.Repository {
	source, _ := c.Discover(ctx)
	return source.Repository
}

// Settings loads the user's config, the project's and the environment's.
func (c Client) Settings(project config.Project) (store.Home, config.Config, error) {
	home, err := c.LocateHome()
	if err != nil {
		return home, config.Config{}, err
	}
	cfg, err := config.Load(home, project, c.Shell)
	return home, cfg, err
}

// Machine finds the providers as a run that starts here would.
func (c Client) Machine(ctx context.Context) (intake.Machine, error) {
	project := config.Project{Root: c.Here(ctx).Root}
	home, cfg, err := c.Settings(project)
	return intake.Machine{
		Config: cfg, ConfigFile: home.ConfigFile, Shell: proc.ForAgents(c.Shell, project.Root),
		Root: project.Root, Trusted: config.Trusted(home, project),
	}, err
}

// Open resolves a RUN: an id, the start of one, or "last". The caller closes the run.
func (c Client) Open(ctx context.Context, name string) (*Run, error) {
	home, err := c.LocateHome()
	if err != nil {
		return nil, err
	}
	var folder store.Folder
	if name == store.LastRun {
		folder, err = home.Last(c.Here(ctx))
	} else {
		folder, err = home.Find(name)
	}
	if err != nil {
		return nil, err
	}
	c.wake(ctx, home)
	return c.openFolder(ctx, home, folder, c.Shell)
}

// wake starts the daemons of the open runs again after a crash or a reboot. Whatever looks at runs calls it.
func (c Client) wake(ctx context.Context, home store.Home) {
	if err := daemonctl.Wake(ctx, home, c.Executable); err != nil {
		c.warn("Open runs cannot go on: %s", err)
	}
}
