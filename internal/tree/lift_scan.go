package tree

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// scan lifts the page's parts, and passes the folds by.
func (l *lifter) scan(folds []fold) bool {
	s := l.page
	var t tag
	for at := 0; at < len(s); {
		if s[at] != '<' {
			at = indexFrom(s, at, '<')
		}
		if at+2 >= len(s) {
			break
		}
		switch kindAt(s, at) {
		case startTag:
			if at = l.startTag(at, &t); len(folds) > 0 && folds[0].start == at {
				l.liftFold(&folds[0])
				at, folds = folds[0].end, folds[1:]
			}
		case endTag:
			if t.readEnd(s, at); l.drawings > 0 && (t.name == "svg" || t.name == "math") {
				l.drawings--
			}
			at = t.end
		case comment:
			at = l.comment(at)
		case declaration:
			at = declarationEnd(s, at)
		case plainText:
			at++
		}
		if at == giveUp {
			return false
		}
	}
	l.replace(len(s), len(s), "")
	return true
}

// startTag returns where the markup goes on.
func (l *lifter) startTag(start int, t *tag) int {
	t.readName(l.page, start+1)
	attributes := l.readAttributes(t)
	switch t.name {
	case "script", "style", "noscript", "iframe", "noembed", "noframes":
		return l.rawElement(start, t, attributes, true)
	case "title", "textarea", "xmp":
		return l.rawElement(start, t, attributes, false)
	case "plaintext":
		return giveUp
	case "svg", "math":
		if !t.selfClosing {
			l.drawings++
		}
	case "html", "body", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u":
		// The parser merges or compares the attributes of these.
	default:
		if attributes == nil || l.drawings > 0 && slices.ContainsFunc(attributes, mayBeRespelt) || t.name == "input" && slices.ContainsFunc(attributes, isHiddenType) {
			break
		}
		l.replace(t.nameEnd, t.end-1, " ")
		if l.writeTicket(part{attributes: attributes}); t.selfClosing {
			l.rest = append(l.rest, '/')
		}
	}
	return t.end
}

// readAttributes returns nil where there are none, or where they are so unusual that all are left to the parser.
func (l *lifter) readAttributes(t *tag) []html.Attribute {
	const mostAttributes, attributesAtOnce = 24, 128
	count, usual := 0, true
	for key, value := t.readAttribute(l.page); key != ""; key, value = t.readAttribute(l.page) {
		if count == 0 && len(l.room) < mostAttributes {
			l.room = make([]html.Attribute, min(attributesAtOnce, mostAttributes+len(l.page)/256))
		}
		value, known := decodeValue(value)
		usual = usual && known && count < mostAttributes && isASCII(key)
		for i := 0; usual && i < count; i++ {
			usual = l.room[i].Key != key
		}
		if usual {
			l.room[count] = html.Attribute{Key: key, Val: value}
			count++
		}
	}
	if !usual || count == 0 || t.name == "" {
		return nil
	}
	attributes := l.room[:count:count]
	l.room = l.room[count:]
	return attributes
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// isHiddenType marks the inputs that may stand between a table's rows.
func isHiddenType(a html.Attribute) bool {
	return a.Key == "type" && strings.EqualFold(a.Val, "hidden")
}

// rawElement passes an element whose content is text, and lifts that if it is to stay as it is.
func (l *lifter) rawElement(start int, t *tag, attributes []html.Attribute, verbatim bool) int {
	if t.end == len(l.page) {
		return t.end
	}
	end := rawEnd(l.page, start, t)
	content := l.page[t.end:end]
	if l.drawings > 0 && !strings.Contains(content, "<") {
		return end // it is text either way
	}
	p := part{attributes: attributes, raw: true}
	if verbatim {
		p.text = withPlainLineEnds(content)
	}
	l.pending++
	if attributes == nil {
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

func (l *lifter) comment(start int) int {
	const worthLifting = 24
	end, text := commentEnd(l.page, start)
	if len(text) >= worthLifting {
		l.replace(start+len("<!--"), end-len("-->"), "")
		l.writeTicket(part{text: html.UnescapeString(withPlainLineEnds(text))})
	}
	return end
}
