package browser

import (
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// download is a file that the browser saves rather than shows.
type download struct {
	url  *url.URL
	name string
	// Once it is done, path names the file. A remote browser's comes as body.
	done   bool
	path   string
	body   []byte
	header http.Header
}

// errDownload interrupts the work on a page that has led to a file.
var errDownload = errors.New("the page led to a file")

// awaitsFile reports whether a frame or a pop-up has asked for this address, in a visit that may lead to a file.
func (v *visit) awaitsFile(address string) bool {
	if !v.req.Render.Download && len(v.req.Render.Steps) == 0 {
		return false
	}
	return slices.ContainsFunc(v.since(0), func(r request) bool { return r.url.String() == parseURL(address).String() })
}

func (v *visit) downloadBegan(address, name string) {
	v.update(func() {
		if v.download == nil {
			v.download = &download{url: parseURL(address), name: name}
		}
	})
}

func (v *visit) downloadEnded(path string, body []byte) {
	v.update(func() {
		if v.download != nil && !v.download.done {
			v.download.done, v.download.path, v.download.body = true, path, body
		}
	})
}

func (v *visit) downloadFailed() {
	v.end(&page.Blocked{Cause: page.Unreachable, Detail: "the download broke off"})
}

// downloaded waits for the file, and makes a page of it.
func (v *visit) downloaded() (*page.Page, error) {
	if err := v.await(v.req.Timeout, func() bool { return v.download.done }); err != nil {
		return nil, err
	}
	file := v.download
	p := &page.Page{URL: web.Redact(v.req.URL), FinalURL: v.shown().url.String(), Status: http.StatusOK, Header: decodedHeader(file.header), Body: file.body, FetchedAt: time.Now()}
	if isWeb(file.url) {
		p.FinalURL = file.url.String()
	}
	for _, r := range v.since(0) {
		if r.status == http.StatusOK && r.url.String() == file.url.String() {
			p.Header = decodedHeader(r.replyHeader)
		}
	}
	if p.Header.Get("Content-Disposition") == "" {
		p.Header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.name}))
	}
	if file.path == "" {
		return p, nil
	}
	defer os.Remove(file.path) // failing that, it goes with the browser's folder
	if info, err := os.Stat(file.path); err == nil && info.Size() > v.options.maxBody() {
		return nil, v.tooLarge()
	}
	var err error
	if p.Body, err = os.ReadFile(file.path); err != nil {
		return nil, fmt.Errorf("read the download: %w", err)
	}
	return p, nil
}

// decodedHeader returns a reply's header as it applies to a body that the browser has decompressed.
func decodedHeader(reply http.Header) http.Header {
	header := http.Header{}
	addHeaders(header, reply)
	header.Del("Content-Encoding")
	header.Del("Content-Length")
	return header
}
