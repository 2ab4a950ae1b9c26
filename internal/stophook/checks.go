package stophook

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// maxPasses bounds how many passing trees are remembered for a repository.
const maxPasses = 50

// result is what the checks gave on the agent's files.
type result struct {
	run    string
	failed []run.Receipt
	flaky  []string
	// earlier means that the run is one that has passed on the same files before.
	earlier bool
}

// pass is a run in which all checks passed.
type pass struct {
	// Key is a digest of the files, and of the settings that say how they are checked.
	Key string `json:"key"`
	Run string `json:"run"`
}

func (p *project) passesFile() string {
	return p.home.Repository(p.source.Repository, stateDir, "passes.json")
}

func (p *project) passKey(tree string) string {
	settings := p.config.Privileged
	return run.Digest([]byte(tree + "\n" + settings.String()))
}

// runChecks remembers only passes. A failure may have a cause outside the files, which the agent may have fixed.
func (h *hook) runChecks(ctx context.Context, p *project, files *snapshot) (result, error) {
	passes, _ := store.ReadOptional[[]pass](p.passesFile()) // without them, the checks run again
	key := p.passKey(files.tree)
	known := slices.IndexFunc(passes, func(earlier pass) bool { return earlier.Key == key })
	if known >= 0 && len(p.config.Workspace.Include) == 0 { // included files are not in the tree, and may have changed
		return result{run: passes[known].Run, earlier: true}, nil
	}
	commit, tree, err := files.keep(ctx, p)
	if err != nil {
		return result{}, err
	}
	ended, err := h.checkCommit(ctx, p, commit)
	if err != nil {
		return result{}, err
	}
	checked, err := resultOf(ended)
	if err != nil || len(checked.failed) > 0 {
		return checked, err
	}
	passes = append(passes, pass{Key: p.passKey(tree), Run: ended.ID})
	_ = store.WriteJSON(p.passesFile(), passes[max(0, len(passes)-maxPasses):]) // the pass stands all the same
	return checked, nil
}

// checkCommit carries out `synod check --at COMMIT`, and cancels that run if it cannot wait for the end.
func (h *hook) checkCommit(ctx context.Context, p *project, commit string) (*record.Record, error) {
	request, err := h.checkRequest(p, commit)
	if err != nil {
		return nil, err
	}
	r, err := h.client.Start(ctx, request)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	ended, err := r.Follow(ctx, func(*record.Record) {})
	if err != nil || !ended.State.Closed() {
		_, _ = r.Cancel(context.WithoutCancel(ctx)) // failing that, its deadline ends it
	}
	return ended, err
}

func (h *hook) checkRequest(p *project, commit string) (intake.Request, error) {
	line := client.CommandLine{Command: "synod check", Flags: []client.Flag{{Name: "at", Value: commit}}}
	request := intake.Request{Type: run.TypeCheck, At: commit, Brief: "Stop hook of " + h.cli, NotLast: true}
	request, err := h.client.Configure(p.source, request, line)
	if err != nil {
		return request, err
	}
	request.Config.Notify = config.Off
	// The CLI may kill the hook, which then cannot cancel the run.
	_, request.Config.Deadline.Duration = p.config.StopHook.Limits()
	return h.client.Complete(request, line)
}

// resultOf is an error unless the run has passed, or a check has really run and failed.
func resultOf(r *record.Record) (result, error) {
	checked := result{run: r.ID}
	for _, receipt := range r.Baseline {
		switch {
		case receipt.Flaky:
			checked.flaky = append(checked.flaky, receipt.Check)
		case !receipt.Passed() && receipt.Waiver == "":
			checked.failed = append(checked.failed, receipt)
		}
	}
	if r.State.Settled() && (r.Gate == run.GatePassed || r.Gate == run.GateFailed && len(checked.failed) > 0) {
		return checked, nil
	}
	reason := cmp.Or(r.Failure, strings.Join(r.GateReasons(), " "), "it is "+string(r.State))
	return result{}, fault.New("run %s has no result: %s", r.ID, reason).Next("see `synod report %s`", r.ID)
}
