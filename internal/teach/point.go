package teach

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// maxExample keeps a click on the page's margin from making a field of the whole page.
const maxExample = 5000

// Point makes a field of the value in the mirror's element with that number. A part of the element's text, where
// one is given, is the value.
func (l *Lesson) Point(number int, part string) error {
	pick, err := l.pickAt(number, part)
	if err != nil {
		return err
	}
	if taken := slices.IndexFunc(l.picks, func(p Pick) bool { return l.reads(p, pick) }); taken >= 0 {
		return fmt.Errorf("that value is in the field “%s” already", l.picks[taken].Name)
	}
	return l.adopt(append(l.Picks(), l.renamed(pick)))
}

// Repoint is Point for a field that is there, which keeps its name and type.
func (l *Lesson) Repoint(index, number int, part string) error {
	if index < 0 || index >= len(l.picks) {
		return errNoField
	}
	pick, err := l.pickAt(number, part)
	if err != nil {
		return err
	}
	picks := l.Picks()
	pick.Field, pick.Example = picks[index].Field, l.exampleOf(pick, picks[index].Type)
	pick.Labels = nil
	picks[index] = pick
	return l.adopt(picks)
}

func (l *Lesson) pickAt(number int, part string) (Pick, error) {
	n := l.mirror.Element(number)
	if n == nil {
		return Pick{}, errors.New("that is no part of the page")
	}
	pick := Pick{Field: schema.Field{Name: nameOf(n), Type: schema.String}, node: n, text: cmp.Or(tree.Collapse(part), valueIn(n))}
	if n.DataAtom == atom.Img {
		pick.Type = schema.URL
	}
	pick.Example = l.exampleOf(pick, pick.Type)
	known := l.Preview()
	if field, cell := l.foundAt(n); cell != nil && part == "" {
		pick, known = pickOf(field, cell), l.Found()
	}
	switch {
	case pick.Example == "":
		return Pick{}, errors.New("there is no value there")
	case len(pick.Example) > maxExample:
		return Pick{}, errors.New("that is a large part of the page; pick one value")
	}
	pick.record = l.recordIn(known, pick.node)
	return pick, nil
}

// Offer is a found column that no field reads, with one of its values and that value's element in the mirror.
type Offer struct {
	Pick
	Mark int
}

// Offers returns the found columns that no field reads.
func (l *Lesson) Offers() (offers []Offer) {
	found := l.Found()
	for _, field := range found.Fields {
		column := found.reading.Column(field.Name)
		if row := tellingRow(found.reading, column); row >= 0 {
			pick := pickOf(field, &column.Cells[row])
			if !slices.ContainsFunc(l.picks, func(p Pick) bool { return l.reads(p, pick) }) {
				offers = append(offers, Offer{pick, l.mirror.Number(pick.node)})
			}
		}
	}
	return offers
}

// Take makes a field of the offer with that name, or for no name of each.
func (l *Lesson) Take(name string) error {
	for _, offer := range l.Offers() {
		if name == "" || name == offer.Name {
			offer.record = l.recordIn(l.Found(), offer.node)
			if err := l.adopt(append(l.Picks(), l.renamed(offer.Pick))); err != nil {
				return err
			}
		}
	}
	return nil
}

// Name adds a field by its name, with an example that may be empty.
func (l *Lesson) Name(name, example string) error {
	field := schema.Field{Name: strings.TrimSpace(name), Type: schema.String}
	return l.adopt(append(l.Picks(), Pick{Field: field, Example: tree.Collapse(example), record: l.newRecord()}))
}

// renamed numbers a pick whose name is taken.
func (l *Lesson) renamed(pick Pick) Pick {
	for name, n := pick.Name, 2; slices.ContainsFunc(l.picks, func(p Pick) bool { return p.Name == pick.Name }); n++ {
		pick.Name = name + "_" + strconv.Itoa(n)
	}
	return pick
}

// reads reports whether a field already gives the value that is offered.
func (l *Lesson) reads(field, offer Pick) bool {
	reading := l.Preview().reading
	if reading == nil || reading.Column(field.Name) == nil {
		return false
	}
	return slices.ContainsFunc(reading.Column(field.Name).Cells, func(c replay.Cell) bool {
		return c.Node != nil && overlap(c.Node, offer.node) && c.Raw() == offer.Example
	})
}

func pickOf(field schema.Field, cell *replay.Cell) Pick {
	return Pick{Field: field, Example: cell.Raw(), node: cell.Node, text: cell.Raw()}
}

