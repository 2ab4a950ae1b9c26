package store

// The files of a run's folder.
const (
	SpecFile       = "spec.json"
	RecordFile     = "run.json"
	ProgressFile   = "state.json"
	BriefFile      = "brief.md"
	TemplatesFile  = "templates.json"
	InputsDir      = "inputs"
	CheckpointsDir = "checkpoints"
	HooksDir       = "hooks"
	PlansDir       = "plans"
	ProofsDir      = "proofs"
	CallInputsDir  = "dockets"
	ArchivesDir    = "archives"
	// CommentsDir has the words of a followed pull request's comments, and StepsDir the id of each step's run.
	CommentsDir = "comments"
	StepsDir    = "steps"
	// AcceptanceDir has the frozen acceptance tests of each stage.
	AcceptanceDir = "acceptance"
	// PartsDir has the state of each child workflow.
	PartsDir = "parts"
	// AwaitedFile holds the snapshot of a run that has waited for another's result, in place of the one in its spec.
	AwaitedFile = "awaited.json"
	// PlanFile is the plan as the user may edit it.
	PlanFile = "plan.json"
	// SetupFile holds the set-up as the config had it when the run was started or last resumed.
	SetupFile = "furnishing.json"
	// EnvFile holds the calling shell's environment while the run is open.
	EnvFile = "env.json"
	// OwnEnvFile holds it whole, for synod's own pushes and calls of gh.
	OwnEnvFile = "own-env.json"
	// LaunchFile is the workflow's input, until that has started.
	LaunchFile = "launch.json"
	// ProposalFile is a pull request's title and body.
	ProposalFile = "pull-request.md"
	// StopFile tells every supervisor of the run to end its process.
	StopFile = "stop"
	// AppliedFile is there once the run's result has been put into a working tree.
	AppliedFile = "applied"
	// AbandonedFile says that the run was cancelled without its workflow, whose later states are ignored.
	AbandonedFile = "abandoned"
	// IndexFile is the git index of the snapshot, kept to tell what changed in the user's checkout.
	IndexFile = "snapshot.index"
	// ReplayIndexFile is a git index that intake needs for a moment, under --since.
	ReplayIndexFile = "replay.index"
	// PackFile keeps the snapshot's own objects.
	PackFile = "snapshot.pack"
	// ObjectsDir has packs of the trees and commits that the run has made.
	ObjectsDir = "objects"
	// JobsDir has a folder for each agent call and each reproduction.
	JobsDir = "calls"
	// ScratchDir has a folder for each seat and command to write in.
	ScratchDir = "scratch"
)

// The files that synod adds to a call's folder, beside the supervisor's.
const (
	PromptFile = "prompt.md"
	ResultFile = "result.json"
	// StdinFile is the prompt in the form that a CLI needs, if that differs.
	StdinFile       = "stdin"
	WriteReportFile = "audit.json"
	AnswerFile      = "answer.json"
	ProblemFile     = "problem.txt"
	PatchFile       = "violation.patch"
	// ChangesFile is what a writer did, whatever became of it.
	ChangesFile = "changes.patch"
	// LeftOutFile adds the new files that were left out of a writer's commit.
	LeftOutFile = "left-out.patch"
	LeaseFile   = "checkout.txt"
	// CommandsDir has a folder for each command that a reader ran through synod.
	CommandsDir = "commands"
	// SeatFile names the substitute that made the call.
	SeatFile = "seat.json"
	// CommandsFile says which commands the agent could run, if synod knows.
	CommandsFile = "commands.txt"
	// DependenciesFile has the libraries that the agent got, and what it lacked.
	DependenciesFile = "dependencies.json"
	// OverBudgetFile says why the call was stopped.
	OverBudgetFile = "over-budget"
)
