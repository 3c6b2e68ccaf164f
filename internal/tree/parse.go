package tree

import (
	"bytes"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/page"
)

// Parse reads a page of HTML, JSON or XML. It goes by the content, since servers mislabel.
func Parse(p *page.Page) (*Doc, error) { return ParseFolded(p, nil) }

// ParseFolded is Parse, but with cues it may leave the parts of an HTML page that show none of them in folds.
func ParseFolded(p *page.Page, cues *Cues) (*Doc, error) {
	contentType := p.Header.Get("Content-Type")
	doc := &Doc{URL: p.FinalURL}
	doc.Base, _ = url.Parse(p.FinalURL) // without a base, links stay as they are
	if looksLikeXML(p.Body, contentType) {
		root, err := parseXML(p.Body, contentType)
		return doc.with(root, XML, err)
	}
	text, err := Decode(p.Body, contentType)
	if err != nil {
		return nil, err
	}
	if payload, ok := jsonPayload(text); ok {
		root, err := ParseJSON(payload)
		if err != nil {
			if mended, failure := ParseJSON(mendJSON(payload)); failure == nil {
				root, err = mended, nil
			}
		}
		if err == nil || payload[0] == '{' || bytes.HasPrefix(bytes.TrimSpace(payload[1:]), []byte("{")) || strings.Contains(contentType, "json") {
			return doc.with(root, JSON, err)
		}
	}
	if doc, err = parseHTML(text, doc.Base, cues); err == nil {
		doc.URL = p.FinalURL
	}
	return doc, err
}

func (d *Doc) with(root *html.Node, kind Kind, err error) (*Doc, error) {
	if err != nil {
		return nil, err
	}
	d.Root, d.Kind = root, kind
	return d, nil
}

// ParseHTML reads HTML that is already UTF-8.
func ParseHTML(text []byte, base *url.URL) (*Doc, error) { return parseHTML(text, base, nil) }

func parseHTML(text []byte, base *url.URL, cues *Cues) (*Doc, error) {
	root, err := parseMarkup(text, cues)
	if err != nil {
		return nil, fmt.Errorf("parse HTML: %w", err)
	}
	doc := &Doc{Root: root, Kind: HTML, Base: base, Ending: endingOf(text), cues: cues}
	if head := Find(root, atom.Head); head != nil {
		if tag := Find(head, atom.Base); tag != nil {
			if link, ok := doc.Resolve(Attr(tag, "href")); ok {
				doc.Base, _ = url.Parse(link) // Resolve has parsed it already
			}
		}
	}
	return doc, nil
}
