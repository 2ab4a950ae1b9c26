package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

var plainURL = regexp.MustCompile(`^https?://[\w.:/-]+$`)

// Proposal is a pull request's title, on the first line, and its body.
// It holds no command's output, which could hold a secret.
func Proposal(r *record.Record, template string) string {
	var d document
	var titles []string
	brief, _, _ := strings.Cut(r.Brief, "\n")
	d.add(prose(r.Plan.Summary))
	for _, s := range r.Stages {
		if !slices.Contains(r.Handoff.Stages, s.ID) {
			continue
		}
		titles = append(titles, cmp.Or(s.Title, s.ID))
		d.add("### "+inline(titles[len(titles)-1]), bullets(s.Criteria, criterionVerdict))
		if r.Verification != nil && r.Verification.Commit == s.Commit && len(r.Handoff.Stages) == 1 {
			s.Receipts, s.Suspects = nil, nil // the final verification lists the same
		}
		d.add(proofs(s.Receipts), testProofLine(s.Proof))
		d.acceptanceFacts(s.Acceptance)
		d.outOfPlan(s.OutOfPlan)
		d.suspects(s.Suspects)
		d.list("The verifiers' findings:", bullets(s.Findings, titled))
	}
	if v := r.Verification; v != nil {
		d.add(fmt.Sprintf("### Final verification of %s: %s", commitCode(v.Commit), v.Verdict))
		d.add(inline(v.Reason), proofs(finalReceipts(r)))
		d.suspects(v.Suspects)
		d.list("The verifiers' findings:", bullets(v.Findings, titled))
	}
	d.list("### Earlier rejections", bullets(verdictsOnHandoff(r), rejectionSummary))
	title := strings.Join(titles, "; ")
	if len(titles) == len(r.Stages) && len(titles) > 1 {
		title = cmp.Or(brief, title)
	}
	body := strings.TrimSuffix(clip(d.String(), forge.MaxBody), "\n") + "\n"
	return strings.TrimSpace(text.Clip(text.Line(title), 120)+"\n\n"+body+"\n"+template) + "\n"
}

func criterionVerdict(c build.Criterion) string {
	return inline(waived(capital(string(c.Status))+": "+c.Text, c.Waiver))
}

func titled(m run.Member) string {
	return fmt.Sprintf("**%s**: %s", m.Severity, inline(m.Title+places(m.Evidence)))
}

func waived(line, reason string) string {
	if reason == "" {
		return line
	}
	return line + ", waived: " + reason
}

func proofs(receipts []run.Receipt) string {
	return bullets(receipts, func(r run.Receipt) string {
		outcome := inline(waived(CheckOutcome(r), r.Waiver))
		return fmt.Sprintf("%s on %s: %s", code(cmp.Or(hookName(r), r.Command)), commitCode(r.Commit), outcome)
	})
}

// hookName replaces a hook's command, which is a path on the user's machine.
func hookName(r run.Receipt) string {
	if strings.HasPrefix(r.Check, build.HookPrefix) {
		return r.Check
	}
	return ""
}

// link leaves the address that the forge gave for GitHub to link, unless it could be more than that.
func link(address string) string {
	if plainURL.MatchString(address) {
		return address
	}
	return code(address)
}

func (d *document) handoff(r *record.Record) {
	h := r.Handoff
	d.add("## Handoff")
	if len(h.Conflicts) > 0 {
		d.add(inline("It conflicts with " + h.Base + " as that stands now, in " + text.Capped(h.Conflicts, 10) + "."))
	}
	route := fmt.Sprintf("%s to %s, for %s", code(h.Branch), code(h.Remote), code(h.Base))
	switch {
	case h.URL != "":
		d.add("Pushed " + route + ". The pull request is " + link(h.URL))
	case h.Left != "":
		d.add("Pushed " + route + ". No pull request was opened, since " + inline(h.Left) + ". " +
			"Left to do: open one with the title and body in " + code(h.File) + ".")
	case h.Pushed:
		d.add("Pushed " + route + ".")
	case h.Drafted && !r.State.Closed():
		d.add(fmt.Sprintf("%s pushes %s, and opens this pull request. You can edit %s first.",
			code("synod approve "+r.ID), route, code(h.File)), codeBlock(h.Text))
	default:
		d.add("Nothing is pushed.")
	}
}
