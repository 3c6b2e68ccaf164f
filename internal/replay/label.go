package replay

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

const maxLabelRunes = 44

// Pair is a label and the value that it stands before.
type Pair struct {
	Label string
	Value Scope
	// Marked says that the label is set off as one: by a colon, a header cell, bold type or its class.
	Marked bool
	// Firm narrows that to a colon, a header cell or a term. A heading or bold type may be the record's own words.
	Firm bool
}

// Pairs returns the labelled values in a scope, in page order.
func Pairs(within Scope) []Pair { return pairsAmong(within, nil) }

// pairsAmong may leave out the pairs whose labels are not among these folded ones, if there are any.
func pairsAmong(within Scope, labels []string) []Pair {
	// A search of the whole page has its labels among the cues, and so need open no fold.
	search := pairSearch{within: within, labels: labels, opens: labels == nil || within.First.Type != html.DocumentNode}
	members := within.Members()
	for n := members.First; n != nil; n = members.Next(n) {
		search.visit(n)
	}
	return search.pairs
}

type pairSearch struct {
	within Scope
	labels []string
	opens  bool
	pairs  []Pair
}

// visit reports whether the node shows text that may be part of a wanted label.
func (s *pairSearch) visit(n *html.Node) (wanted bool) {
	if n.Type == html.TextNode {
		if s.labels != nil && !tree.MayStartLabel(n.Data, s.labels) {
			return false
		}
		if pair, ok := pairAt(n, s.within); ok {
			s.pairs = append(s.pairs, pair)
		}
		return true
	}
	if tree.IsCode(n) || n.DataAtom == atom.Head || n.DataAtom == atom.Select {
		return n.DataAtom == atom.Select // its options are no labels, though they are part of one's text
	}
	place := len(s.pairs)
	first := n.FirstChild
	if s.opens {
		first = tree.Whole(n).Inside().First
	}
	for c := first; c != nil; c = c.NextSibling {
		wanted = s.visit(c) || wanted
	}
	if wanted {
		if pair, ok := pairOfElement(n, s.within); ok {
			s.pairs = slices.Insert(s.pairs, place, pair)
		}
	}
	return wanted
}

// pairOfElement reads a label that has markup within it, as "Weight <small>(kg)</small>" has.
func pairOfElement(n *html.Node, within Scope) (Pair, bool) {
	if n.FirstChild == n.LastChild || n.DataAtom == atom.Td || n.DataAtom == atom.Div || n.DataAtom == atom.Span || !marksLabel(n) {
		return Pair{}, false
	}
	parts := 0
	for c := range n.ChildNodes() {
		if !tree.IsBlank(c) && (c.Type != html.TextNode || tree.Fold(c.Data) != "") {
			parts++
		}
	}
	label, rest, colon := cutColon(tree.Text(n))
	if parts < 2 || rest != "" || !isLabel(label) {
		return Pair{}, false
	}
	value, ok := valueAfter(n, within)
	return Pair{label, value, true, colon || isCell(n)}, ok
}

func cutColon(text string) (before, after string, found bool) {
	before, after, found = strings.Cut(text, ":")
	if wide := strings.Index(before, "："); wide >= 0 {
		return text[:wide], text[wide+len("："):], true
	}
	return before, after, found
}

func pairAt(text *html.Node, within Scope) (Pair, bool) {
	if tree.IsData(text.Parent) && text.Parent.FirstChild == text.Parent.LastChild {
		return Pair{}, false // a JSON value is no label for the next
	}
	label, rest, colon := cutColon(text.Data)
	if label = strings.TrimSpace(label); label == "" || len(label) > 4*maxLabelRunes {
		return Pair{}, false
	}
	label = tree.Collapse(label)
	if !isLabel(label) || strings.HasPrefix(rest, "//") {
		return Pair{}, false
	}
	if strings.TrimFunc(rest, unicode.IsSpace) != "" {
		if last, _ := utf8.DecodeLastRuneInString(label); unicode.IsDigit(last) && unicode.IsDigit(rune(rest[0])) {
			return Pair{}, false // a time of day
		}
		value := runFrom(text, nil, within, false)
		value.afterColon = true
		// Within a link it is more likely a fact of the page that the link leads to.
		own := tree.Enclosing(text, atom.A) == nil
		return Pair{label, value, own, own}, true
	}
	holder, marked := text, colon
	for !isEdge(holder, within) && standsAlone(holder) {
		holder = holder.Parent
		if holder.DataAtom == atom.A && !colon && !marksLabel(holder.Parent) || holder.DataAtom == atom.Button || holder.DataAtom == atom.H1 {
			return Pair{}, false
		}
		marked = marked || marksLabel(holder)
	}
	value, ok := valueAfter(holder, within)
	colon = colon || ok && value.First.Type == html.TextNode && strings.HasPrefix(strings.TrimSpace(value.First.Data), ":")
	return Pair{label, value, marked || colon, colon || marked && isCell(holder) && holder.DataAtom != atom.Dd}, ok
}

func isLabel(text string) bool {
	letters, digits := 0, 0
	for _, r := range text {
		switch {
		case unicode.IsLetter(r):
			letters++
		case unicode.IsDigit(r):
			digits++
		}
	}
	return letters > digits && digits <= 2 && utf8.RuneCountInString(text) <= maxLabelRunes && strings.Count(text, " ") <= 5
}

// isEdge reports whether n is one of the scope's own members, above which nothing belongs to it.
func isEdge(n *html.Node, within Scope) bool {
	return n.Parent == nil || n.Parent == within.Members().First.Parent
}

