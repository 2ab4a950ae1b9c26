package client

import (
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// conversationAbout returns the last call of the conversation in which a seat has dealt with a finding: that of its
// last question about it, or else the one in which it raised it, or else the one in which it voted on it.
func conversationAbout(folder store.Folder, current *record.Record, s subject, seat string) (run.CallKey, bool) {
	var calls []run.CallKey
	for _, d := range slices.Backward(current.Dispatches) {
		if d.Worker == seat && store.Exists(folder.Call(d.CallKey, store.ResultFile)) {
			calls = append(calls, d.CallKey)
		}
	}
	// A file that cannot be read only means a new conversation.
	answer := func(call run.CallKey) agent.Answer {
		stored, _ := store.ReadOptional[agent.Answer](folder.Call(call, store.AnswerFile))
		return stored
	}
	session := func(call run.CallKey) string {
		transcript, _ := store.ReadOptional[provider.Transcript](folder.Call(call, store.ResultFile))
		return transcript.Session
	}
	askedIn := func(call run.CallKey) bool {
		itsRound := func(a analysis.Asked) bool { return a.Number == call.Round }
		return call.Kind == run.KindAsk && slices.ContainsFunc(current.AskedAbout(s.ID), itsRound)
	}
	for _, dealtWith := range []func(run.CallKey) bool{
		func(call run.CallKey) bool { return askedIn(call) && session(call) != "" },
		func(call run.CallKey) bool { return s.raisedIn(answer(call)) },
		func(call run.CallKey) bool { return s.votedOnIn(answer(call)) },
	} {
		i := slices.IndexFunc(calls, dealtWith)
		if i < 0 {
			continue
		}
		// Later turns may have continued it, and a CLI may count its usage from the conversation's start.
		own := session(calls[i])
		last := slices.IndexFunc(calls[:i+1], func(call run.CallKey) bool {
			return call == calls[i] || own != "" && session(call) == own
		})
		return calls[last], true
	}
	return run.CallKey{}, false
}
