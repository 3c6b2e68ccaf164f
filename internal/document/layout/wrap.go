package layout

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/document/outline"
)

// wraps reports whether every text in the lower line could be the rest of the text above it: its first word had no room there.
func (g *grid) wraps(upper, lower gridLine) bool {
	shared := 0
	for c := range g.columns {
		if !upper.has(c) || !lower.has(c) {
			continue
		}
		a, b := upper.cells[c], lower.cells[c]
		room := g.columns[c].right - g.columns[c].left - (a.right - a.left)
		if c == 0 {
			room = min(room, g.columns[c].right-a.right+max(0, b.left-a.left))
		}
		if a.bold() != b.bold() || room > b.words[0].Right-b.left+0.5*b.size() && !startsLower(b) {
			return false
		}
		shared++
	}
	return shared > 0 && shared >= min(upper.filled(), lower.filled())
}

func startsLower(p phrase) bool { return len(p.words) > 0 && opensLower(p.words[0].Text) }

func opensLower(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(r)
}

// byWrapping settles evenly spaced lines. Those without values go up in a table whose cells are aligned at the top,
// and down in one aligned at the bottom.
func (f *rowFinder) byWrapping(t *table) {
	// Where nothing shows that any cell wraps, a line with gaps is a record with gaps.
	if !slices.Contains(f.seams, joined) && !slices.ContainsFunc(f.lines, func(l gridLine) bool { return !l.has(0) || slices.ContainsFunc(l.phrases, startsLower) }) {
		for i, l := range f.lines {
			if l.split() && !f.keyed[i] && (!f.hasValues() || f.fillsAllText(l)) {
				f.keyed[i] = true
			}
			if i > 0 && f.keyed[i] && f.keyed[i-1] {
				f.decide(i, parted)
			}
		}
	}
	up, down := f.alignmentVotes()
	for i := 1; i < len(f.lines); i++ {
		if upper := f.lines[i-1]; f.seams[i] == undecided && (!f.wraps(upper, f.lines[i]) && f.standsAlone(i)) {
			f.seams[i] = parted
		}
	}
	for start := 0; start < len(f.lines); start++ {
		if f.keyed[start] {
			continue
		}
		end := start
		for end < len(f.lines) && !f.keyed[end] {
			end++
		}
		// seams[start] to seams[end] lie between two keyed lines, and one of them at least must part.
		open := f.seams[start:min(end+1, len(f.seams))]
		first := slices.Index(open, undecided)
		if first >= 0 && end < len(f.lines) && !slices.Contains(open, parted) {
			last := len(open) - 1
			for open[last] != undecided {
				last--
			}
			cut := last
			if down > up && (!startsLower(f.lines[start].phrases[0]) || startsLower(f.lines[end].phrases[0])) {
				cut = first
			}
			if open[cut] = parted; first != last && (max(up, down) == 0 || 3*min(up, down) > max(up, down)) {
				t.doubtf("%.40q may belong to the row above it or to the one below", f.lines[start].text())
			}
		}
		for i := range open {
			if l := f.lines[start]; open[i] == undecided && l.has(0) && l.split() && (!f.hasValues() || f.fillsAllText(l)) {
				t.doubtf("%.40q may be a row of its own or the rest of another", f.lines[start].text())
			}
			f.decide(start+i, joined)
		}
		start = end
	}
}

// byColons sets apart a section's heading, such as "Current assets:".
func (f *rowFinder) byColons() {
	for i, l := range f.lines[:len(f.lines)-1] {
		if !l.split() && l.has(0) && strings.HasSuffix(l.text(), ":") {
			if f.decide(i+1, parted); i > 0 && f.keyed[i-1] {
				f.decide(i, parted)
			}
		}
	}
}

// fillsAllText reports a line with text in each of three or more columns of words, as a record without its values has.
func (g *grid) fillsAllText(l gridLine) bool {
	return l.filled() >= max(3, count(g.shapes, func(s outline.Shape) bool { return s == outline.Words }))
}

// standsAlone reports whether the line without values at a seam can be a row of its own: a heading, or a record with gaps.
// Text in a later column alone cannot, so there a line break that was typed joins all the same.
func (f *rowFinder) standsAlone(i int) bool {
	if f.keyed[i] {
		return f.lines[i-1].has(0) || !f.lines[i].has(f.firstColumn(i-1))
	}
	return f.lines[i].has(0) || !f.lines[i-1].has(f.firstColumn(i))
}

func (f *rowFinder) firstColumn(i int) int {
	return slices.IndexFunc(f.lines[i].cells, func(p phrase) bool { return len(p.words) > 0 })
}

// alignmentVotes counts the lines without values that can only belong to the record above, and to the one below.
func (f *rowFinder) alignmentVotes() (up, down int) {
	for i, l := range f.lines {
		if f.keyed[i] {
			continue
		}
		last := i == len(f.lines)-1
		toUpper := i > 0 && f.seams[i] != parted && (f.seams[i] == joined || f.wraps(f.lines[i-1], l))
		toLower := !last && f.seams[i+1] != parted && (f.seams[i+1] == joined || f.wraps(l, f.lines[i+1]))
		afterKey, beforeKey := i > 0 && f.keyed[i-1], !last && f.keyed[i+1]
		switch {
		case afterKey && f.seams[i] == joined:
			up += 3
		case beforeKey && f.seams[i+1] == joined:
			down += 3
		case afterKey && toUpper && (!toLower || startsLower(l.phrases[0])):
			up++
		case beforeKey && toLower && (!toUpper || startsLower(f.lines[i+1].cells[f.firstColumn(i)])):
			down++
		}
	}
	return up, down
}
