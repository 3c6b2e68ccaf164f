package reweave

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/reweave/reweave/internal/source"
	"github.com/reweave/reweave/page"
)

type (
	// SourceOptions say how to get from a source to the pages that hold its records: through a form, along links,
	// over a listing's pages and into detail pages. Their YAML names are the keys of a targets file.
	SourceOptions = source.Options
	// Pages is how many pages of a listing to read: a number, or AllPages.
	Pages = source.Pages
	// PageResult is the outcome for one page of a source: its Result, and for a document that an index lists its
	// Digest and whether it is Unchanged.
	PageResult = source.Page
)

// AllPages reads a listing to its end.
const AllPages = source.AllPages

// sourceReader returns what reads the pages of one source.
func (e *Engine) sourceReader(s Source, address *url.URL) *source.Reader {
	return &source.Reader{Driver: sourceDriver{e, s, address}, Parse: e.parser.Parse, PerHost: e.hostWidth(), Futile: &e.futile}
}

// sourceDriver fetches a source's own page, which the caller may have supplied, and the pages that it leads to.
type sourceDriver struct {
	engine  *Engine
	source  Source
	address *url.URL
}

func (d sourceDriver) Fetch(ctx context.Context, request page.Request) (*page.Page, error) {
	isOwn := request.URL == d.address.String()
	if isOwn && d.source.Content != nil && len(request.Body) == len(d.source.Body) {
		if request.Driver == page.Browser {
			return nil, invalid(fmt.Errorf("%w: content that is handed in is not rendered", page.ErrNoBrowser))
		}
		return d.engine.givenPage(d.address, d.source.Content)
	}
	if _, custom := d.engine.options.Drivers[request.Driver]; custom || !strings.HasPrefix(request.URL, "file:") {
		if err := request.Render.Validate(); err != nil {
			return nil, invalid(err)
		}
		return d.engine.drive(ctx, request)
	}
	if request.Render.Interacts() || request.Render.WaitFor != "" {
		return nil, invalid(fmt.Errorf("%s is a file, and a browser opens only web pages", d.source.Location))
	}
	file, err := Source{Location: request.URL, Untrusted: d.source.Untrusted}.address()
	if err != nil {
		return nil, err
	}
	if isOwn {
		return d.engine.readFile(file, d.source.Location)
	}
	return d.engine.readFile(file, file.Path)
}
