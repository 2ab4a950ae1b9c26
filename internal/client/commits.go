package client

import (
	"context"
	"errors"
	"time"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/githook"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// AutoSettings is the request of an automatic review as far as the config and the flags of `synod install git` say.
func (c Client) AutoSettings(source workspace.Source) (intake.Request, error) {
	return c.autoSettingsOf(source, config.Project{})
}

// autoSettingsOf takes another project than the worktree's, unless that is zero.
func (c Client) autoSettingsOf(source workspace.Source, project config.Project) (intake.Request, error) {
	installation, err := githook.Read(source.Repository)
	if err != nil {
		return intake.Request{}, err
	}
	line := CommandLine{Command: "synod install git"}
	for name, value := range installation.Flags {
		line.Flags = append(line.Flags, Flag{Name: name, Value: value})
	}
	return c.Configure(source, intake.Request{Type: run.TypeReview, Project: project}, line)
}

// ownSettings stand in where the project's cannot be read. They say how to reach the user.
func (c Client) ownSettings() intake.Request {
	settings, err := c.Configure(workspace.Source{}, intake.Request{}, CommandLine{})
	if err != nil {
		return intake.Request{Config: config.Default(), Server: config.TemporalEmbedded}
	}
	return settings
}

// Committed has a branch reviewed once it is quiet. Nobody sees the hook's output, so a failure is also logged for
// `synod status`, and the user is notified.
func (c Client) Committed(ctx context.Context, branch, commit string) error {
	source, err := c.Source(ctx)
	if err != nil {
		return err
	}
	// A config that is broken now may be fixed by the time of the review, which otherwise reports it.
	settings, err := c.AutoSettings(source)
	if err != nil {
		settings = c.ownSettings()
	}
	pending := queue.Pending{
		Key: autoreview.KeyOf(source.Repository, branch), Repository: source.Repository,
		Quiet: settings.Config.AutoReview.QuietPeriod.Duration, Server: settings.Server, Shell: c.Shell,
	}
	pending.Repository.Branch = branch
	err = queue.Update(ctx, c.Home, pending.Key, func(log *queue.Log) error {
		if !githook.Installed(source.Repository) {
			return errUninstalled
		}
		// The hooks of commits in quick succession come here in any order.
		entry := log.Branch(pending)
		if entry.First == "" || source.Descends(ctx, entry.First, commit) {
			entry.First = commit
		}
		pending.At = time.Now()
		return log.Add(pending)
	})
	if err == nil {
		err = c.signalCommit(ctx, c.Home, pending)
	}
	if err == nil || errors.Is(err, errUninstalled) {
		return nil
	}
	notice := c.failure(ctx, source.Root, settings.Config, err)
	c.announce(ctx, settings.Config, pending, notice)
	return errors.Join(err, queue.Drop(ctx, c.Home, pending, notice))
}

var errUninstalled = errors.New("the hook has been uninstalled")

func (c Client) signalCommit(ctx context.Context, home store.Home, pending queue.Pending) error {
	temporal, info, err := daemonctl.Server{Home: home, Name: pending.Server, Executable: c.Executable}.Connect(ctx)
	if err != nil {
		return err
	}
	defer temporal.Close()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return daemonctl.SignalCommit(ctx, temporal, info.TaskQueue, pending)
}

// RetryAutoReviews has the repository's waiting branches go by the settings as they are now.
func (c Client) RetryAutoReviews(ctx context.Context, settings intake.Request) error {
	quiet := settings.Config.AutoReview.QuietPeriod.Duration
	waiting, err := queue.SetQuiet(ctx, settings.Home, settings.Source.Repository, quiet)
	if err != nil {
		return err
	}
	for _, pending := range waiting {
		if err := c.signalCommit(ctx, settings.Home, pending); err != nil {
			return err
		}
	}
	return nil
}

// StopAutoReviews drops the repository's waiting commits, and returns their branches. A run that has started goes on.
func (c Client) StopAutoReviews(ctx context.Context, home store.Home, repo run.Repository) ([]string, error) {
	dropped, err := queue.Clear(ctx, home, repo)
	var branches []string
	for _, pending := range dropped {
		branches = append(branches, pending.Repository.Branch)
		// A workflow that cannot be reached now ends by itself, once it finds that nothing waits.
		_ = terminateAutoReview(ctx, home, pending)
	}
	return branches, err
}

func terminateAutoReview(ctx context.Context, home store.Home, pending queue.Pending) error {
	server := daemonctl.Server{Home: home, Name: pending.Server}
	info, running := server.Running()
	if !running {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, forceTimeout)
	defer cancel()
	temporal, err := server.Dial(ctx, &info, nil)
	if err != nil {
		return err
	}
	defer temporal.Close()
	return temporal.TerminateWorkflow(ctx, daemonctl.AutoReviewID(info.TaskQueue, pending.Key), "", errUninstalled.Error())
}
