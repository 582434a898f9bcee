package load

import (
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"

	"github.com/coopkit/coopkit/content"
)

// Error is a failure with a message for the player. Every failed load gives one, and a stage or
// a plan may return one to choose the message.
type Error struct {
	Message string // short, for the player
	Err     error  // the full cause, for the log
}

// Error returns the full cause.
func (e *Error) Error() string {
	if e.Err == nil {
		return e.Message
	}
	return e.Err.Error()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// MissingError is a reference to a document, a file or a folder that no layer supplies.
// It matches [fs.ErrNotExist].
type MissingError struct{ Name string }

func (e *MissingError) Error() string { return fmt.Sprintf("no layer supplies %q", e.Name) }

// Unwrap returns [fs.ErrNotExist].
func (e *MissingError) Unwrap() error { return fs.ErrNotExist }

// failure says where err happened, and finds the most telling message for it.
func failure(where string, err error) *Error {
	message := "The match could not be loaded."
	if chosen, ok := errors.AsType[*Error](err); ok && chosen != nil && chosen.Message != "" {
		message = chosen.Message
	} else if missing, ok := errors.AsType[*MissingError](err); ok && missing != nil {
		message = fmt.Sprintf("The game's files lack %.80q.", missing.Name)
	} else if broken, ok := errors.AsType[*content.Error](err); ok && broken != nil && broken.File != "" {
		message = fmt.Sprintf("The file %.80q is broken.", broken.File)
	}
	return &Error{Message: message, Err: fmt.Errorf("%s: %w", where, err)}
}

// errExited is the result of a game's code that called runtime.Goexit, and so never returned one.
var errExited = errors.New("its goroutine exited")

// guarded turns a panic of the game's code into an error with the stack.
func guarded(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return call()
}
