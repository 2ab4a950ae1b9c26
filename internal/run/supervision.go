package run

// TypeSupervise is the task type that keeps one agent working until a contract is met.
const TypeSupervise = "supervise"

// Supervision is what a supervised run adds to its Build, whose Attempts are the turns.
type Supervision struct {
	Contract Ref `json:"contract"`
	Journal  Ref `json:"journal,omitzero"`
	// Amended means that the executor has not yet heard of the contract as it is now.
	Amended bool `json:"amended,omitempty"`
	// Told are the user's messages for the turn under way, and Last is the call that ended the turn before.
	Told []string `json:"told,omitempty"`
	Last CallKey  `json:"last,omitzero"`
	// Claimed means that the work is put forward as done.
	Claimed bool `json:"claimed,omitempty"`
	// Tree and Open, a digest of the open findings, say where the work stands. Seen holds digests
	// of where it stood lately, and Idle counts the turns in a row that led to one of those.
	Tree string   `json:"tree,omitempty"`
	Open string   `json:"open,omitempty"`
	Seen []string `json:"seen,omitempty"`
	Idle int      `json:"idle,omitempty"`
	// Delivered counts the user's messages that turns have had, and Disputed is a digest of the disputed findings.
	Delivered int    `json:"delivered,omitempty"`
	Disputed  string `json:"disputed,omitempty"`
	// Grounds are those on which the gate has passed.
	Grounds Grounds `json:"grounds,omitempty"`
}

// Grounds say what a supervised run's "done" rests on.
type Grounds string

// The grounds.
const (
	ByChecksAndAudit Grounds = "checks and audit"
	ByChecksOnly     Grounds = "checks only"
	ByApproval       Grounds = "the user's approval"
)

// Advice is what an opinion says after a turn.
type Advice string

// The kinds of advice.
const (
	AdviseContinue Advice = "continue"
	AdviseAudit    Advice = "done"
	AdviseAsk      Advice = "ask"
)

// Turn is an executor's turn as an opinion is told of it.
type Turn struct {
	Number  int          `json:"number"`
	Summary string       `json:"summary"`
	Changed List[string] `json:"changed"`
}

// Journal is what a supervised run remembers from turn to turn.
type Journal struct {
	Findings List[Tracked]   `json:"findings"`
	RuledOut List[DeadEnd]   `json:"ruledOut"`
	Carry    List[string]    `json:"carry"`
	Messages List[Delivered] `json:"messages"`
	// Audits are the latest ones.
	Audits List[AuditEntry] `json:"audits"`
}

// Delivered is a message of the user's and the turn that got it.
type Delivered struct {
	Turn int    `json:"turn"`
	Text string `json:"text"`
}

// Fate is what has become of an auditor's finding.
type Fate string

// The fates.
const (
	FateOpen     Fate = "open"
	FateFixed    Fate = "fixed"
	FateDisputed Fate = "disputed"
	FateReopened Fate = "reopened"
)

// Tracked is an auditor's finding, under the id that it keeps.
type Tracked struct {
	Statement
	Status Fate `json:"status"`
	// Reason says why it has that status, and Turn since when.
	Reason          string     `json:"reason,omitempty"`
	Turn            int        `json:"turn"`
	CounterEvidence []Evidence `json:"counterEvidence,omitempty"`
	// Tree is the code against which it was last raised.
	Tree string `json:"tree,omitempty"`
}

// Stands reports whether the executor still has to deal with the finding.
func (t Tracked) Stands() bool { return t.Status == FateOpen || t.Status == FateReopened }

