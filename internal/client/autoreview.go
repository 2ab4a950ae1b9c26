package client

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/githook"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/notify"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// maxReason bounds the text of a notice.
const maxReason = 1000

// autoStart is one attempt to start the review of a branch's waiting commits.
type autoStart struct {
	Client
	log     *queue.Log
	pending queue.Pending
	request intake.Request
	// news is what the user is to be told, if anything.
	news *queue.Notice
}

// StartAutoReview starts the review of a branch's waiting commits, unless another is at work or the budget is spent.
// However often it is called, and wherever an earlier call died, those commits get one run.
func (c Client) StartAutoReview(ctx context.Context, key autoreview.Key) (start autoreview.Start, err error) {
	s := &autoStart{Client: c, request: c.ownSettings()}
	err = queue.Update(ctx, c.Home, key, func(log *queue.Log) (err error) {
		pending, found := queue.Find(c.Home, key)
		if !found {
			return nil
		}
		s.log = log
		s.pending = pending
		start, err = s.try(ctx)
		if err != nil && ctx.Err() == nil {
			s.news = new(s.failure(ctx, s.Dir, s.request.Config, err))
			return log.Close(pending, *s.news)
		}
		return err
	})
	if s.news != nil {
		c.announce(ctx, s.request.Config, s.pending, *s.news)
	}
	return start, err
}

