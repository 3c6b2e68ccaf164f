package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/page"
)

// statusError is an error that knows its HTTP status.
type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

func invalid(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), http.StatusUnprocessableEntity}
}

// ofPage puts an error that has no status of its own down to the page, as for one in a format that is not read.
func ofPage(err error) error {
	if err != nil && Status(err) == http.StatusInternalServerError {
		return statusError{err, http.StatusBadGateway}
	}
	return err
}

// statusClientGone is what nginx logs for a request that its client gave up.
const statusClientGone = 499

// Status returns the HTTP status for an operation's error.
func Status(err error) int {
	_, mismatch := errors.AsType[*page.Mismatch](err)
	wall, blocked := errors.AsType[*page.Blocked](err)
	known, isKnown := errors.AsType[statusError](err)
	switch {
	case isKnown:
		return known.status
	case errors.Is(err, reweave.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, reweave.ErrInvalid), errors.Is(err, page.ErrNoBrowser), mismatch:
		return http.StatusUnprocessableEntity
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout
	case blocked:
		return statusOfReason(wall.Error())
	case errors.Is(err, context.Canceled):
		return statusClientGone
	case errors.Is(err, reweave.ErrClosed):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// statusOfReason goes by the words of why a page never arrived, which are all that a result keeps of it.
func statusOfReason(reason string) int {
	switch cause := causeOf(reason); {
	case cause == page.PrivateAddress:
		return http.StatusUnprocessableEntity
	case cause == page.Robots:
		return http.StatusForbidden
	case cause == page.Unreachable && strings.Contains(reason, "--timeout"):
		return http.StatusGatewayTimeout
	}
	return http.StatusBadGateway
}

func causeOf(reason string) page.Cause {
	cause, _, _ := strings.Cut(reason, ":")
	return page.Cause(cause)
}
