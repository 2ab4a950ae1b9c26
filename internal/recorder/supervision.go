package recorder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Journal is what a supervised run remembers. It starts with what the task has ruled out.
func (t *Texts) Journal() run.Journal {
	if t.Progress.Supervision.Journal.Path == "" {
		return run.Journal{RuledOut: slices.Clone(t.Spec.RuledOut)}
	}
	return read[run.Journal](t, t.Progress.Supervision.Journal)
}

func (t *Texts) contract() run.Contract {
	return read[run.Contract](t, t.Progress.Supervision.Contract)
}

// Archive is the past as the record shows it.
func (t *Texts) Archive(past run.Past) (archive run.Archive) {
	for _, attempt := range past.Attempts {
		archive.Dispatches = append(archive.Dispatches, t.dispatch(attempt))
	}
	for _, receipt := range past.Receipts {
		archive.Receipts = append(archive.Receipts, read[run.Receipt](t, receipt))
	}
	return archive
}

// supervise completes the docket of a turn, an opinion or an audit.
func (t *Texts) supervise(docket *run.Docket, kind run.Kind) {
	watch, build, journal := t.Progress.Supervision, t.Progress.Build, t.Journal()
	docket.Brief, docket.RuledOut = t.contract().Objective, nil
	docket.Objective, docket.Turn = docket.Brief, build.Attempts
	if kind != run.KindVerify && build.Reason != "" && len(build.Receipts)+len(build.Reviews) == 0 {
		docket.Feedback = append(docket.Feedback, "When the work was last put forward as done, this was unmet: "+build.Reason)
	}
	for _, f := range journal.Findings {
		item := f.Item()
		if f.Status == run.FateDisputed {
			item.Against = &run.Argument{Reason: f.Reason, Evidence: run.Citations(f.CounterEvidence)}
		}
		switch {
		case f.Status == run.FateFixed:
		case kind == run.KindVerify:
			docket.Findings = append(docket.Findings, item)
		case f.Stands():
			docket.Findings = append(docket.Findings, item)
			docket.Feedback = append(docket.Feedback, fmt.Sprintf("Finding %s is %s: %s", f.ID, f.Status, f.Describe()))
		}
	}
	switch kind {
	case run.KindExecute:
		docket.Amended, docket.Messages, docket.Carry, docket.RuledOut = watch.Amended, watch.Told, journal.Carry, journal.RuledOut
	case run.KindVerify:
		docket.Messages = t.allMessages(journal)
	case run.KindOpinion:
		docket.Messages = t.allMessages(journal)
		docket.LastTurn = &run.Turn{Number: build.Attempts, Summary: t.answers[watch.Last].Summary, Changed: t.audit(watch.Last).Changed}
	}
}

// allMessages lists what the user has said in the run, whether or not a turn has had it yet.
func (t *Texts) allMessages(journal run.Journal) []string {
	var messages []string
	for _, delivered := range journal.Messages {
		messages = append(messages, delivered.Text)
	}
	return append(messages, t.Progress.Messages...)
}

func (t *Texts) addSupervision(r *run.Record) {
	progress := t.Progress
	r.Criteria, r.Supervision = t.criteria(&progress.Build), &run.SupervisionRecord{
		Contract: t.contract(), ContractSHA256: progress.Supervision.Contract.Digest, Turns: progress.Build.Attempts,
		MaxTurns: cmp.Or(progress.MaxTurns, t.Spec.Policy.MaxTurns), Grounds: progress.Supervision.Grounds, Reason: progress.Build.Reason,
		Journal: t.Journal(), Undelivered: progress.Messages, Adopted: t.Spec.Works.Adopted,
		Suspects: read[[]string](t, progress.Build.Suspects), Summaries: t.executorSummaries(""),
	}
}

func supervisionSummary(s *run.SupervisionRecord) string {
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

func (t *Texts) supervisionNotes(r *run.Record) (notes []string) {
	if r.Supervision == nil {
		return nil
	}
	if r.WaitingFor == run.ForApproval {
		notes = append(notes, fmt.Sprintf("No check proves the work, and an audit alone certifies nothing. Read it with `synod diff %s`, then approve or reject it.", r.ID))
	}
	if r.Supervision.Grounds == run.ByChecksOnly {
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
