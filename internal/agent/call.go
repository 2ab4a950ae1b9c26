package agent

import (
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// Call is the argument of the activities that carry out one call.
type Call struct {
	Run    string       `json:"run"`
	Key    run.CallKey  `json:"key"`
	Reason ResumeReason `json:"sequel,omitempty"`
	Input  run.Ref      `json:"docket,omitzero"`
	// SetUp means that a reader gets the workshop that has just been set up for it.
	SetUp bool `json:"furnished,omitempty"`
	// Base and Commit are what the call works on, if that is not the run's snapshot.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Substitute takes the place of the roster's seat.
	Substitute *run.Seat `json:"standIn,omitempty"`
	// Allowance is what is left of the budget, and Time of the deadline.
	Allowance run.Amount    `json:"allowance,omitzero"`
	Time      time.Duration `json:"time,omitempty"`
}

// ResumeReason says why a call continues the attempt before it instead of starting afresh.
type ResumeReason string

// The reasons to continue a conversation.
const (
	AfterInvalidAnswer ResumeReason = "repair"
	AfterInterruption  ResumeReason = "interrupted"
	AfterUserAnswer    ResumeReason = "answered"
	// AfterFeedback starts a new attempt at a plan or a stage.
	AfterFeedback ResumeReason = "feedback"
	// AfterTurn starts the next turn of a supervised run.
	AfterTurn ResumeReason = "turn"
	// AfterBlindAnswer follows an answer for which none of the agent's tool calls worked.
	AfterBlindAnswer ResumeReason = "blind"
	// AfterMissingQuotes asks for quotes that can be found.
	AfterMissingQuotes ResumeReason = "quotes"
)

// Reply is an agent's checked answer with the text left out; File holds that.
type Reply struct {
	Invalid   bool              `json:"invalid,omitempty"`
	File      run.Ref           `json:"file,omitzero"`
	Claims    []analysis.Claim  `json:"claims,omitempty"`
	Questions []run.Question    `json:"questions,omitempty"`
	Groups    [][]string        `json:"groups,omitempty"`
	Ballots   []analysis.Ballot `json:"ballots,omitempty"`
	Review    build.Review      `json:"review,omitzero"`
	Cut       Cut               `json:"cut,omitzero"`
	// Objected means that an invalid answer plainly has a serious finding or a failed criterion.
	Objected bool `json:"objected,omitempty"`
	// Unquoted means that something in it that matters has no quote that was found.
	Unquoted bool `json:"unquoted,omitempty"`
	// Draft is a plan, and Problems counts what is wrong with its graph.
	Draft    run.Ref          `json:"draft,omitzero"`
	Problems int              `json:"problems,omitempty"`
	Done     bool             `json:"done,omitempty"`
	Advice   supervise.Advice `json:"advice,omitempty"`
}
