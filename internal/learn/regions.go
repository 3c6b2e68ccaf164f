package learn

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// region is a candidate table: rows that could be one record each.
type region struct {
	rows []replay.Row
	// locator finds the rows. Its selector is worked out from starts only for the region that is chosen.
	locator recipe.Rows
	starts  []*html.Node
	grids   []*tree.Grid
	// prior says how much the region looks like what a page is for, whatever the fields.
	prior float64
	// single marks the whole page as one record.
	single bool

	sample  []replay.Row
	columns []*column
}

func (r *region) embedded(doc *tree.Doc) bool {
	return r.locator.Data != "" && doc.Kind == tree.HTML
}

// regions lists the page's candidate tables.
func (s *survey) regions() []*region {
	regions := s.tables()
	if s.doc.Kind != tree.Document || len(regions) == 0 {
		regions = append(regions, s.siblings()...)
		regions = append(regions, s.lines()...)
	}
	s.dataRegions(s.doc.Data(""), func(r *region) { regions = append(regions, r) })
	for _, r := range regions {
		r.prior = s.prior(r)
	}
	return regions
}

// tables makes a region of each table, together with those that have its header or, lacking one, its build.
func (s *survey) tables() []*region {
	var regions []*region
	var grids []*tree.Grid
	for _, n := range s.elements {
		if n.DataAtom == atom.Table {
			grids = append(grids, s.doc.Grid(n))
		}
	}
	add := func(locator recipe.Rows, members []*tree.Grid) {
		r := &region{locator: locator, grids: members}
		for _, grid := range members {
			r.rows = append(r.rows, replay.BodyRows(grid)...)
			if locator.Headers == nil {
				r.starts = append(r.starts, grid.Table)
			}
		}
		if len(r.rows) > 1 || len(r.rows) == 1 && locator.Headers != nil {
			regions = append(regions, r)
		}
	}
	// byTrait has the tables with a folded header, or with no header and a build.
	byTrait := map[string][]*tree.Grid{}
	for _, grid := range grids {
		for _, trait := range s.traitsOf(grid) {
			byTrait[trait] = append(byTrait[trait], grid)
		}
	}
	const mostRegions = 20 // of one table; without a limit, many that differ in one header would take quadratic time
	seen, joined := map[string]bool{}, map[*tree.Grid]int{}
	for _, grid := range grids {
		headers := namedHeaders(grid)
		key := strings.Join(headers, "\n")
		if len(headers) == 0 {
			headers, key = nil, s.buildOf(grid)
			add(recipe.Rows{}, []*tree.Grid{grid})
		}
		if seen[key] || joined[grid] >= mostRegions {
			continue
		}
		seen[key] = true
		members := byTrait[key]
		if headers != nil {
			members = s.sharingHeaders(headers, byTrait)
		}
		for _, member := range members {
			joined[member]++
		}
		if headers != nil || len(members) > 1 {
			add(recipe.Rows{Headers: headers}, members)
		}
	}
	return regions
}

func (s *survey) traitsOf(grid *tree.Grid) (traits []string) {
	if grid.Labels == nil {
		return []string{s.buildOf(grid)}
	}
	for _, label := range grid.Labels {
		traits = append(traits, tree.Fold(label))
	}
	slices.Sort(traits)
	return slices.Compact(traits)
}

// sharingHeaders returns the tables that have most of the headers, in page order. Each has one of the rarest third.
func (s *survey) sharingHeaders(headers []string, byTrait map[string][]*tree.Grid) []*tree.Grid {
	holders := make([][]*tree.Grid, len(headers))
	for i, header := range headers {
		holders[i] = byTrait[tree.Fold(header)]
	}
	slices.SortFunc(holders, func(a, b []*tree.Grid) int { return len(a) - len(b) })
	members := slices.Concat(holders[:len(headers)/3+1]...)
	slices.SortFunc(members, func(a, b *tree.Grid) int { return s.of(a.Table).order - s.of(b.Table).order })
	return slices.DeleteFunc(slices.Compact(members), func(grid *tree.Grid) bool { return !replay.HasHeaders(grid, headers) })
}

func namedHeaders(grid *tree.Grid) []string {
	return slices.DeleteFunc(slices.Clone(grid.Labels), func(label string) bool { return tree.Fold(label) == "" })
}

