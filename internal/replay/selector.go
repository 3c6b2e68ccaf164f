package replay

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// selector is compiled CSS.
type selector struct {
	css cascadia.Matcher
	// cue stands for every match, or with isAbove for one of each match's ancestors. It is nil where there is none.
	cue     *tree.Cue
	isAbove bool
	// isPlain says that the selector looks at no element's content.
	isPlain bool
}

// compileCSS returns nil for no CSS.
func compileCSS(css string) (*selector, error) {
	if css == "" {
		return nil, nil
	}
	group, err := cascadia.ParseGroup(css)
	if err != nil {
		return nil, fmt.Errorf("selector %q: %w", css, err)
	}
	if len(group) > 1 {
		return &selector{css: group}, nil
	}
	s := &selector{css: group[0]}
	s.findCue(css)
	return s, nil
}

// plainPart is one part of the selectors that the learner writes.
var plainPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:([\w-]+)|\.([\w-]+)|#([\w-]+)|\[([\w-]+)(?:[*^$~|]?="([^"\\]*)")?\]| *([>+~]) *| +|` +
		`\*|:(?:nth|first|last|only)-[a-z-]+(?:\([\dn+ -]*\))?|:not\([\w.#-]+\))`)
})

// findCue takes the last class, id or attribute on the way down to a match, or else the match's tag.
func (s *selector) findCue(css string) {
	var above, own *tree.Cue
	for css != "" {
		part := plainPart().FindStringSubmatch(css)
		if part == nil {
			return
		}
		css = css[len(part[0]):]
		switch tag, class, id, key, combinator := part[1], part[2], part[3], part[4], part[6]; {
		case tag != "":
			own = &tree.Cue{Tag: strings.ToLower(tag)}
		case class != "":
			own = &tree.Cue{Key: "class", Text: class, IsWord: true}
		case id != "":
			own = &tree.Cue{Key: "id", Text: id, IsWord: true}
		case key != "":
			own = &tree.Cue{Key: strings.ToLower(key), Text: part[5]}
		case combinator == "+" || combinator == "~":
			own = nil
		case combinator == ">" || part[0][0] == ' ':
			if own != nil && own.Key != "" {
				above = own
			}
			own = nil
		}
	}
	s.isPlain, s.isAbove = true, above != nil && (own == nil || own.Key == "" && own.Tag != "h1")
	if s.cue = cmp.Or(own, above); s.isAbove {
		s.cue = above
	}
}

// Match asks the cue first, which is much quicker to say no.
func (s *selector) Match(n *html.Node) bool {
	return (s.cue == nil || s.isAbove || s.cue.Match(n)) && s.css.Match(n)
}

// reveal opens the folds below n where they may hide a match.
func (s *selector) reveal(doc *tree.Doc, n *html.Node) {
	if s.isAbove && doc.IsFolded() && s.cue.Match(n) {
		tree.Unfold(n)
	}
}

// each is Select. In a search of the whole page it passes folds by, since the selector's cue has been kept out of them.
func (s *selector) each(doc *tree.Doc, within Scope, visit func(*html.Node) bool) bool {
	if within.First != doc.Root || !doc.IsFolded() {
		return Select(within, s, visit)
	}
	goesOn := true
	tree.Skim(doc.Root, func(n *html.Node) bool {
		if !goesOn || n.Type != html.ElementNode || n.DataAtom == atom.Svg {
			return n == doc.Root
		}
		s.reveal(doc, n)
		goesOn = !s.Match(n) || visit(n)
		return goesOn && !tree.IsCode(n)
	})
	return goesOn
}
