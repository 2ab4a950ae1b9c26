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

// Plan has the workers study the ground, the lead draft stages, the others attack them, and the user approve.
func Plan(ctx workflow.Context, in Input) (Status, error) {
	c := newRunner(in)
	c.Build.Purpose = build.OfBaseline
	p := planning{deliberation{c}}
	return c.conduct(ctx, run.WorkflowPlan, []phase{
		{run.PhaseIntake, c.intake},
		{run.PhaseBaseline, p.baseline},
		{run.PhaseAnalysis, p.analyse},
		{run.PhaseCritique, p.criticise},
		{run.PhaseGrouping, p.group},
		{run.PhaseVoting, p.vote},
		{run.PhaseDrafting, p.draft},
		{run.PhaseAttack, p.attack},
		{run.PhaseApproval, p.seekApproval},
	})
}

type planning struct{ deliberation }

// baseline comes first, so that a broken set-up shows before anything is paid for.
func (p planning) baseline(ctx workflow.Context) error {
	if p.Planning.Draft.Path != "" { // the user's own plan
		p.next = run.PhaseAttack
	}
	return builder{p.runner}.check(ctx)
}

func (p planning) draft(ctx workflow.Context) error {
	e := &callRequest{seat: p.living(run.Lead), subject: activities.CallSubject{Kind: run.KindPlan}}
	if !p.alone(ctx, e) {
		return p.keepLastDraft(ctx, "the lead gave no usable plan")
	}
	if e.reply.Problems == 0 {
		p.Planning.Draft, p.Planning.Invalid, p.Planning.Attacks = e.reply.Draft, run.Ref{}, nil
		p.Planning.Serious = 0
		return nil
	}
	p.Planning.Invalid, p.next = e.reply.Draft, run.PhaseDrafting
	if p.Planning.Repairs++; p.Planning.Repairs < p.in.Policy.Attempts {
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
	lead, objections := p.living(run.Lead), 0
	p.forget(run.KindAttack) // they were of an earlier draft
	others := slices.DeleteFunc(p.in.Seats.In(run.Worker), func(s run.Seat) bool { return s.Name == lead.Name })
	p.together(ctx, others, func(ctx workflow.Context, seat run.Seat) {
		if e := (&callRequest{seat: seat, subject: activities.CallSubject{Kind: run.KindAttack}}); p.consult(ctx, e) {
			p.Planning.Attacks = append(p.Planning.Attacks, e.call)
			objections += len(consensus.Groupable(e.reply.Claims))
			p.Planning.Serious += countSerious(e.reply.Claims)
		}
	})
	if p.Planning.Round++; objections > 0 && p.Planning.Round < p.in.Policy.Rounds {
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
	red := slices.DeleteFunc(builder{p.runner}.standing().Failing, func(id string) bool {
		return slices.Contains(p.Planning.Undertaken, id)
	})
	if len(red) > 0 {
		concerns = append(concerns, fmt.Sprintf(
			"the starting commit already fails a check that no stage sets out to make pass (%s)", text.Capped(red, maxNamedIDs)))
	}
	if len(concerns) == 0 || workflow.GetVersion(ctx, "unattended-stops", workflow.DefaultVersion, 1) != 1 {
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
	approval, err := execute(ctx, activities.ApprovePlan, "read plan.json", activities.ApprovalRequest{Run: p.in.Run, Option: decision.Option, At: now(ctx)})
	if err == nil {
		p.Planning.Draft = approval.Plan
	}
	notice := control.Change{}
	switch {
	case !decision.Approved:
		p.Planning.Rejections = append(p.Planning.Rejections, decision.Reason)
		p.Planning.Round, p.Planning.Repairs, p.next = 0, 0, run.PhaseDrafting
	case err == nil:
		p.Approval, p.Stages = approval, approval.Graph
	case inAdvance:
		return err
	default:
		notice, p.next = refused(ctx, run.SignalApprove, cause(err)), run.PhaseApproval
	}
	notice.Decided = true
	p.post(ctx, notice)
	return nil
}
