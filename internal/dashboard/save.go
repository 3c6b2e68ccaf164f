package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

func schedules() []option {
	return []option{{"daily", "Every day"}, {"hourly", "Every hour"}, {"weekly", "Every week"}, {"never", "Only when asked"}}
}

// targetName suggests a name from an address: its host, and the last part of its path.
func targetName(link string) string {
	parsed, err := url.Parse(link)
	if err != nil {
		return ""
	}
	last := strings.TrimSuffix(path.Base(parsed.Path), path.Ext(parsed.Path))
	host := strings.TrimPrefix(parsed.Hostname(), "www.")
	words := strings.FieldsFunc(strings.TrimSuffix(host, path.Ext(host))+" "+last, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return strings.TrimSuffix(tree.Shorten(strings.ToLower(strings.Join(words, "-")), 48), "…")
}

func (d *dashboard) saveLesson(w http.ResponseWriter, r *http.Request, l *lesson) error {
	t, err := d.saveTarget(r.Context(), l, r.PostForm)
	if errors.Is(err, reweave.ErrInvalid) {
		return d.show(w, r, l.view(err))
	}
	if err != nil {
		return err
	}
	d.lessons.remove(l)
	d.poll(r.Context(), t)
	return redirect(w, r, targetPath(t.ID), "")
}

func (d *dashboard) saveTarget(ctx context.Context, l *lesson, form url.Values) (*reweave.Target, error) {
	if len(l.Preview().Records) == 0 {
		return nil, mistake(errors.New("there are no records to save yet; click a value in the page"))
	}
	if l.target != "" {
		t, err := d.engine.Target(ctx, l.target)
		if err != nil {
			return nil, err
		}
		t.Schema = l.Schema()
		return t, d.engine.SaveTarget(ctx, t)
	}

	t := &reweave.Target{
		ID: strings.TrimSpace(form.Get("label")), Description: tree.Shorten(l.Title(), 200), URLs: []string{l.source.Location},
		Schema: l.Schema(), Schedule: form.Get("schedule"), Untrusted: true,
	}
	if t.Driver = l.source.Driver; form.Get("pages") == "all" {
		t.Pages = reweave.AllPages
	}
	if strings.Trim(t.ID, ".") == "" { // no address could lead to it
		return nil, mistake(errors.New("give the target a name"))
	}
	taken := mistake(fmt.Errorf("there is a target named “%s” already; choose another name", t.ID))
	// A target that is only polled from a file is not saved, and its records must not be taken over either.
	if _, err := d.engine.Target(ctx, t.ID); err == nil {
		return nil, taken
	}
	added, err := d.engine.AddTargets(ctx, t)
	if err == nil && added == 0 {
		err = taken
	}
	return t, err
}

// Teachable reports whether a lesson can show all that the target reads: one plain address, and flat fields.
func (t *target) Teachable() bool {
	def := t.Definition
	nested := func(f schema.Field) bool { return len(f.Fields) > 0 }
	return t.Saved && len(def.URLs) == 1 && strings.HasPrefix(def.URLs[0], "http") && !strings.Contains(def.URLs[0], "{") &&
		(def.Driver == "" || slices.Contains(page.DriverNames(), def.Driver)) && !slices.ContainsFunc(def.Fields, nested) &&
		reflect.DeepEqual(def.Options, reweave.SourceOptions{Driver: def.Driver, Pages: def.Pages})
}

// teachTarget opens a lesson with the fields that a target has.
func (d *dashboard) teachTarget(w http.ResponseWriter, r *http.Request, t *target) error {
	if !t.Teachable() {
		return mistake(errors.New("this target has settings that only its targets file can change"))
	}
	def := t.Definition
	l := &lesson{target: def.ID, source: reweave.Source{Location: def.URLs[0], Driver: def.Driver, Untrusted: def.Untrusted}}
	if def.MultiRow != nil {
		l.rows = map[bool]string{false: "one", true: "many"}[*def.MultiRow]
	}
	var err error
	if l.Lesson, err = d.teach(r.Context(), l.source); err == nil {
		err = l.Resume(def.Schema)
	}
	if err != nil {
		return mistake(err)
	}
	d.lessons.add(l)
	return redirect(w, r, l.path(), "")
}
