package run

import "time"

// Phase is a step of the deliberate loop.
type Phase string

// The phases, in order.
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
	// Progress is set when the run carries on from an earlier execution.
	Progress *Progress `json:"progress,omitempty"`
}

// Progress is the whole state of the deliberate loop: ids, verdicts, counts and references.
type Progress struct {
	Format   int   `json:"format"`
	Phase    Phase `json:"phase"`
	Revision int   `json:"revision"`
	// Outcome and Failure are set when the run closes.
	Outcome  State     `json:"outcome,omitempty"`
	Failure  string    `json:"failure,omitempty"`
	EndedAt  time.Time `json:"endedAt,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`

	Paused    bool       `json:"paused,omitempty"`
	Working   int        `json:"working,omitempty"` // seats with work under way that needs no person
	Waits     []Wait     `json:"waits,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	Requests  []Reverify `json:"requests,omitempty"`
	Refusals  []Refusal  `json:"refusals,omitempty"`

	Attempts    []Attempt    `json:"attempts,omitempty"`
	Gaps        []Gap        `json:"gaps,omitempty"`
	Excused     []string     `json:"excused,omitempty"` // seats that cannot be called again
	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`
	Remarks     []string     `json:"remarks,omitempty"` // synod's own troubles that failed nothing

	Analyses  []Analysis `json:"analyses,omitempty"`
	Cases     []Case     `json:"cases,omitempty"`
	Earlier   Ref        `json:"earlier,omitzero"`
	Round     int        `json:"round,omitempty"`
	Converged bool       `json:"converged,omitempty"`
	Synthesis *CallKey   `json:"synthesis,omitempty"`
	External  Ref        `json:"external,omitzero"`
}

// Wait is one thing that a seat is waiting for.
type Wait struct {
	For      WaitReason `json:"for"`
	Worker   string     `json:"worker"`
	Question string     `json:"question,omitempty"`
	Until    time.Time  `json:"until,omitzero"`
}

// Question is something that an agent asked the user.
type Question struct {
	ID       string       `json:"id"`
	Text     string       `json:"text"`
	Options  List[string] `json:"options"`
	Blocking bool         `json:"blocking"`
	Answer   *string      `json:"answer"`
	AskedBy  List[string] `json:"askedBy"`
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
	Fault string `json:"fault,omitempty"`
}

// Gap is a piece of work for which a seat gave no usable answer, whatever was tried.
type Gap struct {
	Call   CallKey   `json:"call"`
	Code   ErrorCode `json:"code"`
	Missed []string  `json:"missed,omitempty"` // the findings that a voter was to vote on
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
}

// Ballot is one vote on one case.
type Ballot struct {
	Case     string   `json:"case,omitempty"`
	Call     CallKey  `json:"call,omitzero"`
	Verdict  Verdict  `json:"verdict"`
	Severity Severity `json:"severity,omitempty"`
	Quoted   bool     `json:"quoted,omitempty"` // at least one of its quotes checks out
}

// Counts reports whether the vote moves the worker's position.
func (b Ballot) Counts() bool { return b.Quoted && (b.Verdict == Confirm || b.Verdict == Refute) }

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
