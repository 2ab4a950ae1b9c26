// Package fault is the error that people read: a cause and the next step.
package fault

import (
	"errors"
	"fmt"
)

// Error is a failure that synod expects and can explain.
type Error struct {
	cause error
	next  string
	usage bool
}

// Usage reports wrong flags or input, found before anything was started.
func Usage(format string, args ...any) *Error {
	return &Error{cause: fmt.Errorf(format, args...), usage: true}
}

// New reports a failure that is not the caller's mistake.
func New(format string, args ...any) *Error {
	return &Error{cause: fmt.Errorf(format, args...)}
}

// Advise gives an error that has no next step one.
func Advise(err error, next string) error { return &Error{cause: err, next: next, usage: IsUsage(err)} }

// Next adds what the person should do about it.
func (e *Error) Next(format string, args ...any) *Error {
	e.next = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.cause.Error() }
func (e *Error) Unwrap() error { return e.cause }

// IsUsage reports whether err, however wrapped, came from Usage.
func IsUsage(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.usage
}

// NextStep returns the advice that err carries, if any.
func NextStep(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.next
	}
	return ""
}
