package browser

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type firefoxTab struct {
	browser *firefox
	owner   *session
	user    string
	// context and popups are written under the browser's lock.
	context string
	popups  []string
	// collector keeps the bodies of one page's requests, and script is the preload.
	collector, script string
}

// bidi sends a command. Its parameters are a JSON text in which each %s stands for a value: the protocol's
// messages are too many and too small for a type each.
func (f *firefox) bidi(ctx context.Context, method string, result any, params string, values ...any) error {
	encoded := make([]any, len(values))
	for i, value := range values {
		text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		encoded[i] = text
	}
	return f.conn.call(ctx, "", method, jsontext.Value(fmt.Appendf(nil, params, encoded...)), result)
}

// bytesValue is how BiDi carries bytes.
type bytesValue struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

func toBytesValue(data []byte) bytesValue {
	return bytesValue{"base64", base64.StdEncoding.EncodeToString(data)}
}

func (b bytesValue) bytes() []byte {
	if b.Type == "base64" {
		data, _ := base64.StdEncoding.DecodeString(b.Value) // the browser wrote it
		return data
	}
	return []byte(b.Value)
}

func (f *firefox) open(ctx context.Context, s *session, cookies []*http.Cookie) (tab, error) {
	var created struct {
		User string `json:"userContext"`
	}
	err := f.bidi(ctx, "browser.createUserContext", &created,
		`{"proxy": {"proxyType": "manual", "httpProxy": %[1]s, "sslProxy": %[1]s}}`, s.proxy.pages.Addr().String())
	if err != nil {
		return nil, err
	}
	t := &firefoxTab{browser: f, owner: s, user: created.User}
	f.mu.Lock()
	f.byUser[t.user] = t
	f.mu.Unlock()
	if err := t.setUp(ctx, cookies); err != nil {
		t.close(ctx)
		return nil, err
	}
	return t, nil
}

// unmarked makes navigator.webdriver read as it does in a Firefox that a person drives.
const unmarked = `{
const own = Object.getOwnPropertyDescriptor(Navigator.prototype, "webdriver");
Object.defineProperty(Navigator.prototype, "webdriver", {...own, get: new Proxy(own.get, {apply: () => false})});
}`

func (t *firefoxTab) setUp(ctx context.Context, cookies []*http.Cookie) error {
	f := t.browser
	source := preload(firefoxScript)
	if !t.owner.site.Probe {
		source = unmarked + source
	}
	var added struct {
		Script string `json:"script"`
	}
	err := f.bidi(ctx, "script.addPreloadScript", &added, `{"functionDeclaration": %s, "userContexts": [%s]}`, "() => {"+source+"}", t.user)
	t.script = added.Script
	err = errors.Join(err,
		f.bidi(ctx, "browser.setDownloadBehavior", nil, `{"downloadBehavior": {"type": "allowed", "destinationFolder": %s}, "userContexts": [%s]}`, f.downloads, t.user),
		f.bidi(ctx, "browsingContext.setViewport", nil, `{"viewport": {"width": %s, "height": %s}, "userContexts": [%s]}`, windowWidth, windowHeight, t.user))
	if agent := f.options.Web.UserAgent(); agent != "" {
		err = errors.Join(err, f.bidi(ctx, "emulation.setUserAgentOverride", nil, `{"userAgent": %s, "userContexts": [%s]}`, agent, t.user))
	}
	for _, cookie := range cookies {
		err = errors.Join(err, f.bidi(ctx, "storage.setCookie", nil,
			`{"cookie": {"name": %s, "value": %s, "domain": %s, "path": %s, "secure": %s, "httpOnly": %s}, "partition": {"type": "storageKey", "userContext": %s}}`,
			cookie.Name, bytesValue{"string", cookie.Value}, cookie.Domain, cmp.Or(cookie.Path, "/"), cookie.Secure, cookie.HttpOnly, t.user))
	}
	if err != nil {
		return err
	}
	// A window of its own, since a tab behind another draws nothing. The event of its creation gives its id.
	return f.bidi(ctx, "browsingContext.create", nil, `{"type": "window", "userContext": %s}`, t.user)
}

func (t *firefoxTab) navigate(ctx context.Context, url string, fresh bool) error {
	t.tidy(ctx)
	f, cache := t.browser, "default"
	if fresh {
		cache = "bypass"
	}
	var added struct {
		Collector string `json:"collector"`
	}
	err := errors.Join(
		f.bidi(ctx, "network.setCacheBehavior", nil, `{"cacheBehavior": %s, "contexts": [%s]}`, cache, t.context),
		f.bidi(ctx, "network.addDataCollector", &added, `{"dataTypes": ["request", "response"], "maxEncodedDataSize": %s, "contexts": [%s]}`,
			min(f.options.maxBody(), 100<<20), t.context))
	if t.collector = added.Collector; err != nil {
		return err
	}
	return f.bidi(ctx, "browsingContext.navigate", nil, `{"context": %s, "url": %s, "wait": "none"}`, t.context, url)
}

