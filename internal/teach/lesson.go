// Package teach turns a person's pointing into a schema. Each value that is pointed at becomes a field with that
// value as its example, and the learner does the rest. It does no I/O, and nothing is stored.
package teach

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/mirror"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Lesson is one page, held still while its fields are chosen. It is used by one goroutine at a time.
type Lesson struct {
	doc    *tree.Doc
	mirror *mirror.Mirror
	picks  []Pick
	// settings is the schema without its fields and examples.
	settings schema.Schema
	// found is what the page offers unasked, and preview what the picks give. Each is nil until it is needed.
	found, preview *Preview
}

// Pick is a field, with the value that was pointed at for it.
type Pick struct {
	schema.Field
	Example string
	// node is where the example stands, and nil for one that was typed. text is the value as the page shows it.
	node *html.Node
	text string
	// record is equal for picks from the same record of the page.
	record int
}

// Preview is what a poll would read from the page. Without records, Reason says why.
type Preview struct {
	mirror.Marked
	Doubts []record.Doubt
	Reason string

	reading *replay.Reading
}

// New starts a lesson with no field.
func New(doc *tree.Doc) *Lesson { return &Lesson{doc: doc, mirror: mirror.Of(doc)} }

// Title returns the page's title.
func (l *Lesson) Title() string { return l.doc.Title() }

// Mirror returns a copy of the page that is safe to show. Its elements have the numbers that Point takes.
func (l *Lesson) Mirror() []byte { return l.mirror.HTML() }

// Picks returns the fields so far.
func (l *Lesson) Picks() []Pick { return slices.Clone(l.picks) }

// Found returns the page's main table, with names and types of its own.
func (l *Lesson) Found() *Preview {
	if l.found == nil {
		l.found = l.read(l.settings)
	}
	return l.found
}

// Preview returns what the picks give, and with no pick what was found.
func (l *Lesson) Preview() *Preview {
	if len(l.picks) == 0 {
		return l.Found()
	}
	if l.preview == nil {
		l.preview = l.read(l.Schema())
		l.preview.Doubts = append(l.preview.Doubts, l.strays(l.preview)...)
	}
	return l.preview
}

func (l *Lesson) read(s schema.Schema) *Preview {
	proposal, err := learn.Propose(l.doc, learn.Task{Schema: s})
	if err != nil {
		return &Preview{Reason: err.Error()}
	}
	return &Preview{Marked: *l.mirror.Mark(proposal.Reading, proposal.Fields), Doubts: proposal.Doubts, reading: proposal.Reading}
}

// strays has a doubt for each field that is read from an equal value elsewhere than the one pointed at. The learner
// is told the text alone, and cannot know.
func (l *Lesson) strays(p *Preview) (doubts []record.Doubt) {
	for _, pick := range l.picks {
		if p.reading == nil || pick.node == nil || slices.ContainsFunc(p.Doubts, func(d record.Doubt) bool { return d.Field == pick.Name }) {
			continue
		}
		// A value from the page's embedded data has no place to compare.
		agrees := func(c replay.Cell) bool {
			return c.Node != nil && (overlap(c.Node, pick.node) || l.mirror.Number(c.Node) == 0 || len(p.Records) == 1)
		}
		if column := p.reading.Column(pick.Name); column != nil && !slices.ContainsFunc(column.Cells, agrees) {
			doubts = append(doubts, record.Doubt{Kind: "stray", Field: pick.Name, Message: fmt.Sprintf(
				"%s is read from another place that also says %q; if the preview is wrong, point at another of its values",
				pick.Name, tree.Shorten(pick.text, 40))})
		}
	}
	return doubts
}

func overlap(a, b *html.Node) bool { return tree.Contains(a, b) || tree.Contains(b, a) }

// Schema returns the picks as fields and examples.
func (l *Lesson) Schema() schema.Schema { return schemaOf(l.settings, l.picks) }

func schemaOf(s schema.Schema, picks []Pick) schema.Schema {
	examples := map[int]schema.Example{}
	for _, pick := range picks {
		s.Fields = append(s.Fields, pick.Field)
		if pick.Example == "" {
			continue
		}
		if examples[pick.record] == nil {
			examples[pick.record] = schema.Example{}
			s.Examples = append(s.Examples, examples[pick.record])
		}
		sample := schema.Sample{Text: pick.Example}
		if pick.Type == schema.Strings {
			sample = schema.Sample{List: strings.Split(pick.Example, "\n")}
		}
		examples[pick.record][pick.Name] = sample
	}
	return s
}

// adopt takes the picks, unless they make no valid schema.
func (l *Lesson) adopt(picks []Pick) error {
	if err := schemaOf(l.settings, picks).Validate(); err != nil {
		return err
	}
	l.picks, l.preview = picks, nil
	return nil
}

// errNoField says that there is no field at an index, as when a second window has changed the lesson.
var errNoField = errors.New("that field is no longer there")

// Edit gives a field another name or type, and says whether it is part of a record's identity.
func (l *Lesson) Edit(index int, name string, t schema.Type, key bool) error {
	if index < 0 || index >= len(l.picks) {
		return errNoField
	}
	picks := l.Picks()
	pick := &picks[index]
	if name = strings.TrimSpace(name); name == pick.Name && t == pick.Type && key == pick.Key {
		return nil
	}
	if t != pick.Type && pick.node != nil {
		pick.Example = l.exampleOf(*pick, t)
	}
	pick.Name, pick.Type, pick.Key = name, t, key
	return l.adopt(picks)
}

// Remove drops a field.
func (l *Lesson) Remove(index int) error {
	if index < 0 || index >= len(l.picks) {
		return errNoField
	}
	return l.adopt(slices.Delete(l.Picks(), index, index+1))
}

// SetMultiRow says whether the page holds many records or one. Nil leaves it to the learner.
func (l *Lesson) SetMultiRow(many *bool) { l.settings.MultiRow, l.found, l.preview = many, nil, nil }

// Settle chooses one of the readings that a doubt of the preview is torn between.
func (l *Lesson) Settle(doubt, option int) error {
	doubts := l.Preview().Doubts
	if doubt < 0 || doubt >= len(doubts) || option < 0 || option >= len(doubts[doubt].Options) {
		return errors.New("that doubt is no longer there")
	}
	chosen, picks := doubts[doubt].Options[option], l.Picks()
	at := slices.IndexFunc(picks, func(p Pick) bool { return p.Name == doubts[doubt].Field })
	switch {
	case chosen.Setting == record.SetTable:
		l.settings.Table, l.found = chosen.Value, nil
	case chosen.Setting == record.SetDateOrder:
		l.settings.DateOrder, l.found = schema.DateOrder(chosen.Value), nil
	case chosen.Setting == record.SetDecimal:
		l.settings.Decimal, l.found = schema.Decimal(chosen.Value), nil
	case at < 0:
		return errNoField
	case chosen.Setting == record.SetColumn:
		picks[at].Labels, picks[at].node = []string{chosen.Value}, nil
	default:
		picks[at].Example, picks[at].node, picks[at].record = chosen.Value, nil, l.newRecord()
	}
	return l.adopt(picks)
}
