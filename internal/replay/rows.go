package replay

import (
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// Row is the part of a page that holds one record.
type Row struct {
	Scope
	// Grid and Cells are set for the row of a table.
	Grid  *tree.Grid
	Cells *tree.Row
}

// RowFinder is a compiled recipe.Rows.
type RowFinder struct {
	recipe.Rows
	css, table *selector
	data       path
}

// CompileRows checks a recipe's rows and makes them ready to run.
func CompileRows(source recipe.Rows) (f *RowFinder, err error) {
	f = &RowFinder{Rows: source}
	if f.css, err = compileCSS(source.CSS); err != nil {
		return nil, err
	}
	if f.table, err = compileCSS(source.Table); err != nil {
		return nil, err
	}
	f.data, err = parsePath(source.Data)
	return f, err
}

// Listing is what a RowFinder found.
type Listing struct {
	Rows []Row
	// Grids are the tables that the rows came from, also those that have none.
	Grids []*tree.Grid
	// Reworded are the tables that were left out, though they have the headers but for added or dropped words.
	Reworded []*tree.Grid
	// EmptyList says that the JSON array is there, and has no items.
	EmptyList bool
}

// Find returns the rows within a scope.
func (f *RowFinder) Find(doc *tree.Doc, within Scope) Listing {
	var found Listing
	if f.Data == "" {
		f.findIn(doc, within, &found)
		return found
	}
	if within.First == doc.Root {
		within = At(doc.Data(f.data.root()))
	}
	f.data.each(within, func(item Scope) bool {
		if f.css == nil && !f.readsTables() {
			found.Rows = append(found.Rows, Row{Scope: item})
		} else {
			f.findIn(doc, item, &found)
		}
		return true
	})
	if last := len(f.data) - 1; len(found.Rows) == 0 {
		f.data[:last].each(within, func(holder Scope) bool {
			found.EmptyList = found.EmptyList || tree.HasEmptyList(holder.First, f.data[last].name)
			return true
		})
	}
	return found
}

func (f *RowFinder) readsTables() bool { return f.table != nil || len(f.Headers) > 0 }

var anyTable = &selector{css: cascadia.Selector(func(n *html.Node) bool { return n.DataAtom == atom.Table }), cue: &tree.Cue{Tag: "table"}}

func (f *RowFinder) findIn(doc *tree.Doc, within Scope, found *Listing) {
	if f.readsTables() {
		anyTable.each(doc, within, func(table *html.Node) bool {
			if f.table == nil || f.table.Match(table) {
				f.readTable(doc, doc.Grid(table), found)
			}
			return true
		})
		return
	}
	if f.css == nil {
		return
	}
	var starts []*html.Node
	f.css.each(doc, within, func(n *html.Node) bool {
		starts = append(starts, n)
		return true
	})
	found.Rows = append(found.Rows, RowsAt(doc, starts, f.Span, f.Lines)...)
}

func (f *RowFinder) readTable(doc *tree.Doc, grid *tree.Grid, found *Listing) {
	if f.Across {
		grid = grid.Turned()
	}
	switch grid = grid.Reworded(f.Wordings); {
	case HasHeaders(grid, f.Headers):
		if IsTitled(doc, grid, f.Titled) {
			found.Grids, found.Rows = append(found.Grids, grid), append(found.Rows, BodyRows(grid)...)
		}
	case f.isRewordedIn(grid) && IsTitled(doc, grid, f.Titled):
		found.Reworded = append(found.Reworded, grid)
	}
}

func (f *RowFinder) isRewordedIn(grid *tree.Grid) bool {
	const fewest = 4 // headers, below which two tables are alike by chance
	changed := grid.ChangedFrom(f.Headers)
	return changed != nil && len(f.Headers) >= fewest && !slices.ContainsFunc(changed, func(i int) bool {
		was, is := tree.Fold(f.Headers[i]), tree.Fold(grid.Labels[i])
		return is == "" || !strings.Contains(is, was) && !strings.Contains(was, is)
	})
}

// BodyRows returns the rows of a table that can be records.
func BodyRows(grid *tree.Grid) []Row {
	rows := make([]Row, 0, len(grid.Rows))
	for i := range grid.Rows {
		if cells := &grid.Rows[i]; cells.Kind == tree.BodyRow {
			rows = append(rows, Row{At(cells.Node), grid, cells})
		}
	}
	return rows
}

// HasHeaders reports whether a table has most of the headers.
func HasHeaders(grid *tree.Grid, headers []string) bool {
	shared := 0
	for _, header := range headers {
		if grid.Column(header) >= 0 {
			shared++
		}
	}
	return 3*shared >= 2*len(headers)
}

// IsTitled reports whether the text stands in a table's caption, heading, header or sheet name.
func IsTitled(doc *tree.Doc, grid *tree.Grid, text string) bool {
	if text == "" {
		return true
	}
	titles := append([]string{grid.Heading(), doc.OriginOf(grid.Table).Sheet}, grid.Labels...)
	if len(grid.Rows) > 0 && grid.Rows[0].Kind == tree.SectionRow {
		titles = append(titles, tree.Text(grid.Rows[0].Node))
	}
	return slices.ContainsFunc(titles, func(title string) bool { return strings.Contains(tree.Fold(title), tree.Fold(text)) })
}

// RowsAt makes rows of elements: each by itself, with the siblings up to the next, or cut into its lines.
func RowsAt(doc *tree.Doc, starts []*html.Node, span, lines bool) []Row {
	rows := make([]Row, 0, len(starts))
	for i, start := range starts {
		switch {
		case lines:
			rows = appendLines(rows, start)
		case span:
			last := start
			for next := last.NextSibling; next != nil && (i+1 == len(starts) || !tree.Contains(next, starts[i+1])); next = next.NextSibling {
				if level := tree.HeadingLevel(next); level > 0 && level < tree.HeadingLevel(start) {
					break
				}
				last = next
			}
			rows = append(rows, Row{Scope: Scope{Span: tree.Span{First: start, Last: last}, Loose: true}})
		default:
			rows = append(rows, Row{Scope: At(start)})
		}
	}
	attachGrids(doc, rows)
	return rows
}

// attachGrids lets rows that start with a table row be read by column.
func attachGrids(doc *tree.Doc, rows []Row) {
	var grid *tree.Grid
	next := 0
	for i := range rows {
		tr := rows[i].First
		if tr.DataAtom != atom.Tr {
			continue
		}
		table := tree.Enclosing(tr, atom.Table)
		if table == nil {
			continue
		}
		if grid == nil || grid.Table != table {
			grid, next = doc.Grid(table), 0
		}
		if at := slices.IndexFunc(grid.Rows[next:], func(r tree.Row) bool { return r.Node == tr }); at >= 0 {
			next += at
			rows[i].Grid, rows[i].Cells = grid, &grid.Rows[next]
		}
	}
}

func appendLines(rows []Row, holder *html.Node) []Row {
	var line tree.Span
	end := func() {
		if line.Text() != "" {
			rows = append(rows, Row{Scope: Scope{Span: line, Loose: true}})
		}
		line = tree.Span{}
	}
	tree.Unfold(holder)
	for n := range holder.ChildNodes() {
		switch {
		case n.Type == html.ElementNode && tree.IsBlock(n):
			end()
		case n.Type == html.TextNode && tree.KeepsLines(holder) && strings.Contains(n.Data, "\n"):
			end()
			for text := range strings.Lines(n.Data) {
				// The line's node knows its parent, but the page's tree stays as it is.
				line = tree.Whole(&html.Node{Type: html.TextNode, Data: text, Parent: holder})
				end()
			}
		case line.IsZero():
			line = tree.Whole(n)
		default:
			line.Last = n
		}
	}
	end()
	return rows
}