func (s *survey) buildOf(grid *tree.Grid) string {
	return strconv.Itoa(grid.Width) + " " + strconv.Itoa(depthOf(grid.Table)) + " " + tree.Attr(grid.Table, "class")
}

func depthOf(n *html.Node) (depth int) {
	for ; n != nil; n = n.Parent {
		depth++
	}
	return depth
}

// family says what a set of elements has in common. Each part that is set narrows it.
type family struct {
	parent *html.Node
	// lineage numbers the chain of tags above, and kin the same chain with its classes.
	lineage, kin int
	tag, mark    string
}

// siblings makes regions of repeated elements: those of one parent, and their cousins in parents of the same build.
func (s *survey) siblings() []*region {
	members := map[family][]*html.Node{}
	var order []family
	join := func(f family, n *html.Node) {
		if members[f] == nil {
			order = append(order, f)
		}
		members[f] = append(members[f], n)
	}
	type step struct {
		above int
		name  string
	}
	numbers := map[step]int{}
	number := func(above int, name string) int {
		if numbers[step{above, name}] == 0 {
			numbers[step{above, name}] = len(numbers) + 1
		}
		return numbers[step{above, name}]
	}
	var walk func(parent *html.Node, lineage, kin int)
	walk = func(parent *html.Node, lineage, kin int) {
		for n := range parent.ChildNodes() {
			f := s.facts[n]
			if f == nil || f.text == 0 || n.DataAtom == atom.Head {
				continue
			}
			hooks := s.hooksOf(n)
			if !tree.IsData(n) && n.DataAtom != atom.Td && n.DataAtom != atom.Th || f.size > 3 && !tree.IsData(n) {
				marks := []string{"", s.leadingLabel(n), leadingChild(n)}
				for _, h := range hooks {
					if h.css[0] == '.' || h.css[0] == '[' {
						marks = append(marks, h.css)
						join(family{tag: n.Data, mark: h.css}, n)
						join(family{lineage: lineage, tag: n.Data, mark: h.css}, n)
					}
				}
				slices.Sort(marks)
				for _, mark := range slices.Compact(marks) {
					join(family{parent: parent, tag: n.Data, mark: mark}, n)
					join(family{kin: kin, tag: n.Data, mark: mark}, n)
				}
				join(family{lineage: lineage, tag: n.Data}, n)
			}
			name := n.Data
			if at := slices.IndexFunc(hooks, func(h hook) bool { return h.css[0] == '.' }); at >= 0 {
				name += hooks[at].css
			}
			if n.DataAtom != atom.Table || f.size < hugeTable {
				walk(n, number(lineage, n.Data), number(-kin, name))
			}
		}
	}
	walk(s.doc.Root, 1, 1)

	var regions []*region
	type identity struct {
		first, last *html.Node
		count       int
	}
	seen := map[identity]bool{}
	for _, f := range order {
		nodes := members[f]
		if nodes[0].DataAtom == atom.Tr && s.isHeaderRow(nodes[0]) && !haveContentBetween(nodes) {
			nodes = nodes[1:]
		}
		if len(nodes) < 2 {
			continue
		}
		id := identity{nodes[0], nodes[len(nodes)-1], len(nodes)}
		if seen[id] || nest(nodes) {
			continue
		}
		seen[id] = true
		locator := recipe.Rows{}
		if strings.HasPrefix(f.mark, ":") {
			locator.CSS = f.mark
		}
		if !s.isWholeTable(nodes) {
			regions = append(regions, &region{locator: locator, starts: nodes, rows: replay.RowsAt(s.doc, nodes, false, false)})
		}
		if locator.Span = true; haveContentBetween(nodes) {
			regions = append(regions, &region{locator: locator, starts: nodes, rows: replay.RowsAt(s.doc, nodes, true, false)})
		}
	}
	return regions
}

// leadingChild returns a test for what a plain paragraph or table row starts with, where that may start a record.
func leadingChild(n *html.Node) string {
	first := n.FirstChild
	for first != nil && tree.IsBlank(first) {
		first = first.NextSibling
	}
	switch {
	case first == nil || first.Type != html.ElementNode || !tree.IsBlock(n):
	case n.DataAtom == atom.Tr && tree.Attr(first, "colspan") != "":
		return ":haschild(" + first.Data + "[colspan])"
	case first.DataAtom == atom.B || first.DataAtom == atom.Strong || first.DataAtom == atom.Th || tree.HeadingLevel(first) > 0:
		return ":haschild(" + first.Data + ")"
	}
	return ""
}

