// Package tree turns every source into one kind of tree, and reads text and tables from it.
package tree

import (
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

// Kind is the sort of source that a tree was made from.
type Kind string

// The kinds.
const (
	HTML     Kind = "html"
	JSON     Kind = "json"
	XML      Kind = "xml"
	Document Kind = "document" // a PDF, sheet or text file, laid out as HTML headings, paragraphs and tables
)

// Doc is a parsed source. It is read by one goroutine at a time, and its nodes change only as folds are opened.
type Doc struct {
	Root *html.Node
	Kind Kind
	// URL is the page's address after redirects.
	URL string
	// Ending says how an HTML page's markup ends.
	Ending Ending
	// Base is what relative links resolve against.
	Base *url.URL
	// Origins says where a document's nodes came from. Read it through OriginOf.
	Origins map[*html.Node]Origin
	// Doubts are reasons not to trust what a table gives, such as a total that its rows do not add up to.
	Doubts map[*html.Node]string
	// Scanned says that some of a document's text comes from OCR.
	Scanned bool

	// cues are set while the page is folded for them.
	cues     *Cues
	grids    map[*html.Node]*Grid
	embedded *embedded
}

// Resolve makes a link absolute, as a browser would. It reports false for one that leads to no page or file.
func (d *Doc) Resolve(link string) (string, bool) {
	link = linkNoise.Replace(strings.TrimSpace(link))
	if link == "" || link == "#" {
		return "", false
	}
	end := len(link)
	if i := strings.IndexAny(link, "?#"); i >= 0 {
		end = i
	}
	link = strings.ReplaceAll(link[:end], `\`, "/") + strings.ReplaceAll(link[end:], " ", "%20")
	ref, err := url.Parse(link)
	if err != nil {
		// Browsers take a bare percent sign, and a colon in a relative link's first segment.
		if ref, err = url.Parse(barePercent.ReplaceAllString(link, "%25$1")); err != nil {
			if ref, err = url.Parse("./" + link); err != nil || strings.Contains(link, "://") {
				return "", false
			}
		}
	}
	switch ref.Scheme {
	case "javascript", "vbscript", "data", "about":
		return "", false
	}
	if d.Base != nil {
		ref = d.Base.ResolveReference(ref)
	}
	return ref.String(), true
}

var (
	linkNoise   = strings.NewReplacer("\n", "", "\r", "", "\t", "")
	barePercent = regexp.MustCompile(`%([^0-9A-Fa-f]|[0-9A-Fa-f][^0-9A-Fa-f]|[0-9A-Fa-f]?$)`)
)
