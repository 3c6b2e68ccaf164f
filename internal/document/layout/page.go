// Package layout finds headings, paragraphs and tables in text that has only positions, as in a PDF, a scan or
// a report in fixed-width type. Lengths are in points, from the top left; most thresholds are in ems of the text.
//
// A page is read in four steps. Glyphs become words (word.go). Rules that close into cells give framed tables
// (frame.go). The other words form lines, among which aligned gaps give open tables (region.go, columns.go,
// header.go, rows.go, wrap.go), and what is left is prose (prose.go). Last, tables are joined across pages (document.go).
package layout

import (
	"cmp"
	"slices"
)

// Page is what is drawn on one page, turned so that most of its text is upright.
type Page struct {
	Number int
	Height float64
	// Glyphs are in the order of drawing, which often tells what belongs to one cell.
	Glyphs []Glyph
	// Rules are lines and thin bars, and Shades filled areas.
	Rules  []Box
	Shades []Shade
	// Scanned says that the glyphs come from OCR, which can miss text outright.
	Scanned bool
	// Doubt is why any table on the page may be misread.
	Doubt string
}

// Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom float64 }

// Shade is a filled rectangle.
type Shade struct {
	Box
	Colour uint32
}

// Gap is what parts a glyph from the one drawn before it.
type Gap uint8

// The gaps.
const (
	NoGap   Gap = iota
	Spaced      // a space character
	Skipped     // a move, with no character
)

// Glyph is a character, or a whole word where nothing finer is known.
type Glyph struct {
	Text              string
	Left, Right, Base float64
	Size              float64
	After             Gap
	Bold              bool
	// Turned says that it runs up or down the page. Base is then where its middle is.
	Turned bool
	// Unsure says that OCR may have misread it, or that its font does not say what it is.
	Unsure bool
}

// rule is a horizontal or vertical line: at is its place, from and to its ends.
type rule struct{ at, from, to float64 }

// snap is how far apart two lines may be and still be one, as the two strokes of a double border are.
const snap = 3.0

func (r rule) covers(position float64) bool { return r.from-snap <= position && position <= r.to+snap }

func (r rule) overlap(from, to float64) float64 { return min(r.to, to) - max(r.from, from) }

func splitRules(boxes []Box) (across, down []rule) {
	for _, b := range boxes {
		// A dot may be part of a dotted line that runs either way.
		width, height := b.Right-b.Left, b.Bottom-b.Top
		if width >= height || height < snap {
			across = append(across, rule{(b.Top + b.Bottom) / 2, b.Left, b.Right})
		}
		if height > width || width < snap {
			down = append(down, rule{(b.Left + b.Right) / 2, b.Top, b.Bottom})
		}
	}
	return joinRules(across), joinRules(down)
}

// joinRules makes whole lines of the pieces that they are drawn in, and returns them in order.
func joinRules(pieces []rule) []rule {
	slices.SortFunc(pieces, func(a, b rule) int { return cmp.Compare(a.at, b.at) })
	var whole []rule
	for len(pieces) > 0 {
		n := 1
		for n < len(pieces) && pieces[n].at-pieces[0].at <= snap {
			n++
		}
		group, at := pieces[:n], pieces[n/2].at
		slices.SortFunc(group, func(a, b rule) int { return cmp.Compare(a.from, b.from) })
		for i, piece := range group {
			if last := len(whole) - 1; i > 0 && piece.from <= whole[last].to+snap {
				whole[last].to = max(whole[last].to, piece.to)
			} else {
				whole = append(whole, rule{at, piece.from, piece.to})
			}
		}
		pieces = pieces[n:]
	}
	return slices.DeleteFunc(whole, func(r rule) bool { return r.to-r.from < 2*snap })
}

// shadeEdges returns the horizontal lines where the background changes colour.
func shadeEdges(shades []Shade) []rule {
	const mostShades = 3000 // more is a map or a chart
	if len(shades) > mostShades {
		return nil
	}
	colourAt := func(x, y float64) uint32 {
		for _, s := range slices.Backward(shades) {
			if s.Top <= y && y <= s.Bottom && s.Left <= x && x <= s.Right {
				return s.Colour
			}
		}
		return 0xFFFFFF
	}
	var edges []rule
	for _, s := range shades {
		for _, y := range [2]float64{s.Top, s.Bottom} {
			if x := (s.Left + s.Right) / 2; colourAt(x, y-1) != colourAt(x, y+1) {
				edges = append(edges, rule{y, s.Left, s.Right})
			}
		}
	}
	return joinRules(edges)
}

// between returns the rules, of some that are in order, that lie from one place to another.
func between(rules []rule, from, to float64) []rule {
	search := func(at float64) int {
		i, _ := slices.BinarySearchFunc(rules, at, func(r rule, at float64) int { return cmp.Compare(r.at, at) })
		return i
	}
	start := search(from)
	return rules[start:max(start, search(to))]
}

// Median returns the middle one of some values, and 0 for none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func count[T any](items []T, fits func(T) bool) int {
	n := 0
	for _, item := range items {
		if fits(item) {
			n++
		}
	}
	return n
}
