package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// ownSettingFlags hold for the run that is given them as a whole, so it does not pass them on.
var ownSettingFlags = []string{"budget-usd", "budget-tokens", "deadline"}

// SettingsToPassOn lists the flags of a line that a run which follows a pull request gives to each run that it starts.
func (l CommandLine) SettingsToPassOn() []follow.Setting {
	var settings []follow.Setting
	for _, setting := range new(config.Config).Settings() {
		if value, given := l.lookup(setting.Flag); given && !slices.Contains(ownSettingFlags, setting.Flag) {
			settings = append(settings, follow.Setting{Flag: setting.Flag, Value: value})
		}
	}
	return settings
}

// stepStart is one attempt to start the run for a step of a followed pull request.
type stepStart struct {
	Client
	follow.StartRequest
	// folder and spec are those of the run that asks.
	folder store.Folder
	spec   *frozen.Spec
}

// StartStep starts the run for a step. However often it is called, and wherever an earlier call died, the step gets
// one run.
func (c Client) StartStep(ctx context.Context, request follow.StartRequest) (follow.Result, error) {
	s := &stepStart{Client: c, StartRequest: request, folder: c.Home.Run(request.Run)}
	unlock, err := store.Lock(ctx, s.folder.Path(store.StepsDir+".lock"))
	if err != nil {
		return follow.Result{}, err
	}
	defer unlock()
	id, err := s.started()
	if err == nil && id == "" {
		id, err = s.start(ctx)
	}
	if err != nil && ctx.Err() == nil {
		return resultOfFailure(err), nil
	}
	return follow.Result{Run: id}, err
}

func (s *stepStart) reservation() string {
	return s.folder.Path(store.StepsDir, strconv.Itoa(s.Number)+".json")
}

// started is the step's run, if that has been published. The daemon starts its workflow, whatever went wrong after.
func (s *stepStart) started() (string, error) {
	id, err := store.ReadOptional[string](s.reservation())
	if err != nil || id == "" || !s.Home.Run(id).Published() {
		return "", err
	}
	return id, nil
}

// refusedError is an error of intake's that another try would give again.
type refusedError struct{ error }

func (e refusedError) Unwrap() error { return e.error }

func resultOfFailure(err error) follow.Result {
	detail := text.Clip(text.Line(err.Error()), maxReason)
	if next := fault.NextStep(err); next != "" {
		detail += "; " + text.Clip(text.Line(next), maxReason)
	}
	_, refused := errors.AsType[refusedError](err)
	switch trouble := forge.TroubleOf(err); {
	case trouble.Cause != "":
		return follow.Result{Trouble: trouble}
	case errors.Is(err, intake.ErrHeadMoved), errors.Is(err, intake.ErrBranchTaken),
		errors.Is(err, intake.ErrNothingToRevise): // the next poll will show what has changed
		return follow.Result{Trouble: follow.Trouble{Cause: follow.Failure, Detail: detail}}
	case refused:
		return follow.Result{Refusal: detail}
	default:
		return follow.Result{Trouble: follow.Trouble{Cause: follow.Setup, Detail: detail}}
	}
}

func (s *stepStart) start(ctx context.Context) (string, error) {
	request, err := s.request(ctx)
	if err != nil {
		return "", err
	}
	prepared, err := intake.Prepare(ctx, request)
	if fault.IsUsage(err) && !errors.Is(err, intake.ErrUntrusted) {
		return "", refusedError{err}
	}
	if err != nil {
		return "", err
	}
	if err := store.WriteJSON(s.reservation(), prepared.Folder.ID); err != nil {
		return "", errors.Join(err, store.RemoveAll(prepared.Folder.Dir))
	}
	r, errStart := s.startPrepared(ctx, request, prepared)
	if errStart == nil {
		r.Close()
	}
	id, err := s.started()
	if id == "" {
		return "", errors.Join(errStart, err)
	}
	return id, nil
}

func (s *stepStart) request(ctx context.Context) (request intake.Request, err error) {
	s.spec, err = s.folder.Spec()
	if err != nil {
		return request, err
	}
	s.Dir = s.spec.Repository.Root
	source, err := s.Source(ctx)
	if err != nil {
		return request, err
	}
	request, line, err := s.ask()
	if err != nil {
		return request, err
	}
	request.Task = s.spec.Task
	if request.Type != run.TypeCheck {
		line.Flags = append(line.Flags, Flag{Name: "task", Value: s.spec.Task})
		line.Flags = append(line.Flags, s.settingFlags()...)
	}
	request, err = s.Configure(source, request, line)
	if err != nil {
		return request, err
	}
	request.Server = s.spec.Server
	if s.Step.Kind != follow.Begin { // the run that asks speaks for it
		request.StartedBy = s.Run
		request.NotLast = true
		request.Config.Notify = config.Off
	}
	if s.Step.Kind == follow.Vote {
		request.Config.FailOn.Value = ""
		request.Config.ReportWriter, request.Config.Critic = config.Off, config.Off
	}
	request, err = s.Complete(request, line)
	if s.Step.Kind == follow.Vote { // nothing but the run that asks can repeat it
		request.Command = func(store.Folder, *frozen.Spec) string { return s.spec.Command }
	}
	return request, err
}

