package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/workspace"
)

// PullQuery names a pull request by its task, its number or both.
type PullQuery struct {
	Home   store.Home
	Source workspace.Source
	Shell  proc.Environment
	Task   string
	Number int
}

// FoundPull is a pull request, or a branch that has none.
type FoundPull struct {
	// Task is the whole key. A person's own pull request gets one from its number.
	Task string
	// Route has the remotes, the base's name and the branch.
	Route handoff.Route
	// Pull is nil if there is no pull request, and Missing then says why, in a clause that can follow "since".
	Pull    *handoff.Pull
	Missing string
	// Forge has Pull, and Current is what it says of that now. It may be merged or closed.
	Forge   forge.Forge
	Current handoff.PullRequest

	// remotes are the names of the repository's remotes.
	remotes []string
}

// runsIn lists a task's runs for the branch. A remote that no longer exists may have been renamed, so its runs count.
func (f FoundPull) runsIn(history task.History) task.History {
	isRemote := func(name string) bool { return name == f.Route.Push.Name || !slices.Contains(f.remotes, name) }
	return history.For(f.Route.Branch, f.Current.URL, isRemote)
}

// FindPull finds the pull request with the query's number, or else that of its task's latest handoff.
func FindPull(ctx context.Context, q PullQuery) (FoundPull, error) {
	switch {
	case q.Number < 0:
		return FoundPull{}, fault.Usage("a pull request has a number above zero").Next("check the number")
	case q.Number > 0:
		return q.byNumber(ctx)
	case q.Task == "":
		return FoundPull{}, fault.Usage("no pull request is named").
			Next("add --task KEY for one that synod has made, or --pr N; `synod task list` has the keys")
	default:
		return q.byTask(ctx)
	}
}

func (q PullQuery) tasks() task.Store { return task.In(q.Home, q.Source.Repository) }

func (q PullQuery) byTask(ctx context.Context) (found FoundPull, err error) {
	t, err := q.tasks().Find(q.Task)
	if err != nil {
		return found, err
	}
	history, err := q.tasks().History(t)
	if err != nil {
		return found, err
	}
	latest := history.LatestHandoff()
	if latest == nil {
		return found, errNotHandedOff(t.Key, history)
	}
	spec, err := q.Home.Run(latest.ID).Spec()
	if err != nil {
		return found, err
	}
	sent := spec.Build.Route
	found.Task = t.Key
	found.remotes = q.Source.RemoteNames(ctx)
	found.Route = handoff.Route{
		Branch: sent.Branch, Base: sent.Base, Template: sent.Template,
		Push: q.renamed(ctx, sent.Push, found.remotes), Target: q.renamed(ctx, sent.Target, found.remotes),
	}
	host, elsewhere := forge.Open(ctx, sent.Target.Repo, q.Shell)
	if elsewhere != nil {
		found.Missing = elsewhere.Error()
		return found, nil //nolint:nilerr // a plain remote has only the branch
	}
	current, exists, err := host.FindPull(ctx, sent.Push.Repo, sent.Branch)
	if err != nil {
		return found, errNoAnswer("the pull request of "+sent.Branch, host, err)
	}
	pushed, _ := found.runsIn(history).Sent()
	ofOtherWork := current.State != handoff.PullOpen && pushed == nil && !latest.Handoff.Revises()
	if !exists || ofOtherWork {
		found.Missing = "the branch " + sent.Branch + " has no pull request"
		return found, nil
	}
	found.take(host, current)
	return found, nil
}

// renamed finds a remote whose name is gone by the repository to which it led.
func (q PullQuery) renamed(ctx context.Context, remote handoff.Remote, names []string) handoff.Remote {
	if slices.Contains(names, remote.Name) || remote.Repo.Name == "" {
		return remote
	}
	for _, name := range names {
		if other := locateRemote(ctx, q.Source, q.Shell, name); other.Repo == remote.Repo {
			return other
		}
	}
	return remote
}

func errNotHandedOff(key string, history task.History) error {
	err := fault.Usage("task %s has not been handed off, so it has no pull request", key)
	for _, rec := range slices.Backward(history) {
		if rec.Handoff != nil && !rec.State.Closed() {
			return err.Next("finish run %s first, with `%s`", rec.ID, rec.Next())
		}
	}
	return err.Next("use `synod handoff --task %s`, or name a pull request with --pr N", key)
}

