package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/tree"
)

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
				p.words[w].Text += tree.Raised(mark.text())
			} else {
				p.words[0].Text = tree.Raised(mark.text()) + p.words[0].Text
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
