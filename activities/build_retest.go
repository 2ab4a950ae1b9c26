package activities

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/store"
)

// defineRetest stores the job of a finding's command, which gets the tight sandbox as it did in the review.
// The next set-up undoes what it changes in the checkout.
func (s *step) defineRetest(ctx context.Context, retest build.Retest) error {
	root, err := os.OpenRoot(s.checkout.Work())
	if err != nil {
		return err
	}
	if err := errors.Join(s.placeProof(ctx, root, retest), root.Close()); err != nil {
		return err
	}
	job, err := s.reproJob(ctx, retest.Command)
	if err != nil {
		return err
	}
	nameEachTest(&job)
	return s.job.Define(job)
}

// placeProof gives a proof its tests, and takes away what the work has done to the runner.
func (s *step) placeProof(ctx context.Context, root *os.Root, retest build.Retest) error {
	if !retest.IsProof() {
		return nil
	}
	if err := s.restoreRunner(ctx, root, retest); err != nil {
		return err
	}
	for _, test := range retest.Tests {
		content, err := s.folder.Get(test.File)
		if err != nil {
			return err
		}
		if err := replaceFile(root, test.Name, content); err != nil {
			return err
		}
	}
	return nil
}

// restoreRunner makes the files that steer the runner what they were at the start, and removes those that would be
// loaded in place of the runner or of a test.
func (s *step) restoreRunner(ctx context.Context, root *os.Root, retest build.Retest) error {
	changed, err := s.source.Changed(ctx, s.Base, s.Commit)
	if err != nil {
		return err
	}
	undone := slices.DeleteFunc(changed, func(path string) bool { return !plan.UndoneFor(retest, path) })
	atStart, err := s.source.Contents(ctx, s.Base, undone)
	if err != nil {
		return err
	}
	for _, path := range undone {
		content, existed := atStart[path]
		if existed {
			err = replaceFile(root, path, []byte(content))
		} else {
			err = root.RemoveAll(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// replaceFile first removes what the work has at the path, which may be a link or a folder.
func replaceFile(root *os.Root, path string, content []byte) error {
	const executable = 0o700 // it may be a script
	if err := root.MkdirAll(filepath.Dir(path), store.DirMode); err != nil {
		return err
	}
	if err := root.RemoveAll(path); err != nil {
		return err
	}
	return root.WriteFile(path, content, executable)
}
