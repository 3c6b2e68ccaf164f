package detect

import (
	"net/http"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// ShowsContent reports a page that says more than a wall does, under headlines that name none. It reads only until it
// knows that, so most of a folded page stays folded. Where it reports false, Wall decides.
func ShowsContent(p *page.Page, doc *tree.Doc) bool {
	if doc.Kind != tree.HTML || doc.Ending == tree.Broken || p.Status >= http.StatusMultipleChoices {
		return false
	}
	doc.Reveal(tree.HeadlineCues()...)
	headlines, main := []string{doc.Title()}, (*html.Node)(nil)
	tree.Skim(doc.Root, func(n *html.Node) bool {
		if n.DataAtom == atom.H1 {
			headlines = append(headlines, tree.Text(n))
		} else if n.DataAtom == atom.Main && main == nil {
			main = n
		}
		return true
	})
	s := &suspect{page: p, outline: glanceAt(doc.Root, aScreen)}
	if s.prose <= aScreen || s.redirectedTo(loginSegments()...) || 3*s.linesOnLoggingIn() >= s.prose || main != nil && glanceAt(main, aNotice/2).prose <= aNotice/2 {
		return false
	}
	return !slices.ContainsFunc(readAll(append(headlines, s.headings(6, 1)...)), func(r reading) bool { return slices.ContainsFunc(wallCauses(), r.names) })
}

// glanceAt outlines the start of a node's own text, until there is enough of it.
func glanceAt(n *html.Node, enough int) *outline {
	w := &outliner{enough: enough, glancing: true}
	w.visit(n, place{})
	return &w.outline
}
