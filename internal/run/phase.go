package run

// Phase is a step of a workflow.
type Phase string

// The phases of an analysis, in order.
const (
	PhaseIntake    Phase = "intake"
	PhaseAnalysis  Phase = "analysis"
	PhaseCritique  Phase = "critique"
	PhaseGrouping  Phase = "grouping"
	PhaseRepro     Phase = "reproduction"
	PhaseVoting    Phase = "voting"
	PhaseProof     Phase = "proof"
	PhaseSynthesis Phase = "synthesis"
	PhaseClosed    Phase = "closed"
)

// The phases of planning, building and verifying.
const (
	PhaseQueued         Phase = "queued"
	PhaseBaseline       Phase = "baseline"
	PhaseDrafting       Phase = "drafting"
	PhaseAttack         Phase = "plan-verify"
	PhaseApproval       Phase = "approval"
	PhasePlanning       Phase = "planning"
	PhaseFollowing      Phase = "following"
	PhaseImplementation Phase = "implementation"
	PhaseAssembly       Phase = "assembly"
	PhaseMerge          Phase = "merge"
	PhaseTests          Phase = "acceptance-tests"
	PhaseExecution      Phase = "execution"
	PhaseChecks         Phase = "checks"
	PhaseVerification   Phase = "verification"
	PhasePublication    Phase = "publication"
	PhaseVerdict        Phase = "verdict"
	PhaseOpinion        Phase = "opinion"
	PhaseDrift          Phase = "drift-audit"
)

// Phases lists them all.
var Phases = []Phase{
	PhaseIntake, PhaseAnalysis, PhaseCritique, PhaseGrouping, PhaseRepro, PhaseVoting, PhaseProof, PhaseSynthesis,
	PhaseClosed, PhaseQueued, PhaseBaseline, PhaseDrafting, PhaseAttack, PhaseApproval, PhasePlanning,
	PhaseFollowing, PhaseImplementation, PhaseAssembly, PhaseMerge, PhaseTests, PhaseExecution, PhaseChecks,
	PhaseVerification, PhasePublication, PhaseVerdict, PhaseOpinion, PhaseDrift, PhaseAsk,
}
