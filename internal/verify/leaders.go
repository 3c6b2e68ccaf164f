package verify

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
)

// Leaders returns, in page order, the elements just before a list that hold what its rows hold, as a lead story and
// featured entries do. Model is one of the rows.
func Leaders(first, model *html.Node) (leaders []*html.Node) {
	const most = 6
	if model.FirstChild == nil || model.FirstChild == model.LastChild && model.FirstChild.FirstChild == nil {
		return nil
	}
	for _, start := range []*html.Node{first, first.Parent} {
		for n := start.PrevSibling; n != nil && len(leaders) < most; n = n.PrevSibling {
			if n.Type != html.ElementNode || tree.HeadingLevel(n) > 1 || tree.Unseen(n) {
				continue
			}
			if !mayLead(n, model) || !builtAlike(tree.Whole(n).Inside(), tree.Whole(model).Inside()) || tree.IsBlank(n) {
				slices.Reverse(leaders)
				return leaders
			}
			leaders = append(leaders, n)
		}
	}
	slices.Reverse(leaders)
	return leaders
}

func mayLead(n, model *html.Node) bool {
	return model.DataAtom != atom.Tr && (n.DataAtom == atom.Div || n.DataAtom == atom.Article || n.DataAtom == atom.Section || n.DataAtom == atom.Li)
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
		inside := len(slices.DeleteFunc(slices.Clone(nodes), func(n *html.Node) bool { return !tree.Contains(box, n) }))
		next := tree.NextElement(box)
		if inside >= max(2, len(nodes)-1) && next != nil && !tree.IsData(box) && next.Data == box.Data && tree.Attr(next, "class") == tree.Attr(box, "class") &&
			!slices.ContainsFunc(nodes, func(n *html.Node) bool { return tree.Contains(next, n) }) && builtAlike(tree.Whole(box), tree.Whole(next)) && !tree.IsBlank(next) {
			return true
		}
	}
	return false
}
