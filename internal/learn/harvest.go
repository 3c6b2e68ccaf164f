package learn

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
)

// slot is what one route finds in each of a region's sampled rows.
type slot struct {
	way
	first []replay.Scope
	// all has every match, when lists are wanted. Without it, repeats still counts those after the first.
	all             [][]replay.Scope
	filled, repeats int
	// listOnly marks a route that is made to find many, and plain one that is made to find one.
	listOnly, plain bool
}

// harvester walks a region's rows once, and notes for every element each route that would lead to it.
// Routes line the rows' elements up into columns.
type harvester struct {
	*survey
	region *region
	lists  bool
	slots  map[route]*slot
	order  []*slot
	row    int
	// labels has the pairs that an element is in the value of.
	labels map[*html.Node]replay.Pair
	budget int
	// repeated has, once asked for, the names that several elements of an XML record have.
	repeated map[string]bool
}

const (
	maxListItems = 300
	maxValueText = 20000
	// maxDataNodes bounds how much of a page's embedded JSON is offered as columns.
	maxDataNodes = 6000
)

func (h *harvester) note(r route, strength float64, match replay.Scope) *slot {
	s := h.slots[r]
	if s == nil {
		s = &slot{way: way{r, strength}, first: make([]replay.Scope, len(h.region.sample))}
		if h.lists {
			s.all = make([][]replay.Scope, len(h.region.sample))
		}
		h.slots[r], h.order = s, append(h.order, s)
	}
	if s.first[h.row].IsZero() {
		s.first[h.row] = match
		s.filled++
	} else {
		s.repeats++
	}
	if h.lists && len(s.all[h.row]) < maxListItems {
		s.all[h.row] = append(s.all[h.row], match)
	}
	return s
}

// place is how the element at hand can be reached.
type place struct {
	// bases are the scopes that a selector may be applied in: the row, its cell, and a label's value.
	bases []way
	// trails start at the bases and at the nearest ancestors that have a hook.
	trails []trail
	within []way // those ancestors
}

func (h *harvester) harvestRows() {
	for h.row = range h.region.sample {
		row := &h.region.sample[h.row]
		h.harvestLabels(row.Scope)
		start := byPosition + 0.15
		switch {
		case tree.IsData(row.First) || h.doc.Kind == tree.JSON || h.doc.Kind == tree.XML:
			start = byKey
		case h.region.single:
			start = byPosition
		}
		// A table's row is no value, and to read from it would get round what the headers say.
		if !h.region.single && (row.Grid == nil || row.Grid.Labels == nil) {
			h.note(route{}, start, row.Scope)
		}
		h.walk(row.Members(), place{bases: []way{{strength: 1}}, trails: []trail{{strength: start}}})
		if row.Grid != nil {
			h.harvestCells(row)
		}
		if tree.IsData(row.First) {
			h.harvestParents(row.First)
		} else if isInNamedList(row.First) {
			h.note(route{path: "../.."}, byClass, replay.At(row.First.Parent.Parent)).plain = true
		}
	}
	if h.region.single && h.doc.Kind == tree.HTML {
		h.harvestEmbedded()
	}
}

func (h *harvester) harvestCells(row *replay.Row) {
	for i, cell := range row.Cells.Cells {
		if cell == nil {
			continue
		}
		base := way{route{column: "#" + strconv.Itoa(i+1)}, byPosition + 0.25}
		if i < len(row.Grid.Labels) && tree.Fold(row.Grid.Labels[i]) != "" {
			base = way{route{column: h.headerFor(row.Grid, i)}, byHeader}
		}
		h.enter(base, replay.At(cell))
	}
	if section := row.Cells.Section; section != nil {
		h.enter(way{route{section: true}, byClass}, replay.At(section))
	}
}

// headerFor spells a header as the region's first table does.
func (h *harvester) headerFor(grid *tree.Grid, column int) string {
	label := grid.Labels[column]
	if first := h.region.sample[0].Grid; first != nil && first != grid {
		if at := first.Column(label); at >= 0 && at < len(first.Labels) {
			return first.Labels[at]
		}
	}
	return label
}

