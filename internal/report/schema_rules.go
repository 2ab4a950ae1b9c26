package report

import (
	"reflect"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/workspace"
)

// definitions are the types that the schema describes once, under $defs. Other schemas may refer to these names.
var definitions = map[reflect.Type]string{
	reflect.TypeFor[run.Amount]():        "amount",
	reflect.TypeFor[record.ActiveCall](): "call",
	reflect.TypeFor[build.Criterion]():   "criterion",
	reflect.TypeFor[record.Dispatch]():   "dispatch",
	reflect.TypeFor[run.Evidence]():      "evidence",
	reflect.TypeFor[run.Field]():         "field",
	reflect.TypeFor[run.Ref]():           "file",
	reflect.TypeFor[analysis.Finding]():  "finding",
	reflect.TypeFor[run.FindingStatus](): "findingStatus",
	reflect.TypeFor[run.Member]():        "member",
	reflect.TypeFor[run.Omission]():      "omission",
	reflect.TypeFor[build.Proof]():       "buildProof",
	reflect.TypeFor[run.Receipt]():       "receipt",
	reflect.TypeFor[run.RuleStatus]():    "ruleStatus",
	reflect.TypeFor[run.Ruling]():        "ruling",
	reflect.TypeFor[run.Severity]():      "severity",
	reflect.TypeFor[run.Statement]():     "statement",
	reflect.TypeFor[analysis.Trend]():    "trend",
	reflect.TypeFor[*run.Usage]():        "usage",
	reflect.TypeFor[analysis.Vote]():     "vote",
}

// enums are the types that have the same few values wherever they occur. A new constant must be added here.
var enums = byType(
	enum(run.FindingStatuses...),
	enum(run.Severities...),
	enum(run.Running, run.Waiting, run.Paused, run.Done, run.Incomplete, run.Failed, run.Cancelled),
	enum(run.TestOutcomes...),
	enum(analysis.ProofStatuses...),
	enum(analysis.Origins...),
	enum(analysis.AskStatuses...),
	enum(run.Overload, run.RateLimit),
	enum(run.ProposedPlan, run.ProposedWork, run.ProposedHandoff),
	enum(run.BisectFound, run.BisectUncommitted, run.BisectInconclusive),
	enum(run.MarkGood, run.MarkBad, run.MarkSkip),
	enum(run.InSnapshot, run.InBase, run.InDependency, run.InBrief, run.InAnswer, run.InInput),
	enum(run.Confirm, run.Refute, run.Unsure),
	enum(run.Bases...),
	enum(run.Asides...),
	enum(run.RuleSatisfied, run.RuleFailed, run.RuleUnverified, run.RuleNotApplicable),
	enum(run.CodeFailed, run.CodeServer, run.CodeStalled, run.CodeLost, run.CodeInvalidAnswer, run.CodeUsageLimit,
		run.CodeLogin, run.CodeUnknownModel, run.CodeNotStarted, run.CodeRejected, run.CodeTimeout, run.CodeOutputLimit,
		run.CodeViolation, run.CodeCancelled, run.CodeInternal, run.CodeOverBudget, run.CodeNotAllowed),
	enum(run.CommandsNone, run.CommandsReadOnly, run.CommandsSandboxed, run.CommandsAny),
	enum(run.CheckpointPhases...),
	enum(run.StepDispatch, run.StepCall, run.StepCheckout, run.StepAnswer),
	enum(run.GrantRead, run.GrantEdit, run.GrantFull),
	enum(analysis.TrendNew, analysis.TrendOpen, analysis.TrendChanged, analysis.TrendFixed, analysis.TrendReopened),
	enum(build.StagePending, build.StageRunning, build.StageVerified, build.StageFailed, build.StageBlocked),
	enum(build.ProofStatuses...),
	enum(build.Accepted, build.Conditional, build.Blocked),
	enum(supervise.ByChecksAndAudit, supervise.ByChecksOnly, supervise.ByApproval),
	enum(supervise.FindingOpen, supervise.FindingFixed, supervise.FindingDisputed, supervise.FindingReopened),
	enum(supervise.AuditHeard, supervise.AuditDiscarded, supervise.AuditFailed),
	enum(supervise.Courses...),
	enum(workspace.ConflictText, workspace.ConflictUnmergeable, workspace.ConflictInTheWay,
		workspace.ConflictSubmodule, workspace.ConflictSparse),
)

