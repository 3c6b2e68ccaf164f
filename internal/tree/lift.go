package tree

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Most of a page's bytes have no say in the shape of its tree: scripts, styles, comments and attributes. The parser
// reads them a byte at a time and copies each several times. So they are lifted out, a numbered ticket goes to the
// parser in their place, and they are put back as slices of the page. The tree is the one that a plain parse gives.

// parseMarkup returns what html.Parse does, and with cues may leave parts of that in folds. The tree shares the
// text's memory, so the text must never change.
func parseMarkup(text []byte, cues *Cues) (*html.Node, error) {
	if root := parseLifted(text, cues); root != nil {
		return root, nil
	}
	return html.Parse(bytes.NewReader(text))
}

// parseLifted returns nil for a page on which lifting might change the tree.
func parseLifted(text []byte, cues *Cues) *html.Node {
	if bytes.IndexByte(text, 0) >= 0 || bytes.IndexByte(text, ticketStart) >= 0 {
		return nil
	}
	l := lifters.Get().(*lifter)
	defer l.release()
	l.page = unsafe.String(unsafe.SliceData(text), len(text)) // a copy would cost a fifth of a replay's memory
	var folds []fold
	if cues != nil {
		folds = l.folder.find(l.page, cues)
		l.doctype = []html.Attribute{{Val: l.folder.doctype}}
	}
	if !l.scan(folds) {
		return nil
	}
	root, err := html.Parse(bytes.NewReader(l.rest))
	if err != nil || !l.restore(root) || l.pending > 0 {
		return nil
	}
	return root
}

type lifter struct {
	page string
	// rest is what the parser gets of page[:copied].
	rest   []byte
	copied int
	parts  []part
	// room is free for attributes.
	room []html.Attribute
	// drawings counts the open svg and math elements. It is a guess, which restore checks.
	drawings int
	// pending counts the raw parts and folds that have not been found in the tree.
	pending int
	folder  folder
	// doctype is the attribute of each fold.
	doctype []html.Attribute
}

// part is what one ticket stands for.
type part struct {
	attributes []html.Attribute
	text       string
	fold       *fold
	// raw says that the element's content was taken for text, which holds only outside a drawing.
	raw  bool
	uses uint8
}

var lifters = sync.Pool{New: func() any { return new(lifter) }}

func (l *lifter) release() {
	const worthKeeping = 4 << 20
	if len(l.page) <= worthKeeping {
		clear(l.parts)
		clear(l.folder.open[:cap(l.folder.open)])

		*l = lifter{rest: l.rest[:0], parts: l.parts[:0], folder: folder{nesting: l.folder.nesting}}
		lifters.Put(l)
	}
}

// A ticket is a byte that UTF-8 never has, and then a number in digits that mean nothing to HTML.
const (
	ticketStart   = 0xff
	digitBits     = 7
	digitMask     = 1<<digitBits - 1
	longestTicket = 5
)

// replace leaves page[from:to] out of what the parser gets, and writes text in its place.
func (l *lifter) replace(from, to int, text string) {
	l.rest, l.copied = append(append(l.rest, l.page[l.copied:from]...), text...), to
}

func (l *lifter) writeTicket(p part) {
	l.rest = append(l.rest, ticketStart)
	for number := len(l.parts); number > 0; number >>= digitBits {
		l.rest = append(l.rest, byte(number)|^byte(digitMask))
	}
	l.parts = append(l.parts, p)
}

// redeem returns the part that a ticket stands for, or nil for any other text.
func (l *lifter) redeem(ticket string) *part {
	if ticket == "" || ticket[0] != ticketStart || len(ticket) > longestTicket {
		return nil
	}
	number := 0
	for i := len(ticket) - 1; i > 0; i-- {
		number = number<<digitBits | int(ticket[i]&digitMask)
	}
	if number >= len(l.parts) {
		return nil
	}
	return &l.parts[number]
}

// restore puts the parts back below parent. It reports false where the parser saw things otherwise than scan did.
func (l *lifter) restore(parent *html.Node) bool {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		switch n.Type {
		case html.CommentNode, html.TextNode:
			p := l.redeem(n.Data)
			if p == nil {
				break
			}
			if p.uses++; p.uses > 1 { // a ticket has run into the text after it
				return false
			}
			if n.Data = p.text; p.fold != nil {
				l.settle(n, p.fold)
			}
		case html.ElementNode:
			if !l.restore(n) || len(n.Attr) > 0 && !l.restoreElement(n) {
				return false
			}
		}
	}
	return true
}

// maxCopies is how often the parser may copy a misnested link before it could come to compare two links' attributes.
const maxCopies = 8

func (l *lifter) restoreElement(n *html.Node) bool {
	p := l.redeem(n.Attr[0].Key)
	if p == nil {
		return true
	}
	if p.uses++; p.uses > maxCopies || n.Namespace != "" && (p.raw || slices.ContainsFunc(p.attributes, mayBeRespelt)) {
		return false
	}
	switch {
	case len(n.Attr) > 1:
		n.Attr = n.Attr[1:]
	case p.uses > 1:
		n.Attr = slices.Clone(p.attributes)
	default:
		n.Attr = p.attributes
	}
	if n.DataAtom == atom.A && n.Namespace == "" { // as the parser does
		slices.SortFunc(n.Attr, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
	}
	if p.raw {
		l.pending--
	}
	if p.text != "" {
		n.AppendChild(&html.Node{Type: html.TextNode, Data: p.text})
	}
	return true
}

// mayBeRespelt is false for the common attributes that keep their names in a drawing, where viewbox becomes viewBox.
func mayBeRespelt(a html.Attribute) bool {
	switch a.Key {
	case "class", "fill", "height", "href", "offset", "opacity", "points", "stroke", "style", "transform", "width":
		return false
	}
	return len(a.Key) > 3 && (!strings.Contains(a.Key, "-") || strings.Contains(a.Key, ":"))
}
