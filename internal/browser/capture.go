package browser

import (
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/reweave/reweave/page"
)

// calls returns the page's XHR and fetch calls. Together their bodies keep to the limit for one page.
func (v *visit) calls() []page.Call {
	var calls []page.Call
	room := v.options.maxBody()
	for _, r := range v.since(0) {
		if r.kind != callKind {
			continue
		}
		call := page.Call{URL: r.url.String(), Method: r.method, RequestHeader: r.header.Clone(), Status: r.status, ContentType: r.replyHeader.Get("Content-Type")}
		call.RequestHeader.Del("Cookie")
		v.mu.Lock()
		call.WithCookies = v.withCookies[call.URL]
		v.mu.Unlock()
		switch failure := v.failure(&r); {
		case r.status == 0 && failure != nil:
			call.Omitted = failure.Error()
		case !r.done:
			call.Omitted = "the reply had not ended"
		case !isText(call.ContentType):
			call.Omitted = "the reply is not text"
		default:
			var err error
			call.RequestBody, call.Body, err = v.tab.bodies(v.ctx, &r)
			if err != nil && r.status != http.StatusNoContent {
				call.Omitted = "the browser did not keep the reply"
			}
			if room -= int64(len(call.Body)); room < 0 {
				call.Body, call.Omitted = nil, fmt.Sprintf("the replies are over %d bytes in all", v.options.maxBody())
			}
			call.ContentType = decodedType(call.ContentType, call.Body)
		}
		calls = append(calls, call)
	}
	return calls
}

func isText(contentType string) bool {
	family, _, _ := strings.Cut(strings.ToLower(contentType), "/")
	return family != "image" && family != "video" && family != "audio" && family != "font"
}

// decodedType drops the character set of a text that the browser has already turned into UTF-8.
func decodedType(contentType string, body []byte) string {
	media, params, err := mime.ParseMediaType(contentType)
	if err != nil || params["charset"] == "" || !utf8.Valid(body) {
		return contentType
	}
	params["charset"] = "utf-8"
	return mime.FormatMediaType(media, params)
}

// failedCall returns the reason why a call to the page's own site, from the nth request on, brought nothing and was
// not made good by a later one. A post to an address that never gave anything is taken for statistics.
func (v *visit) failedCall(n int) *page.Blocked {
	site := v.shown().url
	type endpoint struct {
		answered bool
		failure  *page.Blocked
	}
	endpoints := map[string]*endpoint{}
	var order []*endpoint
	for i, r := range v.since(0) {
		if r.kind != callKind || staysOpen(&r) {
			continue
		}
		e := endpoints[r.url.Host+r.url.Path]
		if e == nil {
			e = &endpoint{}
			endpoints[r.url.Host+r.url.Path], order = e, append(order, e)
		}
		switch failure := v.failure(&r); {
		case failure == nil && r.status != 0:
			e.answered, e.failure = e.answered || strings.Contains(r.replyHeader.Get("Content-Type"), "json") || r.method == http.MethodGet, nil
		case failure != nil && i >= n && (e.answered || (r.method == http.MethodGet && sameSite(r.url, site))):
			e.failure = failure
		}
	}
	for _, e := range order {
		if e.failure != nil {
			return e.failure
		}
	}
	return nil
}

// failure says why a call brought nothing. Its query is left out, since that may hold a token.
func (v *visit) failure(r *request) *page.Blocked {
	v.mu.Lock()
	refusal := v.refusals[r.url.String()]
	v.mu.Unlock()
	call := "the page's call to " + r.url.Scheme + "://" + r.url.Host + r.url.EscapedPath()
	switch {
	case refusal != nil:
		return &page.Blocked{Cause: refusal.Cause, Detail: call + " was refused: " + refusal.Detail}
	case r.status == http.StatusTooManyRequests:
		return &page.Blocked{Cause: page.RateLimit, Detail: call + " got HTTP 429"}
	case r.status >= http.StatusInternalServerError:
		return &page.Blocked{Cause: page.ErrorPage, Detail: fmt.Sprintf("%s got HTTP %d", call, r.status)}
	case r.failure != "":
		reason := v.unreachable(r.url, r.failure)
		return &page.Blocked{Cause: reason.Cause, Detail: call + " failed: " + reason.Detail}
	case !r.done && time.Since(r.began) > longPatience/2:
		return &page.Blocked{Cause: page.Unreachable, Detail: call + " got no answer in time"}
	}
	return nil
}
