package intake

import (
	"context"
	"slices"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
)

// The defaults and limits of following a pull request.
const (
	DefaultMaxRevisions = 3
	DefaultPoll         = time.Minute
	shortestPoll        = time.Second
	longestPoll         = 24 * time.Hour
)

// Following is what a Request adds for a run that follows a pull request, or that is to start one at its end.
type Following struct {
	// Pull is a pull request's number; 0 means the task's.
	Pull int
	// Push approves each revision's push in advance.
	Push         bool
	MaxRevisions int
	Poll         time.Duration
	// OwnDeadline means that a deadline was given for this very run.
	OwnDeadline bool
	// Settings are the flags that each run which it starts is given.
	Settings []follow.Setting
}

func (r Request) checkFollowing() error {
	asked := r.Following
	switch {
	case asked == nil && r.Type == run.TypeFollow:
		return fault.Usage("only a pull request can be followed").Next("use `synod follow --task KEY`")
	case r.Type == run.TypeComments && len(r.Comments) == 0:
		return fault.Usage("only `synod follow` puts comments to a vote").Next("use that, or `synod revise --from-pr`")
	case asked == nil:
		return nil
	case asked.MaxRevisions < 0:
		return fault.Usage("--max-revisions cannot be negative").Next("give 0 to allow none")
	case asked.Poll < shortestPoll || asked.Poll > longestPoll:
		return fault.Usage("--poll must be from %s to %s", shortestPoll, longestPoll).Next("try 1m")
	case r.pooled(), r.CI, r.Caller != "":
		return fault.Usage("a pull request is followed for days from this machine, so not with --pool, --ci or --host").
			Next("leave that out")
	default:
		return nil
	}
}

func (r Request) followPolicy() run.FollowPolicy {
	asked := r.Following
	if asked == nil {
		return run.FollowPolicy{}
	}
	return run.FollowPolicy{Wanted: true, Push: asked.Push, MaxRevisions: asked.MaxRevisions, Poll: asked.Poll}
}

// findFollowed comes before the run joins its task, since a pull request's number can name the task.
func (d *draft) findFollowed(ctx context.Context) (err error) {
	if d.Following == nil {
		return nil
	}
	d.spec.Follow = &follow.Spec{Settings: d.Following.Settings}
	if !d.spec.RunType().Follows {
		return nil
	}
	if !d.Following.OwnDeadline { // the config's is meant for runs that work
		d.spec.Policy.Deadline = 0
	}
	query := PullQuery{Home: d.Home, Source: d.Source, Shell: d.Shell, Task: d.Task, Number: d.Following.Pull}
	d.pull, err = FindPull(ctx, query)
	d.Task = d.pull.Task
	return err
}

// requireFollowable refuses, before anything is paid for, to follow a pull request that no forge will have.
func (d *draft) requireFollowable(ctx context.Context) error {
	if d.Following == nil || d.spec.RunType().Follows {
		return nil
	}
	_, err := forge.Open(ctx, d.spec.Build.Route.Target.Repo, d.Shell)
	return err
}

// takeFollowed starts at the head as it is now. The user has asked for this pull request, so that head is accepted.
func (d *draft) takeFollowed(ctx context.Context) error {
	found := d.pull
	switch {
	case found.Pull == nil:
		return fault.Usage("there is no pull request to follow, since %s", found.Missing).
			Next("open one; `synod revise --task %s TEXT` works without", d.spec.Task)
	case found.Current.State != handoff.PullOpen:
		return fault.Usage("pull request %d is %s", found.Current.Number, found.Current.State).
			Next("name an open one with --pr N")
	}
	// It is held to what a revision would be, so that it refuses now what that would refuse later.
	d.Revision = &Revision{}
	r := d.newReviser()
	if r.route.IsOntoBase() {
		return errOntoBase(r.route)
	}
	for _, step := range []func(context.Context) error{r.fetch, r.chooseStart, r.carryTerms} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	head := r.revision.Head
	start, err := d.stateOfEarlierFollower()
	if err != nil {
		return err
	}
	start.URL, start.Status, start.Head = found.Current.URL, found.Current.State, head
	spec := d.spec.Follow
	spec.Pull, spec.Route, spec.Start = *found.Pull, found.Route, start
	return d.takeCommit(ctx, head)
}

// stateOfEarlierFollower carries over what holds for a pull request's whole life. It refuses a second follower, since
// the two would each pay for every fix.
func (d *draft) stateOfEarlierFollower() (follow.State, error) {
	for _, rec := range slices.Backward(d.history) {
		if rec.Following == nil || rec.Following.URL != d.pull.Current.URL {
			continue
		}
		if !rec.State.Closed() {
			return follow.State{}, fault.Usage("run %s follows this pull request already", rec.ID).
				Next("see `synod watch %s`, or end it with `synod cancel %[1]s`", rec.ID)
		}
		progress, err := d.Home.Run(rec.ID).Progress()
		if err != nil {
			return follow.State{}, err
		}
		return progress.Following.Carried(), nil
	}
	return follow.State{}, nil
}
