package learn

import (
	"cmp"
	"hash/maphash"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
)

// source is a place in each row, with all the ways that lead to it.
type source struct {
	ways []way // the strongest first
	// matches has each sampled row's first match, and items all of them for a list.
	matches []replay.Scope
	items   [][]replay.Scope
	// node is one of the matches, to stand for all.
	node   *html.Node
	labels []label
	// labelled says that labels has been worked out.
	labelled bool
	// lines is the mean logarithm of how many lines the matches show, once measured.
	lines    float64
	measured bool
}

// column is one way to read a source: a value for each sampled row.
type column struct {
	*source
	steps []recipe.Step
	// values has "" where a row has none. A list's items are a line each.
	values []string
	filled int
	list   bool
	// base is the column that this one was cut from, and risk the points that the cut costs.
	base *column
	risk float64
	// words are the labels that only this reading of the source has.
	words []label
	look  *verify.Look
	// folded has the values as text fields compare them.
	folded []string
}

func (c *column) looks() *verify.Look {
	if c.look == nil {
		c.look = verify.LookOf(c.texts())
	}
	return c.look
}

// texts returns the values, or the items of the lists.
func (c *column) texts() []string {
	if c.list {
		return verify.Items(c.values)
	}
	return c.values
}

func (c *column) firstValue() string {
	return c.values[max(0, slices.IndexFunc(c.values, func(v string) bool { return v != "" }))]
}

func (c *column) attribute() string {
	if len(c.steps) == 0 {
		return ""
	}
	return c.steps[0].Attribute
}

// visible reports whether the column is text that a reader of the page sees.
func (c *column) visible() bool {
	return c.attribute() == "" && c.ways[0].data == "" && c.node.DataAtom != atom.Title
}

// harvest fills in a region's columns from its sampled rows.
func (s *survey) harvest(r *region, lists bool) map[*html.Node]replay.Pair {
	h := &harvester{survey: s, region: r, lists: lists, slots: map[route]*slot{}, labels: map[*html.Node]replay.Pair{}, budget: maxHarvest}
	h.harvestRows()
	h.harvestAbove()
	for _, src := range h.sources() {
		if !h.followsVariant(src) {
			r.columns = s.appendReadings(r.columns, src)
		}
	}
	return h.labels
}

// followsVariant reports a source that only a hashed class or an icon leads to, and that moves or has gaps among rows of
// one size. That mark is then a state, such as a colour, and no place.
func (h *harvester) followsVariant(src *source) bool {
	if src.ways[0].strength > byVariant {
		return false
	}
	places, largest := map[int]int{}, 0
	for row, match := range src.matches {
		whole, place := h.region.sample[row], -1
		if !match.IsZero() {
			place = h.of(match.First).order - h.of(whole.First).order
		}
		size := h.sum(whole.Span).size
		if usual, seen := places[size]; seen && usual != place {
			return true
		}
		places[size], largest = place, max(largest, size)
	}
	return places[largest] < 0 // a row that lacks the value is smaller than those that have it
}

// maxHarvest bounds the elements that are looked at in one region.
const maxHarvest = 60000

// sources joins the slots that find the same nodes.
func (h *harvester) sources() []*source {
	var sources []*source
	seed, known := maphash.MakeSeed(), map[uint64]*source{}
	join := func(s *slot, w way, items [][]replay.Scope) {
		var hash uint64
		for row, match := range s.first {
			hash = 31*hash + maphash.Comparable(seed, match.Span)
			if items != nil {
				hash++
				for _, item := range items[row] {
					hash = 31*hash + maphash.Comparable(seed, item.Span)
				}
			}
		}
		if known[hash] == nil {
			known[hash] = &source{matches: s.first, items: items, node: s.first[slices.IndexFunc(s.first, func(m replay.Scope) bool { return !m.IsZero() })].First}
			sources = append(sources, known[hash])
		}
		known[hash].ways = append(known[hash].ways, w)
	}
	for _, s := range h.order {
		if 25*s.filled < len(h.region.sample) && s.strength < byHeader {
			continue
		}
		if !s.listOnly || s.plain {
			w := s.way
			if 2*s.repeats >= s.filled && !h.repeatsAgree(s) {
				w.strength *= 0.65 // the first of several is a matter of position
			}
			join(s, w, nil)
		}
		if h.lists {
			w := s.way
			if s.plain && !s.listOnly {
				w.strength *= 0.6 // it will find one item, however many the next page has
			}
			join(s, w, s.all)
		}
	}
	for _, src := range sources {
		slices.SortStableFunc(src.ways, func(a, b way) int {
			return cmp.Or(descending(a.strength, b.strength), len(a.css)+len(a.path)-len(b.css)-len(b.path))
		})
	}
	return sources
}

