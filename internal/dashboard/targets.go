package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

// How many seconds pass before a page looks again, while a poll is under way and otherwise.
const soon, later = 1, 30

// target is a target's status, with what the dashboard itself knows of it.
type target struct {
	*reweave.TargetStatus
	pollState
}

func (d *dashboard) withTarget(handle func(http.ResponseWriter, *http.Request, *target) error) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		polls := d.polls.now()
		status, err := d.engine.Status(r.Context(), r.PathValue("id"))
		if err != nil {
			return err
		}
		return handle(w, r, &target{status, polls[status.Target]})
	}
}

func targetPath(id string) string { return "/targets/" + url.PathEscape(id) }

func (t *target) Path() string { return targetPath(t.Target) }

// Address is where the target reads, without its secrets.
func (t *target) Address() string {
	urls := t.Definition.Redacted().URLs
	switch len(urls) {
	case 0:
		return ""
	case 1:
		return address(urls[0])
	}
	return address(urls[0]) + " and " + number(len(urls)-1) + " more"
}

func (t *target) State() label {
	if t.Running {
		return label{"Checking…", "info"}
	}
	return condition(t.Health)
}

// Trouble says what is wrong, or nothing.
func (t *target) Trouble() string {
	switch {
	case t.Broken != nil:
		return sentence(t.Broken.Error())
	case t.Health == record.Condition(record.NeedsReview) && len(t.LastRun.Doubts) > 0:
		return plainDoubt(t.LastRun.Doubts[0])
	}
	return sentence(t.Reason)
}

func (t *target) needsAttention() bool {
	return t.Health != record.Healthy && t.Health != record.Waiting
}

func (t *target) changedToday() bool { return time.Since(t.LastChange) < 24*time.Hour }

// Refresh is the seconds until a page that shows the target looks again.
func (t *target) Refresh() int {
	if t.Running {
		return soon
	}
	return later
}

func condition(c record.Condition) label {
	known := map[record.Condition]label{
		record.Healthy: {"Healthy", "good"}, record.Waiting: {"Waiting", ""}, record.Stale: {"Gone quiet", "warn"},
		record.Overdue: {"Overdue", "warn"}, record.Changed: {"Changed", "good"}, record.Unchanged: {"No change", ""},
		record.Repaired:                      {"Repaired", "info"},
		record.Condition(record.NeedsReview): {"Needs review", "warn"},
		record.Condition(record.Blocked):     {"Blocked", "bad"},
		record.Condition(record.Failed):      {"Failed", "bad"},
	}
	return cmp.Or(known[c], label{Text: string(c)})
}

type overview struct {
	Targets []*target
	// All, Attention and Changed count the targets under each filter, and Records is those of all.
	All, Attention, Changed, Records int
	Filter, Here                     string
	Search                           search
	Pager                            pager
	Refresh                          int
}

// listTargets puts those that need a person first, and then the latest to change.
func (d *dashboard) listTargets(w http.ResponseWriter, r *http.Request) error {
	polls := d.polls.now()
	statuses, err := d.engine.Statuses(r.Context())
	if err != nil {
		return err
	}
	o := overview{All: len(statuses), Filter: r.Form.Get("show"), Here: linkWith(r, "done", ""), Search: searchOf(r, "Search targets"), Refresh: later}
	var shown []*target
	for _, status := range statuses {
		t := &target{status, polls[status.Target]}
		o.Attention, o.Changed, o.Records = o.Attention+oneIf(t.needsAttention()), o.Changed+oneIf(t.changedToday()), o.Records+t.Records
		o.Refresh = min(o.Refresh, t.Refresh())
		if o.Filter == "attention" && !t.needsAttention() || o.Filter == "changed" && !t.changedToday() {
			continue
		}
		if o.Search.Query == "" || o.Search.matches(t.Target, t.Definition.Description, t.Address()) {
			shown = append(shown, t)
		}
	}
	slices.SortStableFunc(shown, func(a, b *target) int {
		return cmp.Or(oneIf(b.needsAttention())-oneIf(a.needsAttention()), b.LastChange.Compare(a.LastChange))
	})
	o.Targets, o.Pager = pageOf(r, shown)
	return d.show(w, r, view{Template: "targets.html", Section: "targets", Title: "Targets", Content: o})
}

func oneIf(is bool) int {
	if is {
		return 1
	}
	return 0
}

func (d *dashboard) runTarget(w http.ResponseWriter, r *http.Request, t *target) error {
	d.poll(r.Context(), t.Definition)
	if back := r.PostForm.Get("back"); back == "/" || strings.HasPrefix(back, "/?") {
		return redirect(w, r, back, "")
	}
	return redirect(w, r, t.Path(), "")
}

func (d *dashboard) scheduleTarget(w http.ResponseWriter, r *http.Request, t *target) error {
	if !t.Saved {
		return mistake(errors.New("this target is polled from its targets file, and has no schedule here"))
	}
	t.Definition.Schedule = r.PostForm.Get("schedule")
	if err := d.engine.SaveTarget(r.Context(), t.Definition); err != nil {
		return err
	}
	return redirect(w, r, t.Path(), "")
}

func (d *dashboard) pauseTarget(w http.ResponseWriter, r *http.Request, t *target) error {
	if err := d.engine.PauseTarget(r.Context(), t.Target, r.PostForm.Get("paused") == "true"); err != nil {
		return err
	}
	return redirect(w, r, t.Path(), "")
}

func (d *dashboard) removeTarget(w http.ResponseWriter, r *http.Request, t *target) error {
	if err := d.engine.RemoveTarget(r.Context(), t.Target); err != nil {
		return err
	}
	return redirect(w, r, "/", removed)
}
