// Package document turns any page into a tree. HTML, JSON and XML go to package tree as they are; PDF, sheets,
// Word and text files are laid out as HTML headings, paragraphs and tables. A file is told by its content,
// since servers mislabel.
package document

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/reweave/reweave/internal/document/office"
	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/document/pdf"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// The default limits.
const (
	DefaultMaxPages    = 2000
	DefaultMaxUnpacked = 512 << 20
)

// Parser parses pages. Its zero value is ready, and it is safe for concurrent use.
// Keep one for the life of the program: it starts the PDF engine on the first PDF, and holds it until Close.
type Parser struct {
	// MaxPages is the most pages that a PDF may have; 0 means DefaultMaxPages.
	MaxPages int
	// MaxUnpacked is the most bytes that a zipped document may unpack to; 0 means DefaultMaxUnpacked.
	MaxUnpacked int64

	pdf pdf.Engine
}

// Close stops the PDF engine, if it was started.
func (p *Parser) Close() error { return p.pdf.Close() }

// Parse returns a page's tree. A document past a limit gives a *page.Blocked with the cause page.TooLarge.
func (p *Parser) Parse(ctx context.Context, source *page.Page) (*tree.Doc, error) {
	return p.ParseFolded(ctx, source, nil)
}

// ParseFolded is Parse with the cues of tree.ParseFolded.
func (p *Parser) ParseFolded(ctx context.Context, source *page.Page, cues *tree.Cues) (doc *tree.Doc, err error) {
	kind := formatOf(source.Body)
	if source.Rendered || kind == markup && claimedFormat(source) != markdown || kind == unknown && tree.IsJSON(source.Body) {
		return tree.ParseFolded(source, cues)
	}
	// One odd file must not end a crawl or a server.
	defer func() {
		if fault := recover(); fault != nil {
			doc, err = nil, fmt.Errorf("a fault in reweave kept it from reading the document: %v", fault)
		}
	}()
	if doc, err = p.parseFile(ctx, source, kind, true); err != nil {
		return nil, err
	}
	doc.URL = source.FinalURL
	if doc.Base == nil {
		doc.Base, _ = url.Parse(source.FinalURL) // without a base, links stay as they are
	}
	return doc, nil
}

// PageImages passes each page of a PDF to visit as a PNG of 150 dpi, until that reports false. Other files have none.
func (p *Parser) PageImages(ctx context.Context, source *page.Page, visit func(png []byte) bool) error {
	if formatOf(source.Body) != portable {
		return nil
	}
	return p.pdf.Images(ctx, source.Body, cmp.Or(p.MaxPages, DefaultMaxPages), visit)
}

// parseFile reads a document. Only an outer file may be a wrapper around another, which keeps the limit on unpacking whole.
func (p *Parser) parseFile(ctx context.Context, source *page.Page, kind format, outer bool) (*tree.Doc, error) {
	var out outline.Outline
	var err error
	limit := cmp.Or(p.MaxUnpacked, DefaultMaxUnpacked)
	switch kind {
	case gzipped:
		if !outer {
			return nil, errors.New("the file is an archive within an archive; unpack it first")
		}
		body, err := gunzip(source.Body, limit)
		if err != nil {
			return nil, err
		}
		return p.parseUnpacked(ctx, strings.TrimSuffix(source.FinalURL, ".gz"), body)
	case zipped:
		archive, err := office.OpenArchive(source.Body, limit)
		if err != nil {
			return nil, err
		}
		name, body, err := archive.OnlyFile()
		if err != nil {
			return nil, err
		}
		if name != "" && outer {
			return p.parseUnpacked(ctx, source.FinalURL+"/"+url.PathEscape(name), body)
		}
		if err := archive.Read(&out); err != nil {
			return nil, err
		}
	case portable:
		err = p.pdf.Read(ctx, source.Body, cmp.Or(p.MaxPages, DefaultMaxPages), &out)
	case compound:
		err = office.ReadCompound(source.Body, &out)
	default:
		return parseText(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	return out.Doc(), nil
}

func (p *Parser) parseUnpacked(ctx context.Context, address string, body []byte) (*tree.Doc, error) {
	return p.parseFile(ctx, &page.Page{FinalURL: address, Body: body}, formatOf(body), false)
}

func gunzip(packed []byte, limit int64) ([]byte, error) {
	var body []byte
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(reader, limit+1))
	}
	if err != nil {
		return nil, fmt.Errorf("the gzip file is damaged or cut short: %w", err)
	}
	if int64(len(body)) > limit {
		return nil, office.TooLargeUnpacked(limit)
	}
	return body, nil
}
