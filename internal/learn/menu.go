package learn

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// Menu is what a page offers for a task's fields, for a model to choose from. A choice names places, so every value
// that comes of it stands on the page.
type Menu struct {
	// Fields are those to be placed. An object's parts are named "object part".
	Fields []schema.Field
	// Tables has the likeliest first.
	Tables []Table

	survey   *survey
	task     Task
	examples []schema.Example
	columns  map[string]offered
	nodes    map[string]Node
}

// Table is one way to cut the page into records.
type Table struct {
	ID, Title string
	// Rows is 0 for the whole page as one record.
	Rows    int
	Columns []Column
}

// Column is one place in each of a table's rows.
type Column struct {
	ID, Label string
	Type      schema.Type
	Samples   []string
	// Gaps is the share of the rows that have no value.
	Gaps float64
}

// looksLike reports two columns that a model could not choose between.
func (c Column) looksLike(other Column) bool {
	return c.Label == other.Label && c.Gaps == other.Gaps && slices.Equal(c.Samples, other.Samples)
}

// offered is the column behind an id.
type offered struct {
	trial  *trial
	column *column
}

const (
	maxTables = 4
	// menuSize bounds the labels and samples of all tables, in bytes.
	menuSize = 4700
	// sizePerField lets a menu for many fields grow, up to maxMenuSize.
	sizePerField, maxMenuSize = 450, 11000
	// lineOverhead is about what a column's id and type take.
	lineOverhead = 16
)

// NewMenu lists a page's candidate columns. It returns nil for a task with no fields to place.
func NewMenu(doc *tree.Doc, task Task) *Menu {
	if !slices.ContainsFunc(task.Schema.Fields, isSought) && task.Old != nil {
		task.Schema.Fields = append(task.Old.Schema().Fields, task.Schema.Fields...)
	}
	m := &Menu{survey: newSurvey(doc), task: task, columns: map[string]offered{}}
	if m.Fields, m.examples = flatten(m.sought(), task.Schema.Examples); len(m.Fields) == 0 {
		return nil
	}
	trials := m.trials()
	room := min(maxMenuSize, max(menuSize, sizePerField*len(m.Fields)))
	for i, t := range trials {
		share := room
		if i < len(trials)-1 {
			share = room * (3 + int(is(t.hasSubstance() && !trials[i+1].hasSubstance()))) / 5
		}
		room -= m.addTable(t, share)
	}
	return m
}

func (m *Menu) sought() []schema.Field {
	return slices.DeleteFunc(slices.Clone(m.task.Schema.Fields), schema.Field.IsOrigin)
}

// trials returns the learner's best listings, then the largest others, since a listing whose labels mean nothing
// to the learner may mean much to a model.
func (m *Menu) trials() (trials []*trial) {
	search := newSearch(m.survey, m.task, m.Fields, m.examples)
	many := m.task.Schema.MultiRow
	if many == nil && m.task.Old != nil {
		many = new(m.task.Old.Rows != nil)
	}
	if many == nil || *many {
		regions := slices.Clone(search.titled(search.regions(), m.task.Schema.Table))
		for _, t := range search.listings(regions) {
			again := func(better *trial) bool {
				return len(better.region.rows) == len(t.region.rows) && better.region.overlaps(t.region)
			}
			if len(trials) < maxTables-1 && !slices.ContainsFunc(trials, again) {
				trials = append(trials, t)
			}
		}
		slices.SortStableFunc(regions, func(a, b *region) int { return descending(a.prior, b.prior) })
		for _, r := range regions {
			if len(trials) == maxTables || r.prior < regions[0].prior-2.5 {
				break
			}
			if !slices.ContainsFunc(trials, func(t *trial) bool { return t.region.overlaps(r) }) {
				trials = append(trials, search.listings([]*region{r})...)
			}
		}
	}
	if many != nil && *many || many == nil && m.task.Schema.Table != "" {
		return trials
	}
	page := search.wholePage()
	if len(trials) == 0 || trials[0].region.locator.Headers == nil && page.outweighs(trials[0]) {
		return append([]*trial{page}, trials[:min(len(trials), 2)]...)
	}
	return slices.Insert(trials[:min(len(trials), maxTables-1)], 1, page)
}

