package browser_test

import (
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/andybalholm/cascadia"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// rig is a driver and one of its browsers. Tests share one where they can, since a browser is slow to start.
type rig struct {
	*browser.Driver
	name string
	web  *web.Client
}

func newRig(tb testing.TB, name string, settings web.Options, options browser.Options) rig {
	tb.Helper()
	browsertest.Need(tb, name)
	settings.NoRetry = true
	settings.Timeout = time.Minute // a loaded machine is slow
	var err error
	if options.Web, err = web.New(settings); err != nil {
		tb.Fatal(err)
	}
	if options.Paths == (browser.Paths{}) {
		options.Paths = browser.PathsFrom(os.Getenv)
	}
	r := rig{browser.New(options), name, options.Web}
	tb.Cleanup(func() { _ = r.Close() })
	return r
}

// try fetches an address as one that the user typed.
func (r rig) try(req page.Request) (*page.Page, error) {
	u, _ := url.Parse(req.URL)
	req.Driver, req.Trusted = r.name, u.Host
	return r.Fetch(context.Background(), req)
}

func (r rig) render(tb testing.TB, address string, render page.Render) *page.Page {
	tb.Helper()
	p, err := r.try(page.Request{URL: address, Render: render})
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func wantNotices(tb testing.TB, p *page.Page, want []browsertest.Notice) {
	tb.Helper()
	doc, err := tree.Parse(p)
	if err != nil {
		tb.Fatal(err)
	}
	var got []browsertest.Notice
	for _, row := range cascadia.QueryAll(doc.Root, cascadia.MustCompile("tr:has(td)")) {
		workers, _ := strconv.Atoi(tree.Text(row.LastChild))
		got = append(got, browsertest.Notice{Employer: tree.Text(row.FirstChild), Town: tree.Text(row.FirstChild.NextSibling), Workers: workers})
	}
	if !slices.Equal(got, want) {
		tb.Errorf("got %d notices, want %d:\n%v\n%.600s", len(got), len(want), got, p.Body)
	}
}

func wantBlocked(tb testing.TB, err error, want page.Cause) {
	tb.Helper()
	if blocked, ok := errors.AsType[*page.Blocked](err); !ok || blocked.Cause != want {
		tb.Errorf("got %v, want a page blocked by %s", err, want)
	}
}
