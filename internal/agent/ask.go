package agent

import "github.com/synod/synod/internal/analysis"

// AskInput is the part of a CallInput that `synod ask` adds. The finding is in the CallInput itself.
type AskInput struct {
	Question string `json:"question"`
	// Seat is the one that is asked. It tells an agent in a new conversation which of the votes were its seat's.
	Seat     string          `json:"seat"`
	RaisedBy []string        `json:"raisedBy,omitempty"`
	Votes    []analysis.Vote `json:"votes,omitempty"`
	// Earlier are the questions about the same finding that some seat has answered, the oldest first.
	Earlier []analysis.Asked `json:"earlier,omitempty"`
}
