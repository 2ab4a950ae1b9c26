package activities

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/store"
)

// defineRetest stores the job of a finding's command, which gets the tight sandbox as it did in the review.
// The next set-up removes the tests that it puts in place.
func (s *step) defineRetest(ctx context.Context, retest build.Retest) error {
	root, err := os.OpenRoot(s.checkout.Work())
	if err != nil {
		return err
	}
	if err := errors.Join(s.placeTests(root, retest), root.Close()); err != nil {
		return err
	}
	job, err := s.reproJob(ctx, retest.Command)
	if err != nil {
		return err
	}
	nameEachTest(&job)
	return s.job.Define(job)
}

// placeTests first removes what the work has at a test's path, which may be a link or a folder.
func (s *step) placeTests(root *os.Root, retest build.Retest) error {
	const executable = 0o700 // the test may be a script
	for _, test := range retest.Tests {
		content, err := s.folder.Get(test.File)
		if err != nil {
			return err
		}
		if err := root.MkdirAll(filepath.Dir(test.Name), store.DirMode); err != nil {
			return err
		}
		if err := root.RemoveAll(test.Name); err != nil {
			return err
		}
		if err := root.WriteFile(test.Name, content, executable); err != nil {
			return err
		}
	}
	return nil
}
