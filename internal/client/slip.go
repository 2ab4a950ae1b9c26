package client

import (
	"context"
	"path/filepath"

	"github.com/synod/synod/internal/intake"
)

// FindSlip reports whether a review's brief is exactly a path, a range or a commit.
// Outside a repository it is none, and starting the run says what is wrong.
func (c Client) FindSlip(ctx context.Context, brief string) (intake.Slip, bool) {
	source, err := c.Source(ctx)
	if err != nil {
		return intake.Slip{}, false
	}
	dir, err := c.workingDir()
	if err != nil {
		return intake.Slip{}, false
	}
	dir, err = filepath.EvalSymlinks(dir)
	if err != nil {
		return intake.Slip{}, false
	}
	return intake.FindSlip(ctx, source, dir, brief)
}