func errNoAnswer(what string, host forge.Forge, err error) error {
	return fault.Usage("cannot read %s: %w", what, err).Next("check it, and `%s auth status`", host.Program())
}

func (f *FoundPull) take(host forge.Forge, current handoff.PullRequest) {
	f.Pull = &handoff.Pull{Repo: f.Route.Target.Repo, Number: current.Number}
	f.Forge = host
	f.Current = current
	f.Route.Base = current.Base
}

func (q PullQuery) byNumber(ctx context.Context) (found FoundPull, err error) {
	target, push, err := q.Source.Remotes(ctx)
	if err != nil {
		return found, err
	}
	found.remotes = q.Source.RemoteNames(ctx)
	found.Route.Target = locateRemote(ctx, q.Source, q.Shell, target)
	host, err := forge.Open(ctx, found.Route.Target.Repo, q.Shell)
	if err != nil {
		return found, err
	}
	current, err := host.Pull(ctx, q.Number)
	if err != nil {
		return found, errNoAnswer(fmt.Sprint("pull request ", q.Number), host, err)
	}
	found.take(host, current)
	found.Route.Branch = current.Branch
	found.Route.Push, err = q.remoteOf(ctx, current, push)
	if err != nil {
		return found, err
	}
	found.Task, err = q.taskOf(found)
	return found, err
}

func locateRemote(ctx context.Context, source workspace.Source, shell proc.Environment, name string) handoff.Remote {
	return handoff.Remote{Name: name, Repo: forge.Locate(ctx, shell, source.Addresses(ctx, name)...)}
}

// remoteOf finds the remote that has a pull request's branch.
func (q PullQuery) remoteOf(ctx context.Context, pull handoff.PullRequest, preferred string) (handoff.Remote, error) {
	path := func(r handoff.Repo) string { return r.Host + "/" + r.Owner + "/" + r.Name }
	if pull.HeadRepo.Name == "" {
		return handoff.Remote{}, fault.Usage("the repository with the branch of pull request %d is gone", pull.Number).
			Next("push its commits to a branch of your own, and open a pull request for that")
	}
	for _, name := range append([]string{preferred}, q.Source.RemoteNames(ctx)...) {
		remote := locateRemote(ctx, q.Source, q.Shell, name)
		if strings.EqualFold(path(remote.Repo), path(pull.HeadRepo)) {
			return remote, nil
		}
	}
	return handoff.Remote{}, fault.Usage("the branch of pull request %d is in %s, and no remote leads there",
		pull.Number, path(pull.HeadRepo)).Next("if you may push to it, add it with `git remote add NAME URL`")
}

// taskOf prefers the task that has made the pull request, so that naming it by number escapes none of its criteria.
// Next comes one that has followed or revised it, so that its limits hold.
func (q PullQuery) taskOf(found FoundPull) (string, error) {
	tasks := q.tasks()
	named, err := tasks.Open(cmp.Or(q.Task, fmt.Sprint("pr:", q.Number)))
	if err != nil {
		return "", err
	}
	url := found.Current.URL
	here := func(r *record.Record) bool { return r.Repository.GitDir == q.Source.GitDir }
	pushed := func(r *record.Record) bool {
		return here(r) && r.Handoff.Pushed && (r.Handoff.URL == "" || r.Handoff.URL == url)
	}
	worksOn := func(r *record.Record) bool {
		follows := r.Following != nil && r.Following.URL == url
		return here(r) && (follows || r.Handoff.Revises() && r.Handoff.Revision.URL == url)
	}
	var makers, others []string
	all, _ := tasks.All() // a damaged task must not block the others
	for _, t := range all {
		history, _ := tasks.History(t)
		if slices.ContainsFunc(found.runsIn(history), pushed) {
			makers = append(makers, t.Key)
		} else if slices.ContainsFunc(history, worksOn) {
			others = append(others, t.Key)
		}
	}
	key := slices.Concat(makers, others, []string{named.Key})[0]
	if q.Task != "" && key != named.Key {
		return "", fault.Usage("pull request %d belongs to task %s", q.Number, key).Next("leave out --task")
	}
	return key, nil
}
