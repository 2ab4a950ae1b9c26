package workflows

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/text"
)

// Plan has the workers study the code, the lead draft stages, the others attack them, and the user approve.
func Plan(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	r.Build.Purpose = build.OfBaseline
	p := planning{r, analyser{r}, builder{runner: r}}
	return r.run(ctx, definition{
		name:  run.WorkflowPlan,
		roles: []run.Role{run.Worker, run.Lead},
		phases: []phase{
			{run.PhaseIntake, r.intake},
			{run.PhaseBaseline, p.baseline},
			{run.PhaseAnalysis, p.analyser.analyse},
			{run.PhaseCritique, p.analyser.criticise},
			{run.PhaseGrouping, p.analyser.group},
			{run.PhaseVoting, p.analyser.vote},
			{run.PhaseDrafting, p.draft},
			{run.PhaseAttack, p.attack},
			{run.PhaseApproval, p.seekApproval},
		},
	})
}

type planning struct {
	*runner
	analyser analyser
	builder  builder
}

// baseline comes first, so that a broken set-up shows before anything is paid for.
func (p planning) baseline(ctx workflow.Context) error {
	if p.Planning.Draft.Path != "" { // the user's own plan
		p.next = run.PhaseAttack
	}
	return p.builder.check(ctx)
}

func (p planning) draft(ctx workflow.Context) error {
	req := newRequest(p.analyser.availableSeat(run.Lead), run.KindPlan)
	if !p.askAlone(ctx, req) {
		return p.keepLastDraft(ctx, "the lead gave no usable plan")
	}
	if req.reply.Problems == 0 {
		p.Planning.Draft = req.reply.Draft
		p.Planning.Invalid = run.Ref{}
		p.Planning.Attacks = nil
		p.Planning.Serious = 0
		return nil
	}
	p.Planning.Invalid = req.reply.Draft
	p.next = run.PhaseDrafting
	p.Planning.Repairs++
	if p.Planning.Repairs < p.in.Policy.Attempts {
		return nil
	}
	return p.keepLastDraft(ctx, "the lead's plans were not valid")
}

// keepLastDraft puts the last valid draft before the user, with what stands against it, if there is one.
func (p planning) keepLastDraft(ctx workflow.Context, why string) error {
	if p.Planning.Draft.Path == "" || p.halted != nil {
		return errors.New(why)
	}
	p.Remarks = append(p.Remarks, "The plan was not revised, since "+why+".")
	p.Planning.Invalid = run.Ref{}
	return p.propose(ctx)
}

func (p planning) attack(ctx workflow.Context) error {
	lead, objections := p.analyser.availableSeat(run.Lead), 0
	p.dropGaps(run.KindAttack) // they were of an earlier draft
	others := slices.DeleteFunc(p.in.Seats.In(run.Worker), func(s run.Seat) bool { return s.Name == lead.Name })
	p.forEachSeat(ctx, others, func(ctx workflow.Context, seat run.Seat) {
		req := newRequest(seat, run.KindAttack)
		if p.ask(ctx, req) {
			p.Planning.Attacks = append(p.Planning.Attacks, req.call)
			objections += len(consensus.Groupable(req.reply.Claims))
			p.Planning.Serious += countSerious(req.reply.Claims)
		}
	})
	p.Planning.Round++
	if objections > 0 && p.Planning.Round < p.in.Policy.Rounds {
		p.next = run.PhaseDrafting
		return nil
	}
	return p.propose(ctx)
}

func (p planning) propose(ctx workflow.Context) error {
	p.next = run.PhaseApproval
	proposal := activities.Proposal{Run: p.in.Run, Draft: p.Planning.Draft}
	proposed, err := retryAfterResume(ctx, p.runner, "", func() (activities.Proposed, error) {
		return execute(ctx, activities.Propose, "write plan.json", proposal)
	})
	p.Planning.Undertaken = proposed.Undertaken
	return err
}

func countSerious(claims []analysis.Claim) int {
	serious := 0
	for _, claim := range claims {
		if claim.Severity.Rank() >= run.High.Rank() {
			serious++
		}
	}
	return serious
}

// concern says why an unattended run must not approve its own plan, if there is a reason.
func (p planning) concern(ctx workflow.Context) string {
	var concerns []string
	if p.Planning.Serious > 0 {
		concerns = append(concerns, "it has "+text.Count(p.Planning.Serious, "serious objection"))
	}
	red := slices.DeleteFunc(p.builder.standing().Failing, func(id string) bool {
		return slices.Contains(p.Planning.Undertaken, id)
	})
	if len(red) > 0 {
		concerns = append(concerns, fmt.Sprintf(
			"the starting commit already fails a check that no stage sets out to make pass (%s)", text.Capped(red, maxNamedIDs)))
	}
	if len(concerns) == 0 || !hasOlderChange(ctx, "unattended-stops") {
		return ""
	}
	return strings.Join(concerns, ", and ")
}

func (p planning) seekApproval(ctx workflow.Context) error {
	decision := control.Decision{Approved: true}
	wait := control.Wait{For: run.ForApproval}
	if p.in.Policy.Unattended {
		wait.Detail = p.concern(ctx)
	}
	inAdvance := p.in.Policy.Unattended && wait.Detail == ""
	if !inAdvance {
		p.waitFor(ctx, wait)
		if p.Decision == nil {
			return nil
		}
		decision = *p.Decision
	}
	// Even a rejection goes by the file, so that the lead starts from the user's edits.
	request := activities.ApprovalRequest{Run: p.in.Run, Option: decision.Option, At: now(ctx)}
	approval, err := execute(ctx, activities.ApprovePlan, "read plan.json", request)
	if err == nil {
		p.Planning.Draft = approval.Plan
	}
	change := control.Change{}
	switch {
	case !decision.Approved:
		p.Planning.Rejections = append(p.Planning.Rejections, decision.Reason)
		p.Planning.Round = 0
		p.Planning.Repairs = 0
		p.next = run.PhaseDrafting
	case err == nil:
		p.Approval = approval
		p.Stages = approval.Graph
		if p.in.Link.Parent != "" { // the ship clears the decision when this workflow has ended
			return nil
		}
	case inAdvance:
		return err
	default:
		change = refused(ctx, run.SignalApprove, cause(err))
		p.next = run.PhaseApproval
	}
	change.Decided = true
	p.changeControls(ctx, change)
	return nil
}
