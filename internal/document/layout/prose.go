package layout

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/document/outline"
)

// proseColumns parts lines that are set in two columns into what comes above, left, right and below.
// It returns nil for lines that are not. More columns are found by parting again.
func proseColumns(lines []line) [][]line {
	const leastLines = 4
	var gutter float64
	var start, end, most int
	tried := map[int]bool{}
	for _, l := range lines {
		for _, p := range l.phrases {
			x := p.left - 0.5*l.size
			if len(p.words) < 4 || tried[int(x/2)] {
				continue
			}
			tried[int(x/2)] = true
			for from := 0; from < len(lines); from++ {
				to := from
				for to < len(lines) && !slices.ContainsFunc(lines[to].phrases, func(q phrase) bool { return q.left < x && q.right > x }) {
					to++
				}
				if to-from >= leastLines {
					if score := proseOnBothSides(lines[from:to], x); score > most && score >= leastLines {
						gutter, start, end, most = x, from, to, score
					}
				}
				from = to
			}
		}
	}
	if most == 0 {
		return nil
	}
	// A table above or below may leave the gutter free too, so the columns reach only as far as their running text.
	running := func(l line) bool {
		return slices.ContainsFunc(l.phrases, func(p phrase) bool { return len(p.words) >= 4 && p.right-p.left > 14*p.size() })
	}
	apart := func(i int) bool { return lines[i].base-lines[i-1].base > 1.6*lines[i].size }
	if first := slices.IndexFunc(lines[start:end], running); first >= 0 {
		last := end - 1
		for first += start; !running(lines[last]); last-- {
		}
		for ; first > start && !apart(first); first-- {
		}
		for ; last+1 < end && !apart(last+1); last++ {
		}
		start, end = first, last+1
	}
	var left, right []phrase
	for _, l := range lines[start:end] {
		n := count(l.phrases, func(p phrase) bool { return p.left < gutter })
		left, right = append(left, l.phrases[:n]...), append(right, l.phrases[n:]...)
	}
	if len(left) == 0 || len(right) == 0 {
		return nil
	}
	return [][]line{lines[:start], linesOf(left), linesOf(right), lines[end:]}
}

// proseOnBothSides counts, on the side of a gutter that has fewer, the lines of running text next to it.
func proseOnBothSides(lines []line, gutter float64) int {
	var sides [2][]phrase
	narrow := 0
	for _, l := range lines {
		n := count(l.phrases, func(p phrase) bool { return p.left < gutter })
		if n > 0 {
			sides[0] = append(sides[0], l.phrases[n-1])
		}
		if n < len(l.phrases) {
			sides[1] = append(sides[1], l.phrases[n])
		}
		if n > 0 && n < len(l.phrases) && len(l.phrases) > 2 && len(l.phrases[0].words) < 3 && len(l.phrases[n].words) > 2 && len(l.phrases[n-1].words) > 2 {
			narrow++ // an id or a date beside long texts, as in a table
		}
	}
	if 6*narrow > len(lines) {
		return 0
	}
	least := math.MaxInt
	for _, side := range sides {
		widest := 0.0
		for _, p := range side {
			widest = max(widest, p.right-p.left)
		}
		full := func(p phrase) bool { return len(p.words) >= 4 && p.right-p.left > max(0.8*widest, 12*p.size()) }
		running := count(side, func(p phrase) bool { return full(p) && startsLower(p) })
		if 5*running < len(side) {
			return 0
		}
		least = min(least, count(side, full))
	}
	return least
}

// text is a heading or a paragraph.
type text struct {
	level, page int
	words       string
	first       line
	// passed says that the text does not stand between the open table and what may continue it.
	passed bool
}

// textsOf makes headings and paragraphs of lines, given the size of the document's ordinary text.
func textsOf(lines []line, bodySize float64, page int) []text {
	var pitches []float64
	right := 0.0
	for i, l := range lines {
		if right = max(right, l.right()); i > 0 {
			pitches = append(pitches, (l.base-lines[i-1].base)/l.size)
		}
	}
	leading := 1.3
	if len(pitches) > 2 {
		leading = min(max(Median(pitches), 1.1), 2.1)
	}
	var texts []text
	for start, i := 0, 1; start < len(lines); i++ {
		if i < len(lines) && !opensParagraph(lines[i-1], lines[i], leading, right) {
			continue
		}
		paragraph := lines[start:i]
		words := paragraphText(paragraph, right)
		texts, start = append(texts, text{level: headingLevel(paragraph, words, bodySize), page: page, words: words, first: paragraph[0]}), i
	}
	return texts
}

func opensParagraph(above, l line, leading, right float64) bool {
	first, _ := utf8.DecodeRuneInString(l.phrases[0].words[0].Text)
	return l.base-above.base > 1.2*leading*l.size || math.Abs(l.size-above.size) > 0.1*l.size || isBullet(first) ||
		l.bold() != above.bold() && !startsLower(l.phrases[0]) || outline.IsCaption(l.text()) && endsEarly(above, l, right) ||
		l.left() > above.left()+l.size && endsEarly(above, l, right) && strings.HasSuffix(above.text(), ".")
}

// endsEarly reports whether a line was ended by its writer: the next word would have fitted on it.
func endsEarly(l, next line, right float64) bool {
	w := next.phrases[0].words[0]
	return right-l.right() > w.Right-w.Left+2*l.size || right-l.left() < 20*l.size && !startsLower(next.phrases[0])
}

func paragraphText(lines []line, right float64) string {
	var words []byte
	for i, l := range lines {
		switch lower := startsLower(l.phrases[0]); {
		case i == 0:
		case endsInHyphen(lines[i-1].text()):
			if lower {
				words = words[:len(words)-1]
			}
		case !lower && (endsEarly(lines[i-1], l, right) || strings.HasSuffix(l.phrases[0].words[0].Text, ":") || l.split() && lines[i-1].split()):
			words = append(words, '\n')
		default:
			words = append(words, ' ')
		}
		words = append(words, l.text()...)
	}
	return string(words)
}

func headingLevel(lines []line, words string, bodySize float64) int {
	switch scale := lines[0].size / bodySize; {
	case len(lines) > 3 || len(words) > 250 || outline.ShapeOf(words) == outline.Blank:
		return 0
	case scale >= 1.6:
		return 1
	case scale >= 1.18:
		return 2
	case outline.IsCaption(words) && (lines[0].bold() || len(lines) < 3), count(lines, line.bold) == len(lines) && len(words) < 150 && !strings.HasSuffix(words, "."):
		return 3
	}
	return 0
}