// keyRule is how one key differs from what its field's type and tag say.
type keyRule struct {
	// optional is for a key that is always written now, but that an earlier version of the schema did not require.
	optional bool
	// required is for a key that is omitted when empty, but is never empty in a record.
	required bool
	// notNull is for a plain slice that is never nil.
	notNull bool
	// loose is for a value that an earlier version of the schema left open. Nothing in it may become required.
	loose bool
	// enum is for a type whose values depend on where it occurs.
	enum []any
}

// keyRules keep every document valid that once was. A new key of an existing object needs omitempty, or a rule here.
var keyRules = map[key]keyRule{
	keyOf[extendedRecord]("gate"): {enum: []any{run.GatePassed, run.GateFailed, run.GateUndecided, nil}},
	keyOf[extendedRecord]("waitingFor"): {enum: []any{
		run.ForAnswer, run.ForApproval, run.ForLogin, run.ForLimit, run.ForBudget, run.ForConflict, run.ForSetup,
		run.ForCaller, run.ForRun, run.ForPull, run.ForOwnRun, nil,
	}},
	keyOf[control.Wait]("for"): {enum: enum(
		run.ForAnswer, run.ForApproval, run.ForLogin, run.ForLimit, run.ForBudget, run.ForConflict, run.ForSetup,
		run.ForPull, run.ForOwnRun,
		run.ForEdits, run.ForRetry, run.ForRun,
	)},
	keyOf[extendedRecord]("sandbox"): {enum: enum(run.Unconfined, run.Bubblewrap, run.Landlock, run.Seatbelt)},
	keyOf[run.Obligation]("status"):  {enum: enum(run.GatePassed, run.GateFailed, run.GateUndecided)},
	keyOf[record.Dispatch]("status"): {enum: enum(run.CallCompleted, run.CallError, run.CallTimeout, run.CallViolation)},

	keyOf[run.Assessment]("worker"): {required: true},
	keyOf[run.Excerpt]("lines"):     {notNull: true},

	keyOf[extendedRecord]("obligations"): {optional: true},
	keyOf[supervise.Record]("suspects"):  {optional: true},
	keyOf[LogLine]("round"):              {optional: true},
	keyOf[LogLine]("attempt"):            {optional: true},
	keyOf[build.Approval]("plan"):        {optional: true, loose: true},
	keyOf[build.Approval]("graph"):       {optional: true, loose: true},

	keyOf[extendedRecord]("archives"):                  {loose: true},
	keyOf[run.Repository]("disarmed"):                  {loose: true},
	keyOf[supervise.Contract]("criteria"):              {loose: true},
	keyOf[supervise.Contract]("checks"):                {loose: true},
	keyOf[supervise.Contract]("rules"):                 {loose: true},
	keyOf[supervise.TrackedFinding]("counterEvidence"): {loose: true},
	keyOf[supervise.DeadEnd]("evidence"):               {loose: true},
	keyOf[supervise.AuditEntry]("call"):                {loose: true},
	keyOf[supervise.Adoption]("total"):                 {loose: true},
}

// key is a JSON key of one struct.
type key struct {
	owner reflect.Type
	name  string
}

func keyOf[T any](name string) key { return key{reflect.TypeFor[T](), name} }

func enum[T ~string](constants ...T) []any {
	values := make([]any, len(constants))
	for i, constant := range constants {
		values[i] = constant
	}
	return values
}

func byType(lists ...[]any) map[reflect.Type][]any {
	all := map[reflect.Type][]any{}
	for _, values := range lists {
		all[reflect.TypeOf(values[0])] = values
	}
	return all
}
