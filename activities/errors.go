package activities

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/network"
	"github.com/synod/synod/internal/pool/hosting"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// The types of the errors with which activities fail.
const (
	// ErrorLost means that a process or a checkout has vanished, and the step has to be done again.
	ErrorLost = "Lost"
	// ErrorMoved means that another host of the pool has to do the step.
	ErrorMoved = "Moved"
	// ErrorNetwork means that a remote or a forge could not be reached, or was too busy.
	ErrorNetwork = "Network"
	// ErrorHeldBack means that the root workflow has not admitted a call, so nothing was started.
	ErrorHeldBack = "HeldBack"
	// ErrorOrphaned means that nothing was started, since a workflow above the caller has ended.
	ErrorOrphaned = "Orphaned"
	// ErrorFull means that a disk has no room.
	ErrorFull   = "Full"
	errorFailed = "Failed"
	errorPanic  = "Panic"
	// Temporal retries only these two: a host has declined a run, or the worker is going away.
	errorDeclined = "Declined"
	errorDetached = "Detached"
)

// maxMessage bounds an error's text in a history.
const maxMessage = 2000

var (
	errLost     = errors.New("lost")
	errOrphaned = errors.New("the workflow that started it has ended")
	errHeldBack = errors.New("the call was held back")
)

// runOf is the run that an activity works for. A child workflow's id starts with it.
func runOf(ctx context.Context) string {
	id, _, _ := strings.Cut(activity.GetInfo(ctx).WorkflowExecution.ID, "-")
	return id
}

func (a *Activities) secretsOf(ctx context.Context) secret.Mask {
	return a.Home.Run(runOf(ctx)).Secrets()
}

// historyError is an error as the history keeps it: of a type that the workflow can act on, short, and with no secret.
func historyError(err error, secrets secret.Mask) error {
	message := text.Clip(secrets.Text(err.Error()), maxMessage)
	if _, declined := errors.AsType[hosting.Declined](err); declined {
		options := temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign}
		return temporal.NewApplicationErrorWithOptions(message, errorDeclined, options)
	}
	kind := errorFailed
	switch {
	case errors.Is(err, hosting.ErrMoved):
		kind = ErrorMoved
	case errors.Is(err, errLost):
		kind = ErrorLost
	case errors.Is(err, errHeldBack):
		kind = ErrorHeldBack
	case errors.Is(err, errOrphaned):
		kind = ErrorOrphaned
	case store.Full(err):
		kind = ErrorFull
	case isTransient(err):
		kind = ErrorNetwork
	}
	return temporal.NewNonRetryableApplicationError(message, kind, nil)
}

// isTransient goes by the forge's own account of a failure, where there is one. An expired login needs a person.
func isTransient(err error) bool {
	unavailable, ofForge := errors.AsType[*forge.Unavailable](err)
	if ofForge {
		return unavailable.Cause != forge.CauseLogin
	}
	return network.Transient(err)
}

// panicError is final, since Temporal would otherwise retry a panic for ever.
func panicError(bug any) error {
	trace := text.Clip(fmt.Sprint(bug, "\n", string(debug.Stack())), maxMessage)
	return temporal.NewNonRetryableApplicationError("a bug in synod: "+trace, errorPanic, nil)
}
