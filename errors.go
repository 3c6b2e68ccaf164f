package reweave

import (
	"errors"

	"github.com/reweave/reweave/internal/store"
)

var (
	// ErrInvalid marks an error as the caller's to mend: a bad source, schema, recipe or option.
	ErrInvalid = errors.New("invalid request")
	// ErrNotFound says that nothing is stored under an id.
	ErrNotFound = store.ErrNotFound
	// ErrClosed is the error of an Engine after Close.
	ErrClosed = errors.New("the engine is closed")
)

// invalidError matches ErrInvalid and keeps its own message.
type invalidError struct{ error }

func (e invalidError) Unwrap() []error { return []error{e.error, ErrInvalid} }

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return invalidError{err}
}
