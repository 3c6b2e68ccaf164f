package api

import (
	"encoding/base64"
	"strings"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// origin is where a page comes from.
type origin struct {
	URL           string `json:"url,omitempty" jsonschema:"An http:// or https:// address. Required, unless the content is given."`
	Content       string `json:"content,omitempty" jsonschema:"The page's own text, if you have it already. url then only says where it is from."`
	ContentBase64 string `json:"content_base64,omitempty" jsonschema:"The same for a binary document."`
}

func (o origin) source() (source reweave.Source, err error) {
	source = untrusted(o.URL)
	switch {
	case o.Content != "" && o.ContentBase64 != "":
		return source, invalid("give content or content_base64, not both")
	case o.Content != "":
		// The mark says that it is UTF-8 now, whatever charset the page declares.
		source.Content = []byte("\uFEFF" + strings.TrimPrefix(o.Content, "\uFEFF"))
	case o.ContentBase64 != "":
		if source.Content, err = base64.StdEncoding.DecodeString(o.ContentBase64); err != nil {
			return source, invalid("content_base64: %w", err)
		}
	case strings.TrimSpace(o.URL) == "":
		return source, invalid("url is required")
	}
	return source, nil
}

func untrusted(address string) reweave.Source {
	return reweave.Source{Location: address, Untrusted: true}
}

// schemaKeys are the keys of a schema file.
type schemaKeys struct {
	Fields      fieldList    `json:"fields,omitzero" jsonschema:"The fields to get, such as [\"employer\", \"workers:int=40\"]. With none, the page's main table is discovered."`
	Examples    []jsonObject `json:"examples,omitempty" jsonschema:"Records as they stand on the page."`
	FieldSchema jsonObject   `json:"field_schema,omitzero" jsonschema:"In place of fields, 3tears-scrape's map of names to str, int, float or bool. Every field is then required, and multi_row is false unless set."`
	MultiRow    *bool        `json:"multi_row,omitempty" jsonschema:"Whether the page holds many records or one. Unset, it is inferred."`
	Table       string       `json:"table,omitempty" jsonschema:"Text of the caption, heading, header or sheet of the table to read."`
	DateOrder   string       `json:"date_order,omitempty" jsonschema:"dmy or mdy, for dates such as 03/04/2026."`
	Decimal     string       `json:"decimal,omitempty" jsonschema:"point or comma: the mark before a number's fraction."`
}

// wanted says what to extract, and how to get to it.
type wanted struct {
	schemaKeys
	Schema jsonObject `json:"schema,omitzero" jsonschema:"A whole schema file, in place of the keys before."`
	Recipe jsonObject `json:"recipe,omitzero" jsonschema:"A recipe, reweave's or Crawl4AI's, to replay without learning."`
	reweave.SourceOptions
	Explain bool `json:"explain,omitempty" jsonschema:"Add each value's place in the page."`
	Enrich  bool `json:"enrich,omitempty" jsonschema:"Add a model's notes on the page, apart from the records."`
}

func (w wanted) request(source reweave.Source) (request reweave.Request, err error) {
	request = reweave.Request{Source: source, Options: w.SourceOptions, Explain: w.Explain, Enrich: w.Enrich}
	if request.Schema, err = w.schema(); err != nil {
		return request, err
	}
	if isSet(w.Recipe.RawMessage) {
		if request.Recipe, err = recipe.Parse(fileText(w.Recipe.RawMessage)); err != nil {
			return request, invalid("recipe: %w", err)
		}
	}
	return request, checkSeconds(max(w.TimeoutSeconds, w.PaceSeconds))
}

func checkSeconds(seconds float64) error {
	if seconds < 0 || seconds > mostSeconds {
		return invalid("a timeout or a pause is from 0 to %d seconds", mostSeconds)
	}
	return nil
}

func (w wanted) schema() (schema.Schema, error) {
	isMap := isSet(w.FieldSchema.RawMessage)
	if isMap && w.MultiRow == nil {
		w.MultiRow = new(false)
	}
	text, err := Marshal(w.schemaKeys)
	switch whole := isSet(w.Schema.RawMessage); {
	case err != nil:
		return schema.Schema{}, err
	case whole && string(text) != "{}":
		return schema.Schema{}, invalid("schema holds fields, examples and the like itself; give them in it or beside it, not both")
	case whole:
		text = fileText(w.Schema.RawMessage)
	case string(text) == "{}":
		return schema.Schema{}, nil
	}
	parsed, err := schema.Parse(text)
	if err != nil {
		return parsed, invalid("%s", strings.ReplaceAll(err.Error(), "line 1: ", ""))
	}
	if isMap && len(parsed.Fields) == 0 {
		return parsed, invalid("field_schema needs at least one field")
	}
	return parsed, nil
}

// fetching says how to get one page.
type fetching struct {
	Driver         string            `json:"driver_backend,omitempty"`
	Steps          []page.Step       `json:"nav_steps,omitempty"`
	WaitFor        string            `json:"wait_for,omitempty"`
	Scroll         bool              `json:"scroll,omitempty"`
	LoadMore       string            `json:"load_more,omitempty"`
	Body           string            `json:"body,omitempty"`
	Headers        map[string]string `json:"headers,omitempty"`
	TimeoutSeconds float64           `json:"timeout_seconds,omitempty"`
}

func (f fetching) sourceAt(from origin) (reweave.Source, error) {
	source, err := from.source()
	if err != nil {
		return source, err
	}
	options := reweave.SourceOptions{
		Driver: f.Driver, Steps: f.Steps, WaitFor: f.WaitFor, Scroll: f.Scroll, LoadMore: f.LoadMore,
		Body: f.Body, Headers: f.Headers, TimeoutSeconds: f.TimeoutSeconds,
	}
	if err := options.Validate(); err != nil {
		return source, invalid("%w", err)
	}
	r := options.Apply(page.Request{})
	source.Driver, source.Render, source.Method, source.Header, source.Body, source.Timeout = r.Driver, r.Render, r.Method, r.Header, r.Body, r.Timeout
	return source, checkSeconds(f.TimeoutSeconds)
}