// repeatsAgree reports a route that finds the same text twice, as on a page with a layout for each screen size.
func (h *harvester) repeatsAgree(s *slot) bool {
	if s.all == nil || len(s.all[0]) < 2 {
		return false
	}
	first := h.textOf(s.all[0][0])
	return first != "" && !slices.ContainsFunc(s.all[0], func(m replay.Scope) bool { return h.textOf(m) != first })
}

// appendReadings adds the columns of a source: its text, its attributes, its own text and its lines.
func (s *survey) appendReadings(columns []*column, src *source) []*column {
	var made []*column
	add := func(steps ...recipe.Step) {
		c := s.read(src, steps)
		if c.filled > 0 && !slices.ContainsFunc(made, func(other *column) bool {
			return other.attribute() == "" && slices.Equal(other.values, c.values) && c.attribute() == ""
		}) {
			made = append(made, c)
		}
	}
	size, elements, mixed, lines := 0, math.MaxInt, false, 0
	var attributes []string
	for _, match := range spread(src.matches, 6) {
		if match.IsZero() {
			continue
		}
		sum := s.sum(match.Span)
		size, elements = max(size, sum.text), min(elements, sum.size)
		text, children, breaks := composition(match)
		mixed, lines = mixed || text && children, max(lines, breaks)
		if text || sum.text > 40*sum.size {
			elements = 0 // running text, however much markup it has
		}
		for _, a := range match.First.Attr {
			if !match.Loose && holdsValue(match.First, a) && (src.items == nil || !strings.HasPrefix(a.Key, "data-")) && !slices.Contains(attributes, a.Key) {
				attributes = append(attributes, a.Key)
			}
		}
	}
	if tree.IsObject(src.node) {
		if src.ways[0].route == (route{}) && isKeyedByID(src.node.Parent) {
			add(recipe.Step{Key: true})
		}
	} else if size <= maxValueText && (elements <= wrapperSize || src.items != nil && elements <= 8*wrapperSize) {
		add(s.withoutHeader(src)...)
		if mixed && src.items == nil && s.doc.Kind != tree.Document {
			add(recipe.Step{Own: true})
		}
		if lines > 0 && src.items == nil && size < 2000 && (s.doc.Kind != tree.Document || s.taught) {
			for line := 1; line <= min(lines+1, 6); line++ {
				add(recipe.Step{Line: line})
			}
			add(recipe.Step{Line: -1})
		}
	}
	for _, name := range attributes {
		add(recipe.Step{Attribute: name})
	}
	return append(columns, made...)
}

// withoutHeader returns the step that drops a header which each of a column's cells repeats for narrow screens, if any.
func (s *survey) withoutHeader(src *source) []recipe.Step {
	w := src.ways[0]
	differs := func(cell replay.Scope) bool {
		if cell.IsZero() || tree.IsBlank(cell.First) {
			return false
		}
		first := cell.First.FirstChild
		if tree.IsBlank(first) {
			first = beside(first, true)
		}
		return first.Type != html.ElementNode || strings.TrimRight(s.text(first), ": ") != w.column
	}
	if w.column == "" || w.css != "" || w.path != "" || slices.ContainsFunc(src.matches, differs) ||
		!slices.ContainsFunc(src.matches, func(cell replay.Scope) bool { return !cell.IsZero() && len(s.textOf(cell)) > len(w.column)+1 }) {
		return nil
	}
	return []recipe.Step{regex(`^` + regexp.QuoteMeta(w.column) + `:?\s*(.*)`)}
}

