package tree

import (
	"strings"

	"golang.org/x/net/html"
)

// These functions find where tags, comments and raw text end, by the rules of HTML's tokenizer. They build nothing.

// markupKind is what a "<" starts.
type markupKind uint8

const (
	plainText markupKind = iota
	startTag
	endTag
	comment
	// declaration is a doctype, or a stray that becomes a comment.
	declaration
)

// kindAt tells what starts at a "<" that at least two bytes follow.
func kindAt(s string, at int) markupKind {
	switch next := s[at+1]; {
	case isLetter(next):
		return startTag
	case next == '/' && isLetter(s[at+2]):
		return endTag
	case strings.HasPrefix(s[at:], "<!--"):
		return comment
	case next == '/' || next == '!' || next == '?':
		return declaration
	}
	return plainText
}

// giveUp is returned in place of a position where only the parser can tell how the page goes on.
const giveUp = -1

func declarationEnd(s string, start int) int {
	end := indexFrom(s, start, '>')
	if strings.HasPrefix(s[start:], "<![CDATA[") && !strings.HasSuffix(s[:end], "]]") {
		return giveUp // in a drawing it goes on past the ">"
	}
	return min(end+1, len(s))
}

// commentEnd also returns the text of a comment that ends as it should.
func commentEnd(s string, start int) (end int, text string) {
	start += len("<!--")
	for at := indexFrom(s, start, '>'); at < len(s); at = indexFrom(s, at+1, '>') {
		text, closed := strings.CutSuffix(s[start:at], "--")
		if closed {
			return at + 1, text
		}
		if text == "" || text == "-" || strings.HasSuffix(text, "--!") {
			return at + 1, ""
		}
	}
	return len(s), ""
}

// rawEnd returns where the end tag starts of an element whose content is text, whatever it looks like.
func rawEnd(s string, start int, t *tag) int {
	commented := false
	for at := indexFrom(s, t.end, '<'); at+1 < len(s); at = indexFrom(s, at+1, '<') {
		switch s[at+1] {
		case '/':
			if startsWithName(s[at+2:], t.name) {
				return at
			}
		case '!':
			commented = t.name == "script"
		case 's', 'S':
			if commented && startsWithName(s[at+1:], t.name) { // the next end tag may be that of a script in the script
				tokens := html.NewTokenizer(strings.NewReader(s[start:]))
				tokens.Next()
				tokens.Next()
				return t.end + len(tokens.Raw())
			}
		}
	}
	return len(s)
}

func startsWithName(s, name string) bool {
	return len(s) > len(name) && strings.EqualFold(s[:len(name)], name) && classes[s[len(name)]]&endsName != 0
}

// tag is a start or end tag, as far as it has been read. One that the page's end cuts short loses its name.
type tag struct {
	name         string
	nameEnd, end int
	selfClosing  bool
	// exotic says that the name has more than ASCII, and so is not in the parser's spelling.
	exotic bool
}

// readName starts on the tag whose name starts at start.
func (t *tag) readName(s string, start int) {
	at, held := until(s, start, endsName)
	*t = tag{name: lowered(s[start:at], held), nameEnd: at, end: at, exotic: held&beyondASCII != 0}
}

// readAttribute returns the next attribute as it is written, or an empty key once the tag has been read to its end.
func (t *tag) readAttribute(s string) (key, value string) {
	at := t.end
	for ; at < len(s) && classes[s[at]]&endsName != 0; at++ {
		if s[at] == '>' {
			t.end = at + 1
			return "", ""
		}
		t.selfClosing = s[at] == '/'
	}
	if at == len(s) {
		*t = tag{end: at}
		return "", ""
	}
	keyEnd, held := until(s, at+1, endsKey)
	key = lowered(s[at:keyEnd], held|classes[s[at]]&^endsKey)
	t.selfClosing = false
	if t.end = skipSpace(s, keyEnd); t.end == len(s) || s[t.end] != '=' {
		return key, ""
	}
	if at = skipSpace(s, t.end+1); at < len(s) && (s[at] == '"' || s[at] == '\'') {
		end := indexFrom(s, at+1, s[at])
		t.end = min(end+1, len(s))
		return key, s[at+1 : end]
	}
	t.end, _ = until(s, at, endsValue)
	return key, s[at:t.end]
}

// readEnd reads the whole end tag that starts at start.
func (t *tag) readEnd(s string, start int) {
	if t.readName(s, start+len("</")); t.end < len(s) && s[t.end] == '>' {
		t.end++
		return
	}
	for key, _ := t.readAttribute(s); key != ""; key, _ = t.readAttribute(s) {
	}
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

func withPlainLineEnds(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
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

// indexFrom returns the position of the next c, or else the end.
func indexFrom(s string, from int, c byte) int {
	if i := strings.IndexByte(s[from:], c); i >= 0 {
		return from + i
	}
	return len(s)
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
