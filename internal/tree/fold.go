package tree

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// A replay reads a small part of a page, so the rest need not be parsed. An element whose content shows none of the
// recipe's cues is folded: it has one child that holds the content's source. This package's functions open a fold
// when they come to it, so they answer as on the whole page; only Skim passes folds by. Code that follows a node's
// pointers itself needs Unfold first.

// foldNode is the type of a fold, which the parser never makes.
const foldNode = html.ErrorNode

// Cues are what a recipe searches a whole page for. No fold hides one.
type Cues struct {
	Elements []Cue
	// Labels are folded as by Fold.
	Labels []string
}

// Cue stands for the elements with a tag, or else for those with an attribute that holds a text.
type Cue struct{ Tag, Key, Text string }

// Match reports whether the cue stands for an element.
func (c *Cue) Match(n *html.Node) bool { return c.matches(n.Data, n.Attr) }

func (c *Cue) matches(tag string, attributes []html.Attribute) bool {
	for i := range attributes {
		if a := &attributes[i]; a.Key == c.Key && strings.Contains(a.Val, c.Text) {
			return true
		}
	}
	return tag == c.Tag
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
				var follows bool
				if rest, follows = strings.CutPrefix(rest, string(r)); !follows {
					return false
				}
			}
		}
		return rest != label
	})
}

// IsFolded reports whether some of the page may be in folds.
func (d *Doc) IsFolded() bool { return d.cues != nil }

// Unfold parses all that was left in folds.
func (d *Doc) Unfold() { d.KeepFoldsFor(nil) }

// KeepFoldsFor unfolds the page unless it was folded for these cues.
func (d *Doc) KeepFoldsFor(cues *Cues) {
	if d.cues != nil && d.cues != cues {
		d.cues = nil
		Unfold(d.Root)
	}
}

// Unfold parses the folds at and below n.
func Unfold(n *html.Node) { Walk(n, func(*html.Node) bool { return true }) }

// Skim is Walk without what is folded.
func Skim(n *html.Node, visit func(*html.Node) bool) {
	if visit(n) && !isFolded(n) {
		for c := n.FirstChild; c != nil; c = c.NextSibling {
			Skim(c, visit)
		}
	}
}

func isFolded(n *html.Node) bool { return n.FirstChild != nil && n.FirstChild.Type == foldNode }

// opened returns n with its real children.
func opened(n *html.Node) *html.Node {
	if isFolded(n) {
		open(n)
	}
	return n
}

func open(n *html.Node) {
	fold := n.FirstChild
	n.RemoveChild(fold)
	// Only too deep a page is refused, and a fold is shallow.
	root, _ := parseMarkup([]byte("<div>"+fold.Data), nil)
	adopt(n, root.FirstChild.LastChild.FirstChild) // html, body, div
}
