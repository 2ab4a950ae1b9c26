package intake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/task"
)

// Revision is what a Request adds for a run that revises a pull request. Its Brief, if any, is work too.
type Revision struct {
	// Pull is a pull request's number; 0 means the task's.
	Pull int
	// FromPull takes the failing checks and the open threads of people with write access as work.
	FromPull bool
	// Sync merges the base. It also takes up verified work that the base has kept from being pushed.
	Sync bool
	// Checks names failing checks of the forge to take as work.
	Checks []string
	// Claims each become a criterion. The caller replies in their threads.
	Claims []RevisionClaim
	// Head, if set, is the commit that the pull request's head must be.
	Head string
	// Approved gives the push its approval in advance. A gate that has not passed still pushes nothing.
	Approved bool
}

// RevisionClaim is a comment that a vote has confirmed.
type RevisionClaim struct {
	// Text is what the comment asks for, and Whole its thread.
	Thread, Comment, Author, Text, Whole string
}

// Why a revision may not start.
var (
	ErrHeadMoved       = errors.New("the pull request's head has moved")
	ErrNothingToRevise = errors.New("there is nothing to revise")
	ErrBranchTaken     = errors.New("an open run is about to push to the same branch")
)

// checkRevision refuses a revision that names no work.
func (r Request) checkRevision() error {
	asked := r.Revision
	switch {
	case r.Type != run.TypeRevise:
		return nil
	case asked == nil:
		return fault.Usage("a revision is about a pull request").Next("use `synod revise --task KEY`")
	case r.revisionText() != "", len(r.Criteria) > 0, asked.FromPull, asked.Sync, len(asked.Checks)+len(asked.Claims) > 0:
		return nil
	default:
		return fault.Usage("%w, since no work is named", ErrNothingToRevise).
			Next("say what is to change, or add --from-pr or --sync")
	}
}

func (r Request) revisionText() string { return strings.TrimSpace(r.Brief) }

// findPull comes before the run joins its task, since a pull request's number can name the task.
func (d *draft) findPull(ctx context.Context) (err error) {
	if d.Type != run.TypeRevise {
		return nil
	}
	query := PullQuery{Home: d.Home, Source: d.Source, Shell: d.Shell, Task: d.Task, Number: d.Revision.Pull}
	d.pull, err = FindPull(ctx, query)
	d.Task = d.pull.Task
	return err
}

// reviser prepares a revision.
type reviser struct {
	*draft
	route    *handoff.Route
	revision *handoff.Revision
	// runs are the task's earlier ones for this branch, and previous the one on whose work this one builds, if any.
	runs     task.History
	previous *record.Record
	// number tells this revision's stages, and so its criteria, from those of the task's others.
	number int
	// unansweredFindings counts the open threads of synod's own review in which nobody has written.
	unansweredFindings int
}

func (d *draft) newReviser() *reviser {
	route := d.pull.Route
	route.Revision = &handoff.Revision{Pull: d.pull.Pull, URL: d.pull.Current.URL}
	r := &reviser{draft: d, route: &route, revision: route.Revision, number: 1}
	r.runs = d.pull.runsIn(d.history)
	for _, rec := range d.history {
		if rec.Type == run.TypeRevise {
			r.number++
		}
	}
	return r
}

// takeRevision makes a plan on the pull request's head: a stage for the merge of the base, and one for other work.
func (d *draft) takeRevision(ctx context.Context) error {
	r := d.newReviser()
	d.spec.Build.Route = r.route
	for _, step := range []func(context.Context) error{r.checkOpen, r.fetch, r.chooseStart, r.carryTerms, r.takeStages} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *reviser) checkOpen(context.Context) error {
	if current := r.pull.Current; r.pull.Pull != nil && current.State != handoff.PullOpen {
		return fault.Usage("pull request %d is %s", current.Number, current.State).
			Next("name an open one with --pr N, or start new work with `synod ship`")
	}
	if r.route.IsOntoBase() {
		return errOntoBase(r.route)
	}
	for _, rec := range r.runs {
		if !rec.State.Closed() {
			return fault.Usage("%w: %s", ErrBranchTaken, rec.ID).
				Next("finish it with `%s`, or end it with `synod cancel %s`", rec.Next(), rec.ID)
		}
	}
	return nil
}