func (s *autoStart) try(ctx context.Context) (autoreview.Start, error) {
	var none autoreview.Start
	id, err := s.log.Confirm(s.pending)
	if err != nil || id != "" {
		return autoreview.Start{Run: id}, err
	}
	// One review at a time, or several would each find the same room in the budget.
	if working := s.log.Settle(); working != "" {
		return autoreview.Start{Run: working, Busy: true}, nil
	}
	if !githook.Installed(s.pending.Repository) {
		return none, s.skip("the hook is no longer installed")
	}
	scratch, err := os.MkdirTemp("", "synod-branch")
	if err != nil {
		return none, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := s.configure(ctx, scratch); err != nil {
		return none, err
	}
	head, exists := git.In(s.Dir).Commit(ctx, s.pending.Repository.Branch)
	if !exists {
		return none, s.skip("the branch is gone")
	}
	if tomorrow, spent := s.postpone(time.Now()); spent {
		return autoreview.Start{Tomorrow: tomorrow}, nil
	}
	if err := s.chooseSubject(ctx, head); err != nil {
		return none, err
	}
	id, err = s.launch(ctx)
	if errors.Is(err, intake.ErrNothingToReview) {
		return none, s.skip(err.Error())
	}
	return autoreview.Start{Run: id}, err
}

func (s *autoStart) skip(reason string) error {
	return s.log.Close(s.pending, queue.Notice{Kind: queue.Skipped, Reason: reason})
}

func (s *autoStart) configure(ctx context.Context, scratch string) error {
	s.Dir = s.pending.Repository.Root
	if !store.Exists(s.Dir) { // a linked worktree has been removed, and its branch may be left
		s.Dir = strings.TrimSuffix(s.pending.Repository.GitDir, "/.git")
	}
	source, err := s.Source(ctx)
	if err != nil {
		return err
	}
	project, err := projectOfBranch(ctx, source, s.pending.Repository.Branch, scratch)
	if err != nil {
		return err
	}
	settings, err := s.autoSettingsOf(source, project)
	if err != nil {
		return err
	}
	s.request = settings
	s.request.Config.Notify = AutoNotify(s.request.Config)
	s.request.Automatic = true
	return nil
}

// projectOfBranch copies a branch's own settings to scratch, if the user has since switched to another branch. They say
// which providers may see its code, and at what cost. It is zero where the worktree's settings apply.
func projectOfBranch(ctx context.Context, source workspace.Source, branch, scratch string) (config.Project, error) {
	head, exists := source.Lookup(ctx, "refs/heads/"+branch)
	if source.Branch == branch || !exists {
		return config.Project{}, nil
	}
	if err := source.Extract(ctx, head, config.ProjectDir, scratch); err != nil {
		return config.Project{}, err
	}
	if !store.Exists(filepath.Join(scratch, config.ProjectDir)) {
		return config.Project{}, nil
	}
	project := config.Project{Root: scratch, CopyOf: source.Root}
	if store.Exists(filepath.Join(scratch, config.ProjectPath(config.File))) {
		return project, nil
	}
	outsideGit, err := config.Project{Root: source.Root}.Read(config.File)
	if errors.Is(err, fs.ErrNotExist) {
		return project, nil
	}
	if err != nil {
		return project, err
	}
	return project, project.Write(config.File, outsideGit)
}

// AutoNotify is how the user hears of an automatic review. It has no terminal, so the default is the desktop.
func AutoNotify(cfg config.Config) string { return cmp.Or(cfg.Notify, notify.Desktop) }

// DailyLimit is the budget of a repository's automatic reviews.
func DailyLimit(cfg config.Config) autoreview.Amount {
	return autoreview.Amount{Reviews: cfg.AutoReview.DailyReviews.Value, USD: cfg.AutoReview.DailyUSD.Value}
}

// postpone reports whether the day's budget is spent. The user is told so once a day for each branch.
func (s *autoStart) postpone(now time.Time) (tomorrow time.Time, isSpent bool) {
	spent, limit := s.log.Spent(now), DailyLimit(s.request.Config)
	obstacle := spent.Obstacle(limit)
	if obstacle == "" {
		return time.Time{}, false
	}
	_, tomorrow = autoreview.Day(now)
	next := "synod install git" + spent.RaiseFlag(limit)
	notice := queue.Notice{Kind: queue.Postponed, Reason: obstacle, Next: next, Until: tomorrow}
	branch := s.log.Branch(s.pending)
	if !branch.Notice.Until.Equal(tomorrow) {
		s.news = &notice
	}
	branch.Notice = notice
	return tomorrow, true
}

func (s *autoStart) chooseSubject(ctx context.Context, head string) (err error) {
	s.request.At = s.pending.Repository.Branch
	s.request.Since = intake.SinceLast
	s.request.Base, err = autoBase(ctx, s.request.Source, head, s.log.Branch(s.pending).First)
	if err != nil {
		return err
	}
	line := CommandLine{
		Command: "synod review",
		Flags:   []Flag{{Name: "at", Value: s.request.At}, {Name: "since", Value: s.request.Since}},
	}
	if s.request.Base != "" {
		line.Flags = append(line.Flags, Flag{Name: "base", Value: s.request.Base})
	}
	s.request, err = s.Complete(s.request, line)
	return err
}

// autoBase is empty where the default branch will do as the base. It will not if it has the new commits already,
// since they were made, pushed or merged there. The base is then the parent of the first of them.
func autoBase(ctx context.Context, source workspace.Source, head, first string) (string, error) {
	if first == "" || !source.Has(ctx, first) {
		first = head
	}
	base, _, err := source.Base(ctx, "", head)
	if err == nil && base != head && !source.Descends(ctx, base, first) {
		return "", nil
	}
	parents, err := source.Parents(ctx, first)
	if err != nil {
		return "", err
	}
	if len(parents) == 0 {
		return source.EmptyCommit(ctx)
	}
	return parents[0], nil
}

func (s *autoStart) launch(ctx context.Context) (id string, err error) {
	prepared, err := intake.Prepare(ctx, s.request)
	if err != nil {
		return "", err
	}
	if err := s.log.Reserve(s.pending, prepared.Folder.ID, time.Now()); err != nil {
		return "", errors.Join(err, store.RemoveAll(prepared.Folder.Dir))
	}
	r, errStart := s.startPrepared(ctx, s.request, prepared)
	if errStart == nil {
		r.Close()
	}
	// The daemon starts the workflow of a run that has been published, whatever went wrong after that.
	id, err = s.log.Confirm(s.pending)
	if id == "" {
		return "", errors.Join(errStart, err)
	}
	return id, err
}

// failure is an error as the log keeps it, without secrets.
func (c Client) failure(ctx context.Context, root string, cfg config.Config, err error) queue.Notice {
	secrets := gather.Find(ctx, c.Home, root, c.Shell, cfg).Known
	clean := func(s string) string { return text.Clip(text.Line(secrets.Text(s)), maxReason) }
	next := cmp.Or(fault.NextStep(err), "see `synod doctor`")
	return queue.Notice{Kind: queue.Failed, Reason: clean(err.Error()), Next: clean(next)}
}

func (c Client) announce(ctx context.Context, cfg config.Config, pending queue.Pending, notice queue.Notice) {
	message := notify.Message{
		Title: "automatic review of " + pending.Repository.Branch,
		Text:  notice.String(), Next: notice.Next, State: run.Failed,
	}
	if notice.Kind == queue.Postponed {
		message.State = run.Waiting
		message.WaitingFor = run.ForBudget
	}
	_ = message.Send(ctx, AutoNotify(cfg), c.Shell) // `synod status` says the same
}
