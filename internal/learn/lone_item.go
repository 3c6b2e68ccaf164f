package learn

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// loneItemsTitle returns the linked heading of a card that holds all of a page's fields but its headline.
// Such a page may be a listing of one, whose headline names the list.
func (t *trial) loneItemsTitle(f int) *candidate {
	title := t.chosen[f]
	if !t.region.single || t.wants[f].kind != titleKind || title.example+title.recalled+title.survived > 0 || !tree.Contains(t.headline, title.node) || t.found() < 2 || t.subject() != nil {
		return nil
	}
	return t.bestFree(f, func(c *candidate) bool {
		if heading, link, _ := t.emphasis(c.node); !heading || !link || !c.visible() || c.base != nil || c.keys[0] == title.keys[0] {
			return false
		}
		card := t.cardAround(c.node)
		return card != nil && !slices.ContainsFunc(t.chosen, func(other *candidate) bool {
			return other != nil && other != title && !tree.Contains(card, other.node)
		})
	})
}

// cardAround returns the largest element around n that is as short as a listing's item, and leaves the headline out.
func (s *survey) cardAround(n *html.Node) (card *html.Node) {
	const longestCard = 600
	for ; n != nil && n.DataAtom != atom.Body && !tree.Contains(n, s.headline) && s.of(n).text <= longestCard; n = n.Parent {
		card = n
	}
	return card
}
