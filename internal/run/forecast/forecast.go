// Package forecast says, without making a call, which calls a run will open with and how many it can make in all.
package forecast

import (
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/state"
)

// Opening is a call whose prompt depends on no other call's answer, with the state in which it is made.
type Opening struct {
	Key      run.CallKey
	Progress *state.Progress
}

// Openings lists the calls with which a run begins.
func Openings(spec *frozen.Spec) (openings []Opening) {
	add := func(seats run.Seats, kind run.Kind, purpose build.Purpose, stage string) {
		for _, seat := range seats {
			start := spec.Start()
			start.Build.Purpose = purpose
			start.Build.Stage = stage
			if kind == run.KindExecute {
				start.Build.Attempts = 1
			}
			openings = append(openings, Opening{run.CallKey{Worker: seat.Name, Kind: kind, Attempt: 1, Stage: stage}, start})
		}
	}
	start := spec.Start()
	beginWork := func(purpose build.Purpose, node build.Node) {
		if writesTests(spec, node) {
			add(spec.Seats.In(run.TestWriter), run.KindTests, purpose, node.ID)
		} else {
			add(spec.Seats.In(run.Executor), run.KindExecute, purpose, node.ID)
		}
	}
	switch spec.RunType().Workflow {
	case run.WorkflowSupervise:
		beginWork(build.OfContract, build.Node{})
	case run.WorkflowImplement, run.WorkflowRevise:
		for _, node := range start.Stages {
			if node.Run == spec.ID && len(plan.Unmet(start.Stages, node)) == 0 {
				beginWork(build.OfStage, node)
			}
		}
	case run.WorkflowPlan, run.WorkflowShip, run.WorkflowDeliberate:
		if start.Planning.Draft.Path != "" {
			add(spec.Seats.Besides(run.Lead), run.KindAttack, build.OfBaseline, "")
		} else if !spec.Unchanged() {
			first, _ := spec.Seats.Analysers()
			add(first, run.KindInitial, "", "")
		}
	}
	return openings
}

// writesTests reports whether acceptance tests are written for a stage or, with a zero node, for a supervised run.
func writesTests(spec *frozen.Spec, node build.Node) bool {
	_, released := run.Waived(spec.Start().Waivers, node.ID, build.AcceptanceCheck(node.ID))
	return len(spec.Seats.In(run.TestWriter)) > 0 && node.Commit == "" && !released
}

func testCalls(spec *frozen.Spec, node build.Node) int {
	if !writesTests(spec, node) {
		return 0
	}
	return build.WriterTurns
}

// Calls is the most answers that a run can ask for, unless a person's answer, rejection or reverify asks for more.
type Calls struct {
	Most int `json:"most"`
	// Proofs is the part of Most that --prove adds.
	Proofs int `json:"proofs,omitempty"`
	// PerStage comes on top for each stage of a plan that is yet to be approved, of which there are at most MaxStages.
	PerStage  int `json:"perStage,omitempty"`
	MaxStages int `json:"maxStages,omitempty"`
	// Tries is how many calls one answer can take: the first, the retries, a repair and a request for quotes.
	Tries int `json:"triesEach"`
}

// MaxCalls works out a run's Calls from its roster and policy.
func MaxCalls(spec *frozen.Spec) Calls {
	policy := spec.Policy
	count := func(role run.Role) int { return len(spec.Seats.In(role)) }
	workers := count(run.Worker)
	verifiers := len(spec.Seats.Besides(run.Executor))
	start := spec.Start()
	calls := Calls{Tries: policy.Attempts + 2}
	analysis := workers + policy.Parts + count(run.Critic) + workers*policy.Rounds + count(run.ReportWriter)
	if policy.FailOn != "" { // merged and corrected findings may need a round of their own
		analysis += workers
	}
	if policy.Grouping == run.GroupByLead {
		analysis++
	}
	if spec.Unchanged() {
		analysis = 0
	}
	// Each round has a draft and the attacks on it; an invalid draft is made again.
	planning := policy.Rounds*(1+len(spec.Seats.Besides(run.Lead))) + policy.Attempts - 1
	if start.Planning.Draft.Path == "" {
		planning += analysis
	}
	perStage := policy.Tries * (1 + verifiers)
	switch spec.RunType().Workflow {
	case run.WorkflowDeliberate:
		calls.Proofs = proofCalls(policy.Proofs)
		calls.Most = analysis + calls.Proofs
	case run.WorkflowPlan:
		calls.Most = planning
	case run.WorkflowShip:
		calls.Most = planning + verifiers
		calls.PerStage = perStage + testCalls(spec, build.Node{})
		calls.MaxStages = plan.MaxStages
	case run.WorkflowRevise:
		calls.Most = verifiers
		fallthrough
	case run.WorkflowImplement:
		for _, node := range start.Stages {
			if node.Run != spec.ID {
				continue
			}
			calls.Most += perStage + testCalls(spec, node)
			if node.Commit != "" { // its work so far is judged first
				calls.Most += verifiers
			}
		}
	case run.WorkflowSupervise:
		const opinionAndAudits = 3
		calls.Most = policy.MaxTurns*(1+opinionAndAudits*count(run.Auditor)) + testCalls(spec, build.Node{})
		calls.Most += driftAudits(policy) * count(run.Auditor)
	default:
		calls.Most = verifiers
	}
	return calls
}

// driftAudits counts none after the last turn, since no turn could act on it.
func driftAudits(policy run.Policy) int {
	if policy.DriftEvery == 0 {
		return 0
	}
	return (policy.MaxTurns - 1) / policy.DriftEvery
}

// proofCalls counts, for each proof, the prover's call and that of a voter who may have to judge it.
func proofCalls(policy run.ProofPolicy) int {
	if !policy.Wanted {
		return 0
	}
	return 2 * policy.Most
}
