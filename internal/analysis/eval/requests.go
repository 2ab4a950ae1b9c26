package eval

import (
	"context"
	"fmt"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run/forecast"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Progress tells the user of a step that may take long.
type Progress func(format string, args ...any)

// Forecast is what a set will ask for, before anything is paid.
type Forecast struct {
	Cases []string `json:"cases"`
	// Seats names the workers and the critic.
	Seats []string       `json:"seats"`
	Calls forecast.Calls `json:"calls"`
}

// Requests makes a review of each case, and tries to prepare each, so that a bad one shows before any is paid for.
func Requests(
	ctx context.Context, cases []Case, settings intake.Request, say Progress,
) ([]intake.Request, Forecast, error) {
	requests := make([]intake.Request, len(cases))
	total := Forecast{Cases: idsOf(cases)}
	for i, c := range cases {
		request, err := requestFor(ctx, c, settings, say)
		if err == nil {
			err = c.checkAgainst(ctx, request)
		}
		if err == nil {
			err = total.add(ctx, request)
		}
		if err != nil {
			return nil, total, fmt.Errorf("case %s: %w", c.ID, err)
		}
		requests[i] = request
	}
	return requests, total, nil
}

func requestFor(ctx context.Context, c Case, request intake.Request, say Progress) (_ intake.Request, err error) {
	if c.byURL() {
		c, err = cacheOf(request.Home, c.Repo, say).localCase(ctx, c)
		if err != nil {
			return request, err
		}
		// These settings are about the user's own project. Its set-up would run a stranger's install scripts.
		request.Config.Workspace = config.Workspace{}
		request.Config.Exclude = nil
		request.Notes = []string{"No set-up runs in a repository that `synod eval` has cloned, whatever the config says."}
	}
	request.Base = c.Base
	request.At = c.Head
	request.Brief = c.Brief
	request.Source, err = workspace.Discover(ctx, c.Repo)
	return request, err
}

// add prepares a review, counts its calls, and keeps nothing of it.
func (f *Forecast) add(ctx context.Context, request intake.Request) error {
	prepared, err := intake.Prepare(ctx, request)
	if err != nil {
		return err
	}
	calls := forecast.MaxCalls(prepared.Spec)
	f.Calls.Most += calls.Most
	f.Calls.Tries = calls.Tries
	f.Seats = reviewers(prepared.Spec.Seats)
	return store.RemoveAll(prepared.Folder.Dir)
}
