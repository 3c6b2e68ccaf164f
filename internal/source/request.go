package source

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/reweave/reweave/page"
)

// linkRequest is the request for an address that the page names. It keeps Trusted, so it reaches no private host
// but the one that the user typed. It leads to a file only from a file, and only within that file's folder.
func (v *visit) linkRequest(address string) (page.Request, error) {
	from, err := url.Parse(v.req.URL)
	if err != nil {
		return page.Request{}, fmt.Errorf("follow a link: %w", err)
	}
	to, err := url.Parse(exportOf(address))
	if err != nil {
		return page.Request{}, fmt.Errorf("follow a link: %w", err)
	}
	switch {
	case to.Scheme == "file" && (from.Scheme != "file" || to.Host != from.Host || !isWithin(path.Dir(from.Path), to.Path)):
		return page.Request{}, &page.Blocked{Cause: page.PrivateAddress, Detail: "the page links to a local file that is not beside it: " + address}
	case to.Scheme != "file" && to.Scheme != "http" && to.Scheme != "https":
		return page.Request{}, fmt.Errorf("the link %s is not to a web page", address)
	}
	to.Fragment = ""
	req := page.Request{URL: to.String(), Trusted: v.req.Trusted, Timeout: v.req.Timeout, Driver: v.req.Driver}
	// Compared with what was asked for: after a redirect to another origin, the headers are not that origin's.
	if to.Scheme == from.Scheme && strings.EqualFold(to.Host, from.Host) {
		to.User = cmp.Or(to.User, from.User)
		req.URL, req.Header = to.String(), v.req.Header.Clone()
		req.Header.Del("Content-Type")
	}
	return req, nil
}

func isWithin(folder, file string) bool {
	file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
	return strings.HasPrefix(file, strings.TrimSuffix(folder, "/")+"/")
}

// forIndex is the request for a page whose links are wanted, rather than its calls or its download.
func forIndex(req page.Request) page.Request {
	if req.Driver == page.NetworkCapture || req.Driver == page.NodriverDownload {
		req.Driver = page.Chromium
	}
	return req
}

// linkedRequest is the request for a page of records that an index links to.
func (r *run) linkedRequest(index *visit, address string) (page.Request, error) {
	req, err := index.linkRequest(address)
	switch req.Driver = r.Options.Apply(r.Request).Driver; {
	case req.Driver != page.NodriverDownload && page.IsBrowser(req.Driver) && fileRank(address) > 0:
		req.Driver = page.Auto // a browser was named for the index, and would show the file rather than give it
	case req.Driver == page.NetworkCapture && r.Options.HasDetails():
		req.Driver = page.Auto
	}
	return req, err
}
