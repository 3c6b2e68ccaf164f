package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// known is a stored record.
type known struct {
	*store.Record
	values  record.Record
	matched bool
}

// decoded returns the record's values, which most polls never need.
func (k *known) decoded() record.Record {
	if k.values == nil {
		_ = k.values.UnmarshalJSON([]byte(k.Data)) // it was written by Record.AppendJSON
	}
	return k.values
}

// matcher finds the stored record that each row is.
type matcher struct {
	*harvest
	key *key
	// retyped are the fields whose old values say nothing about the new.
	retyped []string
	// current are the records that were on the pages, or that may yet be removed. byKey has those too that have
	// gone, for the keys of the rows that matched no current record outright.
	current []*known
	byKey   map[string][]*known
	// tokens has the parameters of each url field that differ from visit to visit.
	tokens map[string][]string
	// isWholesale says that most rows of a snapshot are not as they were.
	isWholesale bool
}

// mostRivals bounds how many records of one key a row is compared with.
const mostRivals = 64

func (m *matcher) match(ctx context.Context, stored []*store.Record, isComplete bool) error {
	type sameness struct{ key, source, data string }
	identical, loaded := map[sameness][]*known{}, make(map[int64]bool, len(stored))
	m.byKey = make(map[string][]*known, len(stored))
	for _, r := range stored {
		k := &known{Record: r, matched: m.unread[r.Part]}
		m.byKey[r.Key], loaded[r.Position] = append(m.byKey[r.Key], k), true
		if !k.matched && m.isCurrent(k) {
			same := sameness{r.Key, r.Source, r.Data}
			m.current, identical[same] = append(m.current, k), append(identical[same], k)
		}
	}
	open := slices.Clone(m.rows)
	slices.SortStableFunc(open, func(a, b *row) int { return cmp.Compare(rank(a.echo), rank(b.echo)) })
	open = slices.DeleteFunc(open, func(r *row) bool {
		same := sameness{r.key, r.part.Source, r.data}
		if twins := identical[same]; len(twins) > 0 {
			r.was, twins[0].matched, identical[same] = twins[0], true, twins[1:]
		}
		return r.was != nil || r.echo
	})
	if !isComplete {
		keys := slices.Compact(slices.Sorted(slices.Values(mapped(open, func(r *row) string { return r.key }))))
		more, err := m.Store.RecordsWithKeys(ctx, m.target.ID, keys)
		if err != nil {
			return fmt.Errorf("target %q: %w", m.target.ID, err)
		}
		slices.SortFunc(more, func(a, b *store.Record) int { return cmp.Compare(a.Position, b.Position) })
		for _, r := range more {
			if !loaded[r.Position] {
				m.byKey[r.Key] = append(m.byKey[r.Key], &known{Record: r})
			}
		}
	}
	m.isWholesale = 2*len(open) > len(m.rows) && !m.target.appends()
	m.tokens = visitTokens(m.fields, m.rows)
	if m.matchRest(open); m.key.Weak {
		m.matchRespelt(open)
	}
	m.matchRelinked(open)
	return nil
}

func (m *matcher) isCurrent(k *known) bool {
	return !k.Removed && (k.Part != "" || !m.target.appends())
}