func (t *firefoxTab) eval(ctx context.Context, expression string) (string, error) {
	var reply struct {
		Result struct {
			Value string `json:"value"`
		} `json:"result"`
		Exception *struct {
			Text string `json:"text"`
		} `json:"exceptionDetails"`
	}
	err := t.browser.bidi(ctx, "script.evaluate", &reply, `{"expression": %s, "target": {"context": %s}, "awaitPromise": true}`, expression, t.context)
	if err == nil && reply.Exception != nil {
		err = errors.New(reply.Exception.Text)
	}
	return reply.Result.Value, err
}

func (t *firefoxTab) click(ctx context.Context, x, y float64) error {
	return t.browser.bidi(ctx, "input.performActions", nil, `{"context": %s, "actions": [{"type": "pointer", "id": "mouse", "actions": [
		{"type": "pointerMove", "x": %s, "y": %s}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]}]}`, t.context, x, y)
}

func (t *firefoxTab) bodies(ctx context.Context, r *request) (sent, received []byte, err error) {
	get := func(part string) ([]byte, error) {
		var data struct {
			Bytes bytesValue `json:"bytes"`
		}
		err := t.browser.bidi(ctx, "network.getData", &data, `{"dataType": %s, "request": %s}`, part, r.id)
		return data.Bytes.bytes(), err
	}
	if r.method != http.MethodGet {
		sent, _ = get("request") // a post may have no body
	}
	received, err = get("response")
	return sent, received, err
}

type picture struct {
	Data []byte `json:"data"`
}

func (t *firefoxTab) screenshot(ctx context.Context, width, height int) ([]byte, error) {
	var png picture
	err := t.browser.bidi(ctx, "browsingContext.captureScreenshot", &png,
		`{"context": %s, "origin": "document", "clip": {"type": "box", "x": 0, "y": 0, "width": %s, "height": %s}}`, t.context, width, height)
	return png.Data, err
}

func (t *firefoxTab) pdf(ctx context.Context) ([]byte, error) {
	var pdf picture
	err := t.browser.bidi(ctx, "browsingContext.print", &pdf, `{"context": %s, "background": true}`, t.context)
	return pdf.Data, err
}

func (t *firefoxTab) cookies(ctx context.Context) (cookies []*http.Cookie, err error) {
	var jar struct {
		Cookies []struct {
			Name   string     `json:"name"`
			Value  bytesValue `json:"value"`
			Domain string     `json:"domain"`
			Path   string     `json:"path"`
			Secure bool       `json:"secure"`
		} `json:"cookies"`
	}
	err = t.browser.bidi(ctx, "storage.getCookies", &jar, `{"partition": {"type": "storageKey", "userContext": %s}}`, t.user)
	for _, c := range jar.Cookies {
		cookies = append(cookies, &http.Cookie{Name: c.Name, Value: string(c.Value.bytes()), Domain: c.Domain, Path: c.Path, Secure: c.Secure})
	}
	return cookies, err
}

func (t *firefoxTab) park(ctx context.Context) error {
	t.tidy(ctx)
	return t.browser.bidi(ctx, "browsingContext.navigate", nil, `{"context": %s, "url": "about:blank", "wait": "complete"}`, t.context)
}

// tidy drops the last page's pop-ups and bodies.
func (t *firefoxTab) tidy(ctx context.Context) {
	f := t.browser
	f.mu.Lock()
	popups := t.popups
	t.popups = nil
	f.mu.Unlock()
	for _, popup := range popups {
		_ = f.bidi(ctx, "browsingContext.close", nil, `{"context": %s}`, popup) // it may have closed itself
	}
	_ = f.bidi(ctx, "network.removeDataCollector", nil, `{"collector": %s}`, t.collector) // there may be none
}

func (t *firefoxTab) close(ctx context.Context) {
	f := t.browser
	t.tidy(ctx)
	_ = f.bidi(ctx, "script.removePreloadScript", nil, `{"script": %s}`, t.script)
	_ = f.bidi(ctx, "browser.removeUserContext", nil, `{"userContext": %s}`, t.user)
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.byUser, t.user)
	maps.DeleteFunc(f.byContext, func(_ string, other *firefoxTab) bool { return other == t })
}
