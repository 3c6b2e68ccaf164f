package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/yamlfile"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// narrow returns the part of a page that the options name, as a page of its own, so that what is archived is what
// was read. It returns a result instead where the part is empty or missing.
func (r *run) narrow(v *visit) (*page.Page, *tree.Doc, *record.Result) {
	o := &r.Options
	var body []byte
	var err error
	contentType := "text/html; charset=utf-8"
	switch {
	case o.RowSelector != "":
		body, err = selectedRows(v.doc, o.RowSelector)
	case o.listsDocuments() || o.ResultsPath == "" && o.FragmentField == "":
		return v.page, v.doc, nil
	case o.FragmentField != "":
		body, err = joinedFragments(v, o.ResultsPath, o.FragmentField)
	default:
		contentType = "application/json"
		body, err = resultsAt(v, o.ResultsPath)
	}
	if errors.Is(err, errNoResults) {
		return nil, nil, r.emptyResult(v.page.URL)
	}
	part := *v.page
	part.Body, part.Header = body, http.Header{"Content-Type": {contentType}}
	var doc *tree.Doc
	if err == nil {
		doc, err = tree.Parse(&part)
	}
	if err != nil {
		failed := *v
		failed.lacks(err)
		return nil, nil, failed.result
	}
	doc.Base = v.doc.Base
	return &part, doc, nil
}

var errNoResults = errors.New("the list of results is empty")

// resultsAt returns the JSON at a dotted path. A number is an index, and JSON in a string is entered too.
func resultsAt(v *visit, path string) (json.RawMessage, error) {
	if v.doc.Kind != tree.JSON {
		return nil, errors.New("invalid_json: a results path or a fragment field is set, but the reply is not JSON")
	}
	text, err := tree.Decode(v.page.Body, v.page.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	var value json.RawMessage
	if err := json.NewDecoder(bytes.NewReader(withoutGuard(text))).Decode(&value); err != nil {
		return nil, fmt.Errorf("invalid_json: %w", err)
	}
	for rest := strings.Trim(strings.TrimPrefix(path, "$."), "."); rest != "" && rest != "$"; {
		if value, rest, err = stepInto(value, rest); err != nil {
			return nil, fmt.Errorf("bad_results_path: %s: %w", path, err)
		}
	}
	switch {
	case value[0] != '[' && value[0] != '{':
		return nil, fmt.Errorf("bad_results_path: %s holds a single value, not a list", path)
	case value[0] == '[' && len(bytes.TrimSpace(value[1:len(value)-1])) == 0:
		return nil, errNoResults
	}
	return value, nil
}

func stepInto(value json.RawMessage, path string) (inner json.RawMessage, rest string, err error) {
	key, rest, _ := strings.Cut(path, ".")
	var object map[string]json.RawMessage
	var list []json.RawMessage
	switch index, notIndex := strconv.Atoi(key); {
	case json.Unmarshal(value, &object) == nil:
		if inner = object[path]; inner != nil { // a key with dots in it
			rest = ""
		} else if inner = object[key]; inner == nil {
			return nil, "", fmt.Errorf("there is no key %q%s", key, yamlfile.Hint(key, slices.Sorted(maps.Keys(object))))
		}
	case notIndex == nil && json.Unmarshal(value, &list) == nil && index >= 0 && index < len(list):
		inner = list[index]
	default:
		return nil, "", fmt.Errorf("there is no %q: what stands before it is no object", key)
	}
	var text string
	if inner[0] == '"' && json.Unmarshal(inner, &text) == nil && json.Valid([]byte(text)) {
		inner = bytes.TrimSpace([]byte(text))
	}
	return inner, rest, nil
}

// fieldOfResults returns what each result holds under a key. Without a path, any object with the key is a result.
func fieldOfResults(v *visit, path, key string) ([]*html.Node, error) {
	results, err := resultsAt(v, path)
	if err != nil {
		return nil, err
	}
	root, err := tree.ParseJSON(results)
	if err != nil {
		return nil, err
	}
	var found []*html.Node
	tree.Walk(root, func(n *html.Node) bool {
		if tree.IsData(n) && n.Data == key {
			found = append(found, n)
			return false
		}
		return true
	})
	switch {
	case found == nil && hasEmptyList(root) && len(largestList(&tree.Doc{Root: root, Kind: tree.JSON})) == 0:
		return nil, errNoResults
	case found == nil:
		return nil, fmt.Errorf("no result has the field %q", key)
	}
	return found, nil
}

// joinedFragments makes one HTML page of the results' fragments.
func joinedFragments(v *visit, path, key string) ([]byte, error) {
	fragments, err := fieldOfResults(v, path, key)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(fragments, func(n *html.Node) bool { return !tree.IsBlank(n) }) {
		return nil, errNoResults
	}
	open, shut := `<div class="result">`, "</div>"
	var out bytes.Buffer
	if tree.Find(fragments[0], atom.Tr) != nil && tree.Find(fragments[0], atom.Table) == nil {
		open, shut = "", ""
		out.WriteString("<table>")
	}
	for _, fragment := range fragments {
		out.WriteString(open)
		for n := range fragment.ChildNodes() {
			if err := html.Render(&out, n); err != nil {
				return nil, fmt.Errorf("join fragments: %w", err)
			}
		}
		out.WriteString(shut)
	}
	return out.Bytes(), nil
}

// selectedRows makes one HTML page of the elements that match. Table rows keep their header.
func selectedRows(doc *tree.Doc, selector string) ([]byte, error) {
	rows := cascadia.MustCompile(selector).MatchAll(doc.Root) // Validate has compiled it
	if rows == nil {
		return nil, fmt.Errorf("the row selector %q matches nothing", selector)
	}
	var out bytes.Buffer
	if table := tree.Enclosing(rows[0], atom.Table); table != nil && rows[0].DataAtom == atom.Tr {
		out.WriteString("<table>")
		var header []*html.Node
		for _, row := range doc.Grid(table).Rows {
			if row.Node == rows[0] || row.Kind == tree.BodyRow {
				break
			}
			header = append(header, row.Node)
		}
		rows = append(header, rows...)
	}
	for _, row := range rows {
		if err := html.Render(&out, row); err != nil {
			return nil, fmt.Errorf("join rows: %w", err)
		}
	}
	return out.Bytes(), nil
}
