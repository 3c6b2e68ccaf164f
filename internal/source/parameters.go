package source

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// place is the part of a request that holds a parameter.
type place int

const (
	inQuery place = iota
	inForm
	inJSON
)

// parameter is one named value of a request, and the bytes that spell the value.
type parameter struct {
	name, value string
	place       place
	start, end  int
}

// parameters are a request's named values. They are changed in place, so the rest is sent as the user wrote it.
type parameters struct {
	req  page.Request
	list []parameter
	// newPlace is where a new one goes; in JSON, at the offset newAt.
	newPlace place
	newAt    int
}

func parametersOf(req page.Request) parameters {
	req.URL, _, _ = strings.Cut(req.URL, "#")
	p := parameters{req: req}
	if i := strings.Index(req.URL, "?"); i >= 0 {
		p.addPairs(req.URL, i+1, inQuery)
	}
	switch body := bytes.TrimSpace(req.Body); {
	case bytes.HasPrefix(body, []byte("{")) && jsontext.Value(body).IsValid():
		p.newPlace = inJSON
		p.addJSON()
	case len(body) > 0 && req.Header.Get("Content-Type") == formEncoded:
		p.newPlace = inForm
		p.addPairs(string(req.Body), 0, inForm)
	}
	return p
}

func (p *parameters) addPairs(text string, at int, where place) {
	for pair := range strings.SplitSeq(text[at:], "&") {
		if rawName, rawValue, found := strings.Cut(pair, "="); found {
			name, _ := url.QueryUnescape(rawName) // one that is badly escaped is no paging parameter
			value, _ := url.QueryUnescape(rawValue)
			p.list = append(p.list, parameter{name, value, where, at + len(rawName) + 1, at + len(pair)})
		}
		at += len(pair) + 1
	}
}

func (p *parameters) addJSON() {
	decoder := jsontext.NewDecoder(bytes.NewReader(p.req.Body))
	for {
		kind, length := decoder.StackIndex(decoder.StackDepth())
		isValue := kind == '{' && length%2 == 1
		name := decoder.StackPointer().LastToken()
		if next := decoder.PeekKind(); isValue && next != '{' && next != '[' {
			raw, err := decoder.ReadValue()
			if err != nil {
				return
			}
			end := int(decoder.InputOffset())
			p.list = append(p.list, parameter{name, strings.Trim(string(raw), `"`), inJSON, end - len(raw), end})
			continue
		}
		token, err := decoder.ReadToken()
		if err != nil {
			return
		}
		if token.Kind() == '{' && (p.newAt == 0 || name == "variables") { // GraphQL keeps them there
			p.newAt = int(decoder.InputOffset())
		}
	}
}

// name returns the name, as it is spelt, of the parameter with the earliest of the folded names, or "".
func (p parameters) name(names string) string {
	for name := range strings.FieldsSeq(names) {
		for _, one := range p.list {
			_, inner, _ := strings.Cut(one.name, "[") // page[offset]
			if tree.Fold(one.name) == name || tree.Fold(inner) == name {
				return one.name
			}
		}
	}
	return ""
}

// number is like name, for a parameter that holds a whole number.
func (p parameters) number(names string) (string, int) {
	for name := range strings.FieldsSeq(names) {
		if i := p.index(p.name(name)); i >= 0 {
			if number, err := strconv.Atoi(p.list[i].value); err == nil {
				return p.list[i].name, number
			}
		}
	}
	return "", 0
}

func (p parameters) index(name string) int {
	return slices.IndexFunc(p.list, func(one parameter) bool { return name != "" && one.name == name })
}

// with returns the request with a parameter set.
func (p parameters) with(name, value string, isNumber bool) page.Request {
	req, body := p.req, string(p.req.Body)
	quoted, _ := json.Marshal(value) // a string always marshals
	inPair, inObject := url.QueryEscape(value), string(quoted)
	i := p.index(name)
	if isNumber && (i < 0 || p.list[i].place != inJSON || body[p.list[i].start] != '"') {
		inObject = value
	}
	pair := strings.ReplaceAll(url.QueryEscape(name), "%24", "$") + "=" + inPair
	switch {
	case i >= 0 && p.list[i].place == inQuery:
		req.URL = req.URL[:p.list[i].start] + inPair + req.URL[p.list[i].end:]
	case i >= 0 && p.list[i].place == inForm:
		req.Body = []byte(body[:p.list[i].start] + inPair + body[p.list[i].end:])
	case i >= 0:
		req.Body = []byte(body[:p.list[i].start] + inObject + body[p.list[i].end:])
	case p.newPlace == inJSON:
		key, _ := json.Marshal(name)
		member := string(key) + ":" + inObject
		if !strings.HasPrefix(strings.TrimSpace(body[p.newAt:]), "}") {
			member += ","
		}
		req.Body = []byte(body[:p.newAt] + member + body[p.newAt:])
	case p.newPlace == inForm:
		req.Body = []byte(body + "&" + pair)
	case strings.Contains(req.URL, "?"):
		req.URL += "&" + pair
	default:
		req.URL += "?" + pair
	}
	return req
}
