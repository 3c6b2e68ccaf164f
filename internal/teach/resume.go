package teach

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Resume starts from a schema of flat fields that was made earlier. Where its examples are not on the page, the
// fields that the learner is sure of get present values instead, so that a poll reads what the preview shows.
func (l *Lesson) Resume(s schema.Schema) error {
	var picks []Pick
	for _, field := range s.Typed().Fields {
		pick := Pick{Field: field}
		if at := slices.IndexFunc(s.Examples, func(e schema.Example) bool { return !e[field.Name].IsEmpty() }); at >= 0 {
			sample := s.Examples[at][field.Name]
			pick.Example, pick.record = sample.Text+strings.Join(sample.List, "\n"), at
		}
		picks = append(picks, pick)
	}
	hasExamples := len(s.Examples) > 0
	s.Fields, s.Examples = nil, nil
	l.settings, l.found = s, nil
	if err := l.adopt(picks); err != nil || len(picks) == 0 {
		return err
	}
	gone := func(d record.Doubt) bool { return d.Kind == learn.ExampleMissing }
	if p := l.Preview(); hasExamples && p.reading != nil && !slices.ContainsFunc(p.Doubts, gone) {
		return nil
	}
	for i := range l.picks {
		l.picks[i].Example = ""
	}
	l.preview = nil
	l.pin(l.Preview())
	return nil
}

// pin gives each field that is not in doubt an example from what it reads.
func (l *Lesson) pin(p *Preview) {
	for i, pick := range l.picks {
		if p.reading == nil || pick.IsOrigin() || slices.ContainsFunc(p.Doubts, func(d record.Doubt) bool { return d.Field == pick.Name || d.Field == "" }) {
			continue
		}
		column := p.reading.Column(pick.Name)
		if row := tellingRow(p.reading, column); row >= 0 {
			l.picks[i] = pickOf(pick.Field, &column.Cells[row])
			l.picks[i].record = row
		}
	}
	l.preview = nil
}
