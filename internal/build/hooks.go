package build

import "slices"

// maxHookEdits bounds the edits of hooks that a build remembers.
const maxHookEdits = 200

// Rewrite is what a commit hook did to the files.
type Rewrite struct {
	Paths []string `json:"paths"`
	// Commit and Tree have the edits. They are empty if the edits were not kept.
	Commit string `json:"commit,omitempty"`
	Tree   string `json:"tree,omitempty"`
}

// HookEdit is a file that a commit hook has rewritten.
type HookEdit struct {
	Hook string `json:"hook"`
	Path string `json:"path"`
	Kept bool   `json:"kept,omitempty"`
}

// NoteHookEdits remembers each of a hook's edits once.
func (b *State) NoteHookEdits(hook string, rewrite Rewrite) {
	for _, path := range rewrite.Paths {
		edit := HookEdit{Hook: hook, Path: path, Kept: rewrite.Commit != ""}
		if len(b.HookEdits) < maxHookEdits && !slices.Contains(b.HookEdits, edit) {
			b.HookEdits = append(b.HookEdits, edit)
		}
	}
}
