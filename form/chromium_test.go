package form_test

import (
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/reweave/reweave/form"
	"github.com/reweave/reweave/page"
)

// submission is what a server sees of a form, less the random multipart boundary.
type submission struct{ method, contentType, query, body string }

func newSubmission(method, contentType, query string, body []byte) submission {
	s := submission{method, contentType, "", string(body)}
	if method == http.MethodGet {
		s.query = query
	}
	if media, parameters, _ := mime.ParseMediaType(contentType); parameters["boundary"] != "" {
		s.contentType, s.body = media, strings.ReplaceAll(s.body, parameters["boundary"], "BOUNDARY")
	}
	return s
}

// witness shows pages to Chromium, and catches what it submits.
type witness struct {
	browser context.Context
	server  *httptest.Server
	shown   atomic.Pointer[page.Page]
	caught  chan submission
}

func newWitness(t *testing.T) *witness {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("needs chromium")
	}
	w := &witness{caught: make(chan submission, 1)}
	w.server = httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Host != "": // a request for another host, sent here as to a proxy
			reply.WriteHeader(http.StatusForbidden)
		case r.URL.Path == "/catch":
			body, _ := io.ReadAll(r.Body)
			w.caught <- newSubmission(r.Method, r.Header.Get("Content-Type"), r.URL.RawQuery, body)
			reply.WriteHeader(http.StatusNoContent) // the page stays, for its next form
		case r.URL.Path == "/dir/page":
			reply.Header().Set("Content-Security-Policy", "default-src 'none'; form-action 'self'")
			reply.Header().Set("Content-Type", w.shown.Load().Header.Get("Content-Type"))
			_, _ = reply.Write(w.shown.Load().Body)
		default:
			http.NotFound(reply, r)
		}
	}))
	t.Cleanup(w.server.Close)

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.ProxyServer(w.server.URL),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	w.browser, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	if err := chromedp.Do(w.browser); err != nil {
		t.Fatal(err)
	}
	return w
}

// submitScript submits a form to the witness, by one of its submit buttons or by none, and returns where it would
// have gone. It goes through the prototypes, since a control named "action" or "submit" hides the form's own.
const submitScript = `((formIndex, buttonIndex) => {
	const proto = HTMLFormElement.prototype, form = document.querySelectorAll("form")[formIndex];
	const button = [...document.querySelectorAll("input, button")]
		.filter(c => c.form === form && ["submit", "image"].includes(c.type))[buttonIndex];
	const read = name => Object.getOwnPropertyDescriptor(proto, name).get.call(form);
	const set = (name, value) => proto.setAttribute.call(form, name, value);
	window.actions ??= {};
	actions[formIndex] ??= read("action");
	const action = button?.hasAttribute("formaction") ? button.formAction : actions[formIndex];
	set("action", location.origin + "/catch"); set("target", "_self"); set("novalidate", "");
	button?.removeAttribute("formaction"); button?.removeAttribute("formtarget");
	button ? proto.requestSubmit.call(form, button) : proto.submit.call(form);
	return action;
})(%d, %d)`

// compare submits each form of a page by each of its buttons and by none, in Chromium and here.
func (w *witness) compare(t *testing.T, path, contentType string) {
	t.Helper()
	body, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := &page.Page{FinalURL: w.server.URL + "/dir/page?old=1", Header: http.Header{"Content-Type": {contentType}}, Body: body}
	w.shown.Store(p)
	forms, err := form.Parse(p)
	if err != nil {
		t.Fatal(err)
	}
	// A tab of its own, where no earlier submission is still under way.
	tab, closeTab := chromedp.NewContext(w.browser)
	defer closeTab()
	if err := chromedp.Do(tab, chromedp.Navigate(p.FinalURL)); err != nil {
		t.Fatal(err)
	}
	if count, err := chromedp.Run(tab, chromedp.Evaluate[int](`document.querySelectorAll("form").length`)); err != nil || count != len(forms) {
		t.Fatalf("%d forms; Chromium has %d (%v)", len(forms), count, err)
	}
	compared := 0
	for i, f := range forms {
		buttons := []*form.Control{nil}
		for _, c := range f.Controls {
			if c.Type == "submit" || c.Type == "image" {
				buttons = append(buttons, c)
			}
		}
		for j, button := range buttons {
			if button == nil || !button.Disabled {
				w.compareOne(tab, t, f, button, i, j-1)
				compared++
			}
		}
	}
	t.Logf("%d forms, %d submissions", len(forms), compared)
}

func (w *witness) compareOne(tab context.Context, t *testing.T, f *form.Form, button *form.Control, formIndex, buttonIndex int) {
	t.Helper()
	request, err := f.Press(button)
	if err != nil {
		t.Fatalf("form %d, button %d: %v", formIndex, buttonIndex, err)
	}
	action, err := chromedp.Run(tab, chromedp.Evaluate[string](fmt.Sprintf(submitScript, formIndex, buttonIndex)))
	if err != nil {
		t.Fatal(err)
	}
	var want submission
	select {
	case want = <-w.caught:
	case <-time.After(time.Minute):
		t.Fatalf("form %d, button %d: Chromium sent nothing", formIndex, buttonIndex)
	}
	address, _ := url.Parse(request.URL)
	if got := newSubmission(request.Method, request.Header.Get("Content-Type"), address.RawQuery, request.Body); got != want {
		t.Errorf("form %d, button %d:\n got %.3000q\nwant %.3000q", formIndex, buttonIndex, got, want)
	}
	action, _, _ = strings.Cut(action, "#")
	if request.Method == http.MethodGet {
		action, _, _ = strings.Cut(action, "?")
		action += "?" + want.query
	}
	if request.URL != action {
		t.Errorf("form %d, button %d goes to %s; in Chromium to %s", formIndex, buttonIndex, request.URL, action)
	}
}

func TestSendsWhatChromiumSends(t *testing.T) {
	w := newWitness(t)
	own, _ := filepath.Glob("testdata/*.html")
	for _, path := range own {
		t.Run(filepath.Base(path), func(t *testing.T) { w.compare(t, path, "text/html") })
	}
	t.Run("corpus", func(t *testing.T) {
		saved, _ := filepath.Glob("../../shared/corpus/forms/*/*.html")
		if len(saved) == 0 {
			t.Skip("needs the corpus")
		}
		for _, path := range saved {
			t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) { w.compare(t, path, "text/html; charset=utf-8") })
		}
	})
}