// standsAlone reports whether n is all that its parent shows, but for a colon.
func standsAlone(n *html.Node) bool {
	shows := func(other *html.Node) bool {
		if other.Type == html.TextNode && strings.TrimSpace(other.Data) == ":" {
			return false
		}
		return !tree.IsBlank(other) || isCell(other)
	}
	for other := n.NextSibling; other != nil; other = other.NextSibling {
		if shows(other) {
			return false
		}
	}
	for other := n.PrevSibling; other != nil; other = other.PrevSibling {
		if shows(other) {
			return false
		}
	}
	return true
}

func isCell(n *html.Node) bool {
	return n.DataAtom == atom.Td || n.DataAtom == atom.Th || n.DataAtom == atom.Dd || n.DataAtom == atom.Dt
}

func marksLabel(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Th, atom.Dt, atom.B, atom.Strong, atom.Label, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	case atom.Td:
		return n.Parent != nil && tree.Child(n.Parent, "td") == n
	}
	class := strings.ToLower(tree.Attr(n, "class"))
	return strings.Contains(class, "label") || strings.Contains(class, "key") || strings.Contains(class, "term")
}

func valueAfter(label *html.Node, within Scope) (Scope, bool) {
	if below := cellBelow(label); below != nil {
		return Scope{Span: tree.Whole(below), labelled: true}, true
	}
	breaks := 0
	for n := nextMember(label, within); n != nil; n = nextMember(n, within) {
		switch {
		case n.DataAtom == atom.Br:
			if breaks++; breaks > 1 {
				return Scope{}, false
			}
		case isCell(n) && tree.IsBlank(n) && label.DataAtom != atom.Dt && tree.Attr(n, "width") != "":
			// a spacer
		case tree.IsBlank(n) && !isCell(n) && (n.Type != html.ElementNode || tree.Find(n, atom.A) == nil):
		case n.DataAtom == atom.Dd:
			last := n
			for next := n.NextSibling; next != nil && (next.DataAtom == atom.Dd || next.Type != html.ElementNode); next = next.NextSibling {
				if next.DataAtom == atom.Dd {
					last = next
				}
			}
			return Scope{Span: tree.Span{First: n, Last: last}, Loose: n != last, labelled: true}, true
		case label.DataAtom == atom.Th && n.DataAtom == atom.Th, sameSort(label, n) && (tree.HeadingLevel(n) > 0 || n.DataAtom == atom.Dt || strings.HasSuffix(tree.Text(n), ":")):
			return Scope{}, false // the next label: this one has no value
		case n.Type == html.ElementNode && tree.IsBlock(n):
			return Scope{Span: tree.Whole(n), labelled: true}, true
		default:
			return runFrom(n, label, within, breaks > 0), true
		}
	}
	return Scope{}, false
}

// cellBelow returns the value under a header in a table of one record.
func cellBelow(header *html.Node) *html.Node {
	row := header.Parent
	if header.DataAtom != atom.Th || row == nil || tree.Child(row, "td") != nil {
		return nil
	}
	next := tree.NextElement(row)
	if next == nil && row.Parent != nil && row.Parent.DataAtom == atom.Thead {
		if body := tree.NextElement(row.Parent); body != nil {
			next = tree.Child(body, "tr")
		}
	}
	if next == nil || tree.Child(next, "td") == nil || tree.NextElement(next) != nil && tree.Child(tree.NextElement(next), "td") != nil {
		return nil
	}
	below := next.FirstChild
	if below.Type != html.ElementNode {
		below = tree.NextElement(below)
	}
	for cell := tree.Child(row, "th"); cell != header && cell != nil && below != nil; cell = tree.NextElement(cell) {
		below = tree.NextElement(below)
	}
	return below
}

func nextMember(n *html.Node, within Scope) *html.Node {
	if within.Loose && n == within.Last {
		return nil
	}
	return n.NextSibling
}

func sameSort(label, n *html.Node) bool {
	return label != nil && label.Type == html.ElementNode && n.Type == html.ElementNode &&
		n.Data == label.Data && tree.Attr(n, "class") == tree.Attr(label, "class")
}

// runFrom returns the nodes from first to the end of its line, or to the next label.
// Under a label that has a line to itself, a value may have several lines.
func runFrom(first, label *html.Node, within Scope, lines bool) Scope {
	const longestRun = 200 // keeps a long line of labels from taking quadratic time
	last := first
	for n, count := nextMember(first, within), 0; n != nil && count < longestRun; n, count = nextMember(n, within), count+1 {
		if lines && n.DataAtom == atom.Br && label.Type == html.ElementNode && (n.PrevSibling == last || n.PrevSibling.PrevSibling == last && n.PrevSibling.DataAtom != atom.Br) {
			continue
		}
		if n.Type == html.ElementNode && tree.IsBlock(n) || sameSort(label, n) {
			break
		}
		if n.Type == html.TextNode && strings.HasSuffix(strings.TrimSpace(n.Data), ":") && len(strings.TrimSpace(n.Data)) > 1 {
			break
		}
		if !tree.IsBlank(n) {
			last = n
		}
	}
	return Scope{Span: tree.Span{First: first, Last: last}, Loose: true, labelled: true}
}

// valueOf returns the value of the first marked label with this folded text, or else of the first unmarked one.
func valueOf(pairs []Pair, folded string) (Scope, bool) {
	var unmarked Scope
	for _, pair := range pairs {
		if tree.FoldsTo(pair.Label, folded) {
			if pair.Marked {
				return pair.Value, true
			}
			if unmarked.IsZero() {
				unmarked = pair.Value
			}
		}
	}
	return unmarked, !unmarked.IsZero()
}
