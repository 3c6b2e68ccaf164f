package tree

import (
	"bytes"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A replay reads a small part of a page, so the rest need not be parsed. An element whose content shows none of the
// recipe's cues is folded: it has one child that holds the content's source. This package's functions open a fold
// when they come to it, so they answer as on the whole page; only Skim passes folds by. Code that follows a node's
// pointers itself needs Unfold first.

// foldNode is the type of a fold, which the parser never makes. Its one attribute is the page's
// doctype, which has a say in how a table is parsed.
const foldNode = html.ErrorNode

// IsFolded reports whether some of the page may be in folds.
func (d *Doc) IsFolded() bool { return d.cues != nil }

// Unfold parses all that was left in folds.
func (d *Doc) Unfold() { d.KeepFoldsFor(nil) }

// KeepFoldsFor unfolds the page unless it was folded for these cues.
func (d *Doc) KeepFoldsFor(cues *Cues) {
	if d.cues != nil && d.cues != cues {
		d.cues = nil
		Unfold(d.Root)
	}
}

// Reveal unfolds the page unless no fold hides what these cues stand for.
func (d *Doc) Reveal(cues ...Cue) {
	if d.cues != nil && slices.ContainsFunc(cues, func(cue Cue) bool { return !slices.Contains(d.cues.Elements, cue) }) {
		d.Unfold()
	}
}

// Unfold parses the folds at and below n.
func Unfold(n *html.Node) {
	var holders []*html.Node
	Skim(n, func(n *html.Node) bool {
		if isFolded(n) {
			holders = append(holders, n)
		}
		return true
	})
	if holders != nil {
		open(holders...)
	}
}

// Skim is Walk without what is folded.
func Skim(n *html.Node, visit func(*html.Node) bool) {
	if visit(n) && !isFolded(n) {
		for c := n.FirstChild; c != nil; c = c.NextSibling {
			Skim(c, visit)
		}
	}
}

func isFolded(n *html.Node) bool { return n.FirstChild != nil && n.FirstChild.Type == foldNode }

// Opened returns n with its real children.
func Opened(n *html.Node) *html.Node {
	if isFolded(n) {
		open(n)
	}
	return n
}

// open parses folds of one page in one go, each in a copy of its holder.
func open(holders ...*html.Node) {
	const longestWrapping = 64
	doctype, size := holders[0].FirstChild.Attr[0].Val, 0
	for _, n := range holders {
		size += len(n.FirstChild.Data) + longestWrapping
	}
	markup := bytes.NewBuffer(append(make([]byte, 0, len(doctype)+size), doctype...))
	for _, n := range holders {
		around, outermost := "", n.Data
		if roleOf(n.Data)&tablePart != 0 {
			around, outermost = "<table>", "table"
		}
		for _, text := range [...]string{around, "<", n.Data, ">", n.FirstChild.Data, "</", outermost, ">"} {
			markup.WriteString(text)
		}
	}
	for _, n := range holders {
		n.RemoveChild(n.FirstChild)
	}
	root, err := parseMarkup(markup.Bytes(), nil)
	if err != nil {
		return // only too deep a page is refused, and nesting sees to it that a fold is shallow
	}
	wrapping := root.LastChild.LastChild.LastChild
	for _, n := range slices.Backward(holders) {
		adopt(n, Find(wrapping, n.DataAtom))
		wrapping = wrapping.PrevSibling
	}
}

// liftFold gives the parser a ticket in the place of a fold, and what shows whether it would take the fold's
// tables and forms as they are taken anywhere.
func (l *lifter) liftFold(f *fold) {
	l.pending++
	before, after := "", ""
	if f.role&scaffold != 0 { // it would move a text out
		before, after = "<!--", "-->"
	}
	l.replace(f.start, f.end, before)
	l.writeTicket(part{text: l.page[f.start:f.end], fold: f})
	l.rest = append(l.rest, after...)
	if f.triesTable {
		l.rest = append(l.rest, "<table></table>"...)
	}
	if f.triesForm {
		l.rest = append(l.rest, "<form></form>"...)
	}
}

// settle makes a fold of a ticket, once it has checked what only the parser knew: that the ticket is all that its
// holder has, in a place where the content would have been parsed as anywhere else. A ticket that is text is wrapped in
// any formatting that was left unclosed.
func (l *lifter) settle(ticket *html.Node, f *fold) {
	holder := ticket.Parent
	took := func(tried bool, tag atom.Atom) bool {
		next := ticket.NextSibling
		if !tried || next == nil || next.DataAtom != tag || next.FirstChild != nil {
			return !tried
		}
		holder.RemoveChild(next)
		return true
	}
	if holder.DataAtom != f.holder || ticket.PrevSibling != nil || !took(f.triesTable, atom.Table) || !took(f.triesForm, atom.Form) || ticket.NextSibling != nil {
		return
	}
	depth, inTable := 0, false
	for n := holder; n != nil; n = n.Parent {
		role := roleOf(n.Data)
		inTable = inTable || role&(cell|scaffold) != 0
		if depth++; depth > deepestHolder || n.Namespace != "" || role&template != 0 || role&lasting != 0 && n != holder && !inTable {
			return
		}
	}
	ticket.Type, ticket.Attr = foldNode, l.doctype
	l.pending--
}