// hugeTable is the number of elements past which a table is read as a table and no other way.
const hugeTable = 30000

// leadingLabel returns a test for the label that a paragraph starts with, as in "Company: Acme".
// Where records are runs of plain paragraphs, such a label is all that marks their start.
func (s *survey) leadingLabel(n *html.Node) string {
	if f := s.facts[n]; f.text > 300 || f.size > 6 || !tree.IsBlock(n) {
		return ""
	}
	label, _, found := strings.Cut(s.text(n), ":")
	if !found || len(label) < 3 || len(label) > 30 || strings.ContainsFunc(label, func(r rune) bool { return r != ' ' && (r|0x20 < 'a' || r|0x20 > 'z') }) {
		return ""
	}
	return `:matches(^\s*` + label + `:)`
}

func (s *survey) isWholeTable(nodes []*html.Node) bool {
	table := tree.Enclosing(nodes[0], atom.Table)
	if nodes[0].DataAtom != atom.Tr || table == nil || tree.Enclosing(nodes[len(nodes)-1], atom.Table) != table {
		return false
	}
	body := replay.BodyRows(s.doc.Grid(table))
	held := 0
	for _, n := range nodes {
		if held < len(body) && body[held].First == n {
			held++
		}
	}
	return held == len(body) && held > 1
}

func (s *survey) isHeaderRow(tr *html.Node) bool {
	row := replay.RowsAt(s.doc, []*html.Node{tr}, false, false)[0]
	return row.Grid != nil && row.Cells.Kind == tree.HeaderRow
}

func nest(nodes []*html.Node) bool {
	for i := 1; i < len(nodes); i++ {
		if nodes[i].Parent != nodes[i-1].Parent && tree.Contains(nodes[i-1], nodes[i]) {
			return true
		}
	}
	return false
}

// haveContentBetween reports whether most of the nodes are followed by siblings that show text before the next comes.
func haveContentBetween(nodes []*html.Node) bool {
	followed, adjacent := 0, 0
	for i, n := range nodes[:len(nodes)-1] {
		if nodes[i+1].Parent == n.Parent {
			adjacent++
		}
		for next := n.NextSibling; next != nil && next != nodes[i+1]; next = next.NextSibling {
			if !tree.IsBlank(next) {
				followed++
				break
			}
		}
	}
	return 2*followed > len(nodes)-1 && 2*adjacent >= len(nodes)-1
}

// lines makes regions of the elements whose lines could be records.
func (s *survey) lines() []*region {
	var regions []*region
	byParent := map[*html.Node]*region{}
	for _, n := range s.elements {
		breaks := 0
		for c := range n.ChildNodes() {
			if c.DataAtom == atom.Br {
				breaks++
			} else if c.Type == html.TextNode && n.DataAtom == atom.Pre {
				breaks += strings.Count(c.Data, "\n")
			}
		}
		if breaks < 2 {
			continue
		}
		starts := []*html.Node{n}
		rows := replay.RowsAt(s.doc, starts, false, true)
		if len(rows) < 3 {
			continue
		}
		regions = append(regions, &region{locator: recipe.Rows{Lines: true}, starts: starts, rows: rows})
		all := byParent[n.Parent]
		if all == nil {
			byParent[n.Parent] = &region{locator: recipe.Rows{Lines: true}, starts: slices.Clone(starts), rows: slices.Clone(rows)}
		} else if all.starts[0].Data == n.Data {
			if all.starts, all.rows = append(all.starts, n), append(all.rows, rows...); len(all.starts) == 2 {
				regions = append(regions, all)
			}
		}
	}
	return regions
}

