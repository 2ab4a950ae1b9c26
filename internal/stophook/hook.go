// Package stophook holds the user's own agent to the project's checks when it wants to stop, and hands it the
// branch's confirmed findings. It calls no model, and no failure of its own holds the agent.
package stophook

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// PromptTimeout is the longest that the hook keeps a prompt waiting.
const PromptTimeout = 15 * time.Second

// scratchVariable is set for every agent and command that synod runs.
const scratchVariable = "SYNOD_SCRATCH"

// hook is one call of the hook.
type hook struct {
	client  client.Client
	home    store.Home
	cli     string
	in      input
	session *session
	secrets secret.Mask
}

// Answer reads one event of the CLI with that name, and returns what to print.
func Answer(ctx context.Context, c client.Client, cli string, stdin io.Reader) (reply Reply) {
	h := &hook{client: c, cli: cli, secrets: secret.In(c.Shell...)}
	defer func() {
		if cause := recover(); cause != nil {
			reply = telling(h.notChecked(fault.New("the hook has crashed: %v", cause).Next("report this as a bug")))
		}
	}()
	reply, err := h.answer(ctx, stdin)
	if err != nil {
		return telling(h.notChecked(err))
	}
	return reply
}

func (h *hook) answer(ctx context.Context, stdin io.Reader) (_ Reply, err error) {
	h.in, err = readInput(h.cli, stdin) // first, or the CLI would write to a closed pipe
	if h.client.Shell.Get(scratchVariable) != "" {
		return Reply{}, nil
	}
	if err != nil {
		return Reply{}, err
	}
	h.home, err = h.client.LocateHome()
	if err != nil {
		return Reply{}, err
	}
	if h.inOwnFolder() {
		return Reply{}, nil
	}
	h.client.Dir = h.in.Dir
	h.session = loadSession(h.home, h.cli, h.in.Session)
	if h.in.Event == EventsOf(h.cli).Prompt {
		h.beginTurn(ctx)
		return Reply{}, nil
	}
	return h.endTurn(ctx)
}

// inOwnFolder recognises one of synod's agents whose CLI keeps variables from its hooks.
func (h *hook) inOwnFolder() bool {
	return workspace.Within(h.home.Path("repos"), h.in.Dir) || workspace.Within(h.home.Path("runs"), h.in.Dir)
}

// beginTurn notes the files as the agent finds them. It says nothing, since the stop will meet the same problems.
func (h *hook) beginTurn(ctx context.Context) {
	s := h.session
	if s.echoes(h.in.Prompt) {
		return
	}
	// A turn that was interrupted has had no stop, so its changes count for this one.
	if !s.Working || s.Tree == "" {
		s.Repository, s.Tree = h.startingPoint(ctx)
	}
	s.Working = true
	s.Rounds = 0
	_ = s.save()
}

// startingPoint reads no files where the hook has nothing to do, since that can be slow.
func (h *hook) startingPoint(ctx context.Context) (_ run.Repository, tree string) {
	ctx, cancel := context.WithTimeout(ctx, PromptTimeout)
	defer cancel()
	source, err := h.client.Source(ctx)
	if err != nil {
		return run.Repository{}, ""
	}
	p, err := h.openProject(ctx, source)
	if err != nil || p.idle() {
		return source.Repository, ""
	}
	files, err := p.snapshot(ctx)
	if err != nil {
		return source.Repository, ""
	}
	files.discard()
	return source.Repository, files.tree
}

// endTurn decides whether the agent may stop.
func (h *hook) endTurn(ctx context.Context) (Reply, error) {
	s := h.session
	if !s.Working && !h.in.Continued { // a new turn, whose prompt the hook has not seen
		s.Rounds = 0
	}
	reply, err := h.judge(ctx)
	if err != nil {
		s.letGo("")
	}
	errSave := s.save()
	if errSave != nil && reply.Decision == Block {
		return Reply{}, fmt.Errorf("the rounds cannot be counted: %w", errSave)
	}
	return reply, err
}

