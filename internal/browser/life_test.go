package browser_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/page"
)

func lifeStories() []story {
	return []story{
		{"sites share nothing", false, sitesShareNothing},
		{"callers share nothing", false, callersShareNothing},
		{"tabs are bounded", true, tabsAreBounded},
		{"a page that never yields", true, endlessScript},
		{"a crash", true, crash},
	}
}

// Cookies know no ports, so only a context of its own keeps one loopback site's from another.
func sitesShareNothing(t *testing.T, r rig, site *browsertest.Site) {
	other := browsertest.NewSite(t)
	r.render(t, site.URL+"/members", page.Render{})
	r.render(t, other.URL+"/list", page.Render{})
	if cookie := other.Requests("/list")[0].Header.Get("Cookie"); cookie != "" {
		t.Errorf("another site got the cookie %s", cookie)
	}
}

func callersShareNothing(t *testing.T, r rig, site *browsertest.Site) {
	first, second := r.web.WithSession(t.Context()), r.web.WithSession(t.Context())
	for _, visit := range []struct {
		caller context.Context
		path   string
	}{{first, "/members"}, {first, "/list"}, {second, "/list"}} {
		if _, err := r.Fetch(visit.caller, page.Request{URL: site.URL + visit.path, Driver: r.name, Trusted: site.Host()}); err != nil {
			t.Fatal(err)
		}
	}
	asked := site.Requests("/list")
	if own, others := asked[0].Header.Get("Cookie"), asked[len(asked)-1].Header.Get("Cookie"); own == "" || others != "" {
		t.Errorf("the first caller sent the cookie %q, and the second %q", own, others)
	}
}

func tabsAreBounded(t *testing.T, r rig, _ *browsertest.Site) {
	var open, over atomic.Int32
	var renders sync.WaitGroup
	for range 4 {
		site := browsertest.NewSite(t)
		site.Handle("/api/notices", func(w http.ResponseWriter, _ *http.Request) {
			if open.Add(1) > 2 {
				over.Add(1)
			}
			time.Sleep(400 * time.Millisecond)
			open.Add(-1)
			browsertest.JSON(w, browsertest.Notices(0, 10))
		})
		renders.Go(func() {
			if p, err := r.try(page.Request{URL: site.URL + "/list"}); err != nil || !strings.Contains(string(p.Body), "Larch Freight") {
				t.Errorf("got no list: %v", err)
			}
		})
	}
	renders.Wait()
	if over.Load() > 0 {
		t.Error("more than two pages were open at once")
	}
}

func endlessScript(t *testing.T, r rig, site *browsertest.Site) {
	_, err := r.try(page.Request{URL: site.Page("/spin", `Text<script>for (;;);</script>`), Timeout: time.Second})
	wantBlocked(t, err, page.Unreachable)
	wantNotices(t, r.render(t, site.URL+"/list", page.Render{}), browsertest.Notices(0, 10))
}

func crash(t *testing.T, r rig, site *browsertest.Site) {
	r.render(t, site.URL+"/list", page.Render{})
	pid := r.PID()
	kill := sync.OnceFunc(func() {
		if process, err := os.FindProcess(pid); err != nil || process.Kill() != nil {
			t.Error("cannot kill the browser")
		}
	})
	site.Handle("/api/fatal", func(w http.ResponseWriter, _ *http.Request) {
		kill()
		browsertest.JSON(w, browsertest.Notices(0, 10))
	})
	address := site.Page("/fatal", `<div id=app></div><script>load("/api/fatal")</script>`)
	wantNotices(t, r.render(t, address, page.Render{}), browsertest.Notices(0, 10))
	if r.PID() == pid {
		t.Error("the same browser is still running")
	}
}

func TestFind(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		paths        browser.Paths
		driver, want string
	}{
		{browser.Paths{Chromium: self, Firefox: self}, "", "{chromium " + self},
		{browser.Paths{Chromium: self, Remote: "ws://sidecar"}, page.Nodriver, "{chromium ws://sidecar true"},
		{browser.Paths{Firefox: self}, page.Camoufox, "{firefox " + self},
		{browser.Paths{Chromium: "/no/chrome", Firefox: self}, "", `CHROME is set to "/no/chrome"`},
	}
	for _, test := range tests {
		program, err := test.paths.Find(test.driver)
		if got := fmt.Sprint(program, err); !strings.Contains(got, test.want) || errors.Is(err, page.ErrNoBrowser) {
			t.Errorf("%+v for %q: got %s, want %s", test.paths, test.driver, got, test.want)
		}
	}
}
