package run

import "time"

// Phase is a step of a loop.
type Phase string

// The phases of the deliberate loop, in order.
const (
	PhaseIntake    Phase = "intake"
	PhaseAnalysis  Phase = "analysis"
	PhaseCritique  Phase = "critique"
	PhaseGrouping  Phase = "grouping"
	PhaseRepro     Phase = "reproduction"
	PhaseVoting    Phase = "voting"
	PhaseSynthesis Phase = "synthesis"
	PhaseClosed    Phase = "closed"
)

// The phases of planning, building and verifying.
const (
	PhaseBaseline       Phase = "baseline"
	PhaseDrafting       Phase = "drafting"
	PhaseAttack         Phase = "plan-verify"
	PhaseApproval       Phase = "approval"
	PhasePlanning       Phase = "planning"
	PhaseImplementation Phase = "implementation"
	PhaseAssembly       Phase = "assembly"
	PhaseMerge          Phase = "merge"
	PhaseExecution      Phase = "execution"
	PhaseChecks         Phase = "checks"
	PhaseVerification   Phase = "verification"
	PhasePublication    Phase = "publication"
	PhaseVerdict        Phase = "verdict"
	PhaseOpinion        Phase = "opinion"
)

// Input starts a workflow. The run's folder must exist already.
type Input struct {
	Run       string `json:"run"`
	Type      string `json:"type"`
	Task      string `json:"task"`
	TaskQueue string `json:"taskQueue"`
	Spec      Ref    `json:"spec"`
	Seats     Seats  `json:"seats"`
	Policy    Policy `json:"policy"`
	// Indexed says that the namespace has synod's search attributes.
	Indexed bool `json:"indexed"`
	// HostTimeout is set for a run on a pool, whose activities go to the host that has claimed it.
	HostTimeout time.Duration `json:"hostTimeout,omitempty"`
	// Part names a child workflow within its run. The root has none.
	Part string `json:"part,omitempty"`
	// Progress is the state to carry on from; without it the loop starts from nothing.
	Progress *Progress `json:"progress,omitempty"`
}

// Progress is the whole state of one loop: ids, verdicts, counts and references.
type Progress struct {
	Format int   `json:"format"`
	Phase  Phase `json:"phase"`
	// Outcome and Failure are set when the loop closes.
	Outcome  State     `json:"outcome,omitempty"`
	Failure  string    `json:"failure,omitempty"`
	EndedAt  time.Time `json:"endedAt,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
	Desk

	Working     int          `json:"working,omitempty"` // seats with work under way that needs no person
	Attempts    []Attempt    `json:"attempts,omitempty"`
	Gaps        []Gap        `json:"gaps,omitempty"`
	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`
	Remarks     []string     `json:"remarks,omitempty"` // synod's own troubles that failed nothing
	External    Ref          `json:"external,omitzero"`
	// Children are the parts of the child workflows that this loop has under way.
	Children []string `json:"children,omitempty"`
	// Notices counts what a child has sent to the root. Partial says that a child was incomplete.
	Notices int  `json:"notices,omitempty"`
	Partial bool `json:"partial,omitempty"`
	// PastLimit means that the run is Partial for good, since a limit has kept part of an answer out of it.
	PastLimit bool `json:"pastLimit,omitempty"`

	// These belong to the deliberate loop.
	Requests  []Reverify `json:"requests,omitempty"`
	Analyses  []Analysis `json:"analyses,omitempty"`
	Cases     []Case     `json:"cases,omitempty"`
	Earlier   Ref        `json:"earlier,omitzero"`
	Unseen    Unseen     `json:"unseen,omitzero"`
	Round     int        `json:"round,omitempty"`
	Converged bool       `json:"converged,omitempty"`
	// Unfurnished means that the set-up has failed, and is not tried again.
	Unfurnished bool     `json:"unfurnished,omitempty"`
	Synthesis   *CallKey `json:"synthesis,omitempty"`

	// These belong to planning and building.
	Planning Planning  `json:"planning,omitzero"`
	Approval *Approval `json:"approval,omitempty"`
	Stages   []Node    `json:"stages,omitempty"`
	Build    Build     `json:"build,omitzero"`
	Parcel   Parcel    `json:"parcel,omitzero"`
	// Result is the commit on the result's branch.
	Result string `json:"result,omitempty"`
	// Final is the final verification on which a ship or a handoff rests.
	Final Judgement `json:"final,omitzero"`
	// Gate and Obligations are fixed when a build closes, so that a later waiver does not pass what was left undone.
	Gate        Gate         `json:"gate,omitempty"`
	Obligations []Obligation `json:"obligations,omitempty"`

	Supervision Supervision `json:"supervision,omitzero"`
	// Archives hold the calls that are no longer in Attempts, and Archived counts them.
	Archives []Ref `json:"archives,omitempty"`
	Archived int   `json:"archived,omitempty"`
}

// Question is something that an agent asked the user.
type Question struct {
	ID       string       `json:"id"`
	Text     string       `json:"text"`
	Options  List[string] `json:"options"`
	Blocking bool         `json:"blocking"`
	Answer   *string      `json:"answer"`
	AskedBy  List[string] `json:"askedBy"`
	// Criteria are those that no verifier could check, if the question is about that. Waiving them answers it.
	Criteria []string `json:"criteria,omitempty"`
}

