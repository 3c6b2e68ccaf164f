// Package dashboard is reweave in a browser: teach a page by clicking, watch targets, and review repairs.
// The server that mounts it checks the key, refuses forms from other origins, and limits their size.
package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store"
)

//go:embed assets templates
var files embed.FS

const (
	// ownPolicy lets the dashboard's pages load only its own files, and run no script that stands in them.
	ownPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	// copyPolicy holds for a scraped page's copy, also where it is opened outside its frame. The origin is kept so
	// that the dashboard's script can reach in; nothing in the copy runs.
	copyPolicy = "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; " +
		"form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)

type dashboard struct {
	engine  *reweave.Engine
	pages   map[string]*template.Template
	lessons lessons
	polls   polls
}

// New returns the dashboard, to be mounted at the root of a server. What it has under /assets/ needs no key.
func New(engine *reweave.Engine) http.Handler {
	d := &dashboard{engine: engine, pages: parsePages(), polls: polls{states: map[string]pollState{}}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /{$}":                                d.listTargets,
		"GET /targets/{id}":                       d.withTarget(d.showRecords),
		"GET /targets/{id}/changes":               d.withTarget(d.showChanges),
		"GET /targets/{id}/runs":                  d.withTarget(d.showRuns),
		"GET /targets/{id}/download":              d.withTarget(d.downloadRecords),
		"GET /targets/{id}/changes/download":      d.withTarget(d.downloadChanges),
		"GET /targets/{id}/records/{record}":      d.withTarget(d.showRecord),
		"GET /targets/{id}/records/{record}/page": d.withTarget(d.recordCopy),
		"POST /targets/{id}/run":                  d.withTarget(d.runTarget),
		"POST /targets/{id}/schedule":             d.withTarget(d.scheduleTarget),
		"POST /targets/{id}/pause":                d.withTarget(d.pauseTarget),
		"POST /targets/{id}/teach":                d.withTarget(d.teachTarget),
		"POST /targets/{id}/remove":               d.withTarget(d.removeTarget),
		"GET /teach":                              d.openForm,
		"POST /teach":                             d.openLesson,
		"GET /teach/{id}":                         d.withLesson(d.showLesson),
		"POST /teach/{id}":                        d.withLesson(d.takeStep),
		"GET /teach/{id}/page":                    d.withLesson(lessonCopy),
		"GET /reviews":                            d.listReviews,
		"GET /reviews/{id}":                       d.showReview,
		"GET /reviews/{id}/page":                  d.reviewCopy,
		"POST /reviews/{id}/accept":               d.accept,
		"POST /reviews/{id}/reject":               d.reject,
		"GET /recipes":                            d.listRecipes,
		"GET /recipes/{id}":                       d.showRecipe,
		"GET /recipes/{id}/{version}":             d.showVersion,
		"GET /recipes/{id}/{version}/page":        d.versionCopy,
		"POST /recipes/{id}/{version}/rollback":   d.rollBack,
		"GET /assets/{name}":                      serveAsset,
		"/":                                       func(http.ResponseWriter, *http.Request) error { return errNoPage },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Security-Policy", ownPolicy)
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Referrer-Policy", "same-origin")
			w.Header().Set("Cache-Control", "no-store")
			err := mistake(r.ParseForm())
			if err == nil {
				err = handle(w, r)
			}
			if err != nil {
				d.showError(w, r, err)
			}
		})
	}
	return mux
}

func parsePages() map[string]*template.Template {
	layout := template.Must(template.New("layout.html").Funcs(templateFuncs()).ParseFS(files, "templates/layout.html"))
	entries, _ := files.ReadDir("templates") // it is embedded
	pages := map[string]*template.Template{}
	for _, entry := range entries {
		pages[entry.Name()] = template.Must(template.Must(layout.Clone()).ParseFS(files, "templates/"+entry.Name()))
	}
	return pages
}

func serveAsset(w http.ResponseWriter, r *http.Request) error {
	body, err := files.ReadFile("assets/" + r.PathValue("name"))
	if err != nil {
		return errNoPage
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", `"`+store.Hash(body)+`"`)
	http.ServeContent(w, r, r.PathValue("name"), time.Time{}, bytes.NewReader(body))
	return nil
}

// view is one page: its template, its place in the navigation, and what the template is given.
type view struct {
	Template, Section, Title string
	Wide                     bool
	// Status is 200 when it is zero.
	Status  int
	Content any
}

// outcome names what a form has just done. Only the name goes into the address, so a link cannot put words on a page.
type outcome string

const (
	accepted   outcome = "accepted"
	rejected   outcome = "rejected"
	rolledBack outcome = "rolled-back"
	removed    outcome = "removed"
)

func (o outcome) text() string {
	switch o {
	case accepted:
		return "Accepted. The page is read this way from now on."
	case rejected:
		return "Rejected. Those records stay out."
	case removed:
		return "The target and its records are deleted."
	case rolledBack:
		return "Done. Pages are read with that version from now on."
	}
	return ""
}

func redirect(w http.ResponseWriter, r *http.Request, path string, done outcome) error {
	if done != "" {
		path += "?done=" + string(done)
	}
	http.Redirect(w, r, path, http.StatusSeeOther)
	return nil
}

func (d *dashboard) show(w http.ResponseWriter, r *http.Request, v view) error {
	reviews, _ := d.engine.Reviews(r.Context()) // the page that reports a lost database must do without the count
	var body bytes.Buffer
	err := d.pages[v.Template].Execute(&body, struct {
		view
		Waiting int
		Done    string
	}{v, len(reviews), outcome(r.URL.Query().Get("done")).text()})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.Status != 0 {
		w.WriteHeader(v.Status)
	}
	_, _ = body.WriteTo(w) // a reader who has left needs no error page
	return nil
}

func showCopy(w http.ResponseWriter, copied []byte) error {
	w.Header().Set("Content-Security-Policy", copyPolicy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(copied)
	return nil
}
