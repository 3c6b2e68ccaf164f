package pdf

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/reweave/reweave/internal/document/layout"
)

// character is a character in the PDF's own coordinates.
type character struct {
	letter rune
	after  layout.Gap
	box    rectangle
	*setting
}

// setting is what the characters of a run share.
type setting struct {
	x, y, size float64 // x and y are a point on the baseline
	turn       int     // slanted for text that runs along neither axis
	bold       bool
}

const slanted = 4

type pageText struct {
	characters []character
	unmapped   int // characters whose font does not say which they are
}

func (f *file) readText(page uint64) *pageText {
	source := f.handle("FPDFText_LoadPage", page)
	defer f.call("FPDFText_ClosePage", source)
	letters := f.letters(source)
	text := &pageText{characters: make([]character, 0, len(letters))}
	gap := layout.NoGap
	var last character
	for index, letter := range letters {
		i := uint64(index)
		switch n := len(text.characters) - 1; {
		case letter == '\r' || letter == '\n' || letter == ' ' && f.int("FPDFText_IsGenerated", source, i) == 1:
			if gap == layout.NoGap {
				gap = layout.Skipped
			}
		case unicode.IsSpace(letter):
			gap = layout.Spaced
		case n >= 0 && utf16.IsSurrogate(letter) && utf16.IsSurrogate(text.characters[n].letter):
			text.characters[n].letter = utf16.DecodeRune(last.letter, letter)
		default:
			f.call("FPDFText_GetLooseCharBox", source, i, f.scratch)
			c := character{text.legible(letter), gap, f.rectangle(), last.setting}
			if !c.runsOnFrom(last) {
				c.setting = f.settingOf(source, i)
			}
			text.characters, last, gap = append(text.characters, c), c, layout.NoGap
		}
	}
	return text
}

// letters returns a page's characters by index: at one go where that leaves none out, else one by one.
func (f *file) letters(source uint64) []rune {
	count := f.count("FPDFText_CountChars", source)
	letters := make([]rune, count)
	size := 2 * (len(letters) + 1)
	buffer := f.allocate(size)
	defer f.call("free", buffer)
	if f.count("FPDFText_GetText", source, 0, count, buffer) == count+1 {
		units := f.bytes(buffer, size)
		for i := range letters {
			letters[i] = rune(binary.LittleEndian.Uint16(units[2*i:]))
		}
		return letters
	}
	for i := range count {
		letters[i] = rune(f.int("FPDFText_GetUnicode", source, i))
	}
	return letters
}

func (t *pageText) legible(letter rune) rune {
	switch {
	case letter == 2 || letter == 0xFFFE || letter == '\u00ad': // PDFium's marks for a hyphen at a line's end; a soft one that is drawn
		return '-'
	case letter >= 0xF020 && letter <= 0xF0FF: // a symbol font's, which are nearly always bullets and ticks
		t.unmapped++
		if letter == 0xF0FC || letter == 0xF0FE {
			return '✓'
		}
		return '•'
	case unicode.IsControl(letter) || unicode.Is(unicode.Co, letter) || letter == unicode.ReplacementChar:
		t.unmapped++
		return unicode.ReplacementChar
	}
	return letter
}

// runsOnFrom reports whether a character has the last one's setting, which spares asking for it: it follows closely and is as tall.
func (c character) runsOnFrom(last character) bool {
	if last.setting == nil || c.after == layout.Skipped {
		return false
	}
	near := func(a, b, ems float64) bool { return math.Abs(a-b) <= ems*last.size }
	if last.turn%2 == 0 {
		return near(c.box.top, last.box.top, 0.002) && near(c.box.bottom, last.box.bottom, 0.002) && near(c.box.left, last.box.left, 1.5)
	}
	return near(c.box.left, last.box.left, 0.002) && near(c.box.right, last.box.right, 0.002) && near(c.box.top, last.box.top, 1.5)
}

func (f *file) settingOf(source, i uint64) *setting {
	f.call("FPDFText_GetCharOrigin", source, i, f.slot(0), f.slot(2))
	s := &setting{x: f.double(0), y: f.double(2), turn: slanted}
	size := finite(math.Float64frombits(f.call("FPDFText_GetFontSize", source, i)))
	f.call("FPDFText_GetMatrix", source, i, f.scratch)
	m := f.matrix()
	s.size = math.Abs(size) * math.Hypot(m.c, m.d)
	if quarters := math.Atan2(m.b*size, m.a*size) / (math.Pi / 2); math.Abs(quarters-math.Round(quarters)) < 0.05 {
		s.turn = (int(math.Round(quarters)) + 4) % 4
	}
	const forceBold, nameSize = 1 << 18, scratchSize - 4
	if length := f.int("FPDFText_GetFontInfo", source, i, f.slot(1), nameSize, f.slot(0)); length > 0 && length <= nameSize {
		name := strings.ToLower(string(f.bytes(f.slot(1), length)))
		s.bold = f.word(0)&forceBold != 0 || slices.ContainsFunc([]string{"bold", "black", "heavy", "demi", "cmbx"}, func(mark string) bool { return strings.Contains(name, mark) })
	}
	return s
}

// garbled reports a page whose fonts hide what its text says.
func (t *pageText) garbled() bool { return t.unmapped > 10 && 4*t.unmapped > len(t.characters) }

func (t *pageText) mainTurn() int {
	var counts [slanted + 1]int
	for _, c := range t.characters {
		counts[c.turn]++
	}
	return slices.Index(counts[:], slices.Max(counts[:slanted]))
}

// glyphs returns the characters that stand on the page, without a watermark's.
func (t *pageText) glyphs(v view) []layout.Glyph {
	const watermarkSize = 24
	glyphs := make([]layout.Glyph, 0, len(t.characters))
	for _, c := range t.characters {
		box := v.toPage.box(c.box)
		_, base := v.toPage.apply(c.x, c.y)
		g := layout.Glyph{Text: string(c.letter), Left: box.Left, Right: box.Right, Base: base, Size: c.size, After: c.after, Bold: c.bold, Turned: c.turn != v.turn}
		g.Unsure = c.letter == unicode.ReplacementChar
		if g.Turned {
			g.Base = (box.Top+box.Bottom)/2 + 0.3*c.size
		} else if height := box.Bottom - box.Top; c.size < 0.3*height || c.size > 3*height && height > 3 {
			g.Size = height // a Type 3 font has a scale of its own
		}
		onPage := g.Right >= 0 && g.Left <= v.width && g.Base >= 0 && g.Base <= v.height+g.Size
		if onPage && g.Size > 0.1 && (c.turn != slanted || c.size < watermarkSize) {
			glyphs = append(glyphs, g)
		}
	}
	return glyphs
}
