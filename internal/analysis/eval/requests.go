package eval

import (
	"context"
	"fmt"

	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Requests makes a review of each case, and tries to prepare each, so that a bad one shows before any is paid for.
func Requests(ctx context.Context, cases []Case, settings intake.Request) ([]intake.Request, error) {
	requests := make([]intake.Request, len(cases))
	for i, c := range cases {
		request := settings
		request.Base = c.Base
		request.At = c.Head
		request.Brief = c.Brief
		source, err := workspace.Discover(ctx, c.Repo)
		if err != nil {
			return nil, fmt.Errorf("case %s: %w", c.ID, err)
		}
		request.Source = source
		if err := tryPrepare(ctx, request); err != nil {
			return nil, fmt.Errorf("case %s: %w", c.ID, err)
		}
		requests[i] = request
	}
	return requests, nil
}

func tryPrepare(ctx context.Context, request intake.Request) error {
	prepared, err := intake.Prepare(ctx, request)
	if err != nil {
		return err
	}
	return store.RemoveAll(prepared.Folder.Dir)
}
