package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/document/outline"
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
				text, w.Right = append(text, outline.Raised(g.Text)...), max(w.Right, g.Right)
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

// phrase is words on one line with no more than a space between them.
type phrase struct {
	words       []word
	left, right float64
}

func phraseOf(words []word) phrase {
	p := phrase{words: words, left: words[0].Left}
	for _, w := range words {
		p.right = max(p.right, w.Right)
	}
	return p
}

func (p phrase) centre() float64 { return (p.left + p.right) / 2 }

func (p phrase) text() string {
	if len(p.words) == 1 {
		return p.words[0].Text
	}
	var text strings.Builder
	for i := range p.words {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(p.words[i].Text)
	}
	return text.String()
}

func (p phrase) bold() bool { return p.words[0].Bold && p.words[len(p.words)-1].Bold }

// runsOf groups words as they were drawn, so that text which overflows its cell is not shuffled with its neighbour's.
func runsOf(words []word) []phrase {
	var runs []phrase
	for start, i := 0, 1; start < len(words); i++ {
		if i == len(words) || words[i].opens || words[i].order != words[i-1].order+1 {
			runs, start = append(runs, phraseOf(words[start:i:i])), i
		}
	}
	return runs
}

// line is the phrases on one baseline, from left to right.
type line struct {
	phrases    []phrase
	base, size float64
}

func (l line) left() float64   { return l.phrases[0].left }
func (l line) right() float64  { return l.phrases[len(l.phrases)-1].right }
func (l line) middle() float64 { return l.base - 0.3*l.size }
func (l line) split() bool     { return len(l.phrases) > 1 }
func (l line) bold() bool      { return count(l.phrases, phrase.bold) == len(l.phrases) }

func (l line) text() string {
	parts := make([]string, len(l.phrases))
	for i, p := range l.phrases {
		parts[i] = p.text()
	}
	return strings.Join(parts, " ")
}

func linesOf(runs []phrase) []line {
	runs = slices.Clone(runs)
	slices.SortStableFunc(runs, func(a, b phrase) int { return cmp.Compare(a.base(), b.base()) })
	var lines []line
	for len(runs) > 0 {
		n, size := 1, runs[0].size()
		for n < len(runs) && runs[n].base()-runs[0].base() < 0.35*min(size, runs[n].size()) {
			n++
		}
		l := line{base: runs[n/2].base(), size: runs[n/2].size()}
		slices.SortStableFunc(runs[:n], func(a, b phrase) int { return cmp.Compare(a.left, b.left) })
		for _, run := range runs[:n] {
			if last := len(l.phrases) - 1; last >= 0 && belongTogether(l.phrases[last], run) {
				l.phrases[last] = phraseOf(slices.Concat(l.phrases[last].words, run.words))
			} else {
				l.phrases = append(l.phrases, run)
			}
		}
		lines, runs = append(lines, l), runs[n:]
	}
	return lowerMarks(lines)
}

// lowerMarks puts raised marks, which were drawn apart from their text and so make a line of their own, back in their place.
func lowerMarks(lines []line) []line {
	for i := len(lines) - 2; i >= 0; i-- {
		marks, l := lines[i], &lines[i+1]
		if marks.size > 0.85*l.size || l.base-marks.base > 0.65*l.size || slices.ContainsFunc(marks.phrases, func(p phrase) bool { return len(p.text()) > 4 }) {
			continue
		}
		for _, mark := range marks.phrases {
			p := &l.phrases[max(0, count(l.phrases, func(p phrase) bool { return p.left < mark.left })-1)]
			p.words = slices.Clone(p.words)
			if w := count(p.words, func(w word) bool { return w.Left < mark.left }) - 1; w >= 0 {
				p.words[w].Text += outline.Raised(mark.text())
			} else {
				p.words[0].Text = outline.Raised(mark.text()) + p.words[0].Text
			}
		}
		lines = slices.Delete(lines, i, i+1)
	}
	return lines
}

// base and size go by the last word, since the first may be a footnote's raised mark.
func (p phrase) base() float64 { return p.words[len(p.words)-1].Base }
func (p phrase) size() float64 { return p.words[len(p.words)-1].Size }

// belongTogether reports a currency sign and its amount, a bullet and its item, or a figure and its closing sign.
func belongTogether(a, b phrase) bool {
	if len(b.words) == 1 && (b.words[0].Text == "%" || b.words[0].Text == ")") && b.left-a.right < b.size() && strings.ContainsAny(a.text(), "0123456789") {
		return true
	}
	mark, size := utf8.DecodeRuneInString(a.words[0].Text)
	if len(a.words) > 1 || size < len(a.words[0].Text) {
		return false
	}
	return unicode.Is(unicode.Sc, mark) && strings.IndexAny(b.words[0].Text, "0123456789(-–—") == 0 || isBullet(mark) && b.left-a.right < 3*b.size() && len(b.words) > 1
}

func isBullet(r rune) bool { return strings.ContainsRune("•◦▪■●❖➢·", r) }

// cellText joins the lines of a cell, whose ends say only how wide its column is.
func cellText(lines []string) string {
	var text strings.Builder
	for i, part := range lines {
		if i > 0 && !endsInHyphen(lines[i-1]) {
			text.WriteByte(' ')
		}
		text.WriteString(part)
	}
	return text.String()
}

func endsInHyphen(text string) bool {
	return len(text) > 1 && text[len(text)-1] == '-' && text[len(text)-2] != ' '
}
