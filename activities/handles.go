package activities

import (
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// Activity ties an activity's name to its argument and result. Both the worker's registration and the workflows'
// calls go through it, so a wrong type on either side does not compile. Histories keep the name, which never changes.
type Activity[Argument, Result any] string

// Name is the activity's name in histories and in the Web UI.
func (a Activity[Argument, Result]) Name() string { return string(a) }

// Local is an Activity that runs inside a workflow's task. Its argument stays out of the history.
type Local[Argument, Result any] string

// Name is the activity's name in histories and in the Web UI.
func (l Local[Argument, Result]) Name() string { return string(l) }

// None is the result of an activity that has none.
type None = struct{}

// The activities of every run.
const (
	Claim      Activity[pool.ClaimRequest, pool.Placement] = "claim"
	Intake     Activity[SpecRef, None]                     = "intake"
	Checkpoint Activity[Milestone, None]                   = "checkpoint"
	Stop       Activity[Target, None]                      = "stop"
	Release    Activity[Target, Released]                  = "release"
	StoreState Local[State, run.Ref]                       = "freeze"
	// CheckFolder is Intake as a local activity, and WriteCheckpoint is Checkpoint as one.
	CheckFolder     Local[SpecRef, None]   = "check-folder"
	WriteCheckpoint Local[Milestone, None] = "milestone"
	Publish         Local[State, None]     = "publish"
	Report          Local[State, None]     = "report"
)

// The activities by which a workflow looks after its children.
const (
	ChildResult Local[Child, ChildEnding] = "child-result"
	EndChildren Local[Child, None]        = "end-children"
)

// The activities of one agent call.
const (
	Call           Activity[agent.Call, agent.Dispatched] = "call"
	WriteCallInput Local[CallInputRequest, run.Ref]       = "call-input"
	Dispatch       Activity[agent.Call, bool]             = "dispatch"
	Withdraw       Activity[agent.Call, bool]             = "withdraw"
	Await          Activity[agent.Call, agent.Ending]     = "await"
	CheckWrites    Activity[agent.Call, bool]             = "audit"
	Collect        Activity[agent.Call, agent.Reply]      = "collect"
	// WriteDocket is WriteCallInput under the name that earlier histories have.
	WriteDocket Local[CallInputRequest, run.Ref] = "docket"
)

// The activities of an analysis.
const (
	Group          Local[State, [][]string]              = "cluster"
	Identify       Local[State, Identified]              = "identify"
	IdentifyOnHost Activity[StateFile, Identified]       = "identify-on-host"
	Lint           Activity[LintRequest, string]         = "lint"
	Reproduce      Activity[Repro, run.Ref]              = "reproduce"
	SplitProof     Activity[ProofRequest, ProofProgress] = "split-proof"
	TryProof       Activity[TrialRequest, ProofProgress] = "try-proof"
	PostReview     Activity[Settled, string]             = "post"
)

// The activities that plan, build and check.
const (
	Propose     Activity[Proposal, Proposed]               = "propose"
	ApprovePlan Activity[ApprovalRequest, *build.Approval] = "bind"
	Setup       Activity[Step, control.Obstacle]           = "setup"
	ListChecks  Activity[CheckListRequest, CheckList]      = "survey"
	Check       Activity[CheckRequest, build.CheckResult]  = "check"
	FreezeTests Activity[FreezeRequest, Freezing]          = "freeze-tests"
	Commit      Activity[CommitRequest, Committed]         = "commit"
	Merge       Activity[MergeRequest, Committed]          = "merge"
	Branch      Activity[BranchRequest, None]              = "branch"
)

// The activities that prove a build's tests.
const (
	SeparateTests Activity[TestsRequest, TestsProgress] = "separate-tests"
	TryTests      Activity[TestsTrial, TestsProgress]   = "try-tests"
)

// The activities of a supervised run.
const (
	Amend            Local[AmendRequest, run.Ref]        = "amend"
	RecordTurn       Local[JournalEntry, JournalSummary] = "minute"
	RecordTurnOnHost Activity[StateFile, JournalSummary] = "minute-on-host"
	Archive          Local[ArchiveRequest, run.Ref]      = "archive"
	RetireHandoff    Local[Target, None]                 = "retire-handoff"
)

// The activities of a handoff.
const (
	TryMerge Activity[Step, TriedMerge]    = "probe"
	Describe Activity[Target, None]        = "describe"
	Push     Activity[BranchRequest, None] = "push"
	OpenPull Activity[Target, Opened]      = "open-pull-request"
)
