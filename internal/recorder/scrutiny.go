package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// This file says how hard a finding was tested, which its status alone does not.

// challenged reports whether a vote on the case has counted. The calling agent's vote on its own finding is no
// challenge, since it has only one conversation.
func (t *Texts) challenged(c analysis.Case) bool {
	raisers := consensus.Raisers(c)
	return slices.ContainsFunc(c.Ballots, func(b analysis.Ballot) bool {
		seat, _ := t.Spec.Seats.Named(b.Call.Worker)
		ownConversation := seat.Runner == run.RunnerNative && slices.Contains(raisers, seat.Name)
		return b.Counts() && !ownConversation
	})
}

// models counts the different models whose position is that the case holds.
func (t *Texts) models(c analysis.Case) int {
	var seats run.Seats
	for _, position := range consensus.Side(c, run.Confirm) {
		seats = append(seats, t.holder(c, position))
	}
	return seats.Models()
}

// holder is the agent that took a position, which is the seat's fallback if that had taken over by then.
func (t *Texts) holder(c analysis.Case, position consensus.Position) run.Seat {
	isSource := func(call run.CallKey) bool { return call == position.Vote }
	if position.Vote == (run.CallKey{}) {
		i := slices.IndexFunc(c.Members, func(claim analysis.Claim) bool { return claim.Worker == position.Worker })
		isSource = func(call run.CallKey) bool {
			raises := call.Kind.Analyses() || call.Kind == run.KindReverify
			return raises && call.Worker == position.Worker && call.Round == c.Members[i].Round
		}
	}
	for _, attempt := range slices.Backward(t.Progress.Attempts) {
		if attempt.Code == "" && isSource(attempt.Key) {
			return t.seatOf(attempt)
		}
	}
	seat, _ := t.Spec.Seats.Named(position.Worker)
	return seat
}

// challengeNotes name the findings that would read as checked, and those that came too late for a vote.
func challengeNotes(r *record.Record) []string {
	if !r.State.Settled() || r.RunType().Builds() {
		return nil
	}
	var agreed, late []string
	for _, f := range r.Findings {
		switch {
		case !f.Unchallenged():
		case f.Status == run.Confirmed:
			agreed = append(agreed, f.ID)
		case f.Corrects != "" && len(f.Votes) == 0:
			late = append(late, f.ID)
		}
	}
	var notes []string
	note := func(format string, ids []string) {
		if len(ids) > 0 {
			named := strings.Join(ids[:min(len(ids), maxNamedPaths)], " ")
			command := fmt.Sprintf(" `synod reverify %s %s` asks for votes.", r.ID, named)
			notes = append(notes, fmt.Sprintf(format, text.Count(len(ids), "finding"))+command)
		}
	}
	note("Agreement alone confirms %s: several seats raised the same, and no vote on it counted.", agreed)
	note("Voters raised %s in place of others, and nobody has voted on that.", late)
	return notes
}
