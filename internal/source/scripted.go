package source

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
)

// mayLackScriptedParts reports whether a page that has been read may have more in a browser.
func (t *trip) mayLackScriptedParts(v *visit) bool {
	if loop.IsStranger(v.result) {
		return false
	}
	// "No results" is also what a page says until its script has run, unless the template is known to need none.
	saysEmpty := v.result.Status == record.Validated && len(v.result.Records) == 0 && t.route == nil
	return (saysEmpty || lacksFields(v.result)) && v.doc != nil && v.doc.Kind == tree.HTML && hasScript(v.doc)
}

var placeholder = lazily(`^\s*\{\{[^{}]+\}\}\s*$`)

// isUnfilled reports whether a page has places for scripts to fill, which a learner could take for its content:
// placeholders, or where there are no fields to go by, a table that is all header.
func (t *trip) isUnfilled(v *visit) bool {
	discovers := t.Extract != nil && len(t.Schema.Fields) == 0
	if v.doc.Kind != tree.HTML || !discovers && !bytes.Contains(v.page.Body, []byte("{{")) {
		return false
	}
	placeholders, cells := 0, 0
	tree.Walk(v.doc.Root, func(n *html.Node) bool {
		switch n.DataAtom {
		case atom.Script, atom.Style, atom.Template, atom.Pre, atom.Code, atom.Textarea:
			return false
		case atom.Td:
			cells++
		}
		if n.Type == html.TextNode && strings.Contains(n.Data, "{{") && placeholder().MatchString(n.Data) {
			placeholders++
		}
		return true
	})
	return (placeholders >= 2 || discovers && cells <= 1 && hasEmptyTable(v.doc)) && hasScript(v.doc)
}

func hasScript(doc *tree.Doc) (found bool) {
	tree.Walk(doc.Root, func(n *html.Node) bool {
		found = found || n.DataAtom == atom.Script && !strings.Contains(tree.Attr(n, "type"), "json")
		return !found
	})
	return found
}
