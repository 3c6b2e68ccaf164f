package find

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

// Structure is what a plain fetch of a page shows, with no model's word in it.
type Structure struct {
	Verified bool   `json:"verified"`
	Note     string `json:"verification_note"`
	// Driver is a target's driver_backend, and Follow the words of the link to the document that has the data.
	Driver string `json:"driver_backend"`
	Follow string `json:"follow,omitempty"`
	// Fields are those that discovery finds in the records.
	Fields []schema.Field `json:"fields,omitempty"`
}

// structureOf looks for records, and then for a link to a document: a stray PDF often sits beside the real table.
func structureOf(doc *tree.Doc, query string) Structure {
	p, err := learn.Propose(doc, learn.Task{Schema: schema.Schema{MultiRow: new(true)}})
	listed := err == nil && len(p.Reading.Rows) >= 2
	words, file := documentLink(doc, query)
	// Any page has some run of like elements. Other than in a table, it takes a few fields to make them records.
	const fewFields = 3
	switch tabular := listed && (doc.Kind != tree.HTML || len(p.Reading.Grids) > 0); {
	case tabular, listed && words == "" && len(p.Fields) >= fewFields:
		driver := map[tree.Kind]string{tree.HTML: page.Auto, tree.JSON: "api", tree.XML: page.HTTP, tree.Document: "document"}[doc.Kind]
		return Structure{Verified: true, Driver: driver, Fields: p.Fields, Note: fmt.Sprintf("%d records of %d fields", len(p.Reading.Rows), len(p.Fields))}
	case words != "":
		return Structure{Verified: true, Driver: "document", Follow: words, Note: "a link to " + file}
	}
	return Structure{Driver: page.Auto, Note: "a plain fetch shows no records and no link to a document"}
}

// link is a link with its absolute address.
type link struct {
	words string
	to    *url.URL
}

// linksOf returns a page's links, those that have the most of a query's words first.
func linksOf(doc *tree.Doc, query string) (links []link) {
	tree.Walk(doc.Root, func(n *html.Node) bool {
		if n.DataAtom != atom.A {
			return true
		}
		address, ok := doc.Resolve(tree.Attr(n, "href"))
		if to, err := url.Parse(address); ok && err == nil && strings.HasPrefix(to.Scheme, "http") && !tree.IsBlank(n) {
			links = append(links, link{tree.Text(n), to})
		}
		return false
	})
	shared := map[link]int{}
	for _, l := range links {
		text := tree.Fold(l.words + l.to.Path)
		for word := range strings.FieldsSeq(query) {
			if folded := tree.Fold(word); len(folded) > 2 && strings.Contains(text, folded) {
				shared[l]++
			}
		}
	}
	slices.SortStableFunc(links, func(a, b link) int { return shared[b] - shared[a] })
	return links
}

func documentLink(doc *tree.Doc, query string) (words, file string) {
	for _, l := range linksOf(doc, query) {
		if slices.Contains([]string{".pdf", ".doc", ".docx", ".xls", ".xlsx", ".csv"}, strings.ToLower(path.Ext(l.to.Path))) {
			return l.words, path.Base(l.to.Path)
		}
	}
	return "", ""
}
