package mcp

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/reweave/reweave/internal/api"
)

// A long reply is split into parts that all have its shape. Its short members are in each of them, and its long
// lists and texts are dealt out in order, so that joining the parts' lists and texts gives the whole.

// more says that a reply goes on.
type more struct {
	Cursor string `json:"cursor" jsonschema:"Give this to read_more for the next part."`
	Part   int    `json:"part"`
	Parts  int    `json:"parts"`
}

// fragment is a piece of the JSON text of a value that no part could hold, such as one very long record.
type fragment struct {
	Of   string `json:"of" jsonschema:"The list that the value is the next item of, or nothing for the whole reply."`
	JSON string `json:"json" jsonschema:"Join the pieces, and parse them."`
	Last bool   `json:"last"`
}

// partKeys are what a part has besides the reply's own members.
type partKeys struct {
	Fragment *fragment `json:"fragment,omitempty"`
	More     *more     `json:"more,omitempty"`
}

// partKeysSize is room for partKeys, but for the fragment's own text and name.
const partKeysSize = 200

func describeParts(output *jsonschema.Schema) {
	if output.Properties == nil {
		output.Properties = map[string]*jsonschema.Schema{}
	}
	output.Properties["more"] = &jsonschema.Schema{Type: "object", Description: "The reply goes on: give more.cursor to read_more."}
	output.Properties["fragment"] = &jsonschema.Schema{Type: "object", Description: "A piece of the JSON of one item that is too long for a part."}
}

// stream is a long list or text.
type stream struct {
	name  string
	value jsontext.Value
	// at is where its content goes in the frame.
	at int
}

// part has the content of each stream that it holds some of.
type part struct {
	content map[int][]byte
	size    int
	partKeys
}

type splitter struct {
	// frame is the reply with its streams emptied.
	frame   []byte
	streams []stream
	room    int
	parts   []*part
}

// split cuts a JSON object into parts of at most budget bytes.
func split(reply []byte, budget int, cursor func(part int) string) [][]byte {
	s := &splitter{parts: []*part{{content: map[int][]byte{}}}}
	s.outline(reply, "", budget/20)
	if s.room = budget - partKeysSize - len(s.frame); s.room < budget/2 {
		s.frame, s.streams, s.room = []byte("{}"), nil, budget-partKeysSize
		s.addFragments("", reply)
	}
	for i, stream := range s.streams {
		if stream.value.Kind() == '"' {
			s.addText(i, stream.value)
		} else {
			s.addItems(i, stream)
		}
	}
	texts := make([][]byte, len(s.parts))
	for i, p := range s.parts {
		if i+1 < len(s.parts) {
			p.More = &more{cursor(i + 1), i + 1, len(s.parts)}
		}
		texts[i] = s.render(p)
	}
	return texts
}

// members returns the values in an array, or the names and values in an object by turns.
func members(value []byte) (all []jsontext.Value) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	_, _ = decoder.ReadToken()
	for {
		member, err := decoder.ReadValue()
		if err != nil { // the end, since the JSON is our own
			return all
		}
		all = append(all, member.Clone())
	}
}

func unquoted(value jsontext.Value) []byte {
	text, _ := jsontext.AppendUnquote(nil, value)
	return text
}

// outline adds a value to the frame, or makes a stream of it if it is long.
func (s *splitter) outline(value jsontext.Value, name string, long int) {
	switch {
	case len(value) <= long:
		s.frame = append(s.frame, value...)
	case value.Kind() == '{':
		if name != "" {
			name += "."
		}
		s.frame = append(s.frame, '{')
		for all, i := members(value), 0; i+1 < len(all); i += 2 {
			if i > 0 {
				s.frame = append(s.frame, ',')
			}
			s.frame = append(append(s.frame, all[i]...), ':')
			s.outline(all[i+1], name+string(unquoted(all[i])), long)
		}
		s.frame = append(s.frame, '}')
	default:
		s.streams = append(s.streams, stream{name, value, len(s.frame) + 1})
		s.frame = append(s.frame, value[0], value[len(value)-1])
	}
}

// withRoom returns the last part if size more bytes fit in it, and else a new one.
func (s *splitter) withRoom(size int) *part {
	if last := s.parts[len(s.parts)-1]; last.Fragment != nil || last.size+size > s.room && last.size > 0 {
		s.parts = append(s.parts, &part{content: map[int][]byte{}})
	}
	return s.parts[len(s.parts)-1]
}

func (s *splitter) addItems(index int, list stream) {
	for _, item := range members(list.value) {
		if len(item) >= s.room {
			s.addFragments(list.name, item)
			continue
		}
		p := s.withRoom(len(item) + 1)
		if len(p.content[index]) > 0 {
			p.content[index] = append(p.content[index], ',')
		}
		p.content[index], p.size = append(p.content[index], item...), p.size+len(item)+1
	}
}

func (s *splitter) addText(index int, value jsontext.Value) {
	for text := unquoted(value); len(text) > 0; {
		p := s.withRoom(s.room / 4)
		end := fitting(text, s.room-p.size)
		if line := bytes.LastIndexByte(text[:end], '\n'); end < len(text) && line > end/2 {
			end = line + 1
		}
		quoted, _ := jsontext.AppendQuote(nil, text[:end])
		p.content[index], p.size, text = quoted[1:len(quoted)-1], p.size+len(quoted), text[end:]
		if len(text) > 0 {
			p.size = s.room
		}
	}
}

func (s *splitter) addFragments(name string, value []byte) {
	if len(name) > partKeysSize/4 {
		name = name[:fitting([]byte(name), partKeysSize/4)]
	}
	for len(value) > 0 {
		p := s.withRoom(s.room / 4)
		end := fitting(value, s.room-p.size)
		p.Fragment, value = &fragment{name, string(value[:end]), end == len(value)}, value[end:]
	}
}

// fitting returns how much of text takes no more than room bytes in a JSON string.
func fitting(text []byte, room int) (end int) {
	for end < len(text) {
		r, size := utf8.DecodeRune(text[end:])
		cost := size
		switch {
		case r == '"' || r == '\\' || r == '\n':
			cost = 2
		case r < ' ' || r == '\u2028' || r == '\u2029':
			cost = len(`\u0000`)
		}
		if room -= cost; room < 0 {
			break
		}
		end += size
	}
	return end
}

func (s *splitter) render(p *part) []byte {
	var text bytes.Buffer
	from := 0
	for i, stream := range s.streams {
		text.Write(s.frame[from:stream.at])
		text.Write(p.content[i])
		from = stream.at
	}
	text.Write(s.frame[from:])
	whole, _ := api.Join(json.RawMessage(text.Bytes()), p.partKeys) // strings and numbers
	return whole
}
