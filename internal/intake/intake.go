// Package intake turns what the user asked for into a run's folder, with everything frozen that the
// run will need. Whatever can be refused is refused here, before any agent starts.
package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// Request is what the user asked for.
type Request struct {
	Home   store.Home
	Source workspace.Source
	Config config.Config
	// Project holds the prompts, rules and dismissals; by default it is the source's own.
	Project config.Project
	Shell   proc.Environment
	// Server names the daemon that will run it.
	Server string
	// Command is the command line that repeats the run.
	Command func(store.Folder, *frozen.Spec) string

	Type       string
	Task       string
	Brief      string
	Inputs     []Input
	Directives []string
	Related    []string
	// Issue is the number of the issue whose text is in Brief.
	Issue int
	// Notes go into the report.
	Notes []string
	// Failing is a command to run first, whose failure the run is to explain.
	Failing *Failing

	Subject
	Base, At  string
	Paths     []string
	Generated bool
	Lenses    []string
	Rules     *Text
	Repro     bool
	Prove     bool
	// Pull is the pull request under review, PullBranch its branch, and Previous what synod's review there knew.
	Pull       *handoff.Pull
	PullBranch string
	Previous   *analysis.Previous
	Post       bool
	CI         bool
	BuildRequest
	// Revision is set for a run of the type revise.
	Revision *Revision
	// Following is set for a run that follows a pull request, or that is to start one. StartedBy names such a run.
	Following *Following
	StartedBy string
	// Comments are what a run of the type comments votes on.
	Comments []run.Statement
	// Caller is the calling agent, if it takes seats itself. LeadGiven means that the lead was asked for on this run.
	Caller    string
	LeadGiven bool
	// Pool carries the run out if it has a name. Remote is the one from which its hosts fetch.
	Pool   pool.Spec
	Remote string
	// DryRun leaves the repository as it is, and starts no provider's program.
	DryRun bool
	// Isolated runs wait for nobody, and neither use nor leave a memory of the branch.
	Isolated bool
	// NotLast keeps a run that the user has not started from becoming the one that `last` means.
	NotLast bool
	// Automatic runs are started by the post-commit hook, and wait for nobody.
	Automatic bool
}

// Text is a document with the name under which the user gave it.
type Text struct {
	Name, Content string
}

// Input is a Text that may be too long to hold in memory.
type Input struct {
	Name    string
	Content text.Long
}

// Run is a folder that is ready to be started. Nothing outside the folder knows of it until Register.
type Run struct {
	Folder  store.Folder
	Spec    *frozen.Spec
	SpecRef run.Ref
	// Secrets are written to a file only when the run starts.
	Secrets *gather.Secrets

	request Request
	related []string
}

// draft is a run that is being prepared. Each step adds to its spec.
type draft struct {
	Request
	folder    store.Folder
	spec      *frozen.Spec
	project   config.Project
	agentEnv  proc.Environment
	secrets   *gather.Secrets
	machine   Machine
	catalogue config.Catalogue
	related   []string
	task      *task.Task
	history   task.History
	terms     task.Terms
	// givenChecks are the request's checks before their secrets were concealed.
	givenChecks []string
	// onlyAuthors means that a handoff has no seat but those that wrote its work.
	onlyAuthors bool
	// candidates are those for the default roster, if that was needed.
	candidates []candidate
	// pull is the pull request that a revision adds to.
	pull FoundPull
	// baseline is the review on which one with --since builds, if it has found one.
	baseline *lineage.Baseline
}

// Prepare makes the run's folder, and leaves nothing behind if it fails.
func Prepare(ctx context.Context, request Request) (*Run, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	folder, err := request.Home.NewRun(request.pooled() && !request.DryRun)
	if err != nil {
		return nil, err
	}
	prepared, err := prepareIn(ctx, folder, request)
	if err != nil {
		return nil, errors.Join(err, store.RemoveAll(folder.Dir))
	}
	return prepared, nil
}

// check refuses what can be refused before the run has a folder.
func (r Request) check() error {
	if err := r.checkStorable(); err != nil {
		return err
	}
	if err := r.checkPool(); err != nil {
		return err
	}
	if err := r.checkSubject(); err != nil {
		return err
	}
	if err := r.checkFix(); err != nil {
		return err
	}
	if err := r.checkRevision(); err != nil {
		return err
	}
	if err := r.checkFollowing(); err != nil {
		return err
	}
	return store.CheckRoom(r.Home.Dir)
}

