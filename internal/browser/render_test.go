package browser_test

import (
	"bytes"
	"errors"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

type story struct {
	name string
	// shared marks logic that is the same for every browser, and so is run in Chromium alone.
	shared bool
	run    func(*testing.T, rig, *browsertest.Site)
}

func TestChromium(t *testing.T) { runStories(t, page.Chromium) }
func TestFirefox(t *testing.T)  { runStories(t, page.Firefox) }

func runStories(t *testing.T, name string) {
	t.Helper()
	site := browsertest.NewSite(t)
	ca := newAuthority(t)
	r := newRig(t, name, web.Options{MaxBody: 1 << 20, AllowHosts: []string{"localhost"}, CAFile: ca.file}, browser.Options{Tabs: 2})
	for _, story := range slices.Concat(renderStories(), guardStories(ca), lifeStories()) {
		if name == page.Chromium || !story.shared {
			site.Forget()
			t.Run(story.name, func(t *testing.T) { story.run(t, r, site) })
		}
	}
}

func renderStories() []story {
	return []story{
		{"a client-rendered list", false, clientRenderedList},
		{"a search form", false, searchForm},
		{"a form that loads a new page", false, formThatNavigates},
		{"infinite scroll", false, infiniteScroll},
		{"load more", true, loadMore},
		{"a list that drops rows", true, virtualList},
		{"a list that breaks off", true, brokenFeed},
		{"a cookie-bound call", false, cookieBoundCall},
		{"a download behind an interstitial", false, downloadBehindInterstitial},
		{"a download by a click", true, downloadByClick},
		{"content that comes late", true, lateContent},
		{"shadow trees and frames", true, shadowTreesAndFrames},
		{"evaluate", false, evaluate},
		{"a step that fails", true, failingSteps},
		{"pictures", false, pictures},
		{"replies that are not pages", false, otherReplies},
		{"a page that names no character set", true, undeclaredCharset},
		{"a post", false, post},
		{"a probe", false, probe},
		{"a page that is asked for again", false, noStaleCache},
	}
}

func clientRenderedList(t *testing.T, r rig, site *browsertest.Site) {
	p := r.render(t, site.URL+"/list", page.Render{})
	wantNotices(t, p, browsertest.Notices(0, 10))
	if !p.Rendered || p.Status != http.StatusOK || p.FinalURL != site.URL+"/list" || p.Missed != nil {
		t.Errorf("got rendered %v, status %d at %s, missed %v", p.Rendered, p.Status, p.FinalURL, p.Missed)
	}
	for _, request := range site.Requests("") {
		if !slices.Contains([]string{"/robots.txt", "/list", "/rows.js", "/api/menu", "/api/notices"}, request.URL.Path) {
			t.Errorf("the browser asked for %s by itself", request.URL)
		}
	}
}

func searchForm(t *testing.T, r rig, site *browsertest.Site) {
	p := r.render(t, site.URL+"/search", page.Render{WaitFor: "td", Steps: []page.Step{
		{Action: page.Fill, Selector: "#year", Value: "2026"},
		{Action: page.Fill, Selector: "#state", Value: "Ohio"},
		{Action: page.Click, Selector: "#go"},
	}})
	wantNotices(t, p, browsertest.Notices(20, 6))
}

func formThatNavigates(t *testing.T, r rig, site *browsertest.Site) {
	site.Handle("/results", func(w http.ResponseWriter, req *http.Request) {
		time.Sleep(200 * time.Millisecond)
		http.Redirect(w, req, "/list?day="+req.FormValue("day")+"&q="+req.FormValue("q"), http.StatusSeeOther)
	})
	address := site.Page("/form", `<form method=post action=/results><input type=date name=day><input name=q><button>Go</button></form>
		<script>alert("Welcome")</script>`)
	p := r.render(t, address, page.Render{Steps: []page.Step{
		{Action: page.Fill, Selector: "[name=day]", Value: "2026-03-04"},
		{Action: page.Fill, Selector: "[name=q]", Value: "mill\n"},
	}})
	wantNotices(t, p, browsertest.Notices(0, 10))
	if want := site.URL + "/list?day=2026-03-04&q=mill"; p.FinalURL != want {
		t.Errorf("ended at %s, want %s", p.FinalURL, want)
	}
}

func infiniteScroll(t *testing.T, r rig, site *browsertest.Site) {
	wantNotices(t, r.render(t, site.URL+"/feed", page.Render{Scroll: true}), browsertest.Notices(0, 30))
	if r.name == page.Chromium {
		for _, step := range []page.Step{{Action: page.ScrollIntoView, Selector: "#end"}, {Action: page.ScrollPage, Value: "100"}} {
			steps := []page.Step{{Action: page.WaitFor, Selector: "td"}, {Action: page.WaitMS, MS: 10}, step}
			wantNotices(t, r.render(t, site.URL+"/feed", page.Render{Steps: steps}), browsertest.Notices(0, 20))
		}
	}
}

func loadMore(t *testing.T, r rig, site *browsertest.Site) {
	for _, render := range []page.Render{{LoadMore: "load MORE"}, {LoadMore: "#more"}, {Scroll: true}} {
		wantNotices(t, r.render(t, site.URL+"/more", render), browsertest.Notices(0, 30))
	}
	if p := r.render(t, site.URL+"/more", page.Render{LoadMore: "Older"}); len(p.Notes) != 1 {
		t.Errorf("a control that is not there gave the notes %q", p.Notes)
	}
	pager := site.Page("/pager", `<div id=app></div><p id=range></p><button id=next>Next</button><script>let from = 0;
		(next.onclick = () => {
			app.innerHTML = "";
			range.textContent = "From " + from;
			setTimeout(load, 150, "/api/notices?from=" + from);
			next.disabled = (from += 10) === 30;
		})()</script>`)
	wantNotices(t, r.render(t, pager, page.Render{LoadMore: "Next"}), browsertest.Notices(0, 30))
	if _, err := r.try(page.Request{URL: site.Page("/paged", `<a href=/list>Next</a>`), Render: page.Render{LoadMore: "Next"}}); err == nil {
		t.Error("the second page passed for the whole list")
	}
}

func virtualList(t *testing.T, r rig, site *browsertest.Site) {
	site.Handle("/api/all", func(w http.ResponseWriter, _ *http.Request) { browsertest.JSON(w, browsertest.Notices(0, 40)) })
	address := site.Page("/virtual", `<div id=pane style="height:500px;overflow:auto"><div style="height:4800px;position:relative">
		<table id=rows style="position:absolute;border-collapse:collapse"><tbody></tbody></table></div></div>
		<script>fetch("/api/all").then(r => r.json()).then(({notices}) => (pane.onscroll = () => {
			const first = Math.floor(pane.scrollTop / 120);
			rows.style.top = first * 120 + "px";
			rows.tBodies[0].innerHTML = notices.slice(first, first + 6).map(row).join("");
		})())</script>`)
	wantNotices(t, r.render(t, address, page.Render{Scroll: true}), browsertest.Notices(0, 40))
}

func brokenFeed(t *testing.T, r rig, _ *browsertest.Site) {
	site := browsertest.NewSite(t)
	site.Handle("/api/notices", func(w http.ResponseWriter, req *http.Request) {
		if req.FormValue("from") != "0" {
			http.Error(w, "slow down", http.StatusTooManyRequests)
			return
		}
		browsertest.JSON(w, browsertest.Notices(0, 10))
	})
	_, err := r.try(page.Request{URL: site.URL + "/feed", Render: page.Render{Scroll: true}})
	wantBlocked(t, err, page.RateLimit)
}

func cookieBoundCall(t *testing.T, r rig, site *browsertest.Site) {
	p := r.render(t, site.URL+"/members", page.Render{Capture: true})
	wantNotices(t, p, browsertest.Notices(0, 10))
	if len(p.Calls) != 2 {
		t.Fatalf("captured %d calls, want 2", len(p.Calls))
	}
	call := p.Calls[1]
	if call.Method != http.MethodPost || string(call.RequestBody) != `{"list":"notices"}` || call.Status != http.StatusOK ||
		!bytes.Contains(call.Body, []byte("Alder Tool Works")) || !call.WithCookies || call.RequestHeader.Get("Cookie") != "" {
		t.Errorf("captured %+v", call)
	}
}

func downloadBehindInterstitial(t *testing.T, r rig, site *browsertest.Site) {
	p := r.render(t, site.URL+"/report.csv", page.Render{})
	if !bytes.HasPrefix(p.Body, []byte("Employer,Town,Workers\nAlder Tool Works,Akron,40\n")) || p.Header.Get("Content-Type") != "text/csv" || p.Status != http.StatusOK {
		t.Errorf("got %d %v %.200q", p.Status, p.Header, p.Body)
	}
}

func downloadByClick(t *testing.T, r rig, site *browsertest.Site) {
	const pdf = "%PDF-1.4\n\xff\xfe"
	site.Serve("/file.pdf", "application/pdf", pdf)
	address := site.Page("/files", `<a id=link href=/file.pdf target=_blank>PDF</a> <button id=popup onclick="window.open('/file.pdf')">PDF</button>
		<button id=made onclick="Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'x.csv'}).click()">CSV</button>`)
	for selector, want := range map[string]string{"#link": pdf, "#popup": pdf, "#made": "a,b"} {
		if p := r.render(t, address, page.Render{Download: true, Steps: []page.Step{{Action: page.Click, Selector: selector}}}); string(p.Body) != want {
			t.Errorf("%s gave %.100q", selector, p.Body)
		}
	}
}

func lateContent(t *testing.T, r rig, site *browsertest.Site) {
	// A clock that never stops, a page that tells people to wait, and one that works in slices and shows nothing.
	for i, body := range []string{
		`<h1>Notices</h1><p id=clock></p><div id=app></div><script>setInterval(() => clock.textContent = Date.now(), 300); setTimeout(() => load("/api/notices"), 700)</script>`,
		`<h1>Notices</h1><div id=app>Loading…</div><script>setTimeout(() => load("/api/notices"), 2500)</script>`,
		`<h1>Notices</h1><div id=app></div><script>const slices = new MessageChannel(), end = Date.now() + 700;
		(slices.port1.onmessage = () => Date.now() < end ? slices.port2.postMessage(0) : load("/api/notices"))()</script>`,
	} {
		wantNotices(t, r.render(t, site.Page(fmt.Sprint("/late", i), body), page.Render{}), browsertest.Notices(0, 10))
	}
}

func shadowTreesAndFrames(t *testing.T, r rig, site *browsertest.Site) {
	address := site.Page("/nested", `<div id=host><b slot=town>Akron</b></div><iframe src=/list></iframe>
		<script>host.attachShadow({mode: "open"}).innerHTML = "<p>Town: <slot name=town></slot></p>"</script>`)
	p := r.render(t, address, page.Render{})
	wantNotices(t, p, browsertest.Notices(0, 10))
	if !bytes.Contains(p.Body, []byte(`<p>Town: <b slot="town">Akron</b></p>`)) {
		t.Errorf("the shadow tree is not in %.400s", p.Body)
	}
}

func evaluate(t *testing.T, r rig, site *browsertest.Site) {
	site.Handle("/strict", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "script-src 'none'")
		fmt.Fprint(w, "<!DOCTYPE html><title>Café</title><p>Text")
	})
	var steps []page.Step
	var want, got []string
	for _, c := range [][2]string{
		{"{a: [1, 'é']}", `{"a":[1,"é"]}`},
		{"const n = 2; n * 3", "6"},
		{"const text = await Promise.resolve('late'); return text", `"late"`},
		{"() => document.querySelector('p').innerText", `"Text"`},
		{"undefined", "null"},
		{"[navigator.webdriver, /headless/i.test(navigator.userAgent)]", "[false,false]"},
	} {
		steps, want = append(steps, page.Step{Action: page.Evaluate, Value: c[0]}), append(want, c[1])
	}
	for _, result := range r.render(t, site.URL+"/strict", page.Render{Steps: steps}).EvalResults {
		got = append(got, string(result))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func failingSteps(t *testing.T, r rig, site *browsertest.Site) {
	for want, step := range map[string]page.Step{
		"step 2 (fill): no option \"Utah\"; there are: Indiana, Ohio": {Action: page.Fill, Selector: "#state", Value: "Utah"},
		"not a valid selector":             {Action: page.Click, Selector: "td:eq(0)"},
		"step 2 (evaluate): nope is not":   {Action: page.Evaluate, Value: "nope()"},
		"step 2 (click): needs a selector": {Action: page.Click},
	} {
		_, err := r.try(page.Request{URL: site.URL + "/search", Render: page.Render{Steps: []page.Step{{Action: page.WaitMS, MS: 1}, step}}})
		if _, ok := errors.AsType[*page.StepError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func pictures(t *testing.T, r rig, site *browsertest.Site) {
	address := site.Page("/tall", `<style>@font-face {font-family: x; src: url(/x.woff2)} p {font-family: x}</style>
		<img src=/photo.png onerror="this.src = '/broken.png'"><p style="height:3000px">Tall</p>`)
	if p := r.render(t, address, page.Render{}); len(site.Requests("/photo.png"))+len(site.Requests("/x.woff2")) > 0 || !bytes.Contains(p.Body, []byte(`src="/photo.png"`)) {
		t.Errorf("images or fonts were fetched, or seemed broken: %s", p.Body)
	}
	site.Serve("/photo.png", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`)
	p := r.render(t, address, page.Render{Screenshot: true, PDF: true})
	size, err := png.DecodeConfig(bytes.NewReader(p.Screenshot))
	if err != nil || size.Width != 1280 || size.Height < 3000 || !bytes.HasPrefix(p.PDF, []byte("%PDF")) || len(site.Requests("/photo.png")) == 0 {
		t.Errorf("got a picture of %d by %d (%v) and the PDF %.8q", size.Width, size.Height, err, p.PDF)
	}
}

func otherReplies(t *testing.T, r rig, site *browsertest.Site) {
	const text = `{"town":"Besançon"}`
	for i, contentType := range []string{"application/json", "text/plain"} {
		address := site.Serve(fmt.Sprint("/data", i), contentType, text)
		if p := r.render(t, address, page.Render{}); string(p.Body) != text {
			t.Errorf("%s came as %q", contentType, p.Body)
		}
		p := r.render(t, site.Page("/caller", `Text<script>fetch("`+address+`").then(r => r.text())</script>`), page.Render{Capture: true})
		if len(p.Calls) != 1 || string(p.Calls[0].Body) != text {
			t.Errorf("%s was captured as %q", contentType, p.Calls[0].Body)
		}
	}
	site.Handle("/bare", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) })
	for path, status := range map[string]int{"/bare": http.StatusGone, "/missing": http.StatusNotFound} {
		if p := r.render(t, site.URL+path, page.Render{}); p.Status != status {
			t.Errorf("%s has status %d", path, p.Status)
		}
	}
	site.Handle("/hangup", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := r.try(page.Request{URL: site.URL + "/hangup"})
	wantBlocked(t, err, page.Unreachable)
	_, err = r.try(page.Request{URL: site.Page("/swells", `<script>document.body.append("word ".repeat(300000))</script>`)})
	wantBlocked(t, err, page.TooLarge)
	_, err = r.try(page.Request{URL: site.Serve("/big.zip", "application/zip", strings.Repeat("z", 2<<20))})
	wantBlocked(t, err, page.TooLarge)
}

func undeclaredCharset(t *testing.T, r rig, site *browsertest.Site) {
	const want = "<p>La société de Besançon a été fermée à la fin de l'été."
	latin, _ := charmap.Windows1252.NewEncoder().String(want)
	for i, text := range []string{want, latin, strings.Repeat("<p>Plain words.", 5000) + want, strings.Repeat("<p>Plain words.", 5000) + latin} {
		if p := r.render(t, site.Serve(fmt.Sprint("/text", i), "text/html", text), page.Render{}); !bytes.Contains(p.Body, []byte(want)) {
			t.Errorf("page %d ends with %s", i, p.Body[len(p.Body)-90:])
		}
	}
}

func post(t *testing.T, r rig, site *browsertest.Site) {
	site.Handle("/echo", func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		fmt.Fprintf(w, "<p>%s %s %s %s", req.Method, req.Header.Get("Content-Type"), body, req.Header.Get("Cookie"))
	})
	p, err := r.try(page.Request{URL: site.URL + "/echo", Method: http.MethodPost, Body: []byte("year=2026"), Header: http.Header{"Cookie": {"login=me"}}})
	if err != nil || !bytes.Contains(p.Body, []byte("POST application/x-www-form-urlencoded year=2026 ")) || !bytes.Contains(p.Body, []byte("login=me")) {
		t.Fatalf("got %+v, %v", p, err)
	}
	if p := r.render(t, site.URL+"/echo", page.Render{}); bytes.Contains(p.Body, []byte("login=me")) {
		t.Error("one request's cookie went with another")
	}
}

func probe(t *testing.T, r rig, site *browsertest.Site) {
	site.Handle("/frame", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusForbidden) })
	address := site.Page("/guarded", `<div id=box>Seen</div><a href=/trap style="display:none">Trap</a><iframe src=/frame></iframe>
		<script>var guard = 1; document.cookie = "mark=1"; console.error("oops", navigator.webdriver)</script>`)
	p := r.render(t, address, page.Render{Probe: &page.Probe{Globals: []string{"guard", "box", "absent"}, Selectors: []string{"#box", "#absent", "]["}}})
	seen := p.Observed
	got := fmt.Sprint(p.Status, seen.Globals, seen.Selectors, seen.Cookies, seen.Scripts, seen.HiddenLinks, strings.TrimSpace(seen.Text))
	if want := fmt.Sprintf("200 [guard] [#box] [mark] [%[1]s/rows.js] [%[1]s/trap]Seen", site.URL); got != want || !slices.Contains(seen.Console, "oops true") {
		t.Errorf("got %s and the log %q, want %s", got, seen.Console, want)
	}
}

func noStaleCache(t *testing.T, r rig, site *browsertest.Site) {
	address := site.Page("/cached", `<div id=app></div><script>load("/api/cached")</script>`)
	for count := 1; count <= 2; count++ {
		site.Handle("/api/cached", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cache-Control", "max-age=3600")
			browsertest.JSON(w, browsertest.Notices(0, count))
		})
		wantNotices(t, r.render(t, address, page.Render{}), browsertest.Notices(0, count))
	}
}
