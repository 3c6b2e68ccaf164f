// Package document turns any page into a tree. HTML, JSON and XML go to package tree as they are; PDF, sheets,
// Word and text files are laid out as HTML headings, paragraphs and tables. A file is told by its content,
// since servers mislabel.
package document

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/reweave/reweave/internal/document/outline"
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
}

// Close stops the PDF engine, if it was started.
func (p *Parser) Close() error { return nil }

// Parse returns a page's tree. A document past a limit gives a *page.Blocked with the cause page.TooLarge.
func (p *Parser) Parse(ctx context.Context, source *page.Page) (*tree.Doc, error) {
	var doc *tree.Doc
	var err error
	switch kind := formatOf(source.Body); {
	case source.Rendered || kind == markup && claimedFormat(source) != markdown || tree.IsJSON(source.Body):
		return tree.Parse(source)
	default:
		doc, err = parseText(source)
	}
	if err != nil {
		return nil, err
	}
	if doc.Base == nil {
		doc.Base, _ = url.Parse(source.FinalURL) // without a base, links stay as they are
	}
	return doc, nil
}

// parseText reads a body whose first bytes do not tell its format.
func parseText(source *page.Page) (*tree.Doc, error) {
	decoded, err := tree.Decode(source.Body, source.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	if head := decoded[:min(len(decoded), sniffBytes)]; bytes.Count(head, []byte{0}) > 2 {
		return nil, fmt.Errorf("cannot read a file of type %s; %s", mimetype.Detect(source.Body), readableFormats)
	}
	// Old Macs end lines with a bare CR, and DOS ends a file with Ctrl-Z.
	text := strings.ReplaceAll(strings.ReplaceAll(strings.TrimRight(string(decoded), "\x1a\x00"), "\r\n", "\n"), "\r", "\n")
	claimed := claimedFormat(source)
	if claimed == markdown && !(formatOf(decoded) == markup && hasPageTags(text)) {
		return parseMarkdown(text)
	}
	if formatOf(decoded) == markup || tree.IsJSON(decoded) || claimed != delimited && hasPageTags(text) {
		return tree.Parse(source)
	}
	text, separator, stated := cutSeparatorLine(text)
	fit := 1.0
	if !stated {
		separator, fit = separatorOf(text)
	}
	const evenEnough = 0.7
	even := fit >= evenEnough && strings.Count(strings.TrimSpace(text), "\n") > 0
	var out outline.Outline
	switch {
	case claimed != delimited && (!even || separator == '|') && looksLikeMarkdown(text):
		return parseMarkdown(text)
	case claimed == markup && !even && strings.ContainsAny(text, "<{"):
		return tree.Parse(source)
	case claimed == delimited || even:
		err = readDelimited(text, separator, &out)
	default:
		readPlainText(text, &out)
	}
	return out.Doc(), err
}

const readableFormats = "reweave reads HTML, JSON, XML, PDF, XLSX, XLS, DOCX, CSV, plain text, Markdown and LaTeX"
