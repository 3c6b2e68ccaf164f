package learn

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Pick puts a field in one of a Menu's columns or nodes.
type Pick struct {
	Field string `json:"field"`
	ID    string `json:"id"`
	// Regex, if it is set, keeps its first group of the text.
	Regex string `json:"regex"`
}

const maxRegex = 300

// Propose makes a recipe of picks. Its doubts are those that no choice of columns settles, and those of verification.
// An error says what is wrong with the picks, in words for whoever made them.
func (m *Menu) Propose(picks []Pick) (*Proposal, error) {
	picks = slices.DeleteFunc(slices.Clone(picks), func(p Pick) bool { return p.ID == "" })
	if len(picks) == 0 {
		return nil, ErrNotFound
	}
	for _, pick := range picks {
		if !slices.ContainsFunc(m.Fields, func(f schema.Field) bool { return f.Name == pick.Field }) {
			return nil, fmt.Errorf("there is no field %.40q", pick.Field)
		}
		if _, err := regexp.Compile(pick.Regex); err != nil || len(pick.Regex) > maxRegex {
			return nil, fmt.Errorf("the regex for %s is not RE2 of at most %d characters", pick.Field, maxRegex)
		}
	}
	choose := m.fromColumns
	if _, isNode := m.nodes[picks[0].ID]; isNode {
		choose = m.fromNodes
	}
	t, err := choose(picks)
	if err != nil {
		return nil, err
	}
	return m.proposalOf(t)
}

func (m *Menu) proposalOf(t *trial) (*Proposal, error) {
	if id := m.listingAround(t); id != "" {
		return nil, fmt.Errorf("these values are only one row of table %s", id)
	}
	standing := t.reconcile(m.task)
	if t.markRecords(); t.recordCount() == 0 {
		return nil, errors.New("no row has these values")
	}
	p := &Proposal{Recipe: &recipe.Recipe{Format: recipe.Format, Taught: lessonOf(m.task.Schema), Rows: t.rows()}, Fields: m.task.Schema.Fields}
	located := make([]recipe.Field, len(m.Fields))
	for f, field := range m.Fields {
		evidence := t.evidence(f)
		if c := t.chosen[f]; c != nil && !t.kept[f] {
			evidence = field.Name + ": " + c.describe() + ", as a model chose it"
		}
		located[f], p.Evidence = t.field(f), append(p.Evidence, evidence)
	}
	p.Recipe.Fields = m.survey.nest(p, m.task, t, m.sought(), located)
	p.Doubts = slices.Concat(p.Doubts, standing, t.doubts())
	if err := p.try(m.survey.doc); err != nil {
		return nil, err
	}
	return m.Confirmed(p), nil
}

// listingAround returns the table that has a whole page's values as one of its rows, unless one record was asked for.
func (m *Menu) listingAround(t *trial) string {
	if !t.region.single || m.task.Schema.MultiRow != nil || m.task.Old != nil {
		return ""
	}
	for _, table := range m.Tables {
		outside := func(c *candidate) bool {
			return c != nil && !slices.ContainsFunc(table.Columns, func(line Column) bool {
				return line.Gaps < 0.3 && slices.ContainsFunc(m.columns[line.ID].column.values, func(v string) bool { return strings.Contains(v, c.values[0]) })
			})
		}
		hasAll := func(row replay.Row) bool {
			return !slices.ContainsFunc(t.chosen, func(c *candidate) bool { return c != nil && !tree.Contains(row.First, c.node) })
		}
		if table.Rows < 3 || slices.ContainsFunc(t.chosen, outside) {
			continue
		}
		// The sections of a page are siblings too, but not of one build.
		if listing := m.columns[table.Columns[0].ID].trial; slices.ContainsFunc(listing.region.rows, hasAll) && listing.recordCount() >= 3 && m.hasEvenRows(listing.region) {
			return table.ID
		}
	}
	return ""
}

func (m *Menu) hasEvenRows(r *region) bool {
	var sizes []int
	for _, row := range r.sample {
		sizes = append(sizes, m.survey.sum(row.Span).size)
	}
	slices.Sort(sizes)
	return sizes[len(sizes)*3/4] <= 2*sizes[len(sizes)/4]
}

// Confirmed returns a proposal as it would stand if a judge agreed with its columns. It keeps the doubts that come
// of the caller's own words, and has those of verification, also against the past of a recipe under repair.
func (m *Menu) Confirmed(p *Proposal) *Proposal {
	confirmed := *p
	confirmed.Doubts = slices.DeleteFunc(slices.Clone(p.Doubts), func(d record.Doubt) bool {
		labelled := slices.ContainsFunc(m.Fields, func(f schema.Field) bool { return f.Name == d.Field && len(f.Labels) > 0 })
		return d.Kind == RivalColumn || d.Kind == RivalTable || d.Kind == ThinEvidence && d.Field != "" && !labelled
	})
	for _, doubt := range slices.Concat(verify.Check(p.Reading, nil, nil).Doubts, verify.Check(p.Reading, m.task.Profile, m.task.History).Doubts) {
		if !slices.ContainsFunc(confirmed.Doubts, func(d record.Doubt) bool { return d.Kind == doubt.Kind && d.Field == doubt.Field }) {
			confirmed.Doubts = append(confirmed.Doubts, doubt)
		}
	}
	return &confirmed
}

