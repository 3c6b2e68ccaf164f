package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// In a data tree each key is an element, and an array is its key repeated, as XML would have it. A path then
// reads the same whether a site sends one offer or a list of them.
const (
	dataNamespace = "data"
	// ItemTag names the items of an array that has no key of its own.
	ItemTag = "item"
	// Marks on data elements. Their names cannot be those of XML attributes.
	listMark   = "#list"   // on an item of an array
	numberMark = "#number" // on a JSON number
	emptyMark  = "#empty"  // on an object; its value is the key of an empty array

	maxDataDepth = 512
)

// IsData reports whether an element comes from JSON or XML.
func IsData(n *html.Node) bool { return n.Namespace == dataNamespace }

// IsObject reports a data element that has others in it, and so no value of its own.
func IsObject(n *html.Node) bool { return IsData(n) && n.FirstChild != nil && IsData(n.FirstChild) }

// InList reports whether a data element is an item of a JSON array.
func InList(n *html.Node) bool { return Attr(n, listMark) != "" }

// IsNumber reports whether an element is a JSON number or a sheet's number cell, whose decimal mark is always a point.
func IsNumber(n *html.Node) bool { return Attr(n, numberMark) != "" }

// NumberMark returns the attribute that IsNumber looks for.
func NumberMark() html.Attribute { return html.Attribute{Key: numberMark, Val: "true"} }

// HasEmptyList reports whether a data element holds an empty array under the key.
func HasEmptyList(n *html.Node, key string) bool {
	for _, a := range n.Attr {
		if a.Key == emptyMark && a.Val == key {
			return true
		}
	}
	return false
}

var jsonGuard = regexp.MustCompile(`^(?:\)\]\}',?|while ?\(1\);|for ?\(;;\);|(?:/\*\*/ ?)?[\w$.]{1,80}\()\s*`)

// IsJSON reports whether a body opens as JSON does.
func IsJSON(body []byte) bool {
	payload, ok := jsonPayload(body)
	if !ok {
		return false
	}
	next := bytes.TrimSpace(payload[1:])
	return len(next) > 0 && (bytes.ContainsAny(next[:1], `"{[]}`) || payload[0] == '[' && payload[len(payload)-1] == ']')
}

// jsonPayload returns the JSON in a body, without a guard prefix or a JSONP call around it.
func jsonPayload(text []byte) ([]byte, bool) {
	text = bytes.TrimSpace(text)
	if fenced, ok := bytes.CutPrefix(text, []byte("```json")); ok && bytes.Count(fenced, []byte("```")) == 1 {
		text = bytes.TrimSpace(bytes.TrimSuffix(fenced, []byte("```")))
	}
	for bytes.HasPrefix(text, []byte("//")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
		text = bytes.TrimSpace(text)
	}
	if guard := jsonGuard.Find(text[:min(len(text), 100)]); guard != nil {
		text = text[len(guard):]
		if bytes.HasSuffix(bytes.TrimSpace(guard), []byte("(")) {
			text = bytes.TrimRight(text, "); \n")
		}
	}
	return text, len(text) > 0 && (text[0] == '{' || text[0] == '[')
}

// ParseJSON makes a data tree of one JSON value, or of a value a line.
func ParseJSON(text []byte) (*html.Node, error) {
	decoder := newJSONDecoder(text)
	root := &html.Node{Type: html.DocumentNode}
	for decoder.PeekKind() != 0 {
		if err := appendJSON(root, ItemTag, decoder); err != nil {
			return nil, fmt.Errorf("parse JSON: %w", err)
		}
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("parse JSON: %w", err)
	}
	if only := root.FirstChild; only != nil && only == root.LastChild && !InList(only) {
		only.Parent, only.Type, only.Data = nil, html.DocumentNode, ""
		return only, nil
	}
	return root, nil
}

func newJSONDecoder(text []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(text), lenientJSON...)
}

