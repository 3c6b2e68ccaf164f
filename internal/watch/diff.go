package watch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// diff is what a poll changes in the store.
type diff struct {
	records map[int64]*store.Record
	changes []*store.Change
}

// isWhereabouts reports whether a field says where a record stands, which moves with no change to the record.
func isWhereabouts(name string) bool { return schema.Field{Name: name}.IsOrigin() }

// compare works out what the harvest changes, and brings the state up to date with it.
func (h *harvest) compare(ctx context.Context, s *state) (*diff, error) {
	d := &diff{records: map[int64]*store.Record{}}
	settled := ""
	if len(h.lost) == 0 {
		settled = hashOf([]any{h.target.question(), h.leftOut, mapped(slices.Sorted(maps.Keys(h.parts)), func(key string) string {
			return key + h.parts[key].Content
		})})
	}
	if len(h.parts) == 0 || settled != "" && settled == s.Settled {
		return d, nil
	}
	s.Settled = settled
	m := &matcher{harvest: h, key: s.KeyedBy}
	rekey := false
	if len(h.rows) > 0 {
		if err := m.chooseKey(ctx, s); err != nil {
			return nil, err
		}
		rekey = s.KeyedBy != nil && !m.key.equals(s.KeyedBy)
		s.Reshaped += rank(s.Fields != nil && !slices.Equal(schema.Names(s.Fields), schema.Names(h.fields)))
		s.Fields, s.Table, s.KeyedBy = h.fields, h.target.Table, m.key
	}
	stored, err := h.Store.Records(ctx, h.target.ID, store.RecordFilter{OnPage: h.target.appends() && !rekey, WithRemoved: rekey})
	if err != nil {
		return nil, err
	}
	if rekey {
		for _, r := range stored {
			k := &known{Record: r}
			r.Key = m.key.of(k.decoded(), m.pageOf(r.Source, r.Part))
			d.save(r, k.decoded())
		}
	}
	for _, r := range h.rows {
		r.key = m.key.of(r.Record, m.pageOf(r.part.Source, r.part.Key))
	}
	if err := m.match(ctx, stored, rekey || s.Changes == 0); err != nil {
		return nil, err
	}
	if err := m.name(ctx, s.Changes == 0); err != nil {
		return nil, err
	}
	m.addRows(d, s)
	m.dropRest(d, s)
	return d, nil
}

// pageOf names a page for a key. A link that is followed leads to another address each time, for the same record.
func (m *matcher) pageOf(source, part string) string {
	if len(m.target.Follow) > 0 && len(part) == shortHash && m.target.Pages == 0 && !m.target.appends() {
		return source
	}
	return part[:min(len(part), shortHash)] // without a document's digest
}

// chooseKey takes the target's own key, or else the one that was inferred at first. While the stored records lack
// some of its fields, they are matched by those that they have.
func (m *matcher) chooseKey(ctx context.Context, s *state) error {
	var comparable []string
	for _, f := range m.fields {
		switch i := slices.Index(schema.Names(s.Fields), f.Name); {
		case i >= 0 && s.Fields[i].Type != f.Type:
			m.retyped = append(m.retyped, f.Name)
		case i >= 0 && !f.IsOrigin():
			comparable = append(comparable, f.Name)
		}
	}
	within := func(k *key, names []string) bool {
		return !slices.ContainsFunc(k.Fields, func(name string) bool { return !slices.Contains(names, name) })
	}
	if m.key = declaredKey(m.target.Fields); m.key == nil {
		if s.Inferred == nil || !within(s.Inferred, schema.Names(m.fields)) {
			single, err := m.holdsOneRecord(ctx)
			if err != nil {
				return err
			}
			if s.Inferred = (&key{ByPage: true}); !single {
				s.Inferred = inferKey(m.fields, m.rows)
				m.note("records are told apart by " + strings.Join(s.Inferred.Fields, " and ") + "; mark fields with key: true to choose")
			}
		}
		m.key = s.Inferred
	}
	if len(comparable) > 0 && !within(m.key, append(slices.Clone(comparable), schema.URLField, schema.SheetField, schema.PageField)) {
		if m.key = (&key{Fields: comparable, Weak: true}); within(s.KeyedBy, comparable) {
			m.key = s.KeyedBy
		}
		s.Settled = "" // the next poll moves to the key itself
	}
	return nil
}

// holdsOneRecord reports whether the pages are about one thing each, rather than listings.
func (m *matcher) holdsOneRecord(ctx context.Context) (bool, error) {
	if len(m.rows) > len(m.parts) {
		return false, nil
	}
	if ref := m.run.Recipe; ref != nil {
		found, err := m.Store.Recipe(ctx, ref.ID)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return false, err
		}
		if err == nil {
			if version, err := found.Version(ref.Version); err == nil {
				return version.Recipe.Rows == nil, nil
			}
		}
	}
	return m.target.MultiRow != nil && !*m.target.MultiRow, nil
}

