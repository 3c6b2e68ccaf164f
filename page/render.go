package page

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ErrNoBrowser is the error of a request that needs a browser where none is installed or allowed.
var ErrNoBrowser = errors.New("no browser")

// Render says what a browser does with a page, in the order of the fields. Plain HTTP ignores it.
type Render struct {
	Steps []Step
	// WaitFor is a CSS selector to await after the steps. Without it the browser waits until the page is at rest.
	WaitFor string
	// Scroll goes to the bottom of the page until no more loads.
	Scroll bool
	// LoadMore is the text or the CSS selector of a control to press until no more loads.
	LoadMore string
	// Download waits for the file that the page leads to, and makes that the Body.
	Download bool
	// Capture keeps the page's XHR and fetch calls.
	Capture bool
	// Patient waits for calls that the page puts off by many seconds.
	Patient bool
	// Screenshot and PDF ask for the whole page as a picture.
	Screenshot, PDF bool
	// Probe asks for an Observation of one load as it comes: the browser does not hide that it is automated,
	// starts without cookies, and does not wait for a challenge to clear.
	Probe *Probe
}

// NeedsBrowser reports whether r asks for something that plain HTTP cannot do.
func (r Render) NeedsBrowser() bool {
	return r.Interacts() || r.WaitFor != "" || r.Download || r.Screenshot || r.PDF || r.Probe != nil
}

// Interacts reports whether r does more to the page than load it.
func (r Render) Interacts() bool { return len(r.Steps) > 0 || r.Scroll || r.LoadMore != "" }

// Validate names the first step that cannot run.
func (r Render) Validate() error {
	for i, step := range r.Steps {
		if err := step.Validate(); err != nil {
			return &StepError{Index: i, Action: step.Action, Err: err}
		}
	}
	return nil
}

// Action is what a Step does.
type Action string

// The actions. Those with a selector wait for its element first.
const (
	Click          Action = "click"
	Fill           Action = "fill" // clears the control and types Value; in a select, chooses the option
	WaitFor        Action = "wait_for"
	ScrollIntoView Action = "scroll_into_view"
	WaitMS         Action = "wait_ms"
	ScrollPage     Action = "scroll_page" // by Value percent of the window's height, 25 when empty
	Evaluate       Action = "evaluate"    // runs the JavaScript in Value; the result joins Page.EvalResults
)

// Step is one thing to do on a loaded page.
type Step struct {
	Action   Action `json:"action"             yaml:"action"`
	Selector string `json:"selector,omitempty" yaml:"selector,omitempty"`
	Value    string `json:"value,omitempty"    yaml:"value,omitempty"`
	MS       int    `json:"ms,omitempty"       yaml:"ms,omitempty"`
}

// Validate says what the step lacks.
func (s Step) Validate() error {
	switch s.Action {
	case Click, Fill, WaitFor, ScrollIntoView:
		if strings.TrimSpace(s.Selector) == "" {
			return errors.New("needs a selector")
		}
	case WaitMS:
		if s.MS <= 0 {
			return errors.New("needs ms, a number of milliseconds above 0")
		}
	case ScrollPage:
		_, err := s.Percent()
		return err
	case Evaluate:
		if strings.TrimSpace(s.Value) == "" {
			return errors.New("needs JavaScript as its value")
		}
	default:
		return errors.New("unknown action; use click, fill, wait_for, scroll_into_view, wait_ms, scroll_page or evaluate")
	}
	return nil
}

// Percent is how far a ScrollPage step goes.
func (s Step) Percent() (int, error) {
	if s.Value == "" {
		return 25, nil
	}
	percent, err := strconv.Atoi(strings.Trim(s.Value, " %"))
	if err != nil {
		return 0, fmt.Errorf("value %q is not a whole percentage of the window", s.Value)
	}
	return percent, nil
}

// StepError says which step could not run.
type StepError struct {
	Index  int // from 0
	Action Action
	Err    error
}

func (e *StepError) Error() string {
	return fmt.Sprintf("step %d (%s): %v", e.Index+1, e.Action, e.Err)
}

func (e *StepError) Unwrap() error { return e.Err }

// Mismatch is the error of a page that arrived, and on which a step or a wait of its Render could not be done.
type Mismatch struct{ Err error }

func (m *Mismatch) Error() string { return m.Err.Error() }

func (m *Mismatch) Unwrap() error { return m.Err }

// Probe lists what to look for in the live page.
type Probe struct {
	Globals   []string // properties of window
	Selectors []string // an invalid one is a miss
}

// Observation is what only a live page shows.
type Observation struct {
	// Globals and Selectors are those of the Probe that were found.
	Globals, Selectors []string
	// Scripts are the URLs of the script elements; Requests, of everything that the page asked for.
	Scripts, Requests []string
	// Cookies are the names of the cookies that the load left.
	Cookies []string
	// Console has the errors and warnings of the browser's log.
	Console []string
	// HiddenLinks are the URLs of the links that a person cannot see.
	HiddenLinks []string
	// VisiblePasswords are the positions, among the page's password inputs, of those that a person can see.
	VisiblePasswords []int
	// Text is the text that a person sees.
	Text string
	// Served is the page as the server sent it, before its scripts ran. It is nil where the browser has not kept that.
	Served []byte
}
