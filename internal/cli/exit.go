package cli

import "github.com/reweave/reweave/record"

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2 // also a run that could not go on, as without its database
	exitNeedsReview = 3
	exitBlocked     = 4
	exitInterrupted = 130
)

// exitWith raises the exit code, so that many pages exit with the highest.
func (a *app) exitWith(code int) { a.code = max(a.code, code) }

func codeOf(status record.Status) int {
	switch status {
	case record.Failed:
		return exitFailed
	case record.NeedsReview:
		return exitNeedsReview
	case record.Blocked:
		return exitBlocked
	}
	return 0
}
