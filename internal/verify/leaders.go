package verify

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// Leaders returns, in page order, the elements just before a list that are of its rows' sort, as a lead story and
// featured entries are. Model is one of the rows.
func Leaders(first, model *html.Node) (leaders []*html.Node) {
	const most = 6
	if model.DataAtom == atom.Tr || tree.Find(model, atom.A) == nil {
		return nil
	}
	defer func() { slices.Reverse(leaders) }()
	for _, start := range []*html.Node{first, first.Parent} {
		for n := start.PrevSibling; n != nil && len(leaders) < most; n = n.PrevSibling {
			if n.Type != html.ElementNode || tree.HeadingLevel(n) > 1 || tree.Unseen(n) {
				continue
			}
			if !isAkin(n, model) {
				return leaders
			}
			if !isRepeatedFrom(first, tree.Attr(tree.Find(n, atom.A), "href")) {
				leaders = append(leaders, n)
			}
		}
	}
	return leaders
}

// isRepeatedFrom reports a link that a row has too, the first or a later one.
func isRepeatedFrom(first *html.Node, href string) (found bool) {
	tree.Span{First: first, Last: first.Parent.LastChild}.Walk(func(n *html.Node) bool {
		found = found || n.DataAtom == atom.A && tree.Attr(n, "href") == href
		return !found
	})
	return found
}

// isAkin asks for much, since an introduction, a notice and a toolbar are often built as a row is: a link into the same
// folder, and either a date or two of the same classes.
func isAkin(n, model *html.Node) bool {
	if n.DataAtom != atom.Div && n.DataAtom != atom.Article && n.DataAtom != atom.Section && n.DataAtom != atom.Li {
		return false
	}
	link := tree.Find(n, atom.A)
	if link == nil {
		return false
	}
	own, theirs := tree.Attr(link, "href"), tree.Attr(tree.Find(model, atom.A), "href")
	folder := func(href string) string { return path.Dir(strings.TrimSuffix(href, "/")) }
	if own == theirs || folder(own) != folder(theirs) || folder(own) == "." || !builtAlike(tree.Whole(n).Inside(), tree.Whole(model).Inside()) {
		return false
	}
	hasDate := func(n *html.Node) bool { return len(schema.FindDates(tree.Text(n))) > 0 }
	classes := classesIn(model)
	shared := slices.DeleteFunc(classesIn(n), func(class string) bool { return !slices.Contains(classes, class) })
	return len(shared) > 1 && folder(own) != "/" || hasDate(n) && hasDate(model)
}

// classesIn returns the classes of the elements below n that show text.
func classesIn(n *html.Node) (classes []string) {
	tree.Whole(n).Inside().Walk(func(inner *html.Node) bool {
		if class := tree.Attr(inner, "class"); class != "" && !slices.Contains(classes, class) && !tree.IsBlank(inner) {
			classes = append(classes, class)
		}
		return true
	})
	return classes
}

// leadersLost counts the leaders that would fill every field.
func leadersLost(r *replay.Reading) (count int) {
	first := r.Rows[0]
	if r.Doc.Kind != tree.HTML || first.Loose || first.Grid != nil || tree.IsData(first.First) || len(r.Columns) < 2 || len(r.Rows) < 3 {
		return 0
	}
	for _, n := range Leaders(first.First, r.Rows[len(r.Rows)/2].First) {
		if r.Program.Fills(r.Doc, replay.Row{Scope: replay.At(n)}) == len(r.Columns) {
			count++
		}
	}
	return count
}

// holdsSeveral reports a row that is a group of records: nearly all its values stand in one box, and the next is its like.
func holdsSeveral(r *replay.Reading, row int) bool {
	var nodes []*html.Node
	for i := range r.Columns {
		column := &r.Columns[i]
		if cell := &column.Cells[row]; cell.Value != nil && cell.Node != nil && len(cell.Texts) == 1 && !replay.IsNested(column.Field.Type) &&
			replay.IsOwn(column.Field.Locators[cell.Locator]) &&
			!slices.ContainsFunc(nodes, func(n *html.Node) bool { return tree.Contains(n, cell.Node) || tree.Contains(cell.Node, n) }) {
			nodes = append(nodes, cell.Node)
		}
	}
	if len(nodes) < 2 || r.Doc.Kind != tree.HTML || r.Rows[row].Grid != nil {
		return false
	}
	top := r.Rows[row].First
	for box := nodes[len(nodes)-1].Parent; box != nil && box != top && box != top.Parent; box = box.Parent {
		inside := slices.DeleteFunc(slices.Clone(nodes), func(n *html.Node) bool { return !tree.Contains(box, n) })
		next := tree.NextElement(box)
		if len(inside) >= max(2, len(nodes)-1) && next != nil && !tree.IsData(box) && isLike(next, box) &&
			!slices.ContainsFunc(nodes, func(n *html.Node) bool { return tree.Contains(next, n) }) && hasLikeOfEach(next, inside) {
			return true
		}
	}
	return false
}

func isLike(a, b *html.Node) bool {
	return a.Data == b.Data && tree.Attr(a, "class") == tree.Attr(b, "class")
}

// hasLikeOfEach tells another record from a layout's next column: for each value it has one of that markup and sort.
func hasLikeOfEach(box *html.Node, values []*html.Node) bool {
	lacking := slices.Clone(values)
	tree.Walk(box, func(n *html.Node) bool {
		if at := slices.IndexFunc(lacking, func(value *html.Node) bool {
			return isLike(n, value) && !tree.IsBlank(n) && SortOf(tree.Text(n)) == SortOf(tree.Text(value))
		}); at >= 0 {
			lacking = slices.Delete(lacking, at, at+1)
		}
		return len(lacking) > 0
	})
	return len(lacking) == 0
}
