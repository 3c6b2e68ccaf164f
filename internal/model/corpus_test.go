package model_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

// corpusCase is the first page of a labelled case, asked for by names alone.
type corpusCase struct {
	name    string
	schema  schema.Schema
	doc     *tree.Doc
	records []map[string]any
}

func corpus(b *testing.B, folder string) (cases []corpusCase) {
	files, _ := filepath.Glob("../../../shared/corpus/" + folder + "/*/case.json")
	if len(files) == 0 {
		b.Skip("no corpus")
	}
	for _, file := range files {
		var c struct {
			MultiRow bool `json:"multi_row"`
			Fields   []schema.Field
			Pages    []struct {
				File, URL   string
				ContentType string `json:"content_type"`
				Records     []map[string]any
			}
		}
		if err := json.Unmarshal(must(os.ReadFile(file)), &c); err != nil {
			b.Fatal(file, err)
		}
		first := c.Pages[0]
		body := must(os.ReadFile(filepath.Join(filepath.Dir(file), first.File)))
		doc := must(tree.Parse(&page.Page{URL: first.URL, FinalURL: first.URL, Body: body, Header: http.Header{"Content-Type": {first.ContentType}}}))
		cases = append(cases, corpusCase{filepath.Base(filepath.Dir(file)), schema.Schema{MultiRow: &c.MultiRow, Fields: c.Fields}, doc, first.Records})
	}
	return cases
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkCorpusPrompts measures the proposal prompts, and how often they offer the right columns. With
// REWEAVE_PROMPTS set to a folder it writes them there, for a tokenizer to count.
func BenchmarkCorpusPrompts(b *testing.B) {
	cases := slices.Concat(corpus(b, "listings"), corpus(b, "details"))
	var sizes []int
	var offered, within, byNodes, fields, fieldsOffered int
	for _, c := range cases {
		menu := learn.NewMenu(c.doc, learn.Task{Schema: c.schema})
		for round, failures := range [][]string{nil, {"No candidate placed every field."}} {
			q := model.Round{Doc: c.doc, Menu: menu, Failures: failures}.Question()
			if round == 0 {
				sizes = append(sizes, len(q.Instructions)+len(q.Text))
			}
			if folder := os.Getenv("REWEAVE_PROMPTS"); folder != "" {
				if err := os.WriteFile(filepath.Join(folder, fmt.Sprintf("%s.round%d", c.name, round+1)), []byte(q.Instructions+"\n"+q.Text), 0o600); err != nil {
					b.Fatal(err)
				}
			}
		}
		missing := c.notOffered(menu, c.same)
		if fields, fieldsOffered = fields+len(c.schema.Fields), fieldsOffered+len(c.schema.Fields)-len(missing); len(missing) == 0 {
			offered++
		} else if uncut := c.notOffered(menu, c.holds); len(uncut) == 0 {
			within++
		} else if c.nodesGive(menu, uncut) {
			byNodes++
		} else if testing.Verbose() {
			b.Log(c.name, uncut)
		}
	}
	slices.Sort(sizes)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(sizes[len(sizes)/2]), "median-bytes")
	b.ReportMetric(float64(slices.Max(sizes)), "most-bytes")
	b.ReportMetric(100*float64(offered)/float64(len(cases)), "%cases-offered")
	b.ReportMetric(100*float64(offered+within)/float64(len(cases)), "%cases-with-regex")
	b.ReportMetric(100*float64(offered+within+byNodes)/float64(len(cases)), "%cases-with-nodes")
	b.ReportMetric(100*float64(fieldsOffered)/float64(fields), "%fields-offered")
}

// matcher compares a value with its label.
type matcher func(t schema.Type, got, want any) bool

// notOffered returns the fields that no column of the best table gives.
func (c corpusCase) notOffered(menu *learn.Menu, matches matcher) (fewest []string) {
	for _, f := range c.schema.Fields {
		fewest = append(fewest, f.Name)
	}
	for _, table := range menu.Tables {
		var missing []string
		for _, f := range c.schema.Fields {
			if !slices.ContainsFunc(table.Columns, func(column learn.Column) bool { return c.gives(menu, table, f, column, matches) }) {
				missing = append(missing, f.Name)
			}
		}
		if len(missing) < len(fewest) {
			fewest = missing
		}
	}
	return fewest
}