func (h *hook) judge(ctx context.Context) (Reply, error) {
	s := h.session
	source, err := h.source(ctx)
	if fault.IsUsage(err) {
		s.letGo("")
		return telling(s.once(h.notChecked(err))), nil
	}
	if err != nil {
		return Reply{}, err
	}
	p, err := h.openProject(ctx, source)
	if err != nil {
		return Reply{}, err
	}
	if p.idle() {
		s.letGo("")
		return telling(s.once(h.notChecked(p.noChecks)), h.notRead(p.errReviews)), nil
	}
	_, timeout := p.config.StopHook.Limits()
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimeout(timeout))
	defer cancel()
	files, err := p.snapshot(ctx)
	if err != nil {
		return Reply{}, causeOf(ctx, err)
	}
	defer files.discard()
	if files.tree == s.Tree {
		return h.afterNoChange(ctx, p, files), nil
	}
	return h.afterChange(ctx, p, files), nil
}

// source follows an agent into another worktree of its repository, but not into a submodule or out of the project.
func (h *hook) source(ctx context.Context) (workspace.Source, error) {
	began := h.session.Repository
	if h.session.Working && began.Root != "" && h.client.Here(ctx).GitDir != began.GitDir {
		h.client.Dir = began.Root
	}
	return h.client.Source(ctx)
}

// afterNoChange lets the agent go: it was asked a question, or has undone its work.
func (h *hook) afterNoChange(ctx context.Context, p *project, files *snapshot) Reply {
	s := h.session
	var undone string
	if s.Working && s.Rounds > 0 {
		undone = "The files are again as they were before this turn, so they were not checked."
	}
	s.letGo(files.tree)
	findings, err := p.newFindings(ctx, files)
	return telling(undone, s.once(waiting(findings)), s.once(h.notRead(err)))
}

// afterChange sends the agent back if there is something to fix and a round is left.
func (h *hook) afterChange(ctx context.Context, p *project, files *snapshot) Reply {
	s := h.session
	findings, errFindings := p.newFindings(ctx, files) // first, since the checks may use up the time
	result, checkNotice := h.check(ctx, p, files)
	rounds, _ := p.config.StopHook.Limits()
	if len(result.failed) == 0 && len(findings) == 0 {
		s.letGo(files.tree)
		return telling(checkNotice, h.notRead(errFindings))
	}
	if s.Rounds >= rounds {
		s.letGo(files.tree)
		return telling(outOfRounds(rounds, result), checkNotice, waiting(findings), h.notRead(errFindings))
	}
	handed := findings[:min(len(findings), maxFindings)]
	if err := p.markHanded(handed); err != nil {
		s.letGo(files.tree)
		return telling(checkNotice, h.notRead(err))
	}
	s.Working = true
	s.Rounds++
	s.Heading = heading(s.Rounds, rounds)
	reply := telling(checkNotice, sentBack(s.Rounds, rounds, handed), h.notRead(errFindings))
	reply.Decision = Block
	reply.ForAgent = forAgent(h.secrets, s.Heading, result.failed, handed)
	return reply
}

// check returns the result, which is empty if nothing was checked, and what to tell the user of it.
func (h *hook) check(ctx context.Context, p *project, files *snapshot) (result, string) {
	if p.noChecks != nil {
		return result{}, h.session.once(h.notChecked(p.noChecks))
	}
	h.session.Told = nil // if the checks are gone later, the user must hear of it
	checked, err := h.runChecks(ctx, p, files)
	if err != nil {
		return result{}, h.notChecked(causeOf(ctx, err))
	}
	return checked, checked.summary() + unchecked(files.Omitted)
}

func errTimeout(timeout time.Duration) error {
	return fault.New("the hook's time limit of %s ran out", timeout).
		Next("raise stop_hook.timeout in the config, or run `synod check`")
}

// causeOf prefers the reason why the context has ended to the error that this has led to.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