// wrapperSize is the number of elements past which one that has no text of its own is a layout, and no value.
const wrapperSize = 24

// composition says whether a scope holds text of its own and elements that show text, and how often its own text is broken into lines.
func composition(scope replay.Scope) (text, elements bool, breaks int) {
	members := scope.Members()
	for n := members.First; n != nil; n = members.Next(n) {
		switch n.Type {
		case html.TextNode:
			text = text || !tree.IsBlank(n)
			if tree.KeepsLines(n.Parent) {
				breaks += strings.Count(n.Data, "\n")
			}
		case html.ElementNode:
			elements = elements || n.FirstChild != nil
			if tree.IsBlock(n) {
				breaks++
			} else if n.FirstChild != nil && tree.Child(n, "br") != nil {
				text = true
				breaks++
			}
		}
	}
	if !text && (members.First == nil || tree.Child(members.First.Parent, "br") == nil) {
		breaks = 0
	}
	return text, elements, breaks
}

func holdsValue(n *html.Node, a html.Attribute) bool {
	if a.Val == "" || len(a.Val) > 2000 {
		return false
	}
	if tree.IsData(n) {
		return a.Key[0] != '#'
	}
	switch a.Key {
	case "href":
		return n.DataAtom != atom.Link || tree.Attr(n, "rel") == "canonical" || tree.Attr(n, "itemprop") != ""
	case "src", "content", "datetime", "title", "alt", "value", "aria-label", "onclick":
		return true
	}
	return strings.HasPrefix(a.Key, "data-") && len(a.Val) < 400 && a.Val[0] != '{' && !strings.HasPrefix(a.Key, "data-test") && !strings.HasPrefix(a.Key, "data-react")
}

// read makes the column that the steps give on a source.
func (s *survey) read(src *source, steps []recipe.Step) *column {
	c := &column{source: src, steps: steps, values: make([]string, len(src.matches)), list: src.items != nil}
	cutter, ok := s.cutter(steps)
	if !ok {
		return c
	}
	var texts []string
	for row, match := range src.matches {
		matches := []replay.Scope{match}
		if src.items != nil {
			matches = src.items[row]
		}
		texts = texts[:0]
		for _, match := range matches {
			switch {
			case match.IsZero():
			case len(steps) == 0:
				texts = cutter.Cut(texts, s.textOf(match))
			default:
				texts = cutter.Cut(texts, cutter.Read(match))
			}
		}
		c.set(row, texts)
	}
	return c
}

func (c *column) set(row int, texts []string) {
	switch len(texts) {
	case 0:
		return
	case 1:
		c.values[row] = strings.ReplaceAll(texts[0], "\n", " ")
	default:
		c.values[row] = strings.Join(texts, "\n")
	}
	c.filled++
}

// cut makes the column that further steps give, or nil where they leave nothing or change nothing.
func (s *survey) cut(base *column, risk float64, steps ...recipe.Step) *column {
	cutter, ok := s.cutter(steps)
	if !ok {
		return nil
	}
	c := &column{
		source: base.source, steps: slices.Concat(base.steps, steps), values: make([]string, len(base.values)),
		list: base.list || steps[0].Split != "", base: base, risk: base.risk + risk, words: slices.Clip(base.words),
	}
	var texts []string
	for row, value := range base.values {
		texts = texts[:0]
		for item := range strings.SplitSeq(value, "\n") {
			texts = cutter.Cut(texts, item)
		}
		c.set(row, texts)
	}
	if c.filled == 0 || slices.Equal(c.values, base.values) && c.list == base.list {
		return nil
	}
	return c
}
