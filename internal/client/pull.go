package client

import (
	"context"

	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/workspace"
)

// FindPull finds the pull request with that number or, with 0, that of the task's latest handoff.
func (c Client) FindPull(
	ctx context.Context, source workspace.Source, task string, number int,
) (intake.FoundPull, error) {
	home, err := c.LocateHome()
	if err != nil {
		return intake.FoundPull{}, err
	}
	return intake.FindPull(ctx, intake.PullQuery{Home: home, Source: source, Shell: c.Shell, Task: task, Number: number})
}
