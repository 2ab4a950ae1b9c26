package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

func newFollowCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "follow (--task KEY | --pr N)",
		Short: "Stay with a pull request until it is merged: fix its checks, answer its reviewers, merge its base",
		Long: "Stay with a pull request until it is merged or closed. Waiting calls no agent.\n" +
			"A red check, a confirmed comment or a conflict leads to a revision, whose push waits for your approval.\n" +
			"synod never merges the pull request, and never forces a push.",
		Args: cobra.NoArgs,
	}
	o := &startOptions{cmd: cmd}
	flags := cmd.Flags()
	flags.StringVar(&o.request.Task, "task", "", "follow the pull request of the task `KEY`")
	following := o.followFlags()
	flags.IntVar(&following.Pull, "pr", 0, "follow pull request `N`, also one that synod has not made")
	o.checkFlag()
	addSettingFlags(cmd)
	flags.BoolVar(&o.detach, "detach", false, "print the run's id and leave it running")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o.follow(following)
		following.OwnDeadline = flags.Changed("deadline")
		return a.start(cmd.Context(), o, run.TypeFollow, nil)
	}
	return a.jsonFlag(cmd)
}

var followFlagNames = []string{"push", "max-revisions", "poll"}

func (o *startOptions) followFlags() *intake.Following {
	following := &intake.Following{}
	flags := o.cmd.Flags()
	flags.BoolVar(&following.Push, "push", false, "push each revision that passes its gate, without waiting for approval")
	flags.IntVar(&following.MaxRevisions, "max-revisions", intake.DefaultMaxRevisions,
		"start at most `N` revisions in the pull request's whole life")
	flags.DurationVar(&following.Poll, "poll", intake.DefaultPoll,
		"look at the pull request after each `DURATION`, and up to ten times less often while it is quiet")
	return following
}

func (o *startOptions) follow(following *intake.Following) {
	following.Settings = commandLine(o.cmd, o.args).SettingsToPassOn()
	o.request.Following = following
}

// followAfterHandoff gives a command --follow. The function that it returns applies the flags, once they are parsed.
func (o *startOptions) followAfterHandoff() func() error {
	flags := o.cmd.Flags()
	wanted := flags.Bool("follow", false, "end with a pull request, and follow that until it is merged")
	following := o.followFlags()
	return func() error {
		if *wanted {
			o.request.Handoff = true
			o.follow(following)
			return nil
		}
		for _, name := range followFlagNames {
			if flags.Changed(name) {
				return fault.Usage("--%s is about following the pull request", name).Next("add --follow, or leave it out")
			}
		}
		return nil
	}
}

// followOwnRun follows the run for which a followed pull request waits, so that the user can approve it in place.
func (a *app) followOwnRun(ctx context.Context, r *client.Run, seen *record.Record) (carryOn bool, err error) {
	if active := seen.Following.Active; active != nil {
		own, err := a.Open(ctx, active.Run)
		if err != nil {
			return false, err
		}
		defer own.Close()
		current, err := a.follow(ctx, own)
		if err != nil || !current.State.Closed() {
			return false, err
		}
	}
	changed, stop := r.UntilChanged(ctx, seen)
	defer stop()
	<-changed.Done()
	return true, ctx.Err()
}

// concludeOrFollow goes on with the run that follows a ship's pull request, unless a program reads the result.
func (a *app) concludeOrFollow(ctx context.Context, shipped *record.Record) error {
	if shipped.FollowedBy == "" || a.json {
		return a.conclude(shipped)
	}
	return a.withFollower(ctx, shipped, a.followOwn)
}

func (a *app) withFollower(
	ctx context.Context, shipped *record.Record, do func(context.Context, *client.Run) error,
) error {
	a.Say("Run %s has opened %s, and run %s follows it.", shipped.ID, shipped.Handoff.URL, shipped.FollowedBy)
	r, err := a.Open(ctx, shipped.FollowedBy)
	if err != nil {
		return err
	}
	defer r.Close()
	return do(ctx, r)
}

// printFollowing shows how a followed pull request stands, with its latest events.
func (a *app) printFollowing(r *record.Record) {
	const shown = 8
	a.Print("  %s", text.Line(r.Summary))
	events := r.Following.Events
	for _, event := range events[max(len(events)-shown, 0):] {
		a.Print("  %s", text.Line(report.EventLine(event)))
	}
	if others := len(r.Following.Others); others > 0 {
		a.Print("  `synod report %s` shows %s from people without write access.", r.ID, text.Count(others, "comment"))
	}
}

// followStepCommand is hidden. The workflow of a followed pull request starts its runs with it.
func followStepCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: follow.StartCommand + " STATE-DIR CONFIG-FILE", Hidden: true, Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.Home = store.Home{Dir: args[0], ConfigFile: args[1]}
			var request follow.StartRequest
			if err := json.NewDecoder(a.In).Decode(&request); err != nil {
				return err
			}
			result, err := a.StartStep(cmd.Context(), request)
			if err != nil {
				return err
			}
			return printJSON(a, result)
		},
	}
}