func (m *Menu) fromColumns(picks []Pick) (*trial, error) {
	offering := m.columns[picks[0].ID].trial
	for _, pick := range picks {
		if t := m.columns[pick.ID].trial; t == nil {
			return nil, fmt.Errorf("there is no column %.20q", pick.ID)
		} else if t != offering {
			return nil, fmt.Errorf("%s and %s are in different tables", picks[0].ID, pick.ID)
		}
	}
	t := *offering
	t.chosen, t.ranked = make([]*candidate, len(t.wants)), slices.Clone(t.ranked)
	for _, pick := range picks {
		f := slices.IndexFunc(m.Fields, func(f schema.Field) bool { return f.Name == pick.Field })
		c, err := t.candidateOf(f, m.columns[pick.ID].column, pick)
		if err != nil {
			return nil, err
		}
		if own := offering.chosen[f]; own != nil && own.naming > 0.94 && c.naming < 0.5 && offering.differs(own, c) && !offering.isInDoubt(f) {
			return nil, fmt.Errorf("%s cannot be %s, since the page labels another column so", pick.Field, pick.ID)
		}
		if slices.ContainsFunc(t.chosen, func(other *candidate) bool { return other != nil && other.column == c.column }) {
			return nil, fmt.Errorf("%s is given to two fields; cut each part out with a regex", pick.ID)
		}
		t.chosen[f], t.ranked[f] = c, append([]*candidate{c}, t.ranked[f]...)
	}
	return &t, nil
}

func (t *trial) isInDoubt(f int) bool {
	return slices.ContainsFunc(t.doubts(), func(d record.Doubt) bool { return d.Field == t.wants[f].Name })
}

func (t *trial) candidateOf(f int, c *column, pick Pick) (*candidate, error) {
	if pick.Regex != "" {
		if err := checkCut(pick, c.texts()); err != nil {
			return nil, err
		}
		if cut := t.cut(c, 0.3, regex(pick.Regex)); cut != nil {
			c = cut
		}
	}
	candidate := t.weigh(f, c)
	if candidate == nil || c.list && !t.wants[f].isList() {
		return nil, fmt.Errorf("%s holds no %s for %s", pick.ID, t.wants[f].Type, pick.Field)
	}
	return candidate, nil
}

// checkCut refuses a regex that finds nothing, or that makes a new value of a piece of a word or a number.
func checkCut(pick Pick, texts []string) error {
	pattern, found := regexp.MustCompile(pick.Regex), false // Propose has compiled it
	group := 2 * min(1, pattern.NumSubexp())
	for _, text := range texts {
		at := pattern.FindStringSubmatchIndex(text)
		if at == nil || at[group] == at[group+1] {
			continue
		}
		if found = true; !IsWhole(text, at[group], at[group+1]) {
			return fmt.Errorf("the regex for %s cuts through a word or a number", pick.Field)
		}
	}
	if !found {
		return fmt.Errorf("the regex for %s matches nothing in %s", pick.Field, pick.ID)
	}
	return nil
}

// fromNodes takes the picked texts as one more example, and lets the learner find their columns.
func (m *Menu) fromNodes(picks []Pick) (*trial, error) {
	example := schema.Example{}
	for _, pick := range picks {
		node, ok := m.nodes[pick.ID]
		if !ok {
			return nil, fmt.Errorf("there is no node %.20q", pick.ID)
		}
		field := m.Fields[slices.IndexFunc(m.Fields, func(f schema.Field) bool { return f.Name == pick.Field })]
		text := node.Text
		if field.Type == schema.URL && node.Link != "" {
			text = node.Link
		}
		if pick.Regex != "" {
			if err := checkCut(pick, []string{text}); err != nil {
				return nil, err
			}
			cutter, _ := m.survey.cutter([]recipe.Step{regex(pick.Regex)}) // checkCut has compiled it
			text = strings.Join(cutter.Cut(nil, text), "")
		}
		if sample := example[field.Name]; field.Type == schema.Strings {
			example[field.Name] = schema.Sample{List: append(sample.List, text)}
		} else {
			example[field.Name] = schema.Sample{Text: strings.TrimSpace(sample.Text + " " + text)}
		}
	}
	taught := *m
	taught.examples, taught.task.Schema.Examples = append(slices.Clone(m.examples), example), append(slices.Clone(m.task.Schema.Examples), example)
	trials := taught.trials()
	if len(trials) == 0 || trials[0].exampleRows[len(m.examples)] < 0 {
		return nil, errors.New("these nodes are not the values of one record")
	}
	t := trials[0]
	for f, field := range m.Fields {
		if example[field.Name].IsEmpty() {
			t.chosen[f] = nil
		} else if c := t.chosen[f]; c == nil || c.example == 0 {
			return nil, fmt.Errorf("%q is not a value of type %s in the record", tree.Shorten(example[field.Name].Text, 40), field.Type)
		}
	}
	return t, nil
}
