package tree

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// Cues are what a recipe searches a whole page for. No fold hides one.
type Cues struct {
	Elements []Cue
	// Labels are folded as by Fold.
	Labels []string
}

// Cue stands for the elements with a tag, or else for those with an attribute that holds a text.
type Cue struct {
	Tag, Key, Text string
	// IsWord says that white space sets the text off, as it does a class.
	IsWord bool
	// IsShallow says that the element with the tag is needed, but that its content may be folded.
	IsShallow bool
}

// HeadlineCues stand for the parts in which a page says what it is about.
func HeadlineCues() []Cue { return []Cue{{Tag: "h1"}, {Tag: "main", IsShallow: true}} }

// Match reports whether the cue stands for an element.
func (c *Cue) Match(n *html.Node) bool {
	for i := range n.Attr {
		if a := &n.Attr[i]; a.Key == c.Key && c.isIn(a.Val) {
			return true
		}
	}
	return n.Data == c.Tag
}

func (c *Cue) isIn(value string) bool {
	for from := 0; ; from++ {
		at := strings.Index(value[from:], c.Text)
		if at < 0 || !c.IsWord {
			return at >= 0
		}
		from += at
		if end := from + len(c.Text); (from == 0 || value[from-1] <= ' ') && (end == len(value) || value[end] <= ' ') {
			return true
		}
	}
}

// forTag returns a cue that stands for a tag, or nil.
func (c *Cues) forTag(name string) (found *Cue) {
	for i := range c.Elements {
		if cue := &c.Elements[i]; cue.Tag == name && (found == nil || found.IsShallow) {
			found = cue
		}
	}
	return found
}

func (c *Cues) hasTag(name string) bool { return c.forTag(name) != nil }

// mayBeIn reports whether an attribute, as it is written, may be that of a cue.
func (c *Cues) mayBeIn(key, source string) bool {
	for i := range c.Elements {
		if cue := &c.Elements[i]; cue.Key == key {
			if value, known := decodeValue(source); !known || cue.isIn(value) {
				return true
			}
		}
	}
	return false
}

// mayStartLabel is MayStartLabel for a text as it is written.
func (c *Cues) mayStartLabel(source string) bool {
	// What stands before a reference rules out most texts, and spares decoding them.
	if plain, _, found := strings.Cut(source, "&"); found && (MayStartLabel(plain, c.Labels) || !strings.ContainsFunc(plain, func(r rune) bool { return foldRune(r) >= 0 })) {
		source = html.UnescapeString(source)
	}
	return MayStartLabel(source, c.Labels)
}

// MayStartLabel reports whether a text, up to any colon, is one of the folded labels or the start of one.
func MayStartLabel(text string, labels []string) bool {
	start := 0
	for start < len(text) && text[start] <= ' ' {
		start++
	}
	return start < len(text) && slices.ContainsFunc(labels, func(label string) bool {
		rest := label
		for _, r := range text[start:] {
			if r == ':' || r == '：' {
				break
			}
			if r = foldRune(r); r >= 0 {
				next, width := utf8.DecodeRuneInString(rest)
				if next != r {
					return false
				}
				rest = rest[width:]
			}
		}
		return rest != label
	})
}