// gives reports whether a column has a field's values. A heading above the rows makes no record by itself, so it is
// tried beside another field.
func (c corpusCase) gives(menu *learn.Menu, table learn.Table, f schema.Field, column learn.Column, matches matcher) bool {
	pick := learn.Pick{Field: f.Name, ID: column.ID}
	if !strings.HasSuffix(column.Label, "above the row") {
		return c.reads(menu, []learn.Pick{pick}, f, matches)
	}
	other := c.schema.Fields[slices.IndexFunc(c.schema.Fields, func(other schema.Field) bool { return other.Name != f.Name })]
	return slices.ContainsFunc(table.Columns, func(beside learn.Column) bool {
		return c.reads(menu, []learn.Pick{pick, {Field: other.Name, ID: beside.ID}}, f, matches)
	})
}

// nodesGive reports whether picking the nodes of the first record leads to the right values in these fields.
func (c corpusCase) nodesGive(menu *learn.Menu, names []string) bool {
	var picks []learn.Pick
	nodes := menu.Nodes()
	for _, f := range c.schema.Fields {
		wanted, isList := c.records[0][f.Name].([]any)
		if !isList || f.Type != schema.Strings {
			wanted = []any{c.records[0][f.Name]}
		}
		for _, want := range wanted {
			at := slices.IndexFunc(nodes, func(n learn.Node) bool {
				typed := cmp.Or(strings.TrimSuffix(string(f.Type), "s"), "string")
				text := map[bool]string{true: n.Link, false: n.Text}[f.Type == schema.URL]
				value := (&replay.Spelling{}).Parse(c.doc, schema.Type(typed), replay.Found{Texts: []string{text}})
				return value != nil && want != nil && c.same(schema.Type(typed), value, want)
			})
			if at >= 0 {
				picks = append(picks, learn.Pick{Field: f.Name, ID: nodes[at].ID})
			}
		}
	}
	return !slices.ContainsFunc(c.schema.Fields, func(f schema.Field) bool { return slices.Contains(names, f.Name) && !c.reads(menu, picks, f, c.same) })
}

// reads reports whether some picks give 95% of a field's labelled values.
func (c corpusCase) reads(menu *learn.Menu, picks []learn.Pick, f schema.Field, matches matcher) bool {
	var got []any
	if p, err := menu.Propose(picks); err == nil {
		records, _, _ := p.Reading.Records([]schema.Field{{Name: f.Name, Type: f.Type}}, false)
		for _, r := range records {
			got = append(got, r.Get(f.Name))
		}
	}
	wanted, found := 0, 0
	for _, r := range c.records {
		if want := r[f.Name]; want != nil && want != "" {
			wanted++
			if at := slices.IndexFunc(got, func(value any) bool { return value != nil && matches(f.Type, value, want) }); at >= 0 {
				found, got = found+1, slices.Delete(got, at, at+1)
			}
		}
	}
	return 20*found >= 19*wanted
}

// holds also takes a short text that has the value as a part, for a regex to cut out.
func (c corpusCase) holds(t schema.Type, got, want any) bool {
	if alternatives, isList := want.([]any); isList && t == schema.String {
		want = alternatives[0]
	}
	return c.same(t, got, want) || t == schema.String && len(got.(string)) <= 200 && strings.Contains(tree.Fold(got.(string)), tree.Fold(fmt.Sprint(want)))
}

// same allows a text a label or suffix of up to its own length, as the corpus's scoring does.
func (c corpusCase) same(t schema.Type, got, want any) bool {
	alternatives, isList := want.([]any)
	switch {
	case t == schema.Strings:
		items, found := got.([]string), 0
		for _, item := range alternatives {
			if slices.ContainsFunc(items, func(own string) bool { return c.same(schema.String, own, item) }) {
				found++
			}
		}
		return 10*found >= 4*(len(items)+len(alternatives))
	case isList:
		return slices.ContainsFunc(alternatives, func(one any) bool { return c.same(t, got, one) })
	case t == schema.Int:
		return float64(got.(int64)) == want
	case t == schema.URL:
		address, _ := c.doc.Resolve(fmt.Sprint(want))
		a, _ := url.PathUnescape(address)
		b, _ := url.PathUnescape(got.(string))
		return a == b
	case t != schema.String:
		return got == want
	}
	short, long := tree.Fold(got.(string)), tree.Fold(fmt.Sprint(want))
	if len(short) > len(long) {
		short, long = long, short
	}
	return strings.Contains(long, short) && 2*len(short) >= len(long)
}
