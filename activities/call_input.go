package activities

import (
	"context"

	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// CallSubject says what a call is to be about.
type CallSubject struct {
	Kind run.Kind
	// Cases and Note are for a vote or a proof.
	Cases []string
	Note  string
	// Proof is set for a vote that is on a case's proof, and not on the case.
	Proof run.Ref
}

// CallInputRequest is the argument of WriteCallInput.
type CallInputRequest struct {
	State
	CallSubject
}

// WriteCallInput writes down what a call is about.
func (a *Activities) WriteCallInput(_ context.Context, in CallInputRequest) (run.Ref, error) {
	if ask := in.Progress.Ask; ask != nil { // the command that asked has written it
		return ask.Input, nil
	}
	texts, err := recorder.View(a.Home.Run(in.Run), in.Part, in.Progress)
	if err != nil {
		return run.Ref{}, err
	}
	input := texts.CallInput(in.Kind, in.Cases, in.Note)
	if in.Proof.Path != "" {
		texts.AddProofToJudge(&input, in.Proof)
	}
	if err := texts.Err(); err != nil {
		return run.Ref{}, err
	}
	return store.PutByContent(texts.Folder, store.CallInputsDir, input)
}
