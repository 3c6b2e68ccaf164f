package layout

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/tree"
)

// word is glyphs with no gap between them.
type word struct {
	Glyph
	order int // of drawing
	// opens says that the word starts a run of text, and does not follow on from the word drawn before it.
	opens bool
}

func (w *word) middle() float64 { return w.Base - 0.3*w.Size }

func wordsOf(glyphs []Glyph, down []rule) []word {
	var words []word
	var text []byte
	finish := func() {
		if len(words) > 0 {
			words[len(words)-1].Text, text = string(text), text[:0]
		}
	}
	for i, g := range glyphs {
		opens := true
		if i > 0 {
			w := &words[len(words)-1]
			gap, rise := g.Left-w.Right, w.Base-g.Base
			level := math.Abs(rise) < 0.6*max(w.Size, g.Size) && g.Left > glyphs[i-1].Left-0.3*w.Size && !g.Turned && !w.Turned
			ruled := level && gap > 0.05*w.Size && slices.ContainsFunc(between(down, w.Right-0.6, g.Left+0.6), func(r rule) bool { return r.covers(w.middle()) })
			raised := level && g.Size < 0.85*w.Size && rise > 0.15*w.Size && gap < 0.3*w.Size
			switch {
			case g.Turned && w.Turned && math.Abs(g.Left-w.Left) < 0.3*g.Size && math.Abs(g.Base-glyphs[i-1].Base) < 1.5*g.Size:
				if g.After != NoGap {
					text = append(text, ' ')
				}
				text, w.Base = append(text, g.Text...), w.Base+(g.Base-glyphs[i-1].Base)/2
				continue
			case raised && !ruled:
				text, w.Right = append(text, tree.Raised(g.Text)...), max(w.Right, g.Right)
				continue
			case level && !ruled && (g.After == NoGap && gap < 0.35*w.Size || g.After == Skipped && -0.08*w.Size < gap && gap < 0.14*w.Size) && math.Abs(rise) < 0.35*w.Size && !isLeader(glyphs, i):
				text, w.Right, w.Unsure = append(text, g.Text...), max(w.Right, g.Right), w.Unsure || g.Unsure
				continue
			}
			opens = !level || ruled || gap > wideGap*w.Size || gap < -0.2*w.Size
		}
		finish()
		words, text = append(words, word{Glyph: g, order: len(words), opens: opens}), append(text, g.Text...)
	}
	finish()
	openAtMoves(words)
	return dropLeaders(words)
}

// openAtMoves starts a run at each narrow gap that leads to another cell. Where spaces are characters, any move
// without one does. Elsewhere it must be clearly wider than the page's spaces, and than its own line's if that is justified.
func openAtMoves(words []word) {
	gapAt := func(i int) float64 { return (words[i].Left - words[i-1].Right) / words[i].Size }
	var gaps, spaces []float64
	skipped := 0
	for i := 1; i < len(words); i++ {
		switch {
		case words[i].opens:
			continue
		case words[i].After == Spaced:
			spaces = append(spaces, gapAt(i))
		case gapAt(i) < 0.45:
			skipped++
		}
		gaps = append(gaps, gapAt(i))
	}
	slices.Sort(gaps)
	space := Median(spaces)
	for start, end := 0, 1; start < len(words); end++ {
		if end < len(words) && !words[end].opens {
			continue
		}
		narrowest := wideGap
		for i := start + 1; i < end; i++ {
			narrowest = min(narrowest, gapAt(i))
		}
		for i := start + 1; i < end; i++ {
			wide := gapAt(i) > max(0.45, 1.7*gaps[len(gaps)/4]) && (end-start < 5 || gapAt(i) > 1.6*narrowest)
			// A browser draws some of its spaces and only skips the others.
			spaceLike := gapAt(i) < min(space+0.08, 0.45) && outline.ShapeOf(words[i-1].Text) == outline.ShapeOf(words[i].Text)
			words[i].opens = words[i].After != Spaced && (wide || len(spaces) > skipped && gapAt(i) > 0.1 && !spaceLike)
		}
		start = end
	}
}

// wideGap is the least gap, in ems, that is no space between words. It is over one space of fixed-width type, and under two.
const wideGap = 0.9

// isLeader reports whether a row of dots starts at a glyph.
func isLeader(glyphs []Glyph, i int) bool {
	return i+3 < len(glyphs) && glyphs[i-1].Text != "." && !slices.ContainsFunc(glyphs[i:i+4], func(g Glyph) bool { return g.Text != "." })
}

// dropLeaders removes the rows of dots that lead the eye from a label to its figures.
func dropLeaders(words []word) []word {
	kept := words[:0]
	for i := 0; i < len(words); {
		end, dots := i, 0
		for ; end < len(words) && strings.Trim(words[end].Text, ".…") == "" && (end == i || !words[end].opens); end++ {
			dots += utf8.RuneCountInString(words[end].Text)
		}
		if dots < 4 {
			end = max(end, i+1)
			kept = append(kept, words[i:end]...)
		} else if end < len(words) {
			words[end].opens = true
		}
		i = end
	}
	return kept
}
