package read

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// protectOwnParts takes from an article's own parts the names and tags for which they would pass as clutter:
// a manual's section "related-work", or a note that is set aside.
func protectOwnParts(body *html.Node) {
	all := measure(body)
	for n := range body.Descendants() {
		if n.Type != html.ElementNode || n.DataAtom != atom.Section && n.DataAtom != atom.Aside || tree.Enclosing(n, atom.Article) == nil && tree.Enclosing(n, atom.Main) == nil {
			continue
		}
		if n.DataAtom == atom.Aside && hasNameWord(n, namesNote) && !all[n].mostlyLinks() && !hasNameWord(n, namesClutter) {
			rename(n, atom.Blockquote)
			n.Attr = nil
		} else if n.DataAtom == atom.Section && namedAfterHeading(n) && tree.Attr(n, "class") == "" && hasOwnProse(n, all) {
			n.Attr = nil
		}
	}
}

func namesNote(word string) bool {
	return slices.Contains([]string{"note", "tip", "warning", "caution", "important", "admonition", "callout", "footnote"}, word)
}

// hasOwnProse tells a section of running text from a box of readers' comments or of links.
func hasOwnProse(section *html.Node, all sizes) bool {
	own := 0
	for child := range section.ChildNodes() {
		if child.DataAtom == atom.P || child.DataAtom == atom.Section {
			own += all[child].prose
		}
	}
	return own > 0 && 2*own >= all[section].prose && tree.Find(section, atom.Time) == nil
}
