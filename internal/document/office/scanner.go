package office

import (
	"bytes"
	"errors"
	"io"
	"strconv"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
)

// scanner walks the tags of a large XML part. It rests on the HTML tokenizer, which allocates nothing and is several
// times faster than encoding/xml. Names come in lower case and without their prefix.
type scanner struct {
	tokens *html.Tokenizer
	name   []byte
	// opens and closes are both true on an empty element.
	opens, closes bool
	hasAttributes bool
	depth         int
	err           error
}

func newScanner(r io.Reader) *scanner {
	tokens := html.NewTokenizer(r)
	tokens.AllowCDATA(true)
	return &scanner{tokens: tokens}
}

// next moves to the next tag. Text on the way is appended to text, unless that is nil.
func (s *scanner) next(text *[]byte) bool {
	for {
		switch kind := s.tokens.Next(); kind {
		case html.ErrorToken:
			if s.err = s.tokens.Err(); errors.Is(s.err, io.EOF) {
				s.err = nil
				if s.depth != 0 {
					s.err = io.ErrUnexpectedEOF
				}
			}
			return false
		case html.TextToken:
			if text != nil {
				*text = append(*text, s.tokens.Text()...)
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			s.tokens.NextIsNotRawText()
			s.name, s.hasAttributes = s.tokens.TagName()
			s.name = withoutPrefix(s.name)
			s.opens, s.closes = kind != html.EndTagToken, kind != html.StartTagToken
			if !s.closes {
				s.depth++
			} else if !s.opens {
				s.depth--
			}
			return true
		}
	}
}

func withoutPrefix(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

// inside moves to the next tag within the element that opened at the given depth, and reports false at its end.
func (s *scanner) inside(depth int) bool { return s.depth >= depth && s.next(nil) && s.depth >= depth }

// level returns what inside needs to walk the element that has just opened.
func (s *scanner) level() int {
	if s.closes {
		return s.depth + 1
	}
	return s.depth
}

func (s *scanner) skip() {
	for level := s.level(); s.inside(level); {
	}
}

// appendText appends the text of an element that has just opened, and has no children.
func (s *scanner) appendText(text []byte) []byte {
	if !s.closes {
		s.next(&text)
	}
	return text
}

// appendRun is appendText for a run of text, which may be set as a superscript.
func (s *scanner) appendRun(text []byte, raised bool) []byte {
	if raised {
		return append(text, tree.Raised(string(s.appendText(nil)))...)
	}
	return s.appendText(text)
}

// attributes yields the tag's attributes, once. Their bytes are valid until the next tag.
func (s *scanner) attributes(yield func(name, value []byte) bool) {
	for s.hasAttributes {
		var name, value []byte
		name, value, s.hasAttributes = s.tokens.TagAttr()
		if !yield(withoutPrefix(name), value) {
			return
		}
	}
}

func (s *scanner) attribute(wanted string) string {
	for name, value := range s.attributes {
		if string(name) == wanted {
			return string(value)
		}
	}
	return ""
}

// atoi reads a count or an index. A damaged one is 0.
func atoi(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil || n < 0 {
		return 0
	}
	return n
}
