package reweave

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// Fetch gets a source's page as it is. A page that never arrived is a *page.Blocked error.
func (e *Engine) Fetch(ctx context.Context, source Source) (*page.Page, error) {
	address, err := source.address()
	if err != nil {
		return nil, err
	}
	if source.Content != nil {
		return e.givenPage(address, source.Content)
	}
	if _, custom := e.options.Drivers[source.Driver]; address.Scheme == "file" && !custom {
		return e.readFile(address, source.Location)
	}
	if err := source.Render.Validate(); err != nil {
		return nil, invalid(err)
	}
	return e.drive(ctx, source.request(address))
}

// WithSession returns a context whose fetches share their cookies and browser storage with each other, and with no
// other. Without one, all of an Engine's fetches share them.
func (e *Engine) WithSession(ctx context.Context) context.Context { return e.web.WithSession(ctx) }

// drive hands a request to the driver that it names, and fills in what a custom driver may leave out.
func (e *Engine) drive(ctx context.Context, request page.Request) (*page.Page, error) {
	driver, err := e.driver(request)
	if err != nil {
		return nil, invalid(err)
	}
	p, err := driver.Fetch(ctx, request)
	if err != nil {
		return nil, err
	}
	if len(e.options.Drivers) > 0 { // results share the page's memory, which a custom driver may reuse
		p.Body = bytes.Clone(p.Body)
	}
	p.URL = cmp.Or(p.URL, request.URL)
	p.FinalURL, p.Status = cmp.Or(p.FinalURL, p.URL), cmp.Or(p.Status, http.StatusOK)
	if p.FetchedAt.IsZero() {
		p.FetchedAt = time.Now()
	}
	return p, nil
}

func (e *Engine) driver(request page.Request) (page.Driver, error) {
	if custom, ok := e.options.Drivers[request.Driver]; ok {
		return custom, nil
	}
	if request.Driver != "" && !slices.Contains(page.DriverNames(), request.Driver) {
		return nil, page.UnknownDriver(request.Driver)
	}
	if scheme, _, _ := strings.Cut(request.URL, ":"); scheme != "http" && scheme != "https" {
		return nil, fmt.Errorf("%s:// is not supported; give an http:// or https:// URL, or a file", scheme)
	}
	if _, err := web.ParseURL(request.URL); err != nil {
		return nil, err
	}
	if page.IsBrowser(request.Driver) || request.Render.NeedsBrowser() {
		return e.renderer(request)
	}
	if custom, ok := e.options.Drivers[page.HTTP]; ok {
		return custom, nil
	}
	return e.web, nil
}

// MaxBody returns the most bytes that a page or file may have.
func (e *Engine) MaxBody() int64 { return cmp.Or(e.options.HTTP.MaxBody, web.DefaultMaxBody) }

func (e *Engine) readFile(address *url.URL, asTyped string) (*page.Page, error) {
	path := address.Path
	if runtime.GOOS == "windows" {
		path = strings.TrimPrefix(path, "/")
	}
	body, err := readAtMost(filepath.FromSlash(path), e.MaxBody()+1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, invalid(fmt.Errorf("%s: no such file; a web address starts with https://", asTyped))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, invalid(fmt.Errorf("%s: %w", asTyped, pathErr.Err))
	}
	if err != nil {
		return nil, err
	}
	return e.localPage(address, body)
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var body bytes.Buffer
	if info, err := file.Stat(); err == nil {
		body.Grow(int(min(info.Size(), limit)) + bytes.MinRead)
	}
	_, err = body.ReadFrom(io.LimitReader(file, limit))
	return body.Bytes(), err
}

// givenPage copies the content, since results share a page's memory and the caller may reuse it.
func (e *Engine) givenPage(address *url.URL, content []byte) (*page.Page, error) {
	return e.localPage(address, bytes.Clone(content))
}

func (e *Engine) localPage(address *url.URL, body []byte) (*page.Page, error) {
	if int64(len(body)) > e.MaxBody() {
		return nil, &page.Blocked{Cause: page.TooLarge, Detail: fmt.Sprintf("over %d bytes; raise --max-body", e.MaxBody())}
	}
	p := &page.Page{URL: public(address), FinalURL: public(address), Status: http.StatusOK, Header: http.Header{}, Body: body, FetchedAt: time.Now()}
	if p.URL == unnamed {
		p.FinalURL = "" // its links stay as they are
	}
	return p, nil
}