func (r *reviser) fetch(ctx context.Context) (err error) {
	r.revision.Head, err = r.Source.FetchTip(ctx, r.route.Push.Name, r.route.Branch)
	if err != nil {
		return err
	}
	if wanted := r.Revision.Head; wanted != "" && wanted != r.revision.Head {
		return fault.Usage("%w away from %.10s", ErrHeadMoved, wanted).Next("look at the new commits, and revise again")
	}
	r.route.BaseCommit, err = r.Source.Fetch(ctx, r.route.Target.Name, "refs/heads/"+r.route.Base)
	return err
}

// chooseStart builds on the remote's head, or on verified work that the base has kept from getting there.
func (r *reviser) chooseStart(ctx context.Context) error {
	head := r.revision.Head
	pushed, held := r.runs.Sent()
	r.previous = pushed
	r.revision.Start = head
	if tip := r.heldWork(ctx, held); tip != "" && (r.Revision.Sync || pushed == nil && head == "") {
		r.previous = held
		r.revision.Start = tip
		r.revision.Continues = held.ID
		r.note("It builds on the work of run %s, which has not been pushed, and pushes that too.", held.ID)
	} else if held != nil {
		r.note("The work of run %s was not pushed, and is no part of this revision.", held.ID)
	}
	if r.revision.Start == "" || head == "" && pushed != nil {
		return fault.Usage("the remote %s has no branch %s", r.route.Push.Name, r.route.Branch).
			Next("if it was merged, start new work with `synod ship`; otherwise push or hand off the work again")
	}
	if r.previous != nil {
		r.revision.Origin = r.previous.ID
		if r.previous.Handoff.Revises() {
			r.revision.Origin = r.previous.Handoff.Revision.Origin
		}
	}
	return nil
}

// heldWork is the tip of a held run's branch, with what the user may have committed there.
// It is empty if the user has deleted the branch, or if it no longer follows from the remote's head.
func (r *reviser) heldWork(ctx context.Context, held *record.Record) string {
	if held == nil || held.Branch == nil {
		return ""
	}
	tip, exists := r.Source.Lookup(ctx, "refs/heads/"+*held.Branch)
	if !exists || r.revision.Head != "" && !r.Source.Descends(ctx, tip, r.revision.Head) {
		return ""
	}
	return tip
}

// takeStages makes the plan, and approves it, since it holds only what was asked for.
func (r *reviser) takeStages(ctx context.Context) error {
	if err := r.refuseEmpty(ctx, r.revision.Start); err != nil {
		return err
	}
	r.avoidCarriedIDs()
	if verifiers := r.spec.Seats.Besides(run.Executor); len(task.Outsiders(verifiers, r.history.Authors(nil))) == 0 {
		r.noteOwnWork(verifiers)
	}
	work, err := r.gatherWork(ctx)
	if err != nil {
		return err
	}
	from, err := r.mergeBase(ctx)
	if err != nil {
		return err
	}
	stages, err := r.chooseStages(work)
	if err != nil {
		return err
	}
	if err := secret.Within(r.secrets.Known, &stages); err != nil {
		return err
	}
	if err := r.takeCommit(ctx, from); err != nil {
		return err
	}
	if err := r.approve(stages); err != nil {
		return err
	}
	start := &r.spec.Build.Start
	start.Base, _ = r.Source.ForkPoint(ctx, from, r.route.BaseCommit)
	if len(work.Criteria) == 0 && !r.revision.IsDraft(from) { // the executor is needed only if this falls short
		start.Commit = from
		start.Stages[0].Base, start.Stages[0].Commit = from, from
	}
	return nil
}

