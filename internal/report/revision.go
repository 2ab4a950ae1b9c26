package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// revisionRoom bounds each list of a revision's text, since a description has to take many revisions.
const revisionRoom = 4000

// Revision is what a revision adds to its pull request's description. Like Proposal, it holds no command's output.
func Revision(r *record.Record) string {
	p := newProposal(r)
	var d document
	d.add("### Revised in "+commitCode(r.Commit), bullets(r.Handoff.Subjects.Own, p.inline))
	d.add("The task was: " + p.inline(r.Plan.Summary))
	if sync := r.Handoff.Revision.Sync; sync != nil && len(sync.Conflicts) > 0 {
		d.add("An agent resolved the conflicts in " + p.inline(text.Capped(sync.Conflicts, 10)) + ".")
	}
	met := without(r.Criteria, func(c build.Criterion) bool { return !isSatisfied(c) })
	d.add(fmt.Sprintf("The whole pull request was verified again, and an agent found %d of its %d criteria met.",
		len(met), len(r.Criteria)))
	d.add(p.fitted(proposal.caveats, revisionRoom), p.fitted(proposal.proofs, revisionRoom))
	return withoutQuickActions(d.String())
}

// RevisionReply tells a thread what became of the criterion that was made of its comment. Unless a vote has confirmed
// the comment, it may have asked for nothing, so the reply claims no change.
func RevisionReply(r *record.Record, criterion string, confirmed bool) string {
	p := newProposal(r)
	i := slices.IndexFunc(r.Criteria, func(c build.Criterion) bool { return c.ID == criterion })
	if i < 0 || !isSatisfied(r.Criteria[i]) {
		reply := "Commit " + commitCode(r.Commit) + " is pushed, but it is not verified to do what this asks."
		if i >= 0 && r.Criteria[i].Waiver != "" {
			reply += " That was waived: " + p.inline(r.Criteria[i].Waiver)
		}
		return reply
	}
	reply := "As of %s, nothing is left to do for this. An agent that did not write the commit has checked that."
	if confirmed {
		reply = "Addressed in %s. An agent that did not write it has checked that."
	}
	reply = fmt.Sprintf(reply, commitCode(r.Commit))
	for _, a := range r.Criteria[i].Assessments {
		if a.Status == run.RuleSatisfied {
			return strings.TrimSpace(reply + " " + p.inline(a.Reason))
		}
	}
	return reply
}

// held says why verified work was not pushed, and how to go on.
func (d *document) held(r *record.Record) {
	h := r.Handoff
	for _, receipt := range h.MergeReceipts {
		if !receipt.Passed() && receipt.Waiver == "" {
			d.add(fmt.Sprintf("On the merge with %s, the check %s %s:", code(h.Base), code(receipt.Check),
				inline(CheckOutcome(receipt))), codeBlock("$ "+receipt.Command+"\n"+receipt.Output))
		}
	}
	d.add(fmt.Sprintf("Nothing is pushed, since the work does not pass with %s as that stands now. "+
		"%s merges the base into this work, verifies the result, and then offers the push again.",
		code(h.Base), code(r.SyncCommand())))
}

// revision says how far the push of a revision has come, if it adds to a branch that the remote has.
func (d *document) revision(r *record.Record) {
	h := r.Handoff
	route := fmt.Sprintf("%s onto %s of %s on %s",
		commitCode(r.Commit), commitCode(h.Revision.Head), code(h.Branch), code(h.Remote))
	switch {
	case h.Pushed:
		d.add("Pushed " + route + ".")
	case h.Drafted && !r.State.Closed() && h.Revision.Pull == nil:
		d.add(fmt.Sprintf("%s pushes %s.", code("synod approve "+r.ID), route), codeBlock(h.Text))
	case h.Drafted && !r.State.Closed():
		d.add(fmt.Sprintf("%s pushes %s, and adds this to the description. You can edit %s first.",
			code("synod approve "+r.ID), route, code(h.File)), codeBlock(h.Text))
	default:
		d.add("Nothing is pushed.")
	}
	if h.Left != "" {
		d.add("No description was updated, since " + inline(h.Left) + ". The text for it is in " + code(h.File) + ".")
	}
	if h.Revision.URL != "" {
		d.add("The pull request is " + link(h.Revision.URL))
	}
}