func prepareIn(ctx context.Context, folder store.Folder, request Request) (*Run, error) {
	d, err := newDraft(folder, request)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{
		d.loadType,
		d.findPull,
		d.findFollowed,
		d.joinTask,
		d.importPoolResults,
		d.seat,
		d.seatFallbacks,
		d.chooseSandbox,
		d.takeSubject,
		d.requireFollowable,
		d.requireSecrets,
		d.readProject,
		d.checkLimits,
		d.ageDeadEnds,
		d.takeFailure,
		d.excerptInputs,
		d.bundleCode,
		d.hideInSpec,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	ref, err := store.PutJSON(folder, store.SpecFile, d.spec)
	if err != nil {
		return nil, err
	}
	return &Run{Folder: folder, Spec: d.spec, SpecRef: ref, Secrets: d.secrets, request: request, related: d.related}, nil
}

func newDraft(folder store.Folder, request Request) (d *draft, err error) {
	d = &draft{Request: request, folder: folder, spec: request.newSpec(folder.ID)}
	d.project = cmp.Or(request.Project, config.Project{Root: request.Source.Root})
	d.agentEnv = proc.ForAgents(request.Shell, request.Source.Root)
	d.machine = Machine{
		Config: request.Config, ConfigFile: request.Home.ConfigFile, Shell: d.agentEnv,
		Trusted: config.Trusted(request.Home, d.project),
	}
	d.project.Notes = &d.spec.Notes
	if !request.CI {
		d.machine.Root = request.Source.Root
	}
	if request.DryRun {
		d.machine.Probing = provider.ProbeNever
		if d.Source, err = d.Source.Untouched(folder.Path(store.ObjectsDir)); err != nil {
			return nil, err
		}
	}
	d.catalogue, err = request.Config.Catalogue()
	return d, err
}

// newSpec holds what the request and the config say outright.
func (r Request) newSpec(id string) *frozen.Spec {
	return &frozen.Spec{
		Format:     run.Format,
		ID:         id,
		CreatedAt:  time.Now().UTC(),
		Server:     r.Server,
		UserConfig: r.Home.ConfigFile,
		Notify:     r.Config.Notify,
		MaxCalls:   r.Config.MaxCalls.Value,
		Repository: r.Source.Repository,
		Pull:       r.Pull,
		Comments:   r.Comments,
		Scope:      r.Paths,
		Limits:     r.Config.LimitsByRole(),
		Notes:      text.Union(r.Notes, r.Config.Notes),
		Policy:     r.policy(),
	}
}

func (r Request) policy() run.Policy {
	cfg := r.Config
	onLimit := cfg.OnLimit.Value
	if r.CI && onLimit != run.LimitFallback {
		onLimit = run.LimitSkip
	}
	return run.Policy{
		Rounds:     cfg.Rounds.Value,
		Attempts:   cfg.Attempts.Value,
		Backoff:    cfg.Backoff.Duration,
		Deadline:   cfg.Deadline.Duration,
		OnLimit:    onLimit,
		Grouping:   cfg.Grouping.Value,
		EarlyVotes: cfg.EarlyVotes,
		FailOn:     cfg.FailOn.Value,
		Strict:     cfg.Strict,
		Repro:      r.Repro,
		Unattended: r.Isolated || r.Unattended || r.CI || r.Automatic,
		Automatic:  r.Automatic,
		CI:         r.CI,
		Post:       r.Post,
		Handoff:    r.handsOff(),
		Parallel:   cfg.Parallel.Value,
		Tries:      cfg.MaxAttempts.Value,
		Patience:   cfg.Patience.Duration,
		Budget:     run.Amount{USD: cfg.BudgetUSD.Value, Tokens: int64(cfg.BudgetTokens.Value)},

		PushApproved: r.Revision != nil && r.Revision.Approved,
		Follow:       r.followPolicy(),
		StartedBy:    r.StartedBy,
	}
}

// handsOff reports whether the run ends with a push and a pull request.
func (r Request) handsOff() bool {
	return r.Handoff || r.Type == run.TypeHandoff || r.Type == run.TypeRevise
}

// Register makes the run known to its task and its branch, and the one that `last` means.
func (r *Run) Register(ctx context.Context) error {
	home := r.request.Home
	if err := r.Secrets.Grant(r.Folder); err != nil {
		return err
	}
	if err := task.In(home, r.Spec.Repository).Join(ctx, r.Spec, r.related); err != nil {
		return err
	}
	if r.Spec.Change != nil && !r.request.Isolated {
		if err := lineage.BranchOf(home, r.Spec).Add(ctx, r.Spec.ID); err != nil {
			return err
		}
	}
	if r.request.NotLast {
		return nil
	}
	return r.becomeLast()
}

func (d *draft) note(format string, args ...any) {
	d.spec.Notes = append(d.spec.Notes, fmt.Sprintf(format, args...))
}

// noteAll adds the notes that the run does not have yet.
func (d *draft) noteAll(notes []string) { d.spec.Notes = text.Union(d.spec.Notes, notes) }

// decode reads a file of the repository that steers the run. One that is not text is left out, with a note.
func (d *draft) decode(name string, data []byte) string {
	decoded, isText := text.Decode(data)
	if !isText {
		d.note("%s is left out, since it is not text. Save it as UTF-8.", name)
	}
	d.noteAll(decoded.Notes(name))
	return decoded.Text
}

// freeze stores a text under a number, since its name may be anything.
func (d *draft) freeze(dir string, documents *[]run.Document, t Input) error {
	ref, err := d.folder.PutStream(fmt.Sprintf("%s/%d.txt", dir, len(*documents)+1), func(to io.Writer) error {
		masked := d.secrets.Known.Writer(to)
		err := t.Content.Blocks(func(block string) error {
			_, err := io.WriteString(masked, text.Uncoloured(block))
			return err
		})
		return errors.Join(err, masked.Close())
	})
	if err != nil {
		return err
	}
	*documents = append(*documents, run.Document{Name: d.secrets.Known.Text(t.Name), File: ref})
	return nil
}
