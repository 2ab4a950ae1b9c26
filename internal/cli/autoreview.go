package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/githook"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/setup"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// autoReviewCommands are hidden. The post-commit hook runs the first, and the branch's workflow the second.
func autoReviewCommands(a *app) []*cobra.Command {
	return []*cobra.Command{{
		Use: githook.Command + " STATE-DIR CONFIG-FILE BRANCH COMMIT", Hidden: true,
		Args: cobra.ExactArgs(4), DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			leaveTerminal()
			a.Home = store.Home{Dir: args[0], ConfigFile: args[1]}
			return a.Committed(cmd.Context(), args[2], args[3])
		},
	}, {
		Use: autoreview.StartCommand + " STATE-DIR CONFIG-FILE KEY", Hidden: true, Args: cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.Home = store.Home{Dir: args[0], ConfigFile: args[1]}
			start, err := a.StartAutoReview(cmd.Context(), autoreview.Key(args[2]))
			if err != nil {
				return err
			}
			return printJSON(a, start)
		},
	}}
}

// leaveTerminal lets the process outlive the terminal of the commit. The hook has had SIGHUP ignored until now.
// A handler takes the place of that, since a daemon and its agents would inherit an ignored signal.
func leaveTerminal() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	_, _ = syscall.Setsid() // it fails for a group's leader, which a hook's child is not
}

// sayAutoReview tells what became of the current branch's last commits, unless that is the run which `last` means.
// It writes to standard error, so that piped output stays as it is.
func (a *app) sayAutoReview(ctx context.Context) {
	repo := a.Here(ctx)
	home, err := a.LocateHome()
	if err != nil || !githook.Installed(repo) {
		return
	}
	status, err := queue.StatusOf(home, repo, time.Now())
	if err != nil {
		a.complain(err, false)
		return
	}
	for _, branch := range status.Branches {
		switch {
		case branch.Name != repo.Branch:
		case branch.Run != "":
			a.sayAutoRun(ctx, home, branch)
		default:
			a.Say("The automatic review of %s %s.", branch.Name, branch.Notice)
			if branch.Notice.Next != "" {
				a.Say("  → %s", branch.Notice.Next)
			}
		}
	}
}

func (a *app) sayAutoRun(ctx context.Context, home store.Home, branch queue.Branch) {
	automatic, err := home.Run(branch.Run).Recent()
	last, _ := home.Last(a.Here(ctx)) // if that is gone, it is not this one
	if err == nil && last.ID != branch.Run {
		a.Say("The last automatic review of %s is run %s: %s", branch.Name, branch.Run, text.Line(report.Headline(automatic)))
		if len(automatic.Findings) > 0 {
			a.Say("  → synod report %s", branch.Run)
		}
	}
}

// beforeShowingRuns says nothing to somebody who has named a run, or asked for JSON.
func (a *app) beforeShowingRuns(cmd *cobra.Command, args []string) {
	if len(args) == 0 && !a.json {
		a.sayAutoReview(cmd.Context())
	}
}

// examineGitHook finds nothing in a repository that has no hook of synod's.
func (a *app) examineGitHook(ctx context.Context) []setup.Finding {
	source, err := a.Discover(ctx)
	if err != nil || !githook.Installed(source.Repository) {
		return nil
	}
	settings, err := a.AutoSettings(source)
	if err != nil {
		return []setup.Finding{setup.Fault(setup.GitHookPart, setup.Warning, err)}
	}
	return setup.ExamineGitHook(ctx, settings.Home, source.Repository, client.DailyLimit(settings.Config))
}
