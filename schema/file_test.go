package schema

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

const fullSchema = `
multi_row: true
date_order: DMY
fields:
  - {name: code, key: true, labels: Ref}
  - price:number
  - tags: list
  - name: seller
    fields: [name, "since:date"]
examples:
  - {code: 007, price: 1.10, tags: [a, 08], seller: {name: no, since: 2020-07-02}}
`

func TestParseKeepsExamplesAsTyped(t *testing.T) {
	want := Schema{
		MultiRow: new(true), DateOrder: DayFirst,
		Fields: []Field{
			{Name: "code", Type: String, Key: true, Labels: []string{"Ref"}}, {Name: "price", Type: Float}, {Name: "tags", Type: Strings},
			{Name: "seller", Type: Object, Fields: []Field{{Name: "name", Type: String}, {Name: "since", Type: Date}}},
		},
		Examples: []Example{{
			"code": {Text: "007"}, "price": {Text: "1.10"}, "tags": {List: []string{"a", "08"}},
			"seller": {Objects: []Example{{"name": {Text: "no"}, "since": {Text: "2020-07-02"}}}},
		}},
	}
	asJSON, _ := json.Marshal(want)
	asYAML, _ := yaml.Marshal(want)
	for _, text := range [][]byte{[]byte(fullSchema), asJSON, asYAML} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngives %+v, %v", text, got, err)
		}
	}
	var decoded Schema
	if err := json.Unmarshal(asJSON, &decoded); err != nil || !reflect.DeepEqual(decoded, want) {
		t.Errorf("encoding/json gives %+v, %v", decoded, err)
	}
}

func TestParseShortForms(t *testing.T) {
	const plain, required = "town:string:false table:int:false ", "town:string:true table:int:true "
	for text, want := range map[string]string{
		`[town, "table:integer"]`:                                 plain,
		`[{"name": "town"}, {"Name": "table", "Type": "INT"},]`:   plain,
		"fields:\n  town:\n  table: {type: int}":                  plain,
		`{"town": "str", "table": "int"}`:                         required,
		"multiRow: True\r\nfield_schema: {town: str, table: int}": required,
		`examples: {town: Akron, tags: [a], gone: null}`:          "town:string:false tags:strings:false gone:string:false ",
		`[_url, _page]`: "_url:url:false _page:int:false ",
		`{table: text}`: "",
	} {
		s, err := Parse([]byte(text))
		got := ""
		for _, f := range s.Fields {
			got += fmt.Sprintf("%s:%s:%v ", f.Name, f.Type, f.Required)
		}
		if err != nil || got != want {
			t.Errorf("%s: %q, %v", text, got, err)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                        "empty",
		"employer,city":                           "plain text",
		"feilds: [a]":                             `line 1: unknown key "feilds"; did you mean "fields"?`,
		"fields:\n- name: a\n  requird: true":     `line 3: unknown key "requird"; did you mean "required"?`,
		"fields:\n- name: a\n  type: flaot":       `line 3: unknown type "flaot"; did you mean "float"?`,
		"a: str\nb: money":                        `line 2: unknown type "money"; use one of string, int`,
		"fields:\n- a\n- name: a":                 `line 3: field "a" is given twice`,
		"fields:\n- type: int":                    "line 2: a field has no name",
		"fields:\n- {name: a, type: objects}":     "needs fields of its own",
		"fields: [town]\nexamples:\n- towm: x":    `line 3: an example has "towm", which is not a field; did you mean "town"?`,
		"fields: ['n:int']\nexamples: {n: 60-80}": `line 2: field "n": example "60-80" is not one int`,
		"fields: [a]\nexamples: {a: [x, y]}":      "use strings",
		"date_order: ydm":                         "use dmy",
		`{"baseSelector": "li"}`:                  "Crawl4AI",
		strings.Repeat(" ", maxFileSize+1):        "too large",
	} {
		if _, err := Parse([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q: %v; want %s", text, err, want)
		}
	}
}

func TestLoadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "jobs.yaml")
	if err := os.WriteFile(path, []byte("colour: red"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); !strings.Contains(fmt.Sprint(err), "jobs.yaml: line 1") {
		t.Error(err)
	}
}

func TestAddField(t *testing.T) {
	var s Schema
	for _, spec := range []string{"link:url=/a?b=c:d", "tags:strings=a, b", "town", `tags=["c, d"]`} {
		if err := s.AddField(spec); err != nil {
			t.Fatal(err)
		}
	}
	const want = `{"fields":[{"name":"link","type":"url"},{"name":"tags","type":"strings"},{"name":"town","type":"string"}],` +
		`"examples":[{"link":"/a?b=c:d","tags":["a","b"]},{"tags":["c, d"]}]}`
	if got, _ := json.Marshal(s); string(got) != want {
		t.Errorf("got %s", got)
	}
	for _, spec := range []string{"", ":int", "n:innt", "n:object", "town", "town:int=1"} {
		if s.AddField(spec) == nil {
			t.Errorf("%q was taken", spec)
		}
	}
}

func TestSignature(t *testing.T) {
	a, b := Field{Name: "a"}, Field{Name: "b", Type: Int}
	base := Schema{Fields: []Field{a, b}}
	// Stored recipes are found by this value: it must never change. It is the start of the SHA-256 of
	// any(1:a:string(),1:b:int()).
	if got := base.Signature(); got != "2f71a2604b7eb2aee77505b5548e3b14" {
		t.Errorf("signature %s", got)
	}
	if same := (Schema{Fields: []Field{b, {Name: "a", Type: String, Required: true}}}); same.Signature() != base.Signature() {
		t.Error("order or required changed the signature")
	}
	for _, other := range []Schema{{Fields: []Field{a, {Name: "b"}}}, {Fields: []Field{a}}, {Fields: base.Fields, MultiRow: new(false)}} {
		if other.Signature() == base.Signature() {
			t.Errorf("%+v has the same signature", other)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(fullSchema))
	f.Add([]byte(`{"fields": ["a:int=1", {"b": "str"}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse(data)
		if err != nil {
			return
		}
		text, _ := json.Marshal(s)
		if again, err := Parse(text); err != nil || again.Signature() != s.Signature() {
			t.Errorf("%s does not read back: %v", text, err)
		}
	})
}
