// Package read turns a page into text for a person or a model: Markdown, plain text, HTML, or compact text with
// link tags. It uses no network and no model.
package read

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// Format is the form that a page is read into.
type Format string

// The formats.
const (
	Markdown Format = "markdown"
	Text     Format = "text"
	HTML     Format = "html"
	Model    Format = "model" // compact text with link tags, and the page's links and controls
)

// ParseFormat reads a format's name. The empty name is Markdown.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimSpace(name))); format {
	case "", "md":
		return Markdown, nil
	case "txt":
		return Text, nil
	case Markdown, Text, HTML, Model:
		return format, nil
	}
	return "", fmt.Errorf("unknown format %q: use markdown, text, html or model", name)
}

// Options say how to read a page.
type Options struct {
	Format Format
	// Main keeps only the main content.
	Main bool
	// Boilerplate is what the page's site repeats. Main leaves it out.
	Boilerplate *Boilerplate
	// Reader replaces the general reading.
	Reader Reader
}

// Reading is a page as text.
type Reading struct {
	URL string `json:"url"`
	Metadata
	// Text is the content, in the format that was asked for.
	Text string `json:"text"`
	// Outline is there in the Model format alone.
	*Outline
}

// Page reads a parsed page that came from address. It leaves doc unchanged.
func Page(doc *tree.Doc, address string, options Options) (*Reading, error) {
	format, err := ParseFormat(string(options.Format))
	if err != nil {
		return nil, err
	}
	reading := &Reading{URL: address, Metadata: metadataOf(doc)}
	content, err := readByHost(doc, address, options.Reader)
	if err != nil {
		return nil, err
	}
	var body *html.Node
	var chrome nodeSet
	if format == Model && doc.Kind == tree.HTML {
		chrome = chromeOf(doc.Root)
	}
	switch {
	case content != nil:
		reading.Metadata = content.or(reading.Metadata)
		body = visibleCopy(doc, content.Body, nil)
	case doc.Kind == tree.JSON || doc.Kind == tree.XML:
		body = visibleCopy(doc, []*html.Node{layOutData(doc.Root)}, nil)
	case doc.Kind == tree.Document:
		body = visibleCopy(doc, []*html.Node{doc.Root}, nil)
	case options.Main:
		body = mainContent(doc, reading.Title, options.Boilerplate)
		if format != Text && reading.Title != "" && tree.Find(body, atom.H1) == nil {
			body.InsertBefore(element(atom.H1, textNode(reading.Title)), body.FirstChild)
		}
	case format == HTML:
		reading.Text, err = wholeHTML(doc)
		return reading, err
	default:
		body = visibleCopy(doc, []*html.Node{doc.Root}, chrome)
	}
	if format != HTML {
		raiseFigures(body)
	}
	switch format {
	case Markdown:
		reading.Text, err = toMarkdown(body)
	case HTML:
		reading.Text, err = toHTML(body)
	case Text:
		reading.Text = toText(body, nil)
	case Model:
		reading.Text, reading.Outline = toModel(doc, chrome, body)
	}
	return reading, err
}