// enter notes a scope, and what can be reached within it.
func (h *harvester) enter(base way, scope replay.Scope) {
	h.note(base.route, base.strength, scope).plain = true
	h.walk(scope.Members(), place{bases: []way{base}, trails: []trail{{base: base.route, strength: base.strength}}})
}

func (h *harvester) harvestLabels(scope replay.Scope) {
	pairs := replay.Pairs(scope)
	// A marked label goes before an unmarked one of the same words, as it does on replay.
	for _, marked := range []bool{true, false} {
		for _, pair := range pairs {
			if pair.Marked != marked {
				continue
			}
			base := way{route{label: pair.Label}, byLabel}
			if !marked {
				base.strength = byWords
			} else if !pair.Firm {
				base.strength = byHeading
			}
			if known := h.slots[base.route]; known != nil && !known.first[h.row].IsZero() {
				known.repeats++
				continue
			}
			size := h.sum(pair.Value.Span).size
			if size > 400 || !marked && size > 30 || h.headline != nil && h.region.single && pair.Label == h.text(h.headline) {
				continue
			}
			h.enter(base, pair.Value)
			pair.Value.Walk(func(n *html.Node) bool {
				if known, ok := h.labels[n]; !ok || tree.Contains(known.Value.First, pair.Value.First) {
					h.labels[n] = pair
				}
				return true
			})
		}
	}
}

// harvestParents offers the values that an item of a nested array shares with its siblings.
func (h *harvester) harvestParents(item *html.Node) {
	up := ".."
	for holder := item.Parent; holder != nil && holder.Parent != nil && len(up) < 9; holder, up = holder.Parent, up+"/.." {
		if !tree.InList(holder) {
			continue
		}
		count := 0
		for n := holder.FirstChild; n != nil && count < 200; n, count = n.NextSibling, count+1 {
			if tree.IsData(n) && !tree.InList(n) && n.FirstChild != nil && n.FirstChild.Type == html.TextNode {
				h.note(route{path: up + "/" + replay.PathStep(n.Data, 1)}, byKey-0.1, replay.At(n))
			}
		}
	}
}

// isInNamedList reports an item of a list that stands in another's item, after that item's own words.
func isInNamedList(item *html.Node) bool {
	if item.DataAtom != atom.Li || item.Parent.Parent == nil || item.Parent.Parent.DataAtom != atom.Li {
		return false
	}
	name := beside(item.Parent, false)
	return name != nil && name.Type == html.TextNode
}

func (h *harvester) harvestEmbedded() {
	root := h.doc.Data("")
	positions := map[string]int{}
	for source := range root.ChildNodes() {
		positions[source.Data]++
		strength := byClass - 0.1
		if source.Data == tree.LinkedData {
			strength = byKey
		}
		h.budget = maxDataNodes
		base := route{data: replay.PathStep(source.Data, positions[source.Data])}
		h.walk(replay.At(source).Members(), place{trails: []trail{{base: base, strength: strength}}})
	}
}

func (h *harvester) walk(members tree.Span, at place) {
	siblings := map[string]int{}
	if members.First != members.Last {
		for n := members.First; n != nil; n = members.Next(n) {
			if n.Type == html.ElementNode {
				siblings[n.Data]++
			}
		}
	}
	positions := map[string]int{}
	for n := members.First; n != nil && h.budget > 0; n = members.Next(n) {
		if n.Type != html.ElementNode {
			continue
		}
		positions[n.Data]++
		if !tree.IsCode(n) && n.DataAtom != atom.Select && n.DataAtom != atom.Br {
			h.budget--
			h.visit(n, positions[n.Data], max(1, siblings[n.Data]), at)
		}
	}
}