func rank(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

// matchRest pairs each row with the likest record of its key, the likest pairs first.
func (m *matcher) matchRest(open []*row) {
	type pair struct {
		row                 *row
		record              *known
		differences, remote int
	}
	var pairs []pair
	rivals, started := map[string][]*known{}, map[string]int{}
	for _, r := range open {
		if _, ok := rivals[r.key]; !ok {
			rivals[r.key] = slices.DeleteFunc(slices.Clone(m.byKey[r.key]), func(k *known) bool { return k.matched })
		}
		// Among very many of one key, a row meets those that stand about where it does.
		all := rivals[r.key]
		from := max(0, min(started[r.key]-mostRivals/2, len(all)-mostRivals))
		started[r.key]++
		for _, k := range all[from:min(from+mostRivals, len(all))] {
			if differences := m.differences(r, k); differences == 0 || m.mayAmend(r, k, differences) {
				pairs = append(pairs, pair{r, k, differences, 2*rank(!m.isCurrent(k)) + rank(k.Source != r.part.Source)})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(
			cmp.Compare(rank(a.record.Removed), rank(b.record.Removed)),
			cmp.Compare(min(a.differences, 1), min(b.differences, 1)),
			cmp.Compare(a.remote, b.remote), cmp.Compare(a.differences, b.differences),
		)
	})
	for _, p := range pairs {
		if p.row.was == nil && !p.record.matched {
			p.row.was, p.record.matched = p.record, true
		}
	}
}

// matchRespelt finds the records whose name, by which they were known, has been corrected: it is much as it was,
// and the other values, three or more, are the same and no other row's.
func (m *matcher) matchRespelt(open []*row) {
	const fewestOthers = 3
	rest := key{Fields: slices.DeleteFunc(schema.Names(m.fields), func(name string) bool { return slices.Contains(m.key.Fields, name) || isWhereabouts(name) })}
	if len(rest.Fields) < fewestOthers {
		return
	}
	left := map[string][]*known{}
	for _, k := range m.current {
		if !k.matched && m.vouchesFor(k.Source) {
			same := k.Source + rest.of(k.decoded(), "")
			left[same] = append(left[same], k)
		}
	}
	if len(left) == 0 {
		return
	}
	sharing := map[string]int{}
	for _, r := range m.rows {
		sharing[r.part.Source+rest.of(r.Record, "")]++
	}
	for _, r := range open {
		same := r.part.Source + rest.of(r.Record, "")
		if r.was != nil || len(left[same]) != 1 || sharing[same] != 1 {
			continue
		}
		k := left[same][0]
		if !slices.ContainsFunc(m.key.Fields, func(name string) bool { return !isRespelling(k.decoded().Get(name), r.Get(name)) }) {
			r.was, k.matched = k, true
		}
	}
}

// isRespelling reports whether two texts are equal but for one stretch, of at most a third of the shorter, that has no digit.
func isRespelling(was, is any) bool {
	a, b := []rune(folded(record.Text(was))), []rune(folded(record.Text(is)))
	shorter := min(len(a), len(b))
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return shorter > 0 && 3*min(len(a), len(b)) <= shorter && !slices.ContainsFunc(slices.Concat(a, b), unicode.IsDigit)
}

// mayAmend reports whether a row with other values can still be the record.
func (m *matcher) mayAmend(r *row, k *known, differences int) bool {
	switch {
	case k.Removed:
		return true // it is added again, under the id that it had
	case m.parts[k.Part] == nil && !m.vouchesFor(k.Source) && (m.key.Weak && !sharesAddress(k, r) || k.Source != r.part.Source):
		return false // it may well stand as it was, on a page that was lost
	case !m.key.Weak:
		return true
	case !m.isCurrent(k):
		return false // the same name has filed again
	}
	// It may do so on the very day that its last entry leaves. That is told by a new date with other values, unless
	// that is what most rows have, as in a table of prices.
	isRedated := slices.ContainsFunc(m.fields, func(f schema.Field) bool {
		return f.Type == schema.Date && record.Text(r.Get(f.Name)) != record.Text(k.decoded().Get(f.Name))
	})
	return differences == 1 || !isRedated || m.isWholesale
}

// sharesAddress reports whether a row is from the address that a record was read at.
func sharesAddress(k *known, r *row) bool {
	return strings.HasPrefix(k.Part, r.part.Key[:shortHash])
}

// differences counts the fields in which a row and a record differ, of those that can be compared. Where another
// recipe read the record, letter case and spacing do not count.
func (m *matcher) differences(r *row, k *known) (differences int) {
	repaired := m.before[k.Part] == nil || m.before[k.Part].Recipe != r.part.Recipe
	old := k.decoded()
	for _, cell := range r.Record {
		i := slices.IndexFunc(old, func(c record.Cell) bool { return c.Name == cell.Name })
		if i < 0 || slices.Contains(m.retyped, cell.Name) || isWhereabouts(cell.Name) {
			continue
		}
		if was, is := m.steadyText(old[i]), m.steadyText(cell); was != is && (!repaired || folded(was) != folded(is)) {
			differences++
		}
	}
	return differences
}