// DeadEnd is an approach that was tried and ruled out.
type DeadEnd struct {
	Approach string         `json:"approach"`
	Reason   string         `json:"reason"`
	Evidence List[Evidence] `json:"evidence"`
	// Stale means that its code has changed since: what it quotes or, if it quotes none, anything in Commit.
	Stale  bool   `json:"stale"`
	Run    string `json:"run,omitempty"`
	Turn   int    `json:"turn,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Original means that all its quotes were in the code from which the run started.
	Original bool `json:"original,omitempty"`
}

// AuditOutcome is how an audit ended.
type AuditOutcome string

// The outcomes. Only an audit that was heard counts, for the work or against it.
const (
	AuditHeard     AuditOutcome = "heard"
	AuditDiscarded AuditOutcome = "discarded"
	AuditFailed    AuditOutcome = "failed"
)

// AuditEntry binds an audit to what it was about.
type AuditEntry struct {
	Call     CallKey      `json:"call"`
	Turn     int          `json:"turn"`
	Commit   string       `json:"commit"`
	Contract string       `json:"contract"`
	Outcome  AuditOutcome `json:"outcome"`
	// Step is where a failed one broke down.
	Step Step `json:"step,omitempty"`
	// Blind means that none of the auditor's tools worked, so the audit counts only against the work.
	Blind bool `json:"blind,omitempty"`
}

// Step is one of the steps of a call.
type Step string

// The steps, in order.
const (
	StepDispatch Step = "dispatch"
	StepCall     Step = "call"
	StepCheckout Step = "checkout"
	StepAnswer   Step = "answer"
)

// Step is the one at which a call ends with this code.
func (c ErrorCode) Step() Step {
	switch c {
	case "", CodeNotStarted, CodeNotAllowed:
		return StepDispatch
	case CodeViolation:
		return StepCheckout
	case CodeInvalidAnswer:
		return StepAnswer
	default:
		return StepCall
	}
}

// SupervisionRecord is a supervised run as its record shows it.
type SupervisionRecord struct {
	Contract       Contract `json:"contract"`
	ContractSHA256 string   `json:"contractSHA256"`
	Turns          int      `json:"turns"`
	MaxTurns       int      `json:"maxTurns"`
	Grounds        Grounds  `json:"grounds,omitempty"`
	// Reason says what is unmet.
	Reason string `json:"reason,omitempty"`
	Journal
	// Undelivered are the user's messages that no turn has had yet.
	Undelivered List[string] `json:"undelivered"`
	Adopted     *Adoption    `json:"adopted,omitempty"`
	// Suspects name the changes so far that could make a check pass without the work being done.
	Suspects List[string] `json:"suspects"`
	// Summaries are what the executor said of its latest turns, the last one's last.
	Summaries []string `json:"summaries,omitempty"`
}

// Grant is how much a writer may do.
type Grant string

// The grants.
const (
	GrantRead Grant = "read"
	GrantEdit Grant = "edit"
	GrantFull Grant = "full"
)

// Adoption is the user's own conversation, of which the executor's is a fork.
type Adoption struct {
	ID    string `json:"id"`
	Dir   string `json:"dir"`
	Grant Grant  `json:"access"`
	// Total is its usage so far, which a CLI may count into the fork's.
	Total *Usage `json:"total,omitempty"`
}

// Archive is a stretch of a long run's past, moved out of the workflow's state.
type Archive struct {
	Dispatches []Dispatch `json:"dispatches"`
	Receipts   []Receipt  `json:"receipts"`
}

// Past is what can be moved into an archive.
type Past struct {
	Attempts []Attempt
	Receipts []Ref
}

// Shed takes the older calls and receipts out of a state that has many. What is still referred to stays.
func (p *Progress) Shed() (past Past, shed bool) {
	const most, least = 40, 12
	if len(p.Attempts) <= most {
		return past, false
	}
	var kept []Attempt
	for i, attempt := range p.Attempts {
		if latest := p.NextAttempt(attempt.Key) == attempt.Key.Attempt+1; latest || i >= len(p.Attempts)-least || attempt.EndedAt.IsZero() {
			kept = append(kept, attempt)
		} else {
			past.Attempts = append(past.Attempts, attempt)
		}
	}
	p.Attempts, past.Receipts, p.Build.Earlier = kept, p.Build.Earlier, nil
	return past, true
}