// dataRegions makes regions of the arrays in JSON and the repeated elements in XML. Arrays in the items of an
// array are one region, and so are the values of an object that is keyed by id.
func (s *survey) dataRegions(root *html.Node, found func(*region)) {
	var walk func(holders []*html.Node, path string)
	walk = func(holders []*html.Node, path string) {
		children := map[string][]*html.Node{}
		var names []string
		repeated := map[string]bool{}
		for _, holder := range holders {
			keyed := isKeyedByID(holder)
			for n := range holder.ChildNodes() {
				if !tree.IsData(n) || n.FirstChild == nil && len(n.Attr) < 2 {
					continue
				}
				name := "*"
				if !keyed {
					name = replay.PathStep(n.Data, 1)
				}
				if known := children[name]; known == nil {
					names = append(names, name)
				} else if known[len(known)-1].Parent == holder {
					repeated[name] = true
				}
				children[name], repeated[name] = append(children[name], n), repeated[name] || tree.InList(n)
			}
		}
		for _, name := range names {
			step := path + name
			if repeated[name] && name != "*" {
				step += "[*]"
			}
			if repeated[name] {
				found(&region{locator: recipe.Rows{Data: step}, rows: replay.RowsAt(s.doc, children[name], false, false)})
			}
			walk(children[name], step+"/")
		}
	}
	walk([]*html.Node{root}, "")
}

// isKeyedByID reports an object whose values are three or more objects with the same keys.
func isKeyedByID(n *html.Node) bool {
	first, alike, total := n.FirstChild, 0, 0
	if first == nil || first.FirstChild == nil || !tree.IsData(first.FirstChild) || first.NextSibling == nil || first.NextSibling.Data == first.Data {
		return false
	}
	for c := range n.ChildNodes() {
		if total++; c.FirstChild != nil && c.FirstChild.Data == first.FirstChild.Data && !tree.InList(c) {
			alike++
		}
	}
	return alike >= 3 && 10*alike >= 8*total
}

// prior weighs a region by its mass, the richness and likeness of its rows, and its place on the page.
func (s *survey) prior(r *region) float64 {
	sample := spread(r.rows, 24)
	var texts, sizes []float64
	var total facts
	away := 0.0
	for _, row := range sample {
		f := s.sum(row.Span)
		if r.embedded(s.doc) {
			f = facts{text: len(row.Text()), size: 8}
		}
		texts, sizes = append(texts, float64(f.text)), append(sizes, float64(f.size))
		total.text, total.linkText = total.text+f.text, total.linkText+f.linkText
		away += zonePenalty(f.zone) / float64(len(sample))
	}
	slices.Sort(texts)
	slices.Sort(sizes)
	text, size, count := texts[len(texts)/2], sizes[len(sizes)/2], float64(len(r.rows))
	prior := 0.7*math.Log(min(count, 300)) + 0.6*math.Log(min(max(text, 1), 300)) + 0.3*math.Log(min(max(size, 1), 12)) - away
	// Rows of one template are of about one size, and no record is a whole part of a page.
	prior -= 0.5 * math.Log((sizes[len(sizes)*3/4]+1)/(sizes[len(sizes)/4]+1))
	prior -= 0.7 * math.Log(max(1, size/150, text/3000))
	if total.linkText >= total.text*19/20 && text < 40 {
		prior-- // a menu
	}
	if len(r.locator.Headers) > 1 {
		prior++
	}
	if r.embedded(s.doc) {
		prior -= 1.5
	}
	return prior
}

func zonePenalty(z zone) (penalty float64) {
	if z&inChrome != 0 {
		penalty += 2
	}
	if z&inAside != 0 {
		penalty++
	}
	if z&inHidden != 0 {
		penalty++
	}
	return penalty
}

// spread returns up to limit items: the first ones, and then others at even steps to the end.
func spread[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	head := limit / 2
	picked := slices.Clone(items[:head])
	for i := 1; i <= limit-head; i++ {
		picked = append(picked, items[head-1+i*(len(items)-head)/(limit-head)])
	}
	return picked
}

// rowsLocator completes the region's locator with its selector.
func (s *survey) rowsLocator(r *region) *recipe.Rows {
	if r.single {
		return nil
	}
	rows := r.locator
	switch {
	case r.starts == nil:
	case r.grids != nil:
		rows.Table = s.selectorFor(r.starts)
	case rows.CSS != "":
		rows.CSS = tagOf(r.starts[0]) + rows.CSS
		if !s.selectsJust(rows.CSS, r.starts) {
			rows.CSS = s.selectorFor(parentsOf(r.starts)) + " > " + rows.CSS
		}
	default:
		rows.CSS = s.selectorFor(r.starts)
	}
	return &rows
}
