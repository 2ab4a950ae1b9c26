package synod

import (
	"errors"

	"github.com/synod/synod/internal/fault"
)

// ErrInvalid matches, with [errors.Is], every error for bad input: a wrong option, an unknown run, or a signal that
// the run does not take in its state. The command exits with 2 for the same errors.
var ErrInvalid = errors.New("invalid input")

var errNoContext = fault.Usage("the context is nil").Next("pass one, such as context.Background()")

// NextStep returns what to do about an error of this package, or "" if that is not known.
// The error's message ends with the same advice.
func NextStep(err error) string { return fault.NextStep(err) }

// advisedError adds the next step to a message, since most programs only print that.
type advisedError struct{ cause error }

// publicError returns an error with no advice as it is, so that a context's error still compares equal.
func publicError(err error) error {
	if fault.NextStep(err) == "" && !fault.IsUsage(err) {
		return err
	}
	return advisedError{err}
}

func (e advisedError) Error() string {
	if next := fault.NextStep(e.cause); next != "" {
		return e.cause.Error() + ". Next: " + next
	}
	return e.cause.Error()
}

func (e advisedError) Unwrap() error { return e.cause }

func (e advisedError) Is(target error) bool { return target == ErrInvalid && fault.IsUsage(e.cause) }