// chooseStages gives a merge a stage of its own unless it is clean and there is other work, which then answers for it.
func (r *reviser) chooseStages(work build.Stage) ([]build.Stage, error) {
	sync := r.revision.Sync
	hasWork := len(work.Criteria) > 0
	switch {
	case sync == nil && hasWork:
		return []build.Stage{work}, nil
	case sync == nil && r.revision.Continues == "":
		return nil, fault.Usage("%w: %s", ErrNothingToRevise, r.whyNoWork()).
			Next("to change something else, say what: `synod revise --task %s TEXT`", r.spec.Task)
	case !hasWork:
		return []build.Stage{r.syncStage()}, nil
	case len(sync.Conflicts) == 0:
		r.addCriterion(&work, r.keepsBase(), transient)
		return []build.Stage{work}, nil
	default:
		merge := r.syncStage()
		work.DependsOn = []string{merge.ID}
		return []build.Stage{merge, work}, nil
	}
}

func (r *reviser) whyNoWork() string {
	var reasons []string
	if r.Revision.FromPull || len(r.Revision.Checks) > 0 {
		reasons = append(reasons, fmt.Sprintf("no check has failed on %.10s", r.revision.Head))
	}
	if r.Revision.FromPull {
		reasons = append(reasons, "nobody with write access awaits an answer")
	}
	if r.Revision.Sync {
		reasons = append(reasons, "the branch has all of "+r.route.Base)
	}
	why := strings.Join(reasons, ", and ")
	if r.unansweredFindings > 0 {
		why += " (" + r.aboutUnansweredFindings() + ")"
	}
	return why
}

func (r *reviser) approve(stages []build.Stage) error {
	option := build.Option{ID: run.TypeRevise, Stages: stages}
	revised := build.Plan{Summary: r.summary(stages), Options: []build.Option{option}}
	if problems := plan.Problems(revised); len(problems) > 0 {
		return fault.Usage("%s", problems[0]).Next("ask for less in one revision")
	}
	file, err := store.PutByContent(r.folder, store.PlansDir, revised)
	if err != nil {
		return err
	}
	start := &r.spec.Build.Start
	start.Approval = &build.Approval{
		Run: r.spec.ID, Digest: file.Digest, Option: option.ID, Base: r.spec.Snapshot.Commit, At: r.spec.CreatedAt,
		Plan: file, Graph: option.Graph(),
	}
	start.Stages = slices.Clone(start.Approval.Graph)
	for i := range start.Stages {
		start.Stages[i].Run = r.spec.ID
	}
	return nil
}

// summary says in a sentence each what the revision is for.
func (r *reviser) summary(stages []build.Stage) string {
	var sentences []string
	if r.revision.Sync != nil || r.revision.Continues != "" && r.Revision.Sync {
		sentences = append(sentences, "Merge "+r.route.Base+".")
	}
	if last := stages[len(stages)-1]; last.ID != r.stageID(syncKind) {
		for part := range strings.SplitSeq(last.Goal, "\n\n") {
			sentences = append(sentences, strings.TrimSuffix(part, ".")+".")
		}
	}
	return strings.Join(sentences, " ")
}

// The kinds of a revision's stages, with which their ids begin.
const (
	syncKind = "sync"
	workKind = "revision"
)

func (r *reviser) stageID(kind string) string { return fmt.Sprintf("%s-%d", kind, r.number) }

// avoidCarriedIDs passes over the numbers with which a stage would have the id of one in the pull request's plan.
func (r *reviser) avoidCarriedIDs() {
	taken := func(c run.Rule) bool {
		return strings.HasPrefix(c.ID, r.stageID(syncKind)+".") || strings.HasPrefix(c.ID, r.stageID(workKind)+".")
	}
	for slices.ContainsFunc(r.spec.Build.Criteria, taken) {
		r.number++
	}
}

// requireForge refuses work that only a forge could name.
func (r *reviser) requireForge() error {
	if r.pull.Pull != nil {
		return nil
	}
	return fault.Usage("no checks or threads can be read, since %s", cmp.Or(r.pull.Missing, "there is no pull request")).
		Next("say what is to change instead: `synod revise --task %s TEXT`", r.spec.Task)
}
