package record

import "github.com/synod/synod/internal/run"

const reasonUnread = "its diff did not fit in the prompt, and no agent says that it read it"

// Unseen lists the changed files in the review's scope that no seat was given or could read, and that the base's
// settings do not exclude. A run that is not about a change has none.
func (r *Record) Unseen() []run.Omission {
	if r.Change == nil {
		return nil
	}
	var unseen []run.Omission
	listed := map[string]bool{}
	add := func(o run.Omission) {
		if !listed[o.Path] {
			unseen = append(unseen, o)
		}
		listed[o.Path] = true
	}
	for _, o := range r.Change.Unreadable {
		add(o)
	}
	for _, file := range r.Change.Files {
		if file.Overflow && len(file.ReadBy) == 0 {
			add(run.Omission{Path: file.Path, Reason: reasonUnread})
		}
	}
	return unseen
}
