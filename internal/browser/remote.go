package browser

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// dialRemote connects to a Chromium that runs elsewhere. The address may hold a token, so no error shows it.
func dialRemote(ctx context.Context, address string) (wire, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("REWEAVE_BROWSER_URL is not an address such as http://host:9222 or ws://host:3000")
	}
	if isWeb(u) || (u.Path == "" && u.RawQuery == "") {
		u = debuggerAddress(ctx, u)
	}
	w, err := dialSocket(ctx, u.String())
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		return nil, fmt.Errorf("reach the browser at %s (REWEAVE_BROWSER_URL): %w", u.Host, err)
	}
	return w, nil
}

// debuggerAddress asks a DevTools port for its websocket. A service that does not say is dialled as it was named.
func debuggerAddress(ctx context.Context, u *url.URL) *url.URL {
	ask := u.JoinPath("json", "version")
	ask.Scheme = strings.Replace(ask.Scheme, "ws", "http", 1)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, ask.String(), nil)
	if err != nil {
		return u
	}
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return u
	}
	defer reply.Body.Close()
	var version struct {
		Address string `json:"webSocketDebuggerUrl"`
	}
	if body, err := io.ReadAll(io.LimitReader(reply.Body, 1<<20)); err != nil || decode(body, &version) != nil {
		return u
	}
	// The browser names itself as it is known on its own machine.
	found := *u
	found.Path = parseURL(version.Address).Path
	return &found
}

// relay makes a remote browser's request from here, where the guard can see it. Such a browser may have no way
// to our proxy, and its downloads land on another disk. It returns nil when there is nothing to show.
func (v *visit) relay(r *request, change verdict) *reply {
	answer, err := v.roundTrip(r, change)
	if err != nil {
		v.refused(r, asBlocked(r.url, err))
		return nil
	}
	media, _, _ := mime.ParseMediaType(answer.header.Get("Content-Type"))
	disposition, params, _ := mime.ParseMediaType(answer.header.Get("Content-Disposition"))
	wanted := r.kind == documentKind || (r.kind == frameKind && v.req.Render.Download)
	if wanted && answer.status == http.StatusOK && (disposition == "attachment" || (media != "" && !strings.Contains(media, "html"))) {
		v.downloadBegan(r.url.String(), cmp.Or(params["filename"], path.Base(r.url.Path)))
		v.update(func() { v.download.header = answer.header })
		v.downloadEnded("", answer.body)
		return &reply{status: http.StatusNoContent}
	}
	return answer
}

func (v *visit) roundTrip(r *request, change verdict) (*reply, error) {
	body := r.body
	if change.method != "" {
		body = change.body
	}
	req, err := http.NewRequestWithContext(v.ctx, cmp.Or(change.method, r.method), r.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	addHeaders(req.Header, r.header)
	addHeaders(req.Header, change.header)
	req.Header.Set("Accept-Encoding", "identity") // the browser does not unpack what it is handed
	response, err := v.proxy.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, v.options.maxBody()+1)); err != nil {
		return nil, err
	}
	if int64(len(body)) > v.options.maxBody() {
		return nil, v.tooLarge()
	}
	return &reply{status: response.StatusCode, header: response.Header, body: body}, nil
}
