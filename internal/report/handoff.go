package report

import (
	"fmt"
	"regexp"

	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

var plainURL = regexp.MustCompile(`^https?://[\w.:/-]+$`)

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
	case h.Held:
		d.held(r)
	case h.Revises() && h.Revision.Head != "":
		d.revision(r)
	case h.URL != "":
		d.add("Pushed " + route + ". The pull request is " + link(h.URL))
	case h.Left != "":
		d.add("Pushed " + route + ". No pull request was opened, since " + inline(h.Left) + ". " +
			"Left to do: open one with the title and body in " + code(h.File) + ".")
	case h.Pushed:
		d.add("Pushed " + route + ".")
	case h.Drafted && !r.State.Closed():
		d.add(fmt.Sprintf("%s pushes %s, and opens this pull request if the remote is on a forge. You can edit %s first.",
			code("synod approve "+r.ID), route, code(h.File)), codeBlock(h.Text))
	default:
		d.add("Nothing is pushed.")
	}
}
