package tree

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// fold is content that need not be parsed.
type fold struct {
	start, end int
	// holder is the tag of the element around it.
	holder atom.Atom
	role   role
	// triesTable and triesForm say that the content depends on whether a table, or a form, can start in its place.
	triesTable, triesForm bool
}

// folder finds the content that can be folded: that which shows no cue, parses alike wherever its holder stands, and
// leaves the parser as it found it.
type folder struct {
	nesting
	cues *Cues
	// seeksImplied says that a cue is a tag which the parser adds to tables by itself.
	seeksImplied bool
	// doctype is the page's, if it comes before all else. Only until then is atStart set.
	doctype string
	atStart bool
}

// find returns the page's folds, in order.
func (f *folder) find(s string, cues *Cues) []fold {
	f.reset()
	f.cues, f.seeksImplied, f.atStart = cues, cues.hasTag("tbody") || cues.hasTag("tr") || cues.hasTag("colgroup"), true
	var t tag
	for at := 0; at+2 < len(s); {
		if s[at] != '<' {
			if at = f.text(s, at, at); at == giveUp {
				return nil
			}
			continue
		}
		switch kindAt(s, at) {
		case startTag:
			at, f.atStart = f.startTag(s, at, &t), false
		case endTag:
			t.readEnd(s, at)
			// These two make an element where there is none to close.
			if (t.name == "p" || t.name == "br") && cues.hasTag(t.name) {
				f.keep()
			}
			f.leave(&t, at)
			at, f.atStart = t.end, false
		case comment:
			at, _ = commentEnd(s, at)
		case declaration:
			at = f.declaration(s, at)
		case plainText:
			at = f.text(s, at, at+1)
		}
		if at == giveUp {
			return nil
		}
	}
	return f.folds
}

func (f *folder) declaration(s string, start int) int {
	const doctype, longest = "<!doctype", 512 // each fold is parsed after it
	end := declarationEnd(s, start)
	if f.atStart && end > start+len(doctype) && strings.EqualFold(s[start:start+len(doctype)], doctype) {
		if f.doctype, f.atStart = s[start:end], false; end-start > longest {
			return giveUp
		}
	}
	if f.top().role&drawing != 0 {
		f.abandon() // it may be character data
	}
	return end
}

// text passes the text that starts at start, and ends at the first "<" from on.
func (f *folder) text(s string, start, from int) int {
	at := skipSpace(s, from)
	if from == start && at < len(s) && s[at] == '<' {
		return at
	}
	end := indexFrom(s, at, '<')
	if f.atStart && at < len(s) && s[at] == '&' {
		return giveUp // it may stand for white space, after which a doctype still counts
	}
	f.atStart = false
	if f.top().role&scaffold != 0 {
		f.abandon()
	} else if f.cues.Labels != nil && !f.isKept() && f.cues.mayStartLabel(s[start:end]) {
		f.keep()
	}
	return end
}

// startTag returns where the markup goes on.
func (f *folder) startTag(s string, start int, t *tag) int {
	t.readName(s, start+1)
	byTag := f.cues.forTag(t.name)
	isCue := byTag != nil && !byTag.IsShallow
	if byTag != nil && !isCue {
		f.keep()
	}
	for key, value := t.readAttribute(s); key != ""; key, value = t.readAttribute(s) {
		isCue = isCue || f.cues.mayBeIn(key, value)
	}
	// Whether a frameset replaces the body depends on the text before it.
	if t.name == "frameset" || t.name == "plaintext" {
		return giveUp
	}
	r := roleOf(t.name)
	// The tokenizer takes a value's last "/" for the tag's own where the attribute is a repeat.
	if s[t.end-2] == '/' && !t.selfClosing && (r|f.top().role)&drawing != 0 {
		r |= irregular
		f.abandon()
	}
	if r&raw == 0 || t.end == len(s) {
		f.enter(t, r, start, isCue || f.seeksImplied && r&tablePart != 0)
		return t.end
	}
	end := rawEnd(s, start, t)
	if f.top().role&drawing != 0 && (t.selfClosing || t.name != "title" && t.name != "style" || strings.Contains(s[t.end:end], "<")) {
		f.abandon() // in a drawing no content is raw
	}
	f.enter(t, r, start, isCue)
	if t.name != "script" && t.name != "style" && f.cues.Labels != nil && f.cues.mayStartLabel(s[t.end:end]) {
		f.keep()
	}
	if end == len(s) {
		return end
	}
	t.readEnd(s, end)
	return t.end
}
