package tree

import (
	"strings"

	"golang.org/x/net/html"
)

// tag is a start or end tag. One that the page's end cuts short has no name.
type tag struct {
	name         string
	nameEnd, end int
	selfClosing  bool
	// attributes is nil where there are none, or where they are so unusual that all are left to the parser.
	attributes []html.Attribute
	unusual    bool
}

// The classes of byte in a tag.
const (
	space = 1 << iota
	endsName
	endsKey
	endsValue
	capital
	beyondASCII
)

var classes = func() (table [256]uint8) {
	for _, c := range " \t\n\f\r" {
		table[c] = space | endsName | endsKey | endsValue
	}
	table['>'], table['/'], table['='] = endsName|endsKey|endsValue, endsName|endsKey, endsKey
	for c := 'A'; c <= 'Z'; c++ {
		table[c] = capital
	}
	for c := 0x80; c < len(table); c++ {
		table[c] = beyondASCII
	}
	return table
}()

// until returns the position of the next byte of a class, and the classes of those before it.
func until(s string, at int, class uint8) (end int, passed uint8) {
	for ; at < len(s) && classes[s[at]]&class == 0; at++ {
		passed |= classes[s[at]]
	}
	return at, passed
}

func skipSpace(s string, at int) int {
	for at < len(s) && classes[s[at]]&space != 0 {
		at++
	}
	return at
}

func lowered(name string, held uint8) string {
	if held == capital {
		return strings.ToLower(name)
	}
	return name
}

// readTag reads the tag whose name starts at start.
func (l *lifter) readTag(start int) (t tag) {
	const mostAttributes, attributesAtOnce = 24, 256
	s := l.page
	at, held := until(s, start, endsName)
	t.name, t.nameEnd = lowered(s[start:at], held), at
	if at < len(s) && s[at] == '>' {
		t.end = at + 1
		return t
	}
	if len(l.room)-l.used < mostAttributes {
		l.room, l.used = make([]html.Attribute, min(attributesAtOnce, mostAttributes+len(s)/256)), 0
		l.rooms++
	}
	spare, count, usual := l.room[l.used:], 0, true
	for at = skipSpace(s, at); at < len(s) && s[at] != '>'; at = skipSpace(s, at) {
		if s[at] == '/' {
			at++
			t.selfClosing = at < len(s) && s[at] == '>'
			continue
		}
		keyEnd, held := until(s, at+1, endsKey)
		held |= classes[s[at]] &^ endsKey
		a, known := html.Attribute{Key: lowered(s[at:keyEnd], held)}, true
		if at = skipSpace(s, keyEnd); at < len(s) && s[at] == '=' {
			a.Val, at = readValue(s, skipSpace(s, at+1))
			a.Val, known = decodeValue(a.Val)
		}
		usual = usual && known && held&beyondASCII == 0 && count < mostAttributes
		for i := 0; usual && i < count; i++ {
			usual = spare[i].Key != a.Key
		}
		if usual {
			spare[count] = a
			count++
		}
	}
	if at >= len(s) {
		return tag{end: len(s)}
	}
	if t.end, t.unusual = at+1, !usual; usual && count > 0 {
		t.attributes = spare[:count:count]
		l.used += count
	}
	return t
}

func readValue(s string, start int) (value string, end int) {
	if start < len(s) && (s[start] == '"' || s[start] == '\'') {
		end = indexFrom(s, start+1, s[start])
		return s[start+1 : end], min(end+1, len(s))
	}
	end, _ = until(s, start, endsValue)
	return s[start:end], end
}

// decodeValue reports false for a value with an ampersand that may not mean in an attribute what it means in text.
func decodeValue(value string) (string, bool) {
	value = withPlainLineEnds(value)
	references, parameters := false, false
	for at := indexFrom(value, 0, '&'); at < len(value); at = indexFrom(value, at+1, '&') {
		end := at + 1
		for end < len(value) && (isLetter(value[end]) || value[end]-'0' < 10) {
			end++
		}
		switch name, after := value[at+1:end], value[end:]; {
		case name == "" && strings.HasPrefix(after, "#"),
			strings.HasPrefix(after, ";") && (name == "amp" || name == "quot" || name == "lt" || name == "gt" || name == "nbsp"):
			references = true
		case name == "":
		case strings.HasPrefix(after, "="):
			parameters = true
		default:
			return "", false
		}
	}
	if references {
		return html.UnescapeString(value), !parameters
	}
	return value, true
}
