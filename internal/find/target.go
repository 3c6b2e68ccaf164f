package find

import (
	"cmp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

// Target returns the winner as an entry of a targets file.
func (f *Finding) Target() ([]byte, error) {
	entry := struct {
		URL      string         `yaml:"url"`
		Driver   string         `yaml:"driver_backend,omitempty"`
		Follow   []string       `yaml:"follow,omitempty,flow"`
		MultiRow bool           `yaml:"multi_row"`
		Fields   []schema.Field `yaml:"fields,omitempty"`
	}{URL: f.URL, MultiRow: true, Fields: f.Fields}
	if f.Driver != page.Auto {
		entry.Driver = f.Driver
	}
	if f.Follow != "" {
		entry.Follow = []string{f.Follow}
	}
	words := strings.FieldsFunc(strings.ToLower(f.Query), func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	id := cmp.Or(strings.Join(words[:min(len(words), 6)], "_"), "found")
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(map[string]any{id: entry}), encoder.Close())
	return []byte(out.String()), err
}
