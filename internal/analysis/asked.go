package analysis

import (
	"time"

	"github.com/synod/synod/internal/run"
)

// AskStatus says how a question about a finding stands.
type AskStatus string

// The statuses of such a question.
const (
	AskPending   AskStatus = "pending"
	AskAnswered  AskStatus = "answered"
	AskFailed    AskStatus = "failed"
	AskCancelled AskStatus = "cancelled"
)

// AskStatuses lists them all.
var AskStatuses = []AskStatus{AskPending, AskAnswered, AskFailed, AskCancelled}

// Asked is a question that the user has put to a seat about a finding, and its answer. Nothing is decided by it.
type Asked struct {
	// Number counts the run's questions from 1. It is the round of the question's calls.
	Number   int       `json:"number"`
	Finding  string    `json:"finding"`
	Worker   string    `json:"worker"`
	Question string    `json:"question"`
	AskedAt  time.Time `json:"askedAt"`
	Status   AskStatus `json:"status"`
	Answer   string    `json:"answer,omitempty"`
	// Evidence has all the answer's quotes, also those that were not found.
	Evidence run.List[run.Evidence] `json:"evidence"`
	// Resumed means that the seat answered in a conversation that it had had before.
	Resumed bool `json:"resumed"`
	// Blind means that none of the seat's tool calls worked.
	Blind bool `json:"blind,omitempty"`
	// Failure says why there is no answer.
	Failure string `json:"failure,omitempty"`
}