// foundAt returns the found column whose value is what an element shows.
func (l *Lesson) foundAt(n *html.Node) (schema.Field, *replay.Cell) {
	found := l.Found()
	for _, field := range found.Fields {
		cells := found.reading.Column(field.Name).Cells
		for i := range cells {
			cell := &cells[i]
			if cell.Node == nil || cell.Value == nil || !overlap(cell.Node, n) {
				continue
			}
			if raw := tree.Collapse(cell.Raw()); raw == tree.Text(n) || raw == valueIn(n) || n.DataAtom == atom.Img && cell.Node == n {
				return field, cell
			}
		}
	}
	return schema.Field{}, nil
}

// tellingRow returns the first row whose value in a column stands in no other, or else the first with a value, or -1.
func tellingRow(reading *replay.Reading, column *replay.Column) int {
	first := -1
	for row, cell := range column.Cells {
		if cell.Value == nil || cell.Node == nil {
			continue
		}
		if !slices.ContainsFunc(reading.Columns, func(c replay.Column) bool { return c.Field != column.Field && c.Cells[row].Raw() == cell.Raw() }) {
			return row
		}
		if first < 0 {
			first = row
		}
	}
	return first
}

// valueIn returns an element's text, without a label that stands before it in an element of its own.
func valueIn(n *html.Node) string {
	text, own := tree.Text(n), tree.Whole(n).OwnText()
	if label, found := strings.CutSuffix(text, own); found && own != "" && strings.HasSuffix(strings.TrimSpace(label), ":") {
		return own
	}
	return text
}

// exampleOf spells a pick's example for a type: as a link it is the address, and as a list its lines.
func (l *Lesson) exampleOf(pick Pick, t schema.Type) string {
	switch t {
	case schema.URL:
		for _, link := range []*html.Node{pick.node, tree.Enclosing(pick.node, atom.A), tree.Find(pick.node, atom.A)} {
			if link != nil {
				if address := cmp.Or(tree.Attr(link, "href"), tree.Attr(link, "src")); address != "" {
					return address
				}
			}
		}
	case schema.Strings:
		if lines := tree.Whole(pick.node).Lines(); len(lines) > 1 {
			return strings.Join(lines, "\n")
		}
	}
	return pick.text
}

// nameOf suggests a name from what the page calls an element.
func nameOf(n *html.Node) string {
	if tree.IsData(n) {
		return n.Data
	}
	label := strings.TrimSuffix(tree.Text(n), valueIn(n))
	class, _, _ := strings.Cut(strings.TrimSpace(tree.Attr(n, "class")), " ")
	if strings.ContainsFunc(class, unicode.IsDigit) {
		class = ""
	}
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	name := strings.Join(strings.FieldsFunc(strings.ToLower(cmp.Or(label, tree.Attr(n, "itemprop"), class)), notLetter), "_")
	switch {
	case name != "":
		return name
	case n.DataAtom == atom.Img:
		return "image"
	case tree.HeadingLevel(n) > 0:
		return "title"
	}
	return "field"
}

// recordIn returns the record of an earlier pick that stands in the same row as n, or else a new one. Values from
// two rows must not be given to the learner as one example.
func (l *Lesson) recordIn(known *Preview, n *html.Node) int {
	row := l.rowOf(known, n)
	for _, pick := range l.picks {
		if pick.node != nil && l.rowOf(known, pick.node) == row {
			return pick.record
		}
	}
	return l.newRecord()
}

func (l *Lesson) newRecord() (record int) {
	for _, pick := range l.picks {
		record = max(record, pick.record+1)
	}
	return record
}

// rowOf returns the row with a value nearest to n: in the smallest part of the page, and there the nearest in order.
func (l *Lesson) rowOf(known *Preview, n *html.Node) (row int) {
	heights := map[*html.Node]int{}
	for above := n; above != nil; above = above.Parent {
		heights[above] = len(heights)
	}
	lowest, nearest := math.MaxInt, math.MaxInt
	for i, marks := range known.Marks {
		for _, mark := range marks {
			for above := l.mirror.Element(mark); above != nil; above = above.Parent {
				if height, shared := heights[above]; shared {
					distance := max(mark-l.mirror.Number(n), l.mirror.Number(n)-mark)
					if height < lowest || height == lowest && distance < nearest {
						row, lowest, nearest = i, height, distance
					}
					break
				}
			}
		}
	}
	return row
}
