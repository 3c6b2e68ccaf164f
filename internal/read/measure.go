package read

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// length measures text in Latin letters' worth, so that one threshold suits every script: a Chinese, Japanese or
// Korean character says as much as three letters. Spaces do not count.
func length(text string) int {
	total := 0
	for _, r := range text {
		switch {
		case r <= ' ':
		case r < utf8.RuneSelf:
			total++
		case r >= 0x2e80 && r <= 0xd7af:
			total += 3
		case !unicode.IsSpace(r):
			total++
		}
	}
	return total
}

// size is how much an element shows.
type size struct {
	text   int // the length of its text
	linked int // the part of that in links
	links  int
	prose  int // the unlinked part that stands in runs as long as a sentence or two
}

func (s size) mostlyLinks() bool { return 2*s.linked > s.text }

// proseRun is the shortest run of unlinked text in one block that counts as prose.
const proseRun = 70

// sizes has the size of each element that shows text or links.
type sizes map[*html.Node]size

func measure(root *html.Node) sizes {
	all := sizes{}
	all.add(root)
	return all
}

// add measures n, and also returns the unlinked text that n adds to its parent's run.
func (all sizes) add(n *html.Node) (total size, run int) {
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		switch {
		case child.Type == html.TextNode:
			own := length(child.Data)
			total.text += own
			run += own
		case child.Type == html.ElementNode && (child.DataAtom == atom.Body || shows(child)):
			part, partRun := all.add(child)
			total = size{total.text + part.text, total.linked + part.linked, total.links + part.links, total.prose + part.prose}
			run += partRun
		}
	}
	switch {
	case n.DataAtom == atom.A && tree.Attr(n, "href") != "":
		total, run = size{text: total.text, linked: total.text, links: 1}, 0
	case tree.IsBlock(n):
		if run >= proseRun {
			total.prose += run
		}
		run = 0
	}
	if total != (size{}) {
		all[n] = total
	}
	return total, run
}

// hasNameWord reports whether one of the words in an element's id and classes is wanted. They are given in lower
// case, split at punctuation and at capitals.
func hasNameWord(n *html.Node, wanted func(word string) bool) bool {
	for _, a := range n.Attr {
		if a.Key != "class" && a.Key != "id" {
			continue
		}
		for name := range strings.FieldsSeq(a.Val) {
			if !describesTopic(name) && hasWord(name, wanted) {
				return true
			}
		}
	}
	return false
}

// describesTopic tells the classes that say what an element is about or has, rather than what it is.
func describesTopic(class string) bool {
	first, _, cut := strings.Cut(class, "-")
	switch first {
	case "tag", "category", "has", "no", "with", "is", "format", "type":
		return cut
	}
	return false
}

func hasWord(name string, wanted func(string) bool) bool {
	isLower := func(c byte) bool { return 'a' <= c && c <= 'z' }
	isUpper := func(c byte) bool { return 'A' <= c && c <= 'Z' }
	start := 0
	for i := 0; i <= len(name); i++ {
		letter := i < len(name) && (isLower(name[i]) || isUpper(name[i]))
		if letter && (i == 0 || !isUpper(name[i]) || !isLower(name[i-1])) {
			continue
		}
		if i > start && wanted(strings.ToLower(name[start:i])) {
			return true
		}
		if start = i; !letter {
			start++
		}
	}
	return false
}
