package run

import (
	"fmt"
	"slices"
	"time"
)

// Record is a run as run.json holds it and --json prints it.
type Record struct {
	SchemaVersion int        `json:"schemaVersion"`
	ID            string     `json:"id"`
	Type          string     `json:"type"`
	Title         string     `json:"title"`
	Task          string     `json:"task"`
	Revision      int        `json:"revision"`
	Dir           string     `json:"dir"`
	Command       string     `json:"command"`
	State         State      `json:"state"`
	Phase         Phase      `json:"phase"`
	Gate          Gate       `json:"gate"`
	WaitingFor    WaitReason `json:"waitingFor"`
	Failure       string     `json:"failure,omitempty"`
	Summary       string     `json:"summary"`
	CreatedAt     time.Time  `json:"createdAt"`
	EndedAt       time.Time  `json:"endedAt,omitzero"`

	Brief       string     `json:"brief,omitempty"`
	BriefSHA256 string     `json:"briefSHA256,omitempty"`
	Repository  Repository `json:"repository"`
	Snapshot    Snapshot   `json:"snapshot"`
	Change      *Change    `json:"change,omitempty"`
	Scope       []string   `json:"scope,omitempty"`
	Seats       Seats      `json:"seats"`

	// Obligations say why the gate is what it is.
	Obligations List[Obligation] `json:"obligations"`

	Waits     List[Wait]     `json:"waits"`
	Questions List[Question] `json:"questions"`
	Findings  List[Finding]  `json:"findings"`
	Sections  List[Section]  `json:"sections"`
	Rules     List[Ruling]   `json:"rules"`
	// RulesSHA256 is the digest of the rule file as it was frozen.
	RulesSHA256 string `json:"rulesSHA256,omitempty"`
	// PreviousRun is the review that Earlier and each finding's trend refer to.
	PreviousRun string        `json:"previousRun,omitempty"`
	Earlier     List[Earlier] `json:"earlier"`

	Active      List[ActiveCall] `json:"active"`
	Dispatches  List[Dispatch]   `json:"dispatches"`
	Checkpoints List[Checkpoint] `json:"checkpoints"`
	Receipts    List[Receipt]    `json:"receipts"`
	Refusals    List[Refusal]    `json:"refusals"`
	// External lists paths that changed in the user's own checkout during the run.
	External List[string] `json:"external"`
	// Notes say in plain words what is missing from the result or qualifies it.
	Notes List[string] `json:"notes"`

	Plan *PlanRecord `json:"plan,omitempty"`
	// Baseline holds the receipts on the starting commit; Receipts has them too, like all others.
	Baseline     List[Receipt]     `json:"baseline"`
	Stages       List[StageRecord] `json:"stages"`
	Criteria     List[Criterion]   `json:"criteria"`
	Waivers      List[Waiver]      `json:"waivers"`
	Verification *Verification     `json:"verification,omitempty"`
	Handoff      *Handoff          `json:"handoff,omitempty"`
	// Rejections are the verdicts against earlier commits: of the task's earlier runs, and of this one's attempts.
	Rejections []Rejection `json:"rejections,omitempty"`
	// Branch holds the result, which is the change from Base to Commit.
	Branch *string `json:"branch"`
	Base   string  `json:"base,omitempty"`
	Commit string  `json:"commit,omitempty"`

	Supervision *SupervisionRecord `json:"supervision,omitempty"`
	Budget      Budget             `json:"budget,omitzero"`
	// Sandbox is synod's own, which confines checks, and the seats that bring none.
	Sandbox Mechanism `json:"sandbox,omitempty"`
	// Pool carries the run out, if one does, and Host is the machine of it that has had the run last.
	Pool string `json:"pool,omitempty"`
	Host string `json:"host,omitempty"`
	// Archives hold the older dispatches and receipts. Only the run.json of a long run that is still open has any.
	Archives []Ref `json:"archives,omitempty"`
}

// NeedsPerson reports whether the run stands still until somebody acts.
func (r *Record) NeedsPerson() bool {
	return r.State == Paused || r.State == Waiting && r.WaitingFor != ForLimit
}

