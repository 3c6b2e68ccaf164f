package browser

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"
)

// kind is what a request is for.
type kind int

const (
	otherKind    kind = iota // beacons, event streams and the like, which no page waits for
	documentKind             // the tab's own page
	frameKind
	codeKind // scripts and styles
	callKind // XHR and fetch
	imageKind
	iconKind
	fontKind
	mediaKind
	socketKind
)

// request is one request that the browser makes.
type request struct {
	id     string
	kind   kind
	url    *url.URL
	method string
	header http.Header
	// body and session are Chromium's, which keeps the reply in that session.
	session string
	body    []byte

	began       time.Time
	status      int
	replyHeader http.Header
	received    int64
	done        bool
	failure     string
}

// gotErrorPage reports whether the site answered with an error. Browsers call one with no body a failed load.
func (r request) gotErrorPage() bool { return r.status >= http.StatusBadRequest }

// verdict is what becomes of a request that the browser holds back.
type verdict struct {
	refuse bool
	// blank answers with an empty picture. A refusal would set off the page's handlers for broken images.
	blank bool
	// method, header and body replace the request's own, where they are set.
	method string
	header http.Header
	body   []byte
}

// reply is an answer that we give in a site's place.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func blankPicture() *reply {
	const gif = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\x00\x00\x00!\xf9\x04\x01\x00\x00\x00\x00,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
	header := http.Header{"Content-Type": {"image/gif"}, "Cache-Control": {"no-store"}, "Access-Control-Allow-Origin": {"*"}}
	return &reply{status: http.StatusOK, header: header, body: []byte(gif)}
}

// parseURL takes what a browser sends, which may hold a bare percent sign. Failing that it gives an empty URL, which
// no rule admits.
func parseURL(address string) *url.URL {
	address, _, _ = strings.Cut(address, "#")
	u, err := url.Parse(address)
	if err != nil {
		if u, err = url.Parse(strings.ReplaceAll(address, "%", "%25")); err != nil {
			return &url.URL{}
		}
	}
	return u
}

func isWeb(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// sameSite reports whether two hosts have one owner.
func sameSite(a, b *url.URL) bool {
	if strings.EqualFold(a.Hostname(), b.Hostname()) {
		return true
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(a.Hostname())
	other, _ := publicsuffix.EffectiveTLDPlusOne(b.Hostname())
	return err == nil && domain == other
}

func addHeaders(to, from http.Header) {
	for name, values := range from {
		to[http.CanonicalHeaderKey(name)] = values
	}
}