func (h *harvester) visit(n *html.Node, position, siblings int, at place) {
	match := replay.At(n)
	inner := place{bases: at.bases, within: at.within, trails: make([]trail, 0, len(at.trails)+1)}
	for _, t := range at.trails {
		next := t.down(n, position, siblings)
		if t.base.css != "" && next.depth > 4 {
			continue
		}
		inner.trails = append(inner.trails, next)
		h.note(next.route(next.path), next.strength, match).plain = true
		if h.lists && next.every != "" {
			h.note(next.route(next.every), max(next.strength, 0.8*t.strength), match).listOnly = true
			if next.anywhere != next.every {
				h.note(next.route(next.anywhere), max(next.strength, 0.75*t.strength), match).listOnly = true
			}
		}
		if position == siblings && !h.region.single && !tree.IsData(n) && next.depth <= 2 {
			h.note(next.route(strings.TrimPrefix(t.path+"/"+replay.PathStep(n.Data, -1), "/")), 0.6*t.strength, match).plain = true
		}
	}
	hooks := h.hooksOf(n)
	if !h.region.single && len(at.bases) > 0 && at.bases[0].route == (route{}) {
		// Where some rows have a part more or less, nothing else may line their values up.
		for _, css := range []string{h.hashedClass(n), byIcon(n)} {
			if css != "" {
				h.note(route{css: css}, byVariant, match).plain = true
			}
		}
	}
	if n.DataAtom == atom.A && !h.region.single && h.of(n).text <= 20 {
		// Among a row's links, one that always says "Agenda" is told by its words.
		if words := h.text(n); len(words) > 2 && !strings.ContainsFunc(words, func(r rune) bool { return r != ' ' && !unicode.IsLetter(r) }) {
			hooks = append(hooks, hook{`a:contains("` + words + `")`, byLinkForm})
		}
	}

	if header := tree.ColumnOf(n); header != "" && n.Parent == h.region.sample[h.row].First {
		h.note(route{path: replay.PathStep(header, 1)}, byHeader, match).plain = true
	}
	if css := h.roleInXML(n); css != "" {
		hooks = append(hooks, hook{css, byKey + 0.05})
	}
	if strength := tagStrength(n); strength > 0 {
		hooks = append(hooks, hook{n.Data, strength})
	}
	if (n.DataAtom == atom.B || n.DataAtom == atom.Strong) && n.Parent == h.region.sample[h.row].First && beside(n, false) == nil && len(at.bases) > 0 && at.bases[0].route == (route{}) {
		h.note(route{css: anyBold}, byTag-0.01, match)
	}
	for i, hk := range hooks {
		for _, base := range at.bases {
			r := base.route
			r.css = hk.css
			strength := hk.strength
			if base.route != (route{}) {
				strength = base.strength * (0.8 + 0.2*hk.strength)
			}
			h.note(r, strength, match)
		}
		if i < 2 || i == len(hooks)-1 {
			for _, outer := range at.within {
				r := outer.route
				r.css += " " + hk.css
				h.note(r, 0.92*max(outer.strength, hk.strength), match)
			}
		}
	}
	if n.FirstChild == nil {
		return
	}
	if anchor, ok := h.anchor(hooks, at); ok {
		inner.trails = append(keepNewest(inner.trails, func(t trail) bool { return t.base.css != "" }, 1), trail{base: anchor.route, strength: anchor.strength})
		inner.within = append(slices.Clone(at.within[max(0, len(at.within)-2):]), anchor)
	}
	h.walk(match.Members(), inner)
}

// anyBold finds the words that start a record on a page that is written by hand, in several editors.
const anyBold = "b, strong"

// anchor picks the hook that routes to an element's descendants start from.
func (h *harvester) anchor(hooks []hook, at place) (way, bool) {
	if len(hooks) == 0 || len(at.bases) == 0 || at.bases[0].route != (route{}) {
		return way{}, false
	}
	best := way{}
	for _, hk := range hooks {
		strength := hk.strength
		if s := h.slots[route{css: hk.css}]; s.repeats > 0 && s.first[h.row].First.Parent != nil && !h.lists {
			strength *= 0.8
		}
		if strength > best.strength && !strings.HasPrefix(hk.css, "a[") && !strings.HasPrefix(hk.css, "a:") {
			best = way{route{css: hk.css}, strength}
		}
	}
	return best, best.strength > byTag || best.strength >= byStyle && !h.region.single
}

// keepNewest drops all but the last few of the items that the test picks.
func keepNewest[T any](items []T, picks func(T) bool, keep int) []T {
	for i := len(items) - 1; i >= 0; i-- {
		if picks(items[i]) {
			if keep--; keep < 0 {
				items = slices.Delete(items, i, i+1)
			}
		}
	}
	return items
}