// overlaps reports whether two regions cut up the same part of the page.
func (r *region) overlaps(other *region) bool {
	holds := func(outer, inner *region) bool {
		middle := inner.rows[len(inner.rows)/2]
		return outer.encloses(middle) || slices.ContainsFunc(outer.rows, func(row replay.Row) bool { return row.First == middle.First })
	}
	return holds(r, other) || holds(other, r)
}

// addTable lists as many of a trial's columns as fit into room, and returns how much they take.
func (m *Menu) addTable(t *trial, room int) (size int) {
	table := Table{ID: string(rune('A' + len(m.Tables)))}
	if !t.region.single {
		table.Title, table.Rows = tree.Shorten(t.titleOf(t.region), 60), len(t.region.rows)
	}
	var listed []*column
	lines := map[*column]Column{}
	for _, c := range t.byPromise() {
		if slices.ContainsFunc(listed, func(other *column) bool { return t.showsSame(other, c) }) {
			continue
		}
		line := Column{Label: t.captionOf(c), Type: t.shownType(c), Samples: t.samplesOf(c)}
		if !t.region.single && c.filled < len(c.values) {
			line.Gaps = 1 - float64(c.filled)/float64(len(c.values))
		}
		if at := slices.IndexFunc(listed, func(other *column) bool { return lines[other].looksLike(line) }); at >= 0 && !t.region.single {
			line.Samples = append(line.Samples, firstDifference(c, listed[at])...)
		}
		cost := lineOverhead + len(line.Label) + len(strings.Join(line.Samples, `", "`))
		if size+cost > room {
			break
		}
		size, listed, lines[c] = size+cost, append(listed, c), line
	}
	// Page order tells a model what stands beside what, and keeps the learner's leaning from it.
	slices.SortStableFunc(listed, func(a, b *column) int { return cmp.Compare(t.placeOf(a), t.placeOf(b)) })
	for i, c := range listed {
		line := lines[c]
		line.ID = table.ID + strconv.Itoa(i+1)
		table.Columns, m.columns[line.ID] = append(table.Columns, line), offered{t, c}
	}
	if len(listed) > 0 {
		m.Tables = append(m.Tables, table)
	}
	return size
}

// firstDifference returns the value, if there is one, that tells a column from another with the same samples.
func firstDifference(c, other *column) []string {
	for row, value := range c.values {
		if value != other.values[row] && value != "" {
			return []string{tree.Shorten(strings.ReplaceAll(value, "\n", " | "), 60)}
		}
	}
	return nil
}

// byPromise orders the columns to offer: each field's best, then those that discovery would show, then each field's
// next best in turn.
func (t *trial) byPromise() (columns []*column) {
	queues := make([][]*column, len(t.wants))
	for f, ranked := range t.ranked {
		if t.chosen[f] != nil {
			columns = append(columns, t.chosen[f].column)
		}
		queues[f] = t.queueOf(ranked)
	}
	for rank := range maxCandidates {
		for _, queue := range queues {
			if rank < len(queue) {
				columns = append(columns, queue[rank])
			}
		}
		if rank == 4*int(is(t.region.single)) {
			columns = append(columns, slices.DeleteFunc(t.distinctColumns(), func(c *column) bool { return c.list })...)
			columns = append(columns, t.rowText()...)
		}
	}
	return columns
}

// queueOf returns a field's different candidates. Unless their labels speak for them, those with many gaps go last,
// and so do all but the first few of a run of like elements, such as a page's comments.
func (t *trial) queueOf(ranked []*candidate) []*column {
	const fewAlike = 3
	var first, last []*column
	alike := map[string]int{}
	for _, c := range ranked {
		if t.isStray(c) || slices.ContainsFunc(slices.Concat(first, last), func(other *column) bool { return slices.Equal(other.values, c.values) }) {
			continue
		}
		place := tree.Attr(c.node, "class") + " " + lineageOf(c.node) + describeSteps(c.steps)
		if alike[place]++; c.naming < 0.4 && (2*c.filled <= len(c.values) || t.region.single && alike[place] > fewAlike) {
			last = append(last, c.column)
		} else {
			first = append(first, c.column)
		}
	}
	return append(first, last...)
}

