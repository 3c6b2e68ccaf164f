package replay

import (
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// Locator is a compiled recipe.Locator.
type Locator struct {
	recipe.Locator
	above, sibling, css *selector
	data, path          path
	label               string
	cutter              Cutter
}

// CompileLocator checks a locator and makes it ready to run.
func CompileLocator(source recipe.Locator) (l *Locator, err error) {
	l = &Locator{Locator: source, label: tree.Fold(source.Label)}
	if l.above, err = compileCSS(source.Above); err != nil {
		return nil, err
	}
	if l.sibling, err = compileCSS(source.Sibling); err != nil {
		return nil, err
	}
	if l.css, err = compileCSS(source.CSS); err != nil {
		return nil, err
	}
	if l.data, err = parsePath(source.Data); err != nil {
		return nil, err
	}
	if l.path, err = parsePath(source.Path); err != nil {
		return nil, err
	}
	l.cutter, err = NewCutter(source.Steps)
	return l, err
}

// Found is what a locator found in one row.
type Found struct {
	// Texts has one text, or a list's items, or nothing.
	Texts []string
	Node  *html.Node
}

// Sheet is the rows of one page, with what locators have worked out about them.
type Sheet struct {
	Doc  *tree.Doc
	Rows []Row
	// pairs are those of one row, which is enough as locators go row by row.
	pairs   []Pair
	pairsOf Scope
	// labels, if they are known, are all that its locators will ask for.
	labels []string
	above  map[*Locator][]*html.Node
	// starts has each row's index by its first node.
	starts map[*html.Node]int
}

// Find runs the locator on one of the sheet's rows. It reads the first match, or for a list all of them.
func (l *Locator) Find(sheet *Sheet, row *Row, list bool) Found {
	var found Found
	joiner := l.cutter.joiner()
	l.each(sheet, row, func(match Scope) bool {
		if found.Node == nil {
			found.Node = match.First
		}
		found.Texts = l.cutter.Cut(found.Texts, l.cutter.Read(match))
		return list || joiner != ""
	})
	if joiner != "" && len(found.Texts) > 1 {
		found.Texts = []string{strings.Join(found.Texts, joiner)}
	}
	return found
}

func (l *Locator) each(sheet *Sheet, row *Row, visit func(Scope) bool) {
	scope, ok := l.start(sheet, row)
	if !ok {
		return
	}
	l.data.each(scope, func(scope Scope) bool {
		if l.Label != "" {
			if sheet.pairsOf != scope {
				sheet.pairs, sheet.pairsOf = pairsAmong(scope, sheet.labels), scope
			}
			if scope, ok = valueOf(sheet.pairs, l.label); !ok {
				return true
			}
		}
		if l.css == nil {
			return l.path.each(scope, visit)
		}
		return l.css.each(sheet.Doc, scope, func(n *html.Node) bool { return l.path.each(At(n), visit) })
	})
}

// start returns the scope that the locator's selectors apply to.
func (l *Locator) start(sheet *Sheet, row *Row) (Scope, bool) {
	var n *html.Node
	switch {
	case l.Column != "":
		if row.Grid != nil {
			n = row.Cells.Cell(row.Grid.Column(l.Column))
		}
	case l.Section:
		if row.Grid != nil {
			n = row.Cells.Section
		}
	case l.above != nil:
		nearest := sheet.nearestAbove(l)
		if i, isRow := sheet.starts[row.First]; isRow {
			n = nearest[i]
		}
	case l.sibling != nil:
		for n = row.Last.NextSibling; n != nil && !l.sibling.Match(n); n = n.NextSibling {
		}
	case l.Data != "":
		n = sheet.Doc.Data(l.data.root())
	default:
		return row.Scope, true
	}
	return At(n), n != nil
}

// nearestAbove finds, for each row, the last match that has ended before it.
func (s *Sheet) nearestAbove(l *Locator) []*html.Node {
	if known := s.above[l]; known != nil {
		return known
	}
	if s.starts == nil {
		s.starts, s.above = make(map[*html.Node]int, len(s.Rows)), map[*Locator][]*html.Node{}
		for i := range s.Rows {
			s.starts[s.Rows[i].First] = i
		}
	}
	nearest := make([]*html.Node, len(s.Rows))
	var last *html.Node
	var walk func(n *html.Node)
	walk = func(n *html.Node) {
		if i, isRow := s.starts[n]; isRow {
			nearest[i] = last
			return
		}
		l.above.reveal(s.Doc, n)
		for c := n.FirstChild; c != nil; c = c.NextSibling {
			walk(c)
		}
		if n.Type == html.ElementNode && l.above.Match(n) && !tree.IsBlank(n) {
			last = n
		}
	}
	walk(s.Doc.Root)
	s.above[l] = nearest
	return nearest
}

// Select visits the scope's elements that match, in page order, until visit returns false.
// It reports whether it ran to the end.
func Select(within Scope, css cascadia.Matcher, visit func(*html.Node) bool) bool {
	members := within.Members()
	for n := members.First; n != nil; n = members.Next(n) {
		if n.Type != html.ElementNode || n.DataAtom == atom.Svg {
			continue
		}
		if css.Match(n) && !visit(n) {
			return false
		}
		if n.FirstChild != nil && !tree.IsCode(n) && !Select(At(n), css, visit) {
			return false
		}
	}
	return true
}
