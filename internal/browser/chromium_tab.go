package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"runtime"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	script "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/charmap"
)

type chromiumTab struct {
	browser *chromium
	owner   *session
	context cdp.BrowserContextID
	// attached is closed once session and frame name the tab's own page.
	attached chan struct{}
	session  string
	frame    cdp.FrameID
	// life ends when the tab closes or crashes.
	life    context.Context
	die     context.CancelCauseFunc
	noCache bool
	// popups are the windows that the page has opened, under the browser's lock.
	popups []target.ID
}

func (c *chromium) open(ctx context.Context, s *session, cookies []*http.Cookie) (tab, error) {
	// Chromium sends websockets to the proxy that it is given for "socks", whatever that one's protocol.
	created, err := command(ctx, c.conn, "", target.CreateBrowserContext, target.CreateBrowserContextParams{
		DisposeOnDetach: new(true),
		ProxyServer:     fmt.Sprintf("http=%[1]s;https=%[1]s;socks=http://%s", s.proxy.pages.Addr(), s.proxy.sockets.Addr()),
		ProxyBypassList: "<-loopback>",
	})
	if err != nil {
		return nil, err
	}
	t := &chromiumTab{browser: c, owner: s, context: created.BrowserContextID, attached: make(chan struct{})}
	t.life, t.die = context.WithCancelCause(context.Background())
	c.mu.Lock()
	c.byContext[t.context] = t
	c.mu.Unlock()
	if err := t.setUp(ctx, cookies); err != nil {
		t.close(ctx)
		return nil, err
	}
	return t, nil
}

// batch sends commands together, which saves a round trip each.
type batch struct {
	errgroup.Group
	ctx  context.Context
	conn *conn
}

func queue[P, R any](b *batch, session string, cmd cdp.Command[P, R], params P) {
	b.Go(func() error { return b.conn.call(b.ctx, session, cmd.Method, params, nil) })
}

func (t *chromiumTab) setUp(ctx context.Context, cookies []*http.Cookie) error {
	c := t.browser
	_, err := command(ctx, c.conn, "", target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: t.context})
	if err != nil {
		return err
	}
	select {
	case <-t.attached:
	case <-c.conn.life.Done():
		return errCrashed
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	b := &batch{ctx: ctx, conn: c.conn}
	t.watch(b, t.session)
	queue(b, t.session, cdppage.Enable, cdppage.EnableParams{})
	queue(b, t.session, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: preload("")})
	queue(b, t.session, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
	queue(b, t.session, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	queue(b, t.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: windowWidth, Height: windowHeight, DeviceScaleFactor: 1})
	if t.owner.site.Probe {
		queue(b, t.session, emulation.SetAutomationOverride, emulation.SetAutomationOverrideParams{Enabled: true})
		// A page can tell that these two are on, so only a probe has them.
		queue(b, t.session, script.Enable, cdp.Empty{})
		queue(b, t.session, log.Enable, cdp.Empty{})
	}
	downloads := browser.SetDownloadBehaviorParams{Behavior: "allowAndName", BrowserContextID: t.context, DownloadPath: c.downloads, EventsEnabled: new(true)}
	if c.process == nil {
		downloads.Behavior = "deny"
	}
	queue(b, "", browser.SetDownloadBehavior, downloads)
	if len(cookies) > 0 {
		queue(b, "", storage.SetCookies, storage.SetCookiesParams{Cookies: chromiumCookies(cookies), BrowserContextID: t.context})
	}
	if err := b.Wait(); err != nil {
		return err
	}
	return c.conn.call(ctx, t.session, script.RunIfWaitingForDebugger.Method, cdp.Empty{}, nil)
}

// watch makes a page, frame or worker report its requests and hold them back.
func (t *chromiumTab) watch(b *batch, session string) {
	limit := t.browser.options.maxBody()
	queue(b, session, fetch.Enable, fetch.EnableParams{})
	queue(b, session, network.Enable, network.EnableParams{MaxTotalBufferSize: new(min(2*limit, 1<<30)), MaxResourceBufferSize: new(min(limit, 1<<30))})
	queue(b, session, target.SetAutoAttach, holdNewTargets())
	if agent, ok := t.userAgent(); ok {
		b.Go(func() error { return b.conn.call(b.ctx, session, "Network.setUserAgentOverride", agent, nil) })
	}
}

// userAgent is the user's, or else what this browser would say if it had a window.
func (t *chromiumTab) userAgent() (emulation.SetUserAgentOverrideParams, bool) {
	if own := t.browser.options.Web.UserAgent(); own != "" || t.owner.site.Probe {
		return emulation.SetUserAgentOverrideParams{UserAgent: own}, own != ""
	}
	agent := t.browser.version.UserAgent
	_, version, _ := strings.Cut(t.browser.version.Product, "/")
	major, _, _ := strings.Cut(version, ".")
	platform, architecture := "Linux", "x86"
	if strings.Contains(agent, "Windows") {
		platform = "Windows"
	} else if strings.Contains(agent, "Macintosh") {
		platform = "macOS"
	}
	if runtime.GOARCH == "arm64" {
		architecture = "arm"
	}
	return emulation.SetUserAgentOverrideParams{
		UserAgent: strings.Replace(agent, "HeadlessChrome", "Chrome", 1),
		UserAgentMetadata: &emulation.UserAgentMetadata{
			Brands:   []*emulation.UserAgentBrandVersion{{Brand: "Chromium", Version: major}, {Brand: "Not.A/Brand", Version: "99"}},
			Platform: platform, Architecture: architecture, Bitness: "64",
		},
	}, strings.Contains(agent, "HeadlessChrome")
}

