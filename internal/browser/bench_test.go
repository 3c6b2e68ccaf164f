package browser_test

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// BenchmarkWarmRender sets a render, which is told nothing, against chromedp scripts that know what to wait for.
func BenchmarkWarmRender(b *testing.B) {
	site := browsertest.NewSite(b)
	run := func(b *testing.B, render func(address string) *page.Page) {
		b.Helper()
		render(site.URL + "/list")
		for n := 0; b.Loop(); n++ {
			wantNotices(b, render(fmt.Sprint(site.URL, "/list?n=", n)), browsertest.Notices(0, 10))
		}
	}
	b.Run("reweave", func(b *testing.B) {
		r := newRig(b, page.Chromium, web.Options{}, browser.Options{})
		run(b, func(address string) *page.Page { return r.render(b, address, page.Render{}) })
	})
	b.Run("chromedp, a tab a page", func(b *testing.B) {
		ctx := startChromedp(b)
		run(b, func(address string) *page.Page {
			tab, closeTab := chromedp.NewContext(ctx)
			defer closeTab()
			return script(tab, b, address)
		})
	})
	b.Run("chromedp, one tab", func(b *testing.B) {
		ctx := startChromedp(b)
		run(b, func(address string) *page.Page { return script(ctx, b, address) })
	})
}

func startChromedp(b *testing.B) context.Context {
	b.Helper()
	browsertest.Need(b, page.Chromium)
	program, _ := browser.PathsFrom(os.Getenv).Find(page.Chromium)
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program.Path), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	b.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	b.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		b.Fatal(err)
	}
	return ctx
}

func script(ctx context.Context, b *testing.B, address string) *page.Page {
	b.Helper()
	if err := chromedp.Do(ctx, chromedp.Navigate(address), chromedp.WaitVisible(chromedp.CSS("td"))); err != nil {
		b.Fatal(err)
	}
	html, err := chromedp.Run(ctx, chromedp.OuterHTML(chromedp.CSS("html")))
	if err != nil {
		b.Fatal(err)
	}
	return &page.Page{Body: []byte(html)}
}
