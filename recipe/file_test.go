package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/reweave/reweave/schema"
)

const crawl4AI = `{"name": "Shop", "baseSelector": "ul > li",
 "baseFields": [{"name": "id", "type": "attribute", "attribute": "data-id"}],
 "fields": [
  {"name": "title", "selector": "h2", "type": "text", "transform": "uppercase", "default": "none"},
  {"name": "code", "selector": "a", "type": ["attribute", "regex"], "attribute": "href", "pattern": "/(\\d+)", "group": 1},
  {"name": "body", "type": "html", "source": "+ li.more", "default": null},
  {"name": "seller", "selector": ".seller", "type": "nested", "fields": [{"name": "name", "type": "text"}]},
  {"name": "offers", "selector": ".offer", "type": "nested_list", "default": [], "fields": [
    {"name": "tags", "selector": "i", "type": "list", "fields": [{"name": "tag", "type": "text"}]}]}]}`

func TestCrawl4AI(t *testing.T) {
	text := func(name string, locator Locator) Field {
		return Field{Name: name, Type: schema.String, Locators: []Locator{locator}}
	}
	title := text("title", Locator{CSS: "h2", Steps: []Step{{Case: "upper"}}})
	title.Default = new("none")
	want := &Recipe{Format: Format, Rows: &Rows{CSS: "ul > li"}, Fields: []Field{
		text("id", Locator{Steps: []Step{{Attribute: "data-id"}}}),
		title,
		text("code", Locator{CSS: "a", Steps: []Step{{Attribute: "href"}, {Regex: `/(\d+)`, Group: new(1)}}}),
		text("body", Locator{Sibling: "li.more", Steps: []Step{{HTML: true}}}),
		{Name: "seller", Type: schema.Object, Locators: []Locator{{CSS: ".seller"}}, Fields: []Field{text("name", Locator{})}},
		{Name: "offers", Type: schema.Objects, Rows: &Rows{CSS: ".offer"}, Fields: []Field{
			{Name: "tags", Type: schema.Objects, Rows: &Rows{CSS: "i"}, Fields: []Field{text("tag", Locator{})}},
		}},
	}}
	got, err := Parse([]byte(crawl4AI))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if s := got.Schema(); !*s.MultiRow || s.Fields[5].Fields[0].Fields[0].Name != "tag" {
		t.Errorf("schema %+v", s)
	}

	file, err := got.Marshal()
	if err != nil || !bytes.Contains(file, []byte(`"css": "ul > li"`)) {
		t.Errorf("file %s, %v", file, err)
	}
	for _, several := range []string{"%s%[1]s", "[%s,%[1]s]"} {
		if again, err := ParseAll(fmt.Appendf(nil, several, file)); err != nil || !reflect.DeepEqual(again, []*Recipe{want, want}) {
			t.Errorf("%s reads back as %+v, %v", several, again, err)
		}
	}
}

func TestParseErrors(t *testing.T) {
	field := func(keys string) string { return `{"baseSelector": "li", "fields": [{"name": "a", ` + keys + `}]}` }
	for text, want := range map[string]string{
		`{"fields": [{"name": "a"}]}`: "not a recipe",
		`{"format": 1, "fields": []}`: "no fields",
		`[]`:                          "holds 0 recipes",
		`{"format": 1, "rows": {"table": "a["}, "fields": [{"name": "a"}]}`:   `rows: CSS selector "a["`,
		"{\"format\": 1,\n\"fields\": [{\"name\": \"a\", \"locaters\": []}]}": `line 2: unknown key "locaters"; did you mean "locators"?`,
		`{"baseSelector": "//li"}`:                           "XPath",
		field(`"type": "computed", "expression": "1"`):       "runs code",
		field(`"type": "attribut"`):                          `did you mean "attribute"?`,
		field(`"type": "attribute"`):                         `needs "attribute"`,
		field(`"type": ["list", "text"]`):                    "cannot be one of several",
		field(`"selector": "a["`):                            `field "a": CSS selector "a["`,
		field(`"type": "regex", "pattern": "(?<=x)y"`):       "look-around",
		field(`"type": "regex", "pattern": "x", "group": 2`): "no group 2",
		field(`"source": "~ p"`):                             `must start with "+"`,
	} {
		if _, err := Parse([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v; want %s", text, err, want)
		}
	}
	if _, err := Parse([]byte(`{"novel": true, "format": 99}`)); !errors.Is(err, ErrNewerFormat) {
		t.Errorf("newer format: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(crawl4AI))
	f.Add([]byte("format: 1\nfields: [{name: a, type: int, locators: [{column: A, steps: [{number: -1}]}]}]"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Parse(data)
		if err != nil {
			return
		}
		file, _ := r.Marshal()
		again, err := Parse(file)
		if err != nil {
			t.Fatalf("%s does not read back: %v", file, err)
		}
		if second, _ := again.Marshal(); !bytes.Equal(file, second) {
			t.Errorf("%s became %s", file, second)
		}
	})
}