// Next is the command that takes the run further, or shows its result.
func (r *Record) Next() string {
	if r.State.Closed() {
		return r.nextAfterEnd()
	}
	open := r.Awaited()
	switch {
	case r.State == Paused, r.WaitingFor == ForLogin, r.WaitingFor == ForSetup:
		return "synod resume " + r.ID
	case r.WaitingFor == ForHost:
		return "synod request " + r.ID
	case r.WaitingFor == ForBudget:
		return "synod resume " + r.ID + r.Budget.raising()
	case r.WaitingFor == ForApproval:
		return "synod approve " + r.ID
	case r.WaitingFor == ForConflict:
		return "synod open " + r.ID
	case r.WaitingFor == ForAnswer && len(open) > 0:
		return fmt.Sprintf("synod answer %s %s TEXT", r.ID, open[0].ID)
	default:
		return "synod watch " + r.ID
	}
}

func (r *Record) nextAfterEnd() string {
	switch {
	case !r.State.Settled():
		return r.Command
	case r.stoppedByBlindness():
		return "synod doctor"
	case (r.Type == TypeFix || r.Type == TypeSupervise) && r.Commit != "" && r.Gate == GatePassed:
		return "synod apply " + r.ID
	case r.Type == TypeSupervise && r.Commit != "":
		return "synod diff " + r.ID
	case r.Plan != nil && r.Type != TypeFix:
		return r.nextBuildStep()
	case r.Type == TypeFix && len(r.Stages) > 0 && r.Stages[0].Commit != "":
		return fmt.Sprintf("synod diff %s --stage %s", r.ID, r.Stages[0].ID)
	case (r.State == Incomplete || r.Gate == GateUndecided) && r.Counts().Unverified > 0:
		return "synod reverify " + r.ID
	case r.Gate == GateFailed && r.Counts().Confirmed > 0:
		return "synod fix " + r.ID
	default:
		return "synod report " + r.ID
	}
}

// stoppedByBlindness reports whether a settled run fell short while an agent's tools did not work.
func (r *Record) stoppedByBlindness() bool {
	fellShort := r.State == Incomplete || r.Gate != ""
	return fellShort && r.Gate != GatePassed && r.HasBlindAnswer()
}

func (r *Record) nextBuildStep() string {
	unbuilt := slices.ContainsFunc(r.Stages, func(s StageRecord) bool { return s.State != StageVerified })
	switch {
	case r.Handoff != nil && r.Handoff.Pushed:
		return "synod reconcile --task " + r.Task
	case r.Verification != nil && r.Branch != nil:
		return "synod diff " + r.ID
	case r.Verification != nil:
		return "synod report " + r.ID
	case unbuilt:
		return fmt.Sprintf("synod run %s --task %s", TypeImplementation, r.Task)
	default:
		return fmt.Sprintf("synod run %s --task %s", TypeVerification, r.Task)
	}
}

// Counts sums up the run.
func (r *Record) Counts() Counts {
	counts := Counts{Calls: len(r.Dispatches) + len(r.Active)}
	for _, f := range r.Findings {
		counts.Add(f.Status)
	}
	return counts
}

// Spending sums the usage of the named seats' calls, or of all.
func (r *Record) Spending(seats ...string) Spending {
	var total Spending
	for _, d := range r.Dispatches {
		if len(seats) == 0 || slices.Contains(seats, d.Worker) {
			total.Add(d.Usage)
		}
	}
	return total
}

// ToolUse sums the tool calls of the named seats, or of all. It is nil if no call has counted them.
func (r *Record) ToolUse(seats ...string) *ToolUse {
	var total *ToolUse
	for _, d := range r.Dispatches {
		if d.Tools == nil || len(seats) > 0 && !slices.Contains(seats, d.Worker) {
			continue
		}
		if total == nil {
			total = &ToolUse{}
		}
		*total = total.Plus(*d.Tools)
	}
	return total
}

// HasBlindAnswer reports whether the result rests on an agent none of whose tools worked.
func (r *Record) HasBlindAnswer() bool {
	return slices.ContainsFunc(r.Dispatches, func(d Dispatch) bool { return d.Blind })
}

// Awaited lists the questions that a seat is waiting for.
func (r *Record) Awaited() []Question {
	return slices.DeleteFunc(slices.Clone(r.Questions), func(q Question) bool {
		return !slices.ContainsFunc(r.Waits, func(w Wait) bool { return w.Question == q.ID })
	})
}