func (s *stepStart) settingFlags() []Flag {
	var flags []Flag
	for _, setting := range s.spec.Follow.Settings {
		flags = append(flags, Flag{Name: setting.Flag, Value: setting.Value, Switch: setting.Value == "true"})
	}
	if s.Budget.USD > 0 {
		flags = append(flags, Flag{Name: "budget-usd", Value: strconv.FormatFloat(s.Budget.USD, 'f', -1, 64)})
	}
	if s.Budget.Tokens > 0 {
		flags = append(flags, Flag{Name: "budget-tokens", Value: fmt.Sprint(s.Budget.Tokens)})
	}
	return flags
}

// ask is the part of the request that depends on the step, with the command that would ask for the same.
func (s *stepStart) ask() (request intake.Request, line CommandLine, err error) {
	step, policy := s.Step, s.spec.Policy.Follow
	claims, err := s.claims()
	switch step.Kind {
	case follow.Begin:
		request.Type = run.TypeFollow
		request.Following = &intake.Following{
			Push: policy.Push, MaxRevisions: policy.MaxRevisions, Poll: policy.Poll, Settings: s.spec.Follow.Settings,
		}
		line = CommandLine{Command: "synod follow", Flags: []Flag{
			{Name: "push", Value: strconv.FormatBool(policy.Push), Switch: true},
			{Name: "max-revisions", Value: strconv.Itoa(policy.MaxRevisions)}, {Name: "poll", Value: policy.Poll.String()},
		}}
	case follow.TryHead, follow.TryBase:
		request.Type, request.At = run.TypeCheck, step.Commit
		request.Checks = s.commandsOfChecks(func(build.Check) bool { return true })
		line = CommandLine{Command: "synod check", Flags: []Flag{{Name: "at", Value: step.Commit}}}
	case follow.Vote:
		request.Type, request.At, request.Base = run.TypeComments, step.Head, step.Base
		request.Isolated, request.Generated = true, true
		for _, claim := range claims {
			request.Comments = append(request.Comments, claim.Statement())
		}
		line = CommandLine{Command: "synod follow"}
	case follow.Revise:
		request.Type = run.TypeRevise
		request.Checks = s.commandsOfChecks(func(check build.Check) bool { return check.Name == "" })
		request.Revision, line = s.revision(claims)
	default:
		err = fmt.Errorf("the step %q has no run", step.Kind)
	}
	return request, line, err
}

// commandsOfChecks lists some of the checks to which the pull request is held.
func (s *stepStart) commandsOfChecks(wanted func(build.Check) bool) []string {
	var commands []string
	for _, check := range s.spec.Build.Checks {
		_, waived := run.Waived(s.spec.Build.Start.Waivers, "", check.ID())
		if wanted(check) && !check.Hook && !waived {
			commands = append(commands, check.Run)
		}
	}
	return commands
}

func (s *stepStart) claims() ([]follow.Claim, error) {
	var claims []follow.Claim
	for _, comment := range s.Step.Comments {
		claim, err := store.ReadJSON[follow.Claim](s.folder.Comment(comment.Key))
		if err != nil {
			return nil, err
		}
		claims = append(claims, claim)
	}
	return claims, nil
}

func (s *stepStart) revision(claims []follow.Claim) (*intake.Revision, CommandLine) {
	step := s.Step
	revision := &intake.Revision{
		Pull: s.spec.Follow.Pull.Number, Sync: step.Sync, Checks: step.Checks, Head: step.Head,
		Approved: s.spec.Policy.Follow.Push,
	}
	for _, claim := range claims {
		revision.Claims = append(revision.Claims, intake.RevisionClaim{
			Thread: claim.Thread, Comment: claim.Answers, Author: claim.Author, Text: claim.Request, Whole: claim.Text,
		})
	}
	line := CommandLine{Command: "synod revise", Flags: []Flag{{Name: "pr", Value: strconv.Itoa(revision.Pull)}}}
	if step.Sync {
		line.Flags = append(line.Flags, Flag{Name: "sync", Value: "true", Switch: true})
	}
	if len(step.Checks)+len(claims) > 0 {
		line.Flags = append(line.Flags, Flag{Name: "from-pr", Value: "true", Switch: true})
	}
	return revision, line
}
