package tree

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// giveUp is returned in place of a position where only the parser can tell how the page goes on.
const giveUp = -1

// scan lifts the page's parts. It finds the ends of tags, comments and raw text by the rules of HTML's tokenizer.
func (l *lifter) scan() bool {
	s := l.page
	for at := 0; at < len(s); {
		if s[at] != '<' {
			start := at
			if at = indexFrom(s, at, '<'); l.folder.cues != nil {
				l.folder.text(s[start:at])
			}
		}
		if at+2 >= len(s) {
			break
		}
		switch next := s[at+1]; {
		case isLetter(next):
			at = l.startTag(at)
		case next == '/' && isLetter(s[at+2]):
			at = l.endTag(at)
		case strings.HasPrefix(s[at:], "<!--"):
			at = l.comment(at + len("<!--"))
		case next == '/' || next == '!' || next == '?':
			end := indexFrom(s, at, '>')
			l.folder.disorder() // the texts on both sides of a doctype become one
			if strings.HasPrefix(s[at:], "<![CDATA[") && !strings.HasSuffix(s[:end], "]]") {
				return false
			}
			at = min(end+1, len(s))
		default:
			at++
		}
		if at == giveUp {
			return false
		}
	}
	l.replace(len(s), len(s), "")
	return true
}

func (l *lifter) startTag(start int) int {
	t := l.readTag(start + 1)
	end := l.liftElement(start, &t)
	if l.folder.cues != nil {
		// Whether a frameset replaces the body depends on the text before it.
		if t.name == "frameset" {
			return giveUp
		}
		l.folder.enter(&t, l.progress())
	}
	return end
}

// liftElement returns where the markup goes on.
func (l *lifter) liftElement(start int, t *tag) int {
	switch t.name {
	case "script", "style", "noscript", "iframe", "noembed", "noframes":
		return l.rawElement(start, t, true)
	case "title", "textarea", "xmp":
		return l.rawElement(start, t, false)
	case "plaintext":
		return giveUp
	case "svg", "math":
		if !t.selfClosing {
			l.drawings++
		}
	case "html", "body", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u":
		// The parser merges or compares the attributes of these.
	default:
		if t.attributes == nil || l.drawings > 0 && slices.ContainsFunc(t.attributes, mayBeRespelt) || t.name == "input" && slices.ContainsFunc(t.attributes, isHiddenType) {
			break
		}
		l.replace(t.nameEnd, t.end-1, " ")
		if l.writeTicket(part{attributes: t.attributes}); t.selfClosing {
			l.rest = append(l.rest, '/')
		}
	}
	return t.end
}

// isHiddenType marks the inputs that may stand between a table's rows.
func isHiddenType(a html.Attribute) bool {
	return a.Key == "type" && strings.EqualFold(a.Val, "hidden")
}

func (l *lifter) endTag(start int) int {
	t := l.readTag(start + 2)
	if l.drawings > 0 && (t.name == "svg" || t.name == "math") {
		l.drawings--
	}
	if l.folder.cues != nil {
		if e := l.folder.leave(t.name, start); e != nil && l.drawings == 0 {
			l.fold(e, start)
		}
	}
	return t.end
}

// rawElement passes an element whose content is text, whatever it looks like, and lifts that if it is to stay as it is.
func (l *lifter) rawElement(start int, t *tag, verbatim bool) int {
	if t.end == len(l.page) {
		return t.end
	}
	end := rawEnd(l.page, start, t)
	content := l.page[t.end:end]
	if l.drawings > 0 && !strings.Contains(content, "<") {
		return end // it is text either way
	}
	if l.drawings > 0 {
		l.folder.disorder()
	}
	p := part{attributes: t.attributes, raw: true}
	if verbatim {
		p.text = withPlainLineEnds(content)
	}
	l.pending++
	if t.attributes == nil {
		l.replace(t.nameEnd, t.nameEnd, " ")
	} else {
		l.replace(t.nameEnd, t.end-1, " ")
	}
	l.writeTicket(p)
	l.rest = append(l.rest, `=""`...)
	if verbatim {
		l.replace(t.end, end, "")
	}
	return end
}

// rawEnd returns where the end tag of a raw element starts.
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

func (l *lifter) comment(start int) int {
	const worthLifting = 24
	s := l.page
	for at := indexFrom(s, start, '>'); at < len(s); at = indexFrom(s, at+1, '>') {
		text, closed := strings.CutSuffix(s[start:at], "--")
		if closed && len(text) >= worthLifting {
			l.replace(start, at-len("--"), "")
			l.writeTicket(part{text: html.UnescapeString(withPlainLineEnds(text))})
		}
		if closed || text == "" || text == "-" || strings.HasSuffix(text, "--!") {
			return at + 1
		}
	}
	return len(s)
}

func withPlainLineEnds(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// indexFrom returns the position of the next c, or else the end.
func indexFrom(s string, from int, c byte) int {
	if i := strings.IndexByte(s[from:], c); i >= 0 {
		return from + i
	}
	return len(s)
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