// Finding is an issue as it was settled.
type Finding struct {
	Statement
	Status   FindingStatus `json:"status"`
	RaisedBy List[string]  `json:"raisedBy"`
	// Members holds every merged finding, the one that represents them first. It is empty for a lone one.
	Members List[Member] `json:"members"`
	Votes   List[Vote]   `json:"votes"`
	Receipt *Receipt     `json:"receipt,omitempty"`
	// Group is the heading under which its task type lists it.
	Group string `json:"group,omitempty"`
	Trend Trend  `json:"trend,omitempty"`
	// Reason says why it was reopened or dismissed.
	Reason string `json:"reason,omitempty"`
	// WasConfirmed means that an earlier review confirmed it, and it has been open ever since.
	WasConfirmed bool `json:"wasConfirmed,omitempty"`
}

// Reproduced reports whether synod ran its repro command and saw it fail.
func (f Finding) Reproduced() bool { return f.Receipt != nil && f.Receipt.Reproduced }

// Member is one of the findings that were merged.
type Member struct {
	Statement
	Worker string `json:"worker"`
}

// Vote is a ballot together with its text.
type Vote struct {
	Worker   string         `json:"worker"`
	Round    int            `json:"round"`
	Verdict  Verdict        `json:"verdict"`
	Counted  bool           `json:"counted"`
	Severity Severity       `json:"severity,omitempty"`
	Reason   string         `json:"reason"`
	Evidence List[Evidence] `json:"evidence"`
}

// Section is a part of the report that the task type asked for. It is not voted on.
type Section struct {
	Field
	Worker string `json:"worker,omitempty"`
}

// Ruling is a rule with its outcome.
type Ruling struct {
	Rule
	Status      RuleStatus       `json:"status"`
	Assessments List[Assessment] `json:"assessments"`
}

// Receipt is the proof that synod ran a command on a commit.
type Receipt struct {
	Command  string `json:"command"`
	Commit   string `json:"commit"`
	ExitCode int    `json:"exitCode"`
	TimedOut bool   `json:"timedOut,omitempty"`
	// Reproduced is for a finding's command; Check, Stage, Flaky and Waiver are for a check.
	Reproduced bool   `json:"reproduced"`
	Check      string `json:"check,omitempty"`
	Stage      string `json:"stage,omitempty"`
	// Flaky means that it failed, and passed when it was run once more.
	Flaky  bool   `json:"flaky,omitempty"`
	Waiver string `json:"waiver,omitempty"`
	// Output is the end of what it printed.
	Output  string    `json:"output"`
	Sandbox Mechanism `json:"sandbox"`
}

// ActiveCall is a call that has not ended.
type ActiveCall struct {
	CallKey
	StartedAt time.Time `json:"startedAt"`
	// Native means that it is the calling agent's to answer.
	Native bool `json:"native,omitempty"`
}

// Dispatch is a call that has ended.
type Dispatch struct {
	CallKey
	Provider   string         `json:"provider,omitempty"`
	Model      string         `json:"model"`
	Status     CallStatus     `json:"status"`
	Error      *DispatchError `json:"error"`
	Violations List[string]   `json:"violations"`
	// Unaudited marks an answer of the calling agent's.
	Unaudited bool `json:"unaudited,omitempty"`
	// Patch is the file in the run's folder that holds a violation's changes.
	Patch string `json:"patch,omitempty"`
	// Changed lists what a writer changed within its rights. Untracked lists new files that were not kept.
	Changed   []string  `json:"changed,omitempty"`
	Untracked []string  `json:"untracked,omitempty"`
	Usage     *Usage    `json:"usage"`
	StartedAt time.Time `json:"startedAt"`
	EndedAt   time.Time `json:"endedAt"`
	// LeftOut lists a writer's new files that were not committed, being outside its stage's paths and not declared.
	LeftOut []string `json:"leftOut,omitempty"`
	// Tools is nil if the counts are unknown. ToolProblem is the error of the first tool call that did not work.
	Tools       *ToolUse `json:"tools,omitempty"`
	ToolProblem string   `json:"toolProblem,omitempty"`
	Commands    Commands `json:"commands,omitempty"`
	// Blind marks an answer that the run had to take although none of the agent's tools worked.
	Blind bool `json:"blind,omitempty"`
}

// DispatchError says why a call gave no usable answer.
type DispatchError struct {
	Code    ErrorCode `json:"code"`
	Message string    `json:"message"`
}
