package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// opening is the form that asks for a page.
type opening struct {
	URL, Problem string
	Browser      bool
}

func (o opening) view(status int) view {
	return view{Template: "open.html", Section: "teach", Title: "Teach a page", Status: status, Content: o}
}

func (d *dashboard) openForm(w http.ResponseWriter, r *http.Request) error {
	return d.show(w, r, opening{}.view(http.StatusOK))
}

func (d *dashboard) openLesson(w http.ResponseWriter, r *http.Request) error {
	form := opening{URL: strings.TrimSpace(r.PostForm.Get("url")), Browser: r.PostForm.Has("browser")}
	source := reweave.Source{Location: form.URL, Untrusted: true}
	if scheme, _, found := strings.Cut(form.URL, "://"); form.URL != "" && (!found || strings.ContainsAny(scheme, "/?")) {
		source.Location = "https://" + form.URL
	}
	if form.Browser {
		source.Driver = page.Browser
	}
	taught, err := d.teach(r.Context(), source)
	if err != nil {
		form.Problem = err.Error()
		return d.show(w, r, form.view(http.StatusUnprocessableEntity))
	}
	l := &lesson{Lesson: taught, source: source}
	d.lessons.add(l)
	return redirect(w, r, l.path(), "")
}

// teach fetches a lesson's page in a session of its own, so that its cookies serve no other request.
func (d *dashboard) teach(ctx context.Context, source reweave.Source) (*reweave.Lesson, error) {
	return d.engine.Teach(d.engine.WithSession(ctx), source)
}

func (l *lesson) path() string { return "/teach/" + l.id }

func lessonCopy(w http.ResponseWriter, _ *http.Request, l *lesson) error {
	return showCopy(w, l.Mirror())
}

// option is an entry of a select box.
type option struct{ Value, Label string }

type lessonPage struct {
	*reweave.Lesson
	Path, URL, Name, Rows, Target, Aimed string
	Types, Schedules                     []option
	// Table is nil where there are no records, and Reason then says why.
	Table           *markedTable
	Doubts          []record.Doubt
	Reason, Problem string
}

func (l *lesson) view(problem error) view {
	preview := l.Preview()
	content := lessonPage{
		Lesson: l.Lesson, Path: l.path(), URL: address(l.source.Location), Name: targetName(l.source.Location), Rows: l.rows,
		Doubts: preview.Doubts, Reason: preview.Reason, Schedules: schedules(), Target: l.target, Aimed: l.aimed,
		Types: []option{
			{"string", "Text"}, {"int", "Whole number"}, {"float", "Number"}, {"date", "Date"}, {"url", "Link"},
			{"bool", "Yes or no"}, {"strings", "List"},
		},
	}
	if len(preview.Records) > 0 {
		content.Table = tableOf(&preview.Marked, preview.Doubts)
	}
	v := view{Template: "lesson.html", Section: "teach", Title: "Teach " + content.URL, Wide: true}
	if problem != nil {
		content.Problem, v.Status = problem.Error(), http.StatusUnprocessableEntity
	}
	v.Content = content
	return v
}

func (d *dashboard) showLesson(w http.ResponseWriter, r *http.Request, l *lesson) error {
	return d.show(w, r, l.view(nil))
}

// takeStep applies the form's edits, and then does what its button says.
func (d *dashboard) takeStep(w http.ResponseWriter, r *http.Request, l *lesson) error {
	step, detail, _ := strings.Cut(r.PostForm.Get("step"), ":")
	if step == "save" {
		return d.saveLesson(w, r, l)
	}
	err := l.edit(r)
	if err == nil || step == "remove" { // removing a field is one way to mend it
		err = l.step(r, step, detail)
	}
	if err != nil {
		return d.show(w, r, l.view(err))
	}
	return redirect(w, r, l.path(), "")
}

func (l *lesson) edit(r *http.Request) error {
	if !r.PostForm.Has("rows") {
		return nil // another form than that of the fields
	}
	names, types := r.PostForm["name"], r.PostForm["type"]
	if len(names) != len(l.Picks()) || len(types) != len(names) {
		return errors.New("the fields were changed in another window; they are now as shown")
	}
	if rows := r.PostForm.Get("rows"); rows != l.rows {
		l.rows = rows
		l.SetMultiRow(map[string]*bool{"one": new(false), "many": new(true)}[rows])
	}
	for i, name := range names {
		if err := l.Edit(i, name, schema.Type(types[i]), slices.Contains(r.PostForm["key"], strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return nil
}

func (l *lesson) step(r *http.Request, step, detail string) error {
	first, second, _ := strings.Cut(detail, ":")
	picks := l.Picks()
	aimed := slices.IndexFunc(picks, func(p reweave.Pick) bool { return p.Name == l.aimed })
	l.aimed = ""
	switch step {
	case "edit":
		return nil
	case "aim":
		if at := index(first); at >= 0 && at < len(picks) && at != aimed {
			l.aimed = picks[at].Name
		}
		return nil
	case "point":
		if aimed >= 0 {
			return l.Repoint(aimed, index(first), r.PostForm.Get("part"))
		}
		return l.Point(index(first), r.PostForm.Get("part"))
	case "take":
		return l.Take(detail)
	case "name":
		return l.Name(r.PostForm.Get("field"), r.PostForm.Get("example"))
	case "remove":
		return l.Remove(index(first))
	case "settle":
		return l.Settle(index(first), index(second))
	}
	return fmt.Errorf("unknown step %q", step)
}

// index is -1 for what is no number, which is the index of nothing.
func index(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}
