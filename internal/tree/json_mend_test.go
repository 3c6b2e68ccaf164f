package tree

import (
	"strings"
	"testing"

	"github.com/reweave/reweave/page"
)

func TestLooselyWrittenJSON(t *testing.T) {
	for name, body := range map[string]string{
		"NaN":            `[{"a": "NaN, ] //", "b": NaN, "c": -Infinity}]`,
		"trailing comma": `[{"a": "NaN, ] //",},]`,
		"comments":       "// exported today\n[{\"a\": \"NaN, ] //\" /* the name */}]",
		"fence":          "```json\n[{\"a\": \"NaN, ] //\"}]\n```\n",
	} {
		doc, err := Parse(&page.Page{Body: []byte(body)})
		if err != nil || doc.Kind != JSON || Text(doc.Root) != "NaN, ] //" {
			t.Errorf("%s: got %+v, %v", name, doc, err)
		}
	}
	if _, err := Parse(&page.Page{Body: []byte(`[{"a": 1}, {"a"`)}); err == nil || !strings.Contains(err.Error(), "JSON") {
		t.Errorf("a list that is cut short: got %v", err)
	}
}
