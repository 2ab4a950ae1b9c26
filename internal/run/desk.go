package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/text"
)

// Desk is what passes between a run and its user. The root workflow owns it; a child has a copy,
// sends its changes to the root as a Notice, and gets the new state back in a Bulletin.
type Desk struct {
	Revision  int        `json:"revision"`
	Paused    bool       `json:"paused,omitempty"`
	Waits     []Wait     `json:"waits,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	Refusals  []Refusal  `json:"refusals,omitempty"`
	Excused   []string   `json:"excused,omitempty"` // seats that cannot be called again
	// LeftOut are those of them that the user has excluded.
	LeftOut []string `json:"leftOut,omitempty"`
	// Idle has the child workflows that have nothing to do but wait.
	Idle []Idle `json:"idle,omitempty"`
	// Decision is the user's word on a plan, until the planner has acted on it.
	Decision *Decision `json:"decision,omitempty"`
	// RejectedBytes is the size of all the reasons that the user has given for rejections.
	RejectedBytes int      `json:"rejectedBytes,omitempty"`
	Waivers       []Waiver `json:"waivers,omitempty"`
	// Held are the stages whose checkouts the user has asked for.
	Held   []string `json:"held,omitempty"`
	Budget Budget   `json:"budget,omitzero"`
	// StandIns replace the roster's seats of their names.
	StandIns Seats `json:"standIns,omitempty"`

	// Messages and Amendments wait for a supervised run to take them up. MaxTurns replaces the policy's.
	Messages   []string `json:"messages,omitempty"`
	Amendments []Amend  `json:"amendments,omitempty"`
	MaxTurns   int      `json:"maxTurns,omitempty"`
}

// Decision is an approval of an option, or a rejection with its reason.
type Decision struct {
	Approved bool   `json:"approved,omitempty"`
	Option   string `json:"option,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Wait is one thing that a seat or a stage is waiting for.
type Wait struct {
	For      WaitReason `json:"for"`
	Worker   string     `json:"worker"`
	Stage    string     `json:"stage,omitempty"`
	Question string     `json:"question,omitempty"`
	Until    time.Time  `json:"until,omitzero"`
	// Cause is set if a wait for a limit is only for congestion.
	Cause Congestion `json:"cause,omitempty"`
	Obstacle
}

// Obstacle is something that only the user can take out of the way.
type Obstacle struct {
	Detail string `json:"detail,omitempty"`
	// Log is a file in the run's folder with a command's output, and Dir the checkout that is concerned.
	Log string `json:"log,omitempty"`
	Dir string `json:"dir,omitempty"`
}

// Same reports whether two waits are one.
func (w Wait) Same(other Wait) bool {
	return w.For == other.For && w.Worker == other.Worker && w.Stage == other.Stage && w.Question == other.Question
}

// Notice is a change that a loop makes to the desk.
type Notice struct {
	// From is a child's workflow id, and Number counts its notices.
	From   string `json:"from,omitempty"`
	Number int    `json:"number,omitempty"`
	// Joins marks the first notice of a child's history, and Leaves the child's last.
	Joins  bool `json:"joins,omitempty"`
	Leaves bool `json:"leaves,omitempty"`

	Asks     []Question `json:"asks,omitempty"`
	Opens    []Wait     `json:"opens,omitempty"`
	Closes   []Wait     `json:"closes,omitempty"`
	Excuses  []string   `json:"excuses,omitempty"`
	Refusals []Refusal  `json:"refusals,omitempty"`
	// Decided says that the Decision has been acted on.
	Decided bool `json:"decided,omitempty"`
	// Charge is a call that counts against the budget.
	Charge  *Outcome `json:"charge,omitempty"`
	StandIn *Seat    `json:"standIn,omitempty"`
	Idle    *Idle    `json:"idle,omitempty"`
}

// Post applies a notice.
func (d *Desk) Post(n Notice) {
	for _, asked := range n.Asks {
		d.ask(asked)
	}
	if n.Charge != nil {
		d.Budget.Charge(*n.Charge)
	}
	if n.StandIn != nil {
		d.StandIns = append(slices.DeleteFunc(d.StandIns, func(s Seat) bool { return s.Name == n.StandIn.Name }), *n.StandIn)
	}
	d.Waits = slices.DeleteFunc(d.Waits, func(w Wait) bool { return slices.ContainsFunc(n.Closes, w.Same) })
	d.noteIdle(n.Idle)
	for _, wait := range n.Opens {
		// The user may have been quicker than the notice.
		q := d.Question(wait.Question)
		answered := wait.For == ForAnswer && (q == nil || q.Answer != nil)
		released := wait.For == ForEdits && !slices.Contains(d.Held, wait.Stage)
		affordable := wait.For == ForBudget && d.Budget.Obstacle() == ""
		if answered || released || affordable {
			continue
		}
		if d.Waits = append(d.Waits, wait); wait.For != ForAnswer && wait.For != ForLimit {
			d.Revision++
		}
	}
	d.answerByWaivers()
	for _, seat := range n.Excuses {
		if !slices.Contains(d.Excused, seat) {
			d.Excused = append(d.Excused, seat)
		}
	}
	d.Refusals = append(d.Refusals, n.Refusals...)
	d.Refusals = d.Refusals[max(len(d.Refusals)-maxRefusals, 0):]
	if n.Decided {
		d.Decision = nil
	}
}

// ask files a question, unless another seat has asked it in the same words.
func (d *Desk) ask(asked Question) {
	q := d.Asked(asked.Text)
	if q == nil {
		id := fmt.Sprint("q", len(d.Questions)+1)
		d.Questions = append(d.Questions, Question{ID: id, Text: asked.Text, Options: asked.Options, Criteria: asked.Criteria})
		q = &d.Questions[len(d.Questions)-1]
	}
	if asked.Blocking && !q.Blocking {
		q.Blocking = true
		d.Revision++
	}
	for _, seat := range asked.AskedBy {
		if !slices.Contains(q.AskedBy, seat) {
			q.AskedBy = append(q.AskedBy, seat)
		}
	}
}

func (d *Desk) find(is func(Question) bool) *Question {
	if i := slices.IndexFunc(d.Questions, is); i >= 0 {
		return &d.Questions[i]
	}
	return nil
}

// Question returns the question with that id, or nil.
func (d *Desk) Question(id string) *Question {
	return d.find(func(q Question) bool { return q.ID == id })
}

// Asked returns the question with those words, or nil.
func (d *Desk) Asked(words string) *Question {
	return d.find(func(q Question) bool { return strings.EqualFold(q.Text, words) })
}

// OpenQuestions lists those that have no answer.
func OpenQuestions(questions []Question) []Question {
	return slices.DeleteFunc(slices.Clone(questions), func(q Question) bool { return q.Answer != nil })
}

// Answers lists what the user has answered in this run.
func (d *Desk) Answers() []Exchange {
	var answers []Exchange
	for _, q := range d.Questions {
		if q.Answer != nil {
			answers = append(answers, Exchange{ID: q.ID, Question: q.Text, Answer: *q.Answer})
		}
	}
	return answers
}

// CheckText refuses a text from the user that is empty or too long.
func CheckText(what, words string) error {
	if strings.TrimSpace(words) == "" {
		return fmt.Errorf("the %s has no text", what)
	}
	return CheckLength(what, words)
}

// CheckLength holds a text from the user to what a history can keep.
func CheckLength(what, words string) error {
	if len(words) > MaxSignalText {
		return fmt.Errorf("the %s is longer than %d KB; give long texts to a run with --input", what, MaxSignalText>>10)
	}
	return nil
}

// CheckAnswer says why an answer cannot be taken, if it cannot. The same answer twice is no fault.
func (d *Desk) CheckAnswer(a AnswerQuestion) error {
	switch q := d.Question(a.Question); {
	case q == nil:
		return fmt.Errorf("the run has no question %q", a.Question)
	case q.Answer != nil && *q.Answer != a.Text:
		return fmt.Errorf("%s has been answered already", q.ID)
	default:
		return CheckText("answer", a.Text)
	}
}

// Answer takes an answer that CheckAnswer has passed, and frees the seats that wait for it.
func (d *Desk) Answer(a AnswerQuestion) {
	if q := d.Question(a.Question); q.Answer == nil {
		q.Answer = &a.Text
		d.release(func(w Wait) bool { return w.Question == q.ID })
	}
}

func (d *Desk) release(over func(Wait) bool) {
	d.Waits = slices.DeleteFunc(d.Waits, over)
	d.Revision++
}

// CheckDecision refuses an approval or a rejection that nothing waits for.
func (d *Desk) CheckDecision() error {
	if !slices.ContainsFunc(d.Waits, func(w Wait) bool { return w.For == ForApproval }) {
		return errors.New("the run is not waiting for an approval")
	}
	return nil
}

// Decide hands the user's word to the planner.
func (d *Desk) Decide(decision Decision) {
	d.Decision = &decision
	d.RejectedBytes += Size(decision.Reason)
	d.release(func(w Wait) bool { return w.For == ForApproval })
}

// Waive adds a waiver, in place of an earlier one of the same thing.
func (d *Desk) Waive(w Waive) {
	d.Waivers = append(slices.DeleteFunc(d.Waivers, w.Same), w.Waiver)
	d.Revision++
	d.answerByWaivers()
}

// Same reports whether two waivers are of one thing.
func (w Waiver) Same(other Waiver) bool { return w.ID == other.ID && w.Stage == other.Stage }

// answerByWaivers answers each awaited question about criteria that are all waived by now.
func (d *Desk) answerByWaivers() {
	for _, wait := range slices.Clone(d.Waits) {
		q := d.Question(wait.Question)
		if q == nil || len(q.Criteria) == 0 {
			continue
		}
		var reasons []string
		for _, id := range q.Criteria {
			if waiver, waived := Waived(d.Waivers, wait.Stage, id); waived {
				reasons = append(reasons, fmt.Sprintf("I waive %s: %s", id, waiver.Reason))
			}
		}
		if len(reasons) == len(q.Criteria) {
			// The waivers have the reasons in full.
			d.Answer(AnswerQuestion{Question: q.ID, Text: text.Clip(strings.Join(reasons, "\n"), ShortText)})
		}
	}
}

// Pause holds new work back: the whole run's, or one stage's, whose checkout then goes to the user.
func (d *Desk) Pause(p Pause) {
	switch {
	case p.Stage == "" && !d.Paused:
		d.Paused = true
		d.Revision++
	case p.Stage != "" && !slices.Contains(d.Held, p.Stage):
		d.Held = append(d.Held, p.Stage)
		d.release(func(w Wait) bool { return w.Stage == p.Stage && w.For == ForSetup })
	}
}

// Resume lifts every pause, and has whatever waits for something that the user could fix try again.
func (d *Desk) Resume(r Resume) {
	d.Post(Notice{Excuses: r.Without})
	for _, seat := range r.Without {
		if !slices.Contains(d.LeftOut, seat) {
			d.LeftOut = append(d.LeftOut, seat)
		}
	}
	if d.Budget, d.MaxTurns = d.Budget.Raised(r), cmp.Or(r.MaxTurns, d.MaxTurns); r.Message != "" {
		d.Tell(Message{Text: r.Message})
	}
	over := func(w Wait) bool {
		return w.For != ForAnswer && w.For != ForApproval || slices.Contains(r.Without, w.Worker)
	}
	if d.Paused || len(d.Held) > 0 || slices.ContainsFunc(d.Waits, over) {
		d.Paused, d.Held = false, nil
		d.release(over)
	}
}

// CheckMessage keeps the messages that wait within what a workflow can carry over.
func (d *Desk) CheckMessage(m Message) error {
	if len(strings.Join(d.Messages, "\n"))+len(m.Text) > MaxKeptBytes {
		return errors.New("too many messages are waiting for the next turn")
	}
	return CheckText("message", m.Text)
}

// Tell keeps a message for the next turn.
func (d *Desk) Tell(m Message) {
	d.Messages = append(d.Messages, m.Text)
	d.release(d.awaitsVerdict)
}

// Amend keeps an amendment for the end of the current step. What waited for approval is no longer what is asked for.
func (d *Desk) Amend(a Amend) {
	d.Amendments = append(d.Amendments, a)
	d.release(d.awaitsVerdict)
}

// awaitsVerdict reports whether a wait is for the user's word on finished work.
func (d *Desk) awaitsVerdict(w Wait) bool {
	q := d.Question(w.Question)
	return w.For == ForApproval || q != nil && len(q.Criteria) > 0
}
