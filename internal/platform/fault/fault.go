// Package fault marks the errors that a user is meant to read. Each gives the cause
// and the remedy, and one that a setting mends is a Notice, which each surface words.
// Any other error is internal: it is logged, and the user gets a fixed sentence.
package fault

import (
	"errors"
	"fmt"

	"github.com/cabinet/cabinet/internal/platform/disk"
)

// The kinds of fault, to test with errors.Is. Each maps to one HTTP status.
var (
	ErrInvalid     = errors.New("invalid")
	ErrForbidden   = errors.New("forbidden")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflict")
	ErrTooLarge    = errors.New("too large")
	ErrLimited     = errors.New("limited")
	ErrUnavailable = errors.New("unavailable")
)

type fault struct {
	kind error
	text error
}

func (f fault) Error() string   { return f.text.Error() }
func (f fault) Unwrap() []error { return []error{f.kind, f.text} }

// Invalid reports input that cannot be used.
func Invalid(format string, args ...any) error {
	return fault{ErrInvalid, fmt.Errorf(format, args...)}
}

// Forbidden reports an act that the caller may not do. Something that the
// caller may not see is NotFound.
func Forbidden(format string, args ...any) error {
	return fault{ErrForbidden, fmt.Errorf(format, args...)}
}

// NotFound reports something that is absent or hidden from the caller.
func NotFound(format string, args ...any) error {
	return fault{ErrNotFound, fmt.Errorf(format, args...)}
}

// Conflict reports an act that the present state rules out.
func Conflict(format string, args ...any) error {
	return fault{ErrConflict, fmt.Errorf(format, args...)}
}

// TooLarge reports input past a stated limit.
func TooLarge(format string, args ...any) error {
	return fault{ErrTooLarge, fmt.Errorf(format, args...)}
}

// Limited reports a rate limit or a spent budget.
func Limited(format string, args ...any) error {
	return fault{ErrLimited, fmt.Errorf(format, args...)}
}

// Unavailable reports an outside service that failed or is not set up.
func Unavailable(format string, args ...any) error {
	return fault{ErrUnavailable, fmt.Errorf(format, args...)}
}

// UnlessGone returns the error, or nil if it says only that something was not found.
func UnlessGone(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// Message returns the text to show a user, and whether err was meant for one.
func Message(err error) (string, bool) {
	if f, ok := errors.AsType[fault](err); ok {
		return f.Error(), true
	}
	if disk.Full(err) {
		return "Cabinet's disk is full, so nothing can be saved. Free some space and try again.", false
	}
	return "Something went wrong inside Cabinet. The server's log has the details.", false
}