// Attempt is one paid call. EndedAt is zero while it runs.
type Attempt struct {
	Key       CallKey   `json:"key"`
	StartedAt time.Time `json:"startedAt"`
	EndedAt   time.Time `json:"endedAt,omitzero"`
	Code      ErrorCode `json:"code,omitempty"`
	Usage     *Usage    `json:"usage,omitempty"`
	Answer    Ref       `json:"answer,omitzero"`
	// Fault is synod's own error, for CodeInternal; a provider's words stay in the call's folder.
	Fault    string   `json:"fault,omitempty"`
	StandIn  *Seat    `json:"standIn,omitempty"`
	Tools    ToolUse  `json:"tools,omitzero"`
	Commands Commands `json:"commands,omitempty"`
}

// Gap is a piece of work for which a seat gave no usable answer, whatever was tried.
type Gap struct {
	Call   CallKey   `json:"call"`
	Code   ErrorCode `json:"code"`
	Missed []string  `json:"missed,omitempty"` // the findings that a voter was to vote on
	// Blind means that the call did answer, although none of its agent's tools worked. There is no Code then.
	Blind bool `json:"blind,omitempty"`
	// Objected means that the answer could not be read, but plainly holds something against the work.
	Objected bool `json:"objected,omitempty"`
}

// UnreadObjectors lists the verifiers whose objection to the commit could not be read.
func (p *Progress) UnreadObjectors() []string {
	var seats []string
	for _, gap := range p.Gaps {
		if gap.Objected && gap.Call.Kind == KindVerify {
			seats = append(seats, gap.Call.Worker)
		}
	}
	return seats
}

// Analysis is a seat's accepted answer to the task.
type Analysis struct {
	Call   CallKey `json:"call"`
	Claims []Claim `json:"claims,omitempty"`
}

// Claim is a finding as one seat raised it.
type Claim struct {
	ID       string   `json:"id"`
	Worker   string   `json:"worker"`
	Severity Severity `json:"severity"`
	// Ungrounded means that it had quotes and none of them checks out.
	Ungrounded bool   `json:"ungrounded,omitempty"`
	Spans      []Span `json:"spans,omitempty"`
	HasRepro   bool   `json:"hasRepro,omitempty"`
	// Length is that of its text: of otherwise equal claims, the fullest represents a group.
	Length int `json:"length,omitempty"`
	// Apart means that it was merged into a claim which its author has not thereby raised, and so votes on.
	Apart bool `json:"apart,omitempty"`
	// Repeats means that it was merged into a claim that says the same, in much the same words.
	Repeats bool `json:"repeats,omitempty"`
	// Carried means that it is an open finding of the last review, which no seat of this run has raised.
	Carried bool `json:"carried,omitempty"`
}

// Span is the lines of one checked quote. File is a digest of its source and path.
type Span struct {
	File string `json:"file"`
	From int    `json:"from"`
	To   int    `json:"to"`
}

// Overlaps reports whether two spans share a line.
func (s Span) Overlaps(other Span) bool {
	return s.File == other.File && s.From <= other.To && other.From <= s.To
}

// Case is one issue under deliberation.
type Case struct {
	Identity
	// Members are the claims that were grouped; the first one represents them.
	Members []Claim  `json:"members"`
	Ballots []Ballot `json:"ballots,omitempty"`
	Receipt Ref      `json:"receipt,omitzero"`
}

// Identity ties a case to what earlier reviews and the user have said of it.
type Identity struct {
	ID        string `json:"id"`
	Dismissal int    `json:"dismissal,omitempty"` // the number, from 1, of the dismissal that covers it
	Lapsed    int    `json:"lapsed,omitempty"`    // the number of one that did until its code changed
	// WasConfirmed means that an earlier review confirmed it, and it has been open ever since.
	WasConfirmed bool `json:"wasConfirmed,omitempty"`
	// ConfirmedAs is the severity that it had then.
	ConfirmedAs Severity `json:"confirmedAs,omitempty"`
}

// Ballot is one vote on one case.
type Ballot struct {
	Case     string   `json:"case,omitempty"`
	Call     CallKey  `json:"call,omitzero"`
	Verdict  Verdict  `json:"verdict"`
	Severity Severity `json:"severity,omitempty"`
	Quoted   bool     `json:"quoted,omitempty"` // at least one of its quotes checks out
	Blind    bool     `json:"blind,omitempty"`  // none of the voter's tools worked
}

// Counts reports whether the vote moves the worker's position.
func (b Ballot) Counts() bool {
	return b.Quoted && !b.Blind && (b.Verdict == Confirm || b.Verdict == Refute)
}

// CheckpointPhase names a milestone.
type CheckpointPhase string

// The milestones.
const (
	AtIntake    CheckpointPhase = "intake"
	AtRoster    CheckpointPhase = "roster"
	AtDispatch  CheckpointPhase = "dispatch"
	AtCollect   CheckpointPhase = "collect"
	AtSynthesis CheckpointPhase = "synthesis"
)

// The statuses that a checkpoint has besides those of a call.
const (
	CheckpointStarted CallStatus = "started"
	CheckpointMissing CallStatus = "missing"
)

// Checkpoint records that a milestone was reached.
type Checkpoint struct {
	Phase  CheckpointPhase `json:"phase"`
	Worker string          `json:"worker"`
	Model  string          `json:"model"`
	Status CallStatus      `json:"status"`
	At     time.Time       `json:"at"`
}
