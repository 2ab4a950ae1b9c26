package activities

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/workspace"
)

// The activities of a run that follows a pull request.
const (
	PollPull   Activity[PollRequest, follow.Poll]           = "poll-pull-request"
	Reply      Activity[ReplyRequest, follow.Result]        = "reply"
	RerunCheck Activity[RerunRequest, follow.Result]        = "rerun-check"
	StartRun   Activity[follow.StartRequest, follow.Result] = "start-run"
	TrackRun   Activity[follow.Active, follow.Outcome]      = "track-run"
)

func (a *Activities) registerFollow(r Registry) {
	register(r, PollPull, withHeartbeat(a, a.PollPull))
	register(r, Reply, withHeartbeat(a, a.Reply))
	register(r, RerunCheck, withHeartbeat(a, a.RerunCheck))
	register(r, StartRun, withHeartbeat(a, a.StartRun))
	register(r, TrackRun, withHeartbeat(a, a.TrackRun))
}

// followed is a pull request, with the ways to reach it.
type followed struct {
	folder store.Folder
	spec   *frozen.Spec
	forge  forge.Forge
	source workspace.Source
	number int
}

func (a *Activities) openFollowed(ctx context.Context, id string) (*followed, error) {
	folder := a.Home.Run(id)
	spec, err := folder.Spec()
	if err != nil {
		return nil, err
	}
	shell, err := ownShell(folder)
	if err != nil {
		return nil, err
	}
	opened, err := forge.Open(ctx, spec.Follow.Pull.Repo, shell)
	source := workspace.OpenFor(folder, spec.Repository).AsUser(shell)
	return &followed{folder, spec, opened, source, spec.Follow.Pull.Number}, err
}

// PollRequest says what the run knows already.
type PollRequest struct {
	Run  string `json:"run"`
	Head string `json:"head"`
	// Watched are the checks that have failed on Head.
	Watched []string `json:"watched,omitempty"`
}

// PollPull reads how the pull request stands. The words of comments go into files.
func (a *Activities) PollPull(ctx context.Context, in PollRequest) (follow.Poll, error) {
	f, err := a.openFollowed(ctx, in.Run)
	if err != nil {
		return follow.Poll{}, err
	}
	poll, err := f.poll(ctx, in)
	if trouble := forge.TroubleOf(err); trouble.Cause != "" {
		return follow.Poll{Trouble: trouble}, nil
	}
	if err != nil {
		return follow.Poll{}, err
	}
	if poll.Head != in.Head {
		poll.PushedBy, err = a.pusherOf(f.spec, poll.Head)
	}
	seen, _ := json.Marshal(poll) // plain data
	poll.Digest = run.ShortDigest(string(seen))
	return poll, err
}

func (f *followed) poll(ctx context.Context, in PollRequest) (follow.Poll, error) {
	pull, err := f.forge.Pull(ctx, f.number)
	poll := follow.Poll{Status: pull.State, Head: in.Head}
	if err != nil || pull.State != handoff.PullOpen {
		return poll, err
	}
	// The remote is asked for the head, since a forge can lag behind a push.
	route := f.spec.Follow.Route
	poll.Head, err = f.source.Fetch(ctx, route.Push.Name, "refs/heads/"+route.Branch)
	if err != nil {
		return poll, err
	}
	poll.Base, err = f.source.Fetch(ctx, route.Target.Name, "refs/heads/"+pull.Base)
	if err != nil {
		return poll, err
	}
	_, conflicts, err := f.source.MergeTrees(ctx, poll.Base, poll.Head)
	if err != nil {
		return poll, err
	}
	poll.Conflicts = firstPaths(conflicts)
	if err := f.readChecks(ctx, &poll, in.Watched); err != nil {
		return poll, err
	}
	err = f.readThreads(ctx, &poll)
	return poll, err
}

// readChecks asks for the base's only if one has failed on the head.
func (f *followed) readChecks(ctx context.Context, poll *follow.Poll, watched []string) error {
	checks, err := f.forge.Checks(ctx, poll.Head)
	if err != nil {
		return err
	}
	for _, check := range checks {
		poll.Tally.Count(check.State)
	}
	var onBase []handoff.Check
	if poll.Tally.Failed > 0 {
		onBase, err = f.forge.Checks(ctx, poll.Base)
	}
	for _, check := range checks {
		matters := check.State == handoff.CheckFailed || slices.Contains(watched, check.Name)
		if !matters || len(poll.Checks) == follow.MaxChecks {
			continue
		}
		polled := follow.PolledCheck{Name: check.Name, Try: check.ID, State: check.State, CanRerun: check.Job != 0}
		if i := slices.IndexFunc(onBase, func(other handoff.Check) bool { return other.Name == check.Name }); i >= 0 {
			polled.OnBase = onBase[i].State
		}
		poll.Checks = append(poll.Checks, polled)
	}
	return err
}

func (f *followed) readThreads(ctx context.Context, poll *follow.Poll) error {
	threads, err := f.forge.Threads(ctx, f.number)
	if err != nil {
		return err
	}
	secrets := f.folder.Secrets()
	for _, thread := range slices.Backward(threads) { // so that the limit drops the oldest
		claim, isClaim := follow.ClaimIn(thread)
		if !isClaim || len(poll.Comments) == follow.MaxComments {
			continue
		}
		if err := f.keepClaim(claim, secrets); err != nil {
			return err
		}
		poll.Comments = append(poll.Comments, claim.Comment)
	}
	slices.Reverse(poll.Comments)
	others := follow.OthersIn(threads)
	if len(others) == 0 {
		return nil
	}
	if err := secret.Within(secrets, &others); err != nil {
		return err
	}
	poll.Others, err = store.PutByContent(f.folder, store.CommentsDir, others)
	return err
}

func (f *followed) keepClaim(claim follow.Claim, secrets secret.Mask) error {
	path := f.folder.Comment(claim.Key)
	if store.Exists(path) {
		return nil
	}
	if err := secret.Within(secrets, &claim); err != nil {
		return err
	}
	return store.WriteJSON(path, claim)
}

// pusherOf names the run of the same task that has pushed a commit, or is about to say so.
func (a *Activities) pusherOf(spec *frozen.Spec, commit string) (string, error) {
	tasks := task.In(a.Home, spec.Repository)
	joined, err := tasks.Open(spec.Task)
	if err != nil {
		return "", err
	}
	history, err := tasks.History(joined)
	for _, rec := range slices.Backward(history) {
		// An earlier run's commit as the head means that somebody has forced the branch back.
		isLater := rec.CreatedAt.After(spec.CreatedAt) || !rec.State.Closed() || rec.EndedAt.After(spec.CreatedAt)
		if rec.Handoff == nil || !isLater || !rec.Handoff.Pushed && rec.State.Closed() {
			continue
		}
		if rec.Commit == commit {
			return rec.ID, nil
		}
		if rec.Handoff.Pushed {
			break
		}
	}
	return "", err
}