func (d *diff) save(r *store.Record, values record.Record) {
	r.Words, d.records[r.Position] = wordsOf(values), r
}

func (m *matcher) announce(d *diff, s *state, kind record.ChangeKind, r *store.Record, before string) {
	s.Changes++
	d.changes = append(d.changes, &store.Change{Number: s.Changes, Kind: kind, RecordID: r.ID, Data: r.Data, Before: before, Trace: r.Trace, At: m.at})
	switch kind {
	case record.Added:
		m.run.Added++
		s.Records++
	case record.Amended:
		m.run.Amended++
	case record.Removed:
		m.run.Removed++
		s.Records--
	}
}

// addRows saves the rows that are new, amended or elsewhere, in the order of the pages.
func (m *matcher) addRows(d *diff, s *state) {
	for _, r := range m.rows {
		var kind record.ChangeKind
		var saved *store.Record
		before := ""
		switch {
		case r.was == nil && r.echo:
			continue
		case r.was == nil:
			kind = record.Added
			saved = &store.Record{Position: s.Changes + 1, ID: r.id, FirstSeen: m.at}
		case r.was.Removed:
			kind, saved = record.Added, r.was.Record
		case r.was.Data == r.data && r.was.Part == r.part.Key && r.was.Source == r.part.Source:
			continue
		default:
			saved = r.was.Record
			if m.differences(r, r.was) > 0 {
				kind, before = record.Amended, saved.Data
			}
		}
		saved.Key = r.key
		saved.Data, saved.Source, saved.Part, saved.Trace, saved.LastSeen, saved.Removed = r.data, r.part.Source, r.part.Key, r.part.Trace, m.at, false
		if d.save(saved, r.Record); kind != "" {
			m.announce(d, s, kind, saved, before)
		}
	}
}

// name gives each new row an id: its key, numbered if another record has had that. A record keeps its id when its key
// changes, so only the store can tell which are taken.
func (m *matcher) name(ctx context.Context, isFirst bool) error {
	numbers := map[string]int{}
	unnamed := slices.DeleteFunc(slices.Clone(m.rows), func(r *row) bool { return r.was != nil || r.echo })
	for len(unnamed) > 0 {
		for _, r := range unnamed {
			numbers[r.key] = max(numbers[r.key], len(m.byKey[r.key])) + 1
			if r.id = r.key; numbers[r.key] > 1 {
				r.id += "-" + strconv.Itoa(numbers[r.key])
			}
		}
		if isFirst {
			return nil
		}
		taken, err := m.Store.TakenIDs(ctx, m.target.ID, mapped(unnamed, func(r *row) string { return r.id }))
		if err != nil {
			return err
		}
		unnamed = slices.DeleteFunc(unnamed, func(r *row) bool { return !taken[r.id] })
	}
	return nil
}

// dropRest deals with the records that no row matched. One is removed only where every page that might show it
// was read, and no row that was left out could be it.
func (m *matcher) dropRest(d *diff, s *state) {
	for _, k := range m.current {
		vouched := m.vouchesFor(k.Source)
		if k.matched || !vouched && m.parts[k.Part] == nil {
			continue
		}
		k.Removed = vouched && !m.target.appends() && !m.isLeftOut(k)
		if k.Part != "" || k.Removed {
			k.Part = ""
			d.save(k.Record, k.decoded())
		}
		if k.Removed {
			m.announce(d, s, record.Removed, k.Record, "")
		}
	}
	if moved := m.run.Added; m.target.List == "" && moved > 0 && moved == m.run.Removed && moved < len(m.rows) &&
		!slices.ContainsFunc(m.rows[:moved], func(r *row) bool { return r.was != nil }) {
		m.note("as many rows left as came in at the top; if the page shows only the latest, set list: append")
	}
}

// isLeftOut reports whether a row that gave no record, for want of a value, shows what tells this record apart.
func (m *matcher) isLeftOut(k *known) bool {
	if len(m.leftOut) == 0 {
		return false
	}
	if m.key.ByPage {
		return m.parts[k.Part] != nil || k.Part == ""
	}
	var texts, links []string
	for _, f := range m.fields {
		switch text := folded(record.Text(k.decoded().Get(f.Name))); {
		case text == "":
		case f.Type == schema.URL:
			links = append(links, text)
		case slices.Contains(m.key.Fields, f.Name) && (f.Type == schema.String || f.Type == schema.Int):
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		if i := slices.IndexFunc(m.fields, func(f schema.Field) bool { return f.Type == schema.String }); i >= 0 {
			texts = []string{folded(record.Text(k.decoded().Get(m.fields[i].Name)))}
		}
	}
	return slices.ContainsFunc(m.leftOut, func(raw string) bool {
		lacks := func(text string) bool { return text == "" || !strings.Contains(" "+raw+" ", " "+text+" ") }
		return slices.Contains(links, raw) || len(texts) > 0 && !slices.ContainsFunc(texts, lacks)
	})
}
