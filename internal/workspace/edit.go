package workspace

import (
	"context"
	"errors"
)

// Edit is a change to the content of one file.
type Edit struct{ Path, Before, After string }

// SoleEdit reads the change between two commits, and reports whether it is no more than that: one regular file of
// plain text, which keeps its name and its mode.
func (s Source) SoleEdit(ctx context.Context, base, commit string) (edit Edit, isSole bool, err error) {
	files, err := s.FileDiffs(ctx, base, commit)
	if err != nil || len(files) != 1 {
		return Edit{}, false, err
	}
	f := files[0]
	if f.Converted || f.OldPath != "" || f.before.mode != f.after.mode || !isRegularMode(f.after.mode) {
		return Edit{}, false, nil
	}
	objects, err := s.Objects(ctx)
	if err != nil {
		return Edit{}, false, err
	}
	defer func() { err = errors.Join(err, objects.Close()) }()
	before, hasBefore := objects.Read(base, f.Path)
	after, hasAfter := objects.Read(commit, f.Path)
	return Edit{f.Path, string(before), string(after)}, hasBefore && hasAfter, nil
}
