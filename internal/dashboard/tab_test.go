package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/page"
)

// tab is a Chromium that has signed in to the dashboard, and can reach nothing but loopback.
type tab struct {
	*fixture
	ctx context.Context
}

func newTab(t *testing.T) *tab {
	t.Helper()
	browsertest.Need(t, page.Chromium)
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	f := newFixture(t)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(must(browser.PathsFrom(os.Getenv).Find(page.Chromium)).Path), chromedp.NoSandbox, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("hide-scrollbars", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := &tab{f, ctx}
	b.do(chromedp.EmulateViewport(1360, 860))
	b.open("/login?key=" + key)
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

func (b *tab) open(path string) {
	b.Helper()
	b.do(chromedp.Navigate(b.server.URL + path))
	b.until(idle)
}

// shorthands are there for each expression. find looks in the page and then in the copies in its frames, for the
// innermost element that matches and has the text.
const shorthands = `const docs = [document, ...[...document.querySelectorAll("iframe")].map(f => f.contentDocument)];
	const find = (css, text = "", where = docs) => where.flatMap(d => [...d.querySelectorAll(css)]).find(e => e.textContent.includes(text));
	const inCopy = (css, text) => find(css, text, docs.slice(1));
	const texts = css => [...document.querySelectorAll(css)].map(e => e.value ?? e.textContent.trim()).join("|");`

const idle = `document.readyState == "complete" && document.body.ariaBusy != "true" && !find(".copy:not([data-ready]) iframe")`

func evaluate[T any](b *tab, expression string) (T, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[T]("(() => {"+shorthands+"return "+expression+"})()"))
}

// until waits for an expression to hold, through any navigation.
func (b *tab) until(expression string) {
	b.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		holds, err := evaluate[bool](b, "!!("+expression+")")
		if holds {
			return
		}
		if time.Now().After(deadline) {
			text, _ := evaluate[string](b, "document.body.innerText")
			b.Fatalf("never held: %s (%v)\n%s", expression, err, text)
		}
	}
}

// spot returns the middle of an element on the screen.
func (b *tab) spot(element string) (x, y float64) {
	b.Helper()
	b.until(idle + " && " + element)
	at := must(evaluate[[2]float64](b, fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect(), frame = e.ownerDocument.defaultView.frameElement?.getBoundingClientRect() ?? {x: 0, y: 0};
		return [frame.x + box.x + box.width / 2, frame.y + box.y + box.height / 2];
	})(%s)`, element)))
	return at[0], at[1]
}

func (b *tab) click(element string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.spot(element)))
}

func (b *tab) hover(element string) {
	b.Helper()
	x, y := b.spot(element)
	b.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMouseMoved, x, y))
}

func (b *tab) press(keys string) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// replace types over what a box holds.
func (b *tab) replace(box, keys string) {
	b.Helper()
	b.click(box)
	b.until(box + ".select() ?? true")
	b.press(keys)
}

// teach opens a page for teaching.
func (b *tab) teach(address string) {
	b.Helper()
	b.open("/teach")
	b.until(`document.activeElement.name == "url"`)
	b.press(address + "\r")
	b.until(`find(".copy[data-ready]")`)
}
