package read

import (
	"hash/maphash"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// Boilerplate is the text that the pages of one site repeat. Add each page, then pass it in Options.
// The zero value is ready for use. It keeps hashes, not pages.
type Boilerplate struct {
	seed   maphash.Seed
	pages  map[uint64]bool
	blocks map[uint64]int // on how many pages each stands
}

// shortestBoilerplate spares the labels and headings that a template repeats for a reason.
const shortestBoilerplate = 30

// Add counts a page's blocks. A page that was added before, under any address, counts once.
func (b *Boilerplate) Add(doc *tree.Doc) {
	if doc.Kind != tree.HTML {
		return
	}
	if b.pages == nil {
		b.seed, b.pages, b.blocks = maphash.MakeSeed(), map[uint64]bool{}, map[uint64]int{}
	}
	blocks := map[uint64]bool{}
	whole := b.hash(visibleCopy(doc, []*html.Node{doc.Root}, nil), func(_ *html.Node, hash uint64) { blocks[hash] = true })
	if b.pages[whole] {
		return
	}
	b.pages[whole] = true
	for hash := range blocks {
		b.blocks[hash]++
	}
}

// hash digests the text of n, and reports each block's digest to found.
func (b *Boilerplate) hash(n *html.Node, found func(*html.Node, uint64)) uint64 {
	if n.Type == html.TextNode {
		if tree.IsBlank(n) {
			return 0
		}
		return maphash.String(b.seed, tree.Collapse(n.Data))
	}
	var sum uint64
	for child := range n.ChildNodes() {
		if part := b.hash(child, found); part != 0 {
			sum = sum*1099511628211 + part
		}
	}
	if sum != 0 && tree.IsBlock(n) {
		found(n, sum)
	}
	return sum
}

// strip removes from a visible copy the blocks that all pages have. Of five or more, four in five will do, so
// that one odd page does not shield the rest.
func (b *Boilerplate) strip(body *html.Node) {
	if b == nil || len(b.pages) < 2 {
		return
	}
	needed, all, repeated := len(b.pages)-len(b.pages)/5, measure(body), nodeSet{}
	b.hash(body, func(n *html.Node, hash uint64) {
		repeated[n] = b.blocks[hash] >= needed && (all[n].text >= shortestBoilerplate || all[n].mostlyLinks())
	})
	var unwanted []*html.Node
	prose := all[body].prose
	grids := &tree.Doc{Root: body}
	tree.Walk(body, func(n *html.Node) bool {
		if n != body && repeated[n] && tree.HeadingLevel(n) == 0 {
			unwanted = append(unwanted, n)
			prose -= all[n].prose
			return false
		}
		// In a table of data, equal headers and values are content.
		return n.DataAtom != atom.Dl && (n.DataAtom != atom.Table || dataGrid(grids, n) == nil)
	})
	// Pages that share all their prose, and much of it, are copies of one article with other things around it.
	if prose < proseRun && all[body].prose > 10*proseRun && 2*all[body].prose > all[body].text-all[body].linked {
		return
	}
	for _, n := range unwanted {
		n.Parent.RemoveChild(n)
	}
}
