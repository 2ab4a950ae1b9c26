package client

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// This file finds the finding that a question is about.

// OpenForFinding opens the run in which to ask about a finding, given by the start of its id. Unless a run is named,
// that is the latest of this repository which has ended and has judged the finding itself, or else the latest that
// lists it. The caller closes the run.
func (c Client) OpenForFinding(ctx context.Context, name, prefix string) (*Run, error) {
	if name != "" {
		return c.Open(ctx, name)
	}
	source, err := c.Discover(ctx)
	if err != nil {
		return nil, err
	}
	records, err := c.Records()
	if err != nil {
		return nil, err
	}
	records = RecordsOf(records, source.Repository)
	latest, err := FindingHere(records, prefix)
	if err != nil {
		return nil, err
	}
	records = slices.DeleteFunc(records, func(r *record.Record) bool { return len(r.FindingsLike(latest.ID)) == 0 })
	judged := slices.IndexFunc(records, func(r *record.Record) bool {
		s, err := subjectOf(r, latest.ID)
		return err == nil && r.State.Closed() && !s.remembered
	})
	return c.Open(ctx, records[max(judged, 0)].ID)
}

// subject is a finding of any kind, as a question needs it.
type subject struct {
	analysis.Finding
	// remembered means that the run has it from an earlier review, and has not judged it.
	remembered bool
	// stage, base and commit are those of the work in which a verifier has found it.
	stage, base, commit string
}

func subjectOf(r *record.Record, prefix string) (subject, error) {
	found, statement, err := FirstFinding([]*record.Record{r}, prefix)
	if err != nil {
		return subject{}, err
	}
	if found == nil {
		return subject{}, fault.Usage("run %s has no finding %q", r.ID, prefix).Next("see the ids in `synod report %s`", r.ID)
	}
	for _, f := range r.Findings {
		if f.ID == statement.ID {
			return subject{Finding: f, remembered: f.KeptFrom != ""}, nil
		}
	}
	s := subject{Finding: analysis.Finding{Statement: statement}}
	if r.RunType().Builds() {
		s.placeInWork(r)
	} else {
		s.remembered = true
	}
	return s, nil
}

// placeInWork says which verifier has raised the finding, and on which commit.
func (s *subject) placeInWork(r *record.Record) {
	raisedAmong := func(members []run.Member) bool {
		i := slices.IndexFunc(members, func(m run.Member) bool { return m.ID == s.ID })
		if i >= 0 {
			s.RaisedBy = []string{members[i].Worker}
		}
		return i >= 0
	}
	s.base, s.commit = r.Base, r.Commit
	if r.Verification != nil && raisedAmong(r.Verification.Findings) {
		s.commit = cmp.Or(r.Verification.Commit, r.Commit)
		return
	}
	for _, stage := range r.Stages {
		if raisedAmong(stage.Findings) {
			s.stage, s.base, s.commit = stage.ID, stage.Base, stage.Commit
			return
		}
	}
	s.RaisedBy = r.Seats.In(run.Auditor).Names()
}

// raisedIn reports whether an answer has the finding, or one of those that were merged into it.
func (s subject) raisedIn(answer agent.Answer) bool {
	return slices.ContainsFunc(answer.Findings, func(raised run.Statement) bool {
		merged := slices.ContainsFunc(s.Members, func(m run.Member) bool { return m.ID == raised.ID })
		// A finding that an earlier review had keeps the id that it got there.
		return merged || raised.ID == s.ID || raised.Words() == s.Words()
	})
}

func (s subject) votedOnIn(answer agent.Answer) bool {
	return slices.ContainsFunc(answer.Votes, func(vote run.Opinion) bool { return vote.ID == s.ID })
}

// seatFor returns the seat with that name or, without one, the seat that knows the finding best: one that has raised
// it, or else confirmed it, or else voted on it. The calling agent is no seat that synod could start.
func (s subject) seatFor(seats run.Seats, leftOut []string, name string) (run.Seat, error) {
	var startable []string
	for _, seat := range seats {
		if first, _ := seats.Named(seat.Name); first.Runner != run.RunnerNative && !slices.Contains(startable, seat.Name) {
			startable = append(startable, seat.Name)
		}
	}
	if len(startable) == 0 {
		return run.Seat{}, fault.Usage("the run has no seat but the calling agent").Next("ask it in its own conversation")
	}
	if name == "" {
		candidates := slices.DeleteFunc(slices.Concat(s.RaisedBy, s.voters(), startable), func(name string) bool {
			return !slices.Contains(startable, name) || slices.Contains(leftOut, name)
		})
		name = append(candidates, startable[0])[0]
	}
	seat, seated := seats.Named(name)
	choices := strings.Join(startable, ", ")
	switch {
	case !seated:
		return seat, fault.Usage("the run has no seat %q", name).Next("choose one of %s", choices)
	case seat.Runner == run.RunnerNative:
		return seat, fault.Usage("%s is the calling agent, which synod cannot start", name).
			Next("ask it in its own conversation, or choose one of %s", choices)
	default:
		return seat, nil
	}
}

// voters lists those who have confirmed the finding before the others.
func (s subject) voters() []string {
	var confirming, others []string
	for _, vote := range s.Votes {
		if vote.Verdict == run.Confirm {
			confirming = append(confirming, vote.Worker)
		} else {
			others = append(others, vote.Worker)
		}
	}
	return append(confirming, others...)
}