// streamJSON reads no further than the value that is asked for, which suits a value in the midst of a script.
func streamJSON(text string) *jsontext.Decoder {
	return jsontext.NewDecoder(strings.NewReader(text), lenientJSON...)
}

var lenientJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func dataElement(name string) *html.Node {
	return &html.Node{Type: html.ElementNode, Namespace: dataNamespace, Data: name}
}

// appendJSON adds the decoder's next value to parent under the key.
func appendJSON(parent *html.Node, key string, decoder *jsontext.Decoder) error {
	if decoder.PeekKind() != '[' {
		child := dataElement(key)
		parent.AppendChild(child)
		return fillJSON(child, decoder)
	}
	if _, err := decoder.ReadToken(); err != nil {
		return err
	}
	if decoder.PeekKind() == ']' {
		parent.Attr = append(parent.Attr, html.Attribute{Key: emptyMark, Val: key})
	}
	var first *html.Node
	for decoder.PeekKind() != ']' {
		child := dataElement(key)
		first = cmp.Or(first, child)
		child.Attr = listAttrs
		parent.AppendChild(child)
		if err := fillJSON(child, decoder); err != nil {
			return err
		}
	}
	labelTable(first)
	_, err := decoder.ReadToken()
	return err
}

// Shared and full to capacity, so that an append copies.
var (
	listAttrs   = []html.Attribute{{Key: listMark, Val: "1"}}
	numberAttrs = []html.Attribute{{Key: numberMark, Val: "1"}}
)

func fillJSON(n *html.Node, decoder *jsontext.Decoder) error {
	if decoder.StackDepth() > maxDataDepth {
		return fmt.Errorf("nested deeper than %d", maxDataDepth)
	}
	if decoder.PeekKind() == '[' {
		return appendJSON(n, ItemTag, decoder)
	}
	token, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case '{':
		for decoder.PeekKind() != '}' {
			key, err := decoder.ReadToken()
			if err != nil {
				return err
			}
			if err := appendJSON(n, key.String(), decoder); err != nil {
				return err
			}
		}
		_, err = decoder.ReadToken()
	case '"':
		fillString(n, token.String())
	case '0':
		if n.Attr == nil {
			n.Attr = numberAttrs
		} else {
			n.Attr = append(n.Attr, numberAttrs...)
		}
		fallthrough
	case 't', 'f':
		n.AppendChild(&html.Node{Type: html.TextNode, Data: token.String()})
	}
	return err
}

var (
	markup = regexp.MustCompile(`(?i)</[a-z][a-z0-9]*>|<(?:br|p|img|hr|li)\b[^<>]*>`)
	entity = regexp.MustCompile(`&(?:[A-Za-z][A-Za-z0-9]{1,8}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});`)
)

// fillString gives a data element its text. HTML and JSON that stand in the text become its children.
func fillString(n *html.Node, text string) {
	if text == "" {
		return
	}
	if strings.HasPrefix(text, `{"`) || strings.HasPrefix(text, `[{"`) {
		if inner := []byte(text); jsontext.Value(inner).IsValid() && fillJSON(n, newJSONDecoder(inner)) == nil {
			return
		}
	}
	if strings.Contains(text, "<") && markup.MatchString(text) && appendFragment(n, text) {
		return
	}
	// Only whole entities: a URL's "&copy=1" is not a copyright sign. Templates often escape twice.
	for pass := 0; pass < 2 && strings.Contains(text, "&"); pass++ {
		text = entity.ReplaceAllStringFunc(text, html.UnescapeString)
	}
	n.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}

func appendFragment(n *html.Node, text string) bool {
	// A template takes any fragment, loose table rows included.
	nodes, err := html.ParseFragment(strings.NewReader(text), &html.Node{Type: html.ElementNode, DataAtom: atom.Template, Data: "template"})
	if err != nil {
		return false
	}
	for _, child := range nodes {
		if child.Type == html.TextNode {
			child.Data = strings.ReplaceAll(child.Data, "\n", " ")
		}
		n.AppendChild(child)
	}
	return true
}
