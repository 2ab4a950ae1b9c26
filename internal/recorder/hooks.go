package recorder

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/text"
)

// hookNotes say which files the commit hooks have rewritten. They are for the user and for the executor.
func hookNotes(b *build.State) []string {
	var hooks, notes []string
	for _, edit := range b.HookEdits {
		hooks = text.Union(hooks, []string{edit.Hook})
	}
	place := ""
	if b.Stage != "" {
		place = " in stage " + b.Stage
	}
	for _, hook := range hooks {
		name := strings.TrimPrefix(hook, build.HookPrefix)
		if kept := editedBy(b, hook, true); len(kept) > 0 {
			notes = append(notes, fmt.Sprintf("The %s hook rewrote %s%s. Its edits went into the commit, "+
				"which was then checked again.", name, paths(kept), place))
		}
		if dropped := editedBy(b, hook, false); len(dropped) > 0 {
			notes = append(notes, fmt.Sprintf("The %s hook made edits to %s%s that were not kept: it does not stop "+
				"editing, or the edits are to protected files or undo all the work.", name, paths(dropped), place))
		}
	}
	return notes
}

func editedBy(b *build.State, hook string, kept bool) []string {
	var edited []string
	for _, edit := range b.HookEdits {
		if edit.Hook == hook && edit.Kept == kept {
			edited = append(edited, edit.Path)
		}
	}
	return edited
}
