package dashboard

import (
	"errors"
	"net/http"

	"github.com/reweave/reweave"
)

var errNoPage = errors.New("there is no page at this address")

// userMistake is an error that the person can mend.
type userMistake struct{ error }

func (m userMistake) Unwrap() []error { return []error{m.error, reweave.ErrInvalid} }

func mistake(err error) error {
	if err == nil {
		return nil
	}
	return userMistake{err}
}

func (d *dashboard) showError(w http.ResponseWriter, r *http.Request, err error) {
	status, heading := http.StatusInternalServerError, "Something went wrong"
	switch {
	case errors.Is(err, reweave.ErrNotFound), errors.Is(err, errNoPage), errors.Is(err, errNoLesson):
		status, heading = http.StatusNotFound, "Not found"
	case errors.Is(err, reweave.ErrInvalid):
		status, heading = http.StatusBadRequest, "That cannot be done"
	}
	content := struct{ Heading, Message string }{heading, err.Error()}
	if d.show(w, r, view{Template: "error.html", Title: heading, Status: status, Content: content}) != nil {
		http.Error(w, err.Error(), status)
	}
}
