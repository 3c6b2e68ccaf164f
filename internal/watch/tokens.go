package watch

import (
	"net/url"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/crawl"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

const sessionInPath = ";jsessionid="

// visitTokens returns, for each url field that has any, the parameters of its links that name the visit and not the record:
// a session or a campaign, or a code that all the rows share.
func visitTokens(fields []schema.Field, rows []*row) map[string][]string {
	const fewestRows = 3
	tokens := map[string][]string{}
	for _, f := range fields {
		if f.Type != schema.URL || f.IsOrigin() || len(rows) < fewestRows {
			continue
		}
		if strings.Contains(record.Text(rows[0].Get(f.Name)), sessionInPath) {
			tokens[f.Name] = []string{sessionInPath}
		}
		for name, values := range queryOf(rows[0].Get(f.Name)) {
			isShared := isCode(name, values[0]) && !slices.ContainsFunc(rows, func(r *row) bool { return queryOf(r.Get(f.Name)).Get(name) != values[0] })
			if isShared || crawl.IsTracking(name) {
				tokens[f.Name] = append(tokens[f.Name], name)
			}
		}
	}
	return tokens
}

func queryOf(link any) url.Values {
	_, query, _ := strings.Cut(record.Text(link), "?")
	values, _ := url.ParseQuery(query) // it returns the parameters that it could read
	return values
}

// isCode reports a parameter that is named for a visit, or whose value no person chose, as a version or a date is.
func isCode(name, value string) bool {
	const shortest, shortestUnnamed = 6, 16
	isNamed := slices.ContainsFunc([]string{"search", "session", "request", "token", "track", "sid", "qid"}, func(word string) bool {
		return strings.Contains(strings.ToLower(name), word)
	})
	return strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value, ". :") && (len(value) >= shortestUnnamed || isNamed && len(value) >= shortest)
}

// steadyText returns a value as text, and a link without the tokens of the visit.
func (m *matcher) steadyText(cell record.Cell) string {
	text := record.Text(cell.Value)
	if m.tokens[cell.Name] == nil {
		return text
	}
	query := queryOf(text)
	for _, name := range m.tokens[cell.Name] {
		query.Del(name)
	}
	address, _, _ := strings.Cut(text, "?")
	address, _, _ = strings.Cut(address, sessionInPath)
	return address + "?" + query.Encode()
}

// matchRelinked finds the records that are known by a link in which only the tokens of the visit have changed.
func (m *matcher) matchRelinked(open []*row) {
	if len(m.key.Fields) != 1 || m.tokens[m.key.Fields[0]] == nil {
		return
	}
	steadyLink := func(values record.Record) string {
		return m.steadyText(record.Cell{Name: m.key.Fields[0], Value: values.Get(m.key.Fields[0])})
	}
	left := map[string][]*known{}
	for _, k := range m.current {
		if !k.matched {
			left[steadyLink(k.decoded())] = append(left[steadyLink(k.decoded())], k)
		}
	}
	// A code may also name a new edition of the listing. Then its rows are not, for the most part, as they were.
	pairs, unchanged := map[*row]*known{}, 0
	for _, r := range open {
		if link := steadyLink(r.Record); r.was == nil && len(left[link]) == 1 {
			pairs[r], left[link] = left[link][0], nil
			unchanged += rank(m.differences(r, pairs[r]) == 0)
		}
	}
	if 2*unchanged > len(pairs) {
		for r, k := range pairs {
			r.was, k.matched = k, true
		}
	}
}
