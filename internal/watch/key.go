package watch

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// key says what makes a record the same one from poll to poll. It need not be unique: duplicates are numbered.
type key struct {
	Fields []string `json:"fields,omitempty"`
	// ByPage is for pages that hold one record each: the record is whatever its page shows.
	ByPage bool `json:"by_page,omitempty"`
	// Weak marks a guess, such as a name, that a later and different record may share.
	Weak bool `json:"weak,omitempty"`
}

func (k *key) equals(other *key) bool {
	return other != nil && k.ByPage == other.ByPage && slices.Equal(k.Fields, other.Fields)
}

// of returns a record's key. One that lacks all of the key's values is known by all its values.
func (k *key) of(values record.Record, page string) string {
	if k.ByPage {
		return page
	}
	var text []byte
	filled := false
	for _, name := range k.Fields {
		value := values.Get(name)
		text, filled = append(append(text, folded(record.Text(value))...), 0), filled || value != nil
	}
	if !filled {
		text = []byte(wordsOf(values))
	}
	return short(text)
}

// folded drops the differences of letter case and spacing, which come and go with a redesign.
func folded(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }

// wordsOf is what a search looks in.
func wordsOf(values record.Record) string {
	var words strings.Builder
	for _, cell := range values {
		if cell.Value != nil {
			words.WriteString(record.Text(cell.Value))
			words.WriteByte(' ')
		}
	}
	return strings.ToLower(words.String())
}

func declaredKey(fields []schema.Field) *key {
	names := schema.Names(slices.DeleteFunc(slices.Clone(fields), func(f schema.Field) bool { return !f.Key }))
	if len(names) == 0 {
		return nil
	}
	return &key{Fields: slices.Sorted(slices.Values(names))}
}

// inferKey picks what tells a listing's rows apart and is least likely to be amended: a field that is named as an
// identifier; else a link; else the first texts and dates that together are nearly unique.
func inferKey(fields []schema.Field, rows []*row) *key {
	distinct := distinctRows(rows)
	count := func(names ...string) int {
		k, keys := key{Fields: names}, make(map[string]bool, len(distinct))
		for _, values := range distinct {
			keys[k.of(values, "")] = true
		}
		return len(keys)
	}
	var identifiers, links, texts, dates, others []string
	for _, f := range fields {
		filled := !slices.ContainsFunc(distinct, func(values record.Record) bool { return values.Get(f.Name) == nil })
		switch {
		case f.IsOrigin() || numbersTheRows(f, rows):
		case filled && isIdentifier(f):
			identifiers = append(identifiers, f.Name)
		case filled && f.Type == schema.URL:
			links = append(links, f.Name)
		case f.Type == schema.String:
			texts = append(texts, f.Name)
		case f.Type == schema.Date:
			dates = append(dates, f.Name)
		default:
			others = append(others, f.Name)
		}
	}
	for _, name := range slices.Concat(identifiers, links) {
		if count(name) == len(distinct) {
			return &key{Fields: []string{name}}
		}
	}
	if len(dates) > 0 && dates[0] == fields[0].Name { // a series by date
		texts, dates = append([]string{dates[0]}, texts...), dates[1:]
	}
	k, told := &key{Weak: true}, 0
	first := min(1, len(texts))
	stable := slices.Concat(texts[:first], identifiers, dates, texts[first:], links)
	if len(stable) == 0 { // numbers are what gets amended, so they serve only where there is nothing else
		stable = others
	}
	for _, name := range stable {
		if now := count(append(slices.Clone(k.Fields), name)...); now > told {
			k.Fields, told = append(k.Fields, name), now
		}
		if 4*told >= 3*len(distinct) { // the few that share a key are told apart by their other values
			break
		}
	}
	slices.Sort(k.Fields)
	return k
}

func distinctRows(rows []*row) (distinct []record.Record) {
	seen := make(map[string]bool, len(rows))
	for _, r := range rows {
		if !seen[r.data] {
			distinct, seen[r.data] = append(distinct, r.Record), true
		}
	}
	return distinct
}

func isIdentifier(f schema.Field) bool {
	words := strings.FieldsFunc(strings.ToLower(f.Name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || f.Type != schema.String && f.Type != schema.Int {
		return false
	}
	switch words[len(words)-1] {
	case "id", "uid", "uuid", "guid", "ref", "reference", "identifier", "sku", "isbn", "doi", "docket":
		return true
	case "number", "no", "nr", "num", "code":
		return !slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"phone", "fax", "zip", "postal", "post", "area", "naics", "total", "employee", "worker", "job"}, word)
		})
	}
	return strings.HasSuffix(f.Name, "Id") || strings.HasSuffix(f.Name, "ID")
}

// numbersTheRows reports whether a field only counts from 1, so that it shifts with every row that is put in.
func numbersTheRows(f schema.Field, rows []*row) bool {
	if strings.HasSuffix(strings.ToLower(f.Name), "id") {
		return false
	}
	for i, r := range rows {
		if strings.TrimSuffix(record.Text(r.Get(f.Name)), ".") != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}