// isStray reports a column of a listing that is an accident of the markup: it has one value, or wanders over a table's cells.
func (t *trial) isStray(c *candidate) bool {
	inOneCell := slices.ContainsFunc(c.ways, func(w way) bool { return w.column != "" })
	isHeader := c.ways[0].above != "" && c.node.DataAtom == atom.Th
	return !t.region.single && c.naming < 0.4 && (c.filled == 1 && len(c.values) > 3 || t.region.grids != nil && (isHeader || c.isOwn() && !inOneCell))
}

// rowText returns the column of each row's whole text, which a regex can cut prose from.
func (t *trial) rowText() []*column {
	at := slices.IndexFunc(t.region.columns, func(c *column) bool {
		return len(c.steps) == 0 && slices.ContainsFunc(c.ways, func(w way) bool { return w.route == route{} })
	})
	if at < 0 || t.region.grids != nil {
		return nil
	}
	return t.region.columns[at : at+1]
}

// showsSame reports a column that would tell a model nothing new. On a page of one record, equal short values may
// be different things.
func (t *trial) showsSame(a, b *column) bool {
	if a == b {
		return true
	}
	return slices.Equal(a.values, b.values) && (!t.region.single || len(a.values[0]) > 4 || a.isAt(b))
}

func (t *trial) placeOf(c *column) int {
	if t.region.single && !tree.IsData(c.node) {
		return t.of(c.node).order
	}
	at := slices.IndexFunc(t.region.columns, func(other *column) bool { return other.source == c.source })
	if t.region.single || tree.IsData(c.node) {
		return len(t.elements) + at
	}
	return t.positionInRow(c)
}

// captionOf returns the few words that best say what a column holds.
func (t *trial) captionOf(c *column) string {
	labels := slices.Clone(t.labelsOf(c))
	slices.SortStableFunc(labels, func(a, b label) int { return descending(a.weight+is(a.own), b.weight+is(b.own)) })
	var words []string
	for _, l := range labels {
		if text := tree.Shorten(l.text, 40); len(words) < 2 && l.weight > 0.3 && (!l.unit || len(words) == 0) && !slices.Contains(words, text) {
			words = append(words, text)
		}
	}
	switch {
	case c.ways[0].above != "":
		words = append(words, "above the row")
	case c.attribute() != "":
		words = append(words, "@"+c.attribute())
	case !tree.IsData(c.node) && (len(words) == 0 || tree.HeadingLevel(c.node) > 0) && c.node.DataAtom != 0:
		words = append(words, "<"+c.node.Data+">")
	}
	return strings.Join(words, ", ")
}

func (t *trial) shownType(c *column) schema.Type {
	if c.list {
		return schema.Strings
	}
	return t.typeOf(c)
}

// samplesOf returns a few of a column's different values, or the first items of its list and how many follow.
func (t *trial) samplesOf(c *column) (samples []string) {
	count, length := 3, 36
	switch {
	case t.region.single && !c.list:
		length = 70
	case slices.Contains(t.rowText(), c):
		count, length = 2, 200
	}
	texts := slices.DeleteFunc(slices.Clone(c.texts()), func(text string) bool { return text == "" })
	for _, text := range texts {
		if runes := []rune(text); len(runes) > length && (c.attribute() == "href" || c.attribute() == "src") {
			text = "…" + string(runes[len(runes)-length+1:]) // links differ at their ends
		}
		if text = tree.Shorten(text, length); len(samples) < count && !slices.Contains(samples, text) {
			samples = append(samples, text)
		}
	}
	if t.region.single && len(texts) > len(samples) {
		samples = append(samples, "… "+strconv.Itoa(len(texts))+" items")
	}
	return samples
}
