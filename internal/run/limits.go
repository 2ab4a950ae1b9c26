package run

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Temporal takes no payload over 2 MB, and ends a workflow at 50 MB or 51,200 events. These limits keep a run within
// that, and docs/limits.md states them. A total counts bytes of JSON, in which some characters take six.
const (
	// MaxPayload bounds any one thing that enters a history.
	MaxPayload = 1792 << 10
	// A workflow ends its run at these, while there is still room to close it.
	MaxHistoryBytes  = 40 << 20
	MaxHistoryEvents = 45_000

	// MaxSeats bounds the roster, and MaxName a seat as it is written, a task's key or an id.
	MaxSeats = 32
	MaxName  = 1 << 10
	// MaxIDBytes bounds the ids of a run's checks and rules together.
	MaxIDBytes = 64 << 10

	// MaxFindings bounds one answer. The seats that analyse share MaxRunFindings.
	MaxFindings    = 1000
	MaxRunFindings = 4000
	// These bound the questions of one answer, and one question with its options.
	MaxQuestions    = 20
	MaxQuestionSize = 8 << 10
	// These bound a run's questions. Those that do not block get half, so that they cannot crowd the others out.
	MaxRunQuestions     = 200
	MaxRunQuestionBytes = 256 << 10

	// MaxSignalText bounds one text of the user's, and MaxSignal all of one signal.
	MaxSignalText = 64 << 10
	MaxSignal     = 512 << 10
	// MaxKeptBytes bounds each kind of text that a run keeps of the user's: answers, waivers, messages and so on.
	MaxKeptBytes = 256 << 10
	// ShortText is the size up to which an answer or a reason is always taken, so that a run can always go on.
	ShortText = 512
	// MaxQueued bounds the rounds of votes, or the amendments, that wait for their turn.
	MaxQueued = 10

	// MaxNumber bounds any count or amount, so that no sum of them overflows.
	MaxNumber = 1_000_000_000_000
	// MaxDuration keeps a timer's end within the dates that Temporal can store.
	MaxDuration = 1_000_000 * time.Hour

	maxRefusals = 50
	maxRemarks  = 100
)

// Size is the number of bytes that a value takes in a history.
//
//workflowcheck:ignore The same value always has the same JSON.
func Size[T any](value T) int {
	data, _ := json.Marshal(value) // plain data, whose numbers were checked as they came in
	return len(data)
}

// ValidAmount reports whether a number is from zero to MaxNumber. NaN is not.
func ValidAmount[T int | int64 | float64](n T) bool { return n >= 0 && n <= MaxNumber }

// Storable brings a time that a provider names within what JSON and a timer can hold.
func Storable(named, now time.Time) time.Time {
	switch {
	case named.IsZero():
		return named
	case named.Sub(now) > MaxDuration:
		return now.Add(MaxDuration).UTC()
	case now.Sub(named) > MaxDuration:
		return now.Add(-MaxDuration).UTC()
	default:
		return named.UTC()
	}
}

// FindingsPerAnswer is the most findings that a call of this kind can raise.
func (s Seats) FindingsPerAnswer(kind Kind) int {
	analysers := len(s.In(Worker)) + len(s.In(Critic))
	if !kind.Analyses() || analysers == 0 {
		return MaxFindings
	}
	return min(MaxFindings, MaxRunFindings/analysers)
}

// Excess is the part of an answer that was past the limits. It stays in the answer's file, and nobody acts on it.
type Excess struct {
	Findings  []Statement `json:"findings,omitempty"`
	Questions []Question  `json:"questions,omitempty"`
}

// Cut counts what a limit has kept out of a run.
type Cut struct {
	Findings  int `json:"findings,omitempty"`
	Questions int `json:"questions,omitempty"`
	// Blocking means that the agent could not go on without one of those questions.
	Blocking bool `json:"blocking,omitempty"`
}

// Cut counts the excess.
func (e Excess) Cut() Cut {
	blocking := slices.ContainsFunc(e.Questions, func(q Question) bool { return q.Blocking })
	return Cut{Findings: len(e.Findings), Questions: len(e.Questions), Blocking: blocking}
}

// WithRoom returns the questions for which the run has room. One that it has already needs none,
// and one about criteria is synod's own, without which the run could not go on.
func (d *Desk) WithRoom(asked []Question) []Question {
	count, size := len(d.Questions), 0
	for _, q := range d.Questions {
		size += q.size()
	}
	var admitted []Question
	for _, q := range asked {
		if d.Asked(q.Text) != nil || len(q.Criteria) > 0 {
			admitted = append(admitted, q)
			continue
		}
		maxCount, maxSize := MaxRunQuestions, MaxRunQuestionBytes
		if !q.Blocking {
			maxCount, maxSize = maxCount/2, maxSize/2
		}
		if count < maxCount && size+q.size() <= maxSize {
			admitted = append(admitted, q)
			count, size = count+1, size+q.size()
		}
	}
	return admitted
}

func (q Question) size() int { return Size(q.Text) + Size(q.Options) }

// Remark adds a note for the report, unless it has many already.
func (p *Progress) Remark(format string, args ...any) {
	switch {
	case len(p.Remarks) < maxRemarks:
		p.Remarks = append(p.Remarks, fmt.Sprintf(format, args...))
	case len(p.Remarks) == maxRemarks:
		p.Remarks = append(p.Remarks, "Further notes of this kind are left out.")
	}
}
