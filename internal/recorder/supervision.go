package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

// Journal is what a supervised run remembers. It starts with what the task has ruled out.
func (t *Texts) Journal() supervise.Journal {
	if t.Progress.Supervision.Journal.Path == "" {
		return supervise.Journal{RuledOut: slices.Clone(t.Spec.RuledOut)}
	}
	return read[supervise.Journal](t, t.Progress.Supervision.Journal)
}

func (t *Texts) contract() supervise.Contract {
	return read[supervise.Contract](t, t.Progress.Supervision.Contract)
}

// Archive is the past as the record shows it.
func (t *Texts) Archive(past state.Past) (archive record.Archive) {
	for _, attempt := range past.Attempts {
		archive.Dispatches = append(archive.Dispatches, t.dispatch(attempt))
	}
	for _, receipt := range past.Receipts {
		archive.Receipts = append(archive.Receipts, read[run.Receipt](t, receipt))
	}
	return archive
}

// addTurnInput completes the input of a turn, an opinion or an audit.
func (t *Texts) addTurnInput(input *agent.CallInput, kind run.Kind) {
	watch, build := t.Progress.Supervision, t.Progress.Build
	journal := t.Journal()
	input.Brief = t.contract().Objective
	input.Objective = input.Brief
	input.Turn = build.Attempts
	input.RuledOut = nil
	if kind != run.KindVerify && build.Reason != "" && len(build.Receipts)+len(build.Reviews) == 0 {
		input.Feedback = append(input.Feedback, "When the work was last put forward as done, this was unmet: "+build.Reason)
	}
	for _, f := range journal.Findings {
		item := f.Item()
		if f.Status == supervise.FindingDisputed {
			item.Against = &run.Argument{Reason: f.Reason, Evidence: run.Citations(f.CounterEvidence)}
		}
		switch {
		case f.Status == supervise.FindingFixed:
		case kind == run.KindVerify:
			input.Findings = append(input.Findings, item)
		case f.Stands():
			input.Findings = append(input.Findings, item)
			input.Feedback = append(input.Feedback, fmt.Sprintf("Finding %s is %s: %s", f.ID, f.Status, f.Describe()))
		}
	}
	switch kind {
	case run.KindExecute:
		input.Amended = watch.Amended
		input.Messages = watch.Told
		input.Carry = journal.Carry
		input.RuledOut = journal.RuledOut
		input.Feedback = slices.Concat(t.meanwhile(), input.Feedback, t.driftFeedback(journal))
		if watch.Reopened {
			input.Messages = append(delivered(journal), watch.Told...)
		}
	case run.KindVerify:
		input.Messages = t.allMessages(journal)
		if t.Progress.Phase == run.PhaseDrift {
			t.addDriftInput(input, journal)
		}
	case run.KindOpinion:
		input.Messages = t.allMessages(journal)
		input.LastTurn = &supervise.Turn{
			Number: build.Attempts, Summary: t.answers[watch.Last].Summary, Changed: t.writeReport(watch.Last).Changed,
		}
	}
}

// allMessages lists what the user has said in the run, whether or not a turn has had it yet.
func (t *Texts) allMessages(journal supervise.Journal) []string {
	return append(delivered(journal), t.Progress.Messages...)
}

func delivered(journal supervise.Journal) []string {
	var messages []string
	for _, message := range journal.Messages {
		messages = append(messages, message.Text)
	}
	return messages
}

// meanwhile tells the executor what has happened to the work since its conversation last saw it.
func (t *Texts) meanwhile() (news []string) {
	watch, earlierTurns := t.Progress.Supervision, t.Progress.Build.Attempts-1
	if watch.Reopened && earlierTurns > 0 {
		words := fmt.Sprintf("The work has had %s in an earlier conversation, and the files hold what it did. "+
			"Go on from there.", text.Count(earlierTurns, "turn"))
		if summaries := t.executorSummaries(""); len(summaries) > 0 {
			words += " Its last words were: " + summaries[len(summaries)-1]
		}
		news = append(news, words)
	}
	if len(watch.Edited) > 0 {
		news = append(news, "The user has edited these files by hand. Read them again, and keep those edits: "+
			strings.Join(watch.Edited, ", "))
	}
	return news
}

func (t *Texts) addSupervision(r *record.Record) {
	progress := t.Progress
	r.Criteria = t.criteria(&progress.Build)
	r.Proof = t.testProof(&progress.Build)
	r.Supervision = &supervise.Record{
		Contract: t.contract(), ContractSHA256: progress.Supervision.Contract.Digest,
		Turns: progress.Build.Attempts, MaxTurns: cmp.Or(progress.MaxTurns, t.Spec.Policy.MaxTurns),
		Grounds: progress.Supervision.Grounds, Reason: progress.Build.Reason,
		Journal: t.Journal(), Undelivered: progress.Messages, Adopted: t.Spec.Build.Adopted,
		Suspects: read[[]string](t, progress.Build.Suspects), Summaries: t.executorSummaries(""),
		Acceptance: t.acceptanceOf(""),
	}
}

func supervisionSummary(s *supervise.Record) string {
	turns := text.Count(s.Turns, "turn")
	switch {
	case s.Grounds != "":
		return fmt.Sprintf("Done after %s, on %s.", turns, s.Grounds)
	case s.Reason != "":
		return fmt.Sprintf("Not done after %s: %s.", turns, s.Reason)
	default:
		return fmt.Sprintf("%s of at most %d so far.", turns, s.MaxTurns)
	}
}

func (t *Texts) supervisionNotes(r *record.Record) (notes []string) {
	if r.Supervision == nil {
		return nil
	}
	if r.EndedShort() {
		notes = append(notes, fmt.Sprintf("`%s` goes on from the run's branch and its notes.", r.ResumeCommand()))
	}
	notes = append(notes, driftNotes(r.Supervision)...)
	if r.WaitingFor == run.ForApproval && r.Phase != run.PhasePublication {
		notes = append(notes, fmt.Sprintf("No check proves the work, and an audit alone certifies nothing. "+
			"Read it with `synod diff %s`, then approve or reject it.", r.ID))
	}
	if r.Supervision.Grounds == supervise.ByChecksOnly {
		notes = append(notes, "Checks only: no auditor has held the work to its criteria.")
	}
	if suspects := r.Supervision.Suspects; len(suspects) > 0 {
		notes = append(notes, fmt.Sprintf("The work changes what the checks rest on. Read it with `synod diff %s`: %s.",
			r.ID, text.Capped(suspects, maxNamedPaths)))
	}
	if len(t.Progress.Amendments) > 0 && !r.State.Closed() {
		notes = append(notes, "Your amendment takes effect when the current step has ended.")
	}
	if n := len(r.Supervision.Undelivered); n > 0 && r.State.Closed() {
		notes = append(notes, fmt.Sprintf("%s of yours came too late for a turn.", text.Count(n, "message")))
	}
	return notes
}