func chromiumCookies(cookies []*http.Cookie) (params []*network.CookieParam) {
	for _, cookie := range cookies {
		params = append(params, &network.CookieParam{
			Name: cookie.Name, Value: cookie.Value, Domain: cookie.Domain, Path: cookie.Path, Secure: cookie.Secure, HTTPOnly: cookie.HttpOnly,
		})
	}
	return params
}

// onPage sends a command to the tab's own page. A crashed page never answers.
func onPage[P, R any](ctx context.Context, t *chromiumTab, cmd cdp.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(t.life, func() { cancel(context.Cause(t.life)) })()
	return command(ctx, t.browser.conn, t.session, cmd, params)
}

func (t *chromiumTab) navigate(ctx context.Context, url string, fresh bool) error {
	t.closePopups(ctx)
	if fresh != t.noCache {
		if _, err := onPage(ctx, t, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: fresh}); err != nil {
			return err
		}
		t.noCache = fresh
	}
	result, err := onPage(ctx, t, cdppage.Navigate, cdppage.NavigateParams{URL: url})
	if err == nil && result.ErrorText != "" && !result.IsDownload {
		return errors.New(result.ErrorText)
	}
	return err
}

func (t *chromiumTab) eval(ctx context.Context, expression string) (text string, err error) {
	result, err := onPage(ctx, t, script.Evaluate, script.EvaluateParams{Expression: expression, AwaitPromise: new(true), ReturnByValue: new(true)})
	if err != nil {
		return "", err
	}
	if result.ExceptionDetails != nil {
		return "", errors.New(result.ExceptionDetails.Text)
	}
	return text, decode(result.Result.Value, &text)
}

func (t *chromiumTab) click(ctx context.Context, x, y float64) error {
	for _, event := range []input.DispatchMouseEventParams{
		{Type: "mouseMoved", X: x, Y: y},
		{Type: "mousePressed", X: x, Y: y, Button: "left", Buttons: 1, ClickCount: 1},
		{Type: "mouseReleased", X: x, Y: y, Button: "left", ClickCount: 1},
	} {
		if _, err := onPage(ctx, t, input.DispatchMouseEvent, event); err != nil {
			return err
		}
	}
	return nil
}

func (t *chromiumTab) bodies(ctx context.Context, r *request) (sent, received []byte, err error) {
	reply, err := command(ctx, t.browser.conn, r.session, network.GetResponseBody, network.GetResponseBodyParams{RequestID: network.RequestID(r.id)})
	media, params, _ := mime.ParseMediaType(r.replyHeader.Get("Content-Type"))
	if !reply.Base64encoded && params["charset"] == "" && (media == "text/plain" || media == "text/csv") {
		return r.body, asReceived(reply.Body), err
	}
	return r.body, reply.Body, err
}

// asReceived undoes DevTools' reading of unlabelled plain text as windows-1252.
func asReceived(text []byte) []byte {
	received := make([]byte, 0, len(text))
	for _, r := range string(text) {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if r <= 0xff {
			b = byte(r)
		} else if !ok {
			return text
		}
		received = append(received, b)
	}
	return received
}

func (t *chromiumTab) screenshot(ctx context.Context, width, height int) ([]byte, error) {
	result, err := onPage(ctx, t, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{
		Clip: &cdppage.Viewport{Width: float64(width), Height: float64(height), Scale: 1}, CaptureBeyondViewport: new(true),
	})
	return result.Data, err
}

func (t *chromiumTab) pdf(ctx context.Context) ([]byte, error) {
	result, err := onPage(ctx, t, cdppage.PrintToPDF, cdppage.PrintToPDFParams{PrintBackground: new(true)})
	return result.Data, err
}

func (t *chromiumTab) cookies(ctx context.Context) (cookies []*http.Cookie, err error) {
	result, err := command(ctx, t.browser.conn, "", storage.GetCookies, storage.GetCookiesParams{BrowserContextID: t.context})
	for _, c := range result.Cookies {
		cookies = append(cookies, &http.Cookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure})
	}
	return cookies, err
}

func (t *chromiumTab) park(ctx context.Context) error {
	return t.navigate(ctx, "about:blank", t.noCache)
}

func (t *chromiumTab) closePopups(ctx context.Context) {
	t.browser.mu.Lock()
	popups := t.popups
	t.popups = nil
	t.browser.mu.Unlock()
	for _, popup := range popups {
		// It may have closed itself.
		_, _ = command(ctx, t.browser.conn, "", target.CloseTarget, target.CloseTargetParams{TargetID: popup})
	}
}

func (t *chromiumTab) close(ctx context.Context) {
	c := t.browser
	t.die(errClosed)
	_, _ = command(ctx, c.conn, "", target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: t.context})
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byContext, t.context)
	ours := func(_ string, other *chromiumTab) bool { return other == t }
	maps.DeleteFunc(c.bySession, ours)
	maps.DeleteFunc(c.byDownload, ours)
}
