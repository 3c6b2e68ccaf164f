package pdf

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

	"github.com/reweave/reweave/internal/document/layout"
)

// view maps a PDF's coordinates to those of the page as it is read: from the top left, with most text upright.
type view struct {
	toPage        matrix
	turn          int
	width, height float64
}

type matrix struct{ a, b, c, d, e, f float64 }

func matrixOf(m structs.FPDF_FS_MATRIX) matrix {
	return matrix{float64(m.A), float64(m.B), float64(m.C), float64(m.D), float64(m.E), float64(m.F)}
}

func (m matrix) apply(x, y float64) (float64, float64) {
	return m.a*x + m.c*y + m.e, m.b*x + m.d*y + m.f
}

// then returns the mapping that applies m and then next.
func (m matrix) then(next matrix) matrix {
	e, f := next.apply(m.e, m.f)
	return matrix{m.a*next.a + m.b*next.c, m.a*next.b + m.b*next.d, m.c*next.a + m.d*next.c, m.c*next.b + m.d*next.d, e, f}
}

func (m matrix) box(r structs.FPDF_FS_RECTF) layout.Box {
	x0, y0 := m.apply(float64(r.Left), float64(r.Top))
	x1, y1 := m.apply(float64(r.Right), float64(r.Bottom))
	return layout.Box{Left: min(x0, x1), Top: min(y0, y1), Right: max(x0, x1), Bottom: max(y0, y1)}
}

// viewOf returns the view of a page whose text runs at so many quarter turns from the x axis.
func (f *file) viewOf(index, turn int) (view, error) {
	bounds, err := f.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: f.page(index)})
	if err != nil {
		return view{}, err
	}
	m := [4]matrix{{a: 1, d: -1}, {b: 1, c: 1}, {a: -1, d: 1}, {b: -1, c: -1}}[turn]
	box := m.box(bounds.Rect)
	m.e, m.f = -box.Left, -box.Top
	return view{m, turn, max(box.Right-box.Left, 1), max(box.Bottom-box.Top, 1)}, nil
}

// character is a character in the PDF's own coordinates.
type character struct {
	letter rune
	after  layout.Gap
	box    structs.FPDF_FS_RECTF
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

func (f *file) readText(index int) (*pageText, error) {
	loaded, err := f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: f.page(index)})
	if err != nil {
		return nil, err
	}
	text, err := f.readCharacters(loaded.TextPage)
	_, closing := f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage})
	return text, errors.Join(err, closing)
}

func (f *file) readCharacters(source references.FPDF_TEXTPAGE) (*pageText, error) {
	counted, err := f.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: source})
	if err != nil {
		return nil, err
	}
	text := &pageText{characters: make([]character, 0, max(counted.Count, 0))}
	gap := layout.NoGap
	var last character
	for i := range counted.Count {
		code, err := f.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: source, Index: i})
		if err != nil {
			return nil, err
		}
		letter := rune(code.Unicode)
		if unicode.IsSpace(letter) {
			made, err := f.FPDFText_IsGenerated(&requests.FPDFText_IsGenerated{TextPage: source, Index: i})
			if err != nil {
				return nil, err
			}
			if !made.IsGenerated {
				gap = layout.Spaced
			} else if gap == layout.NoGap {
				gap = layout.Skipped
			}
			continue
		}
		if n := len(text.characters) - 1; n >= 0 && utf16.IsSurrogate(letter) && utf16.IsSurrogate(last.letter) {
			last.letter = utf16.DecodeRune(last.letter, letter)
			text.characters[n] = last
			continue
		}
		place, err := f.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: source, Index: i})
		if err != nil {
			return nil, err
		}
		c := character{text.legible(letter), gap, place.Rect, last.setting}
		if !c.runsOnFrom(last) {
			if c.setting, err = f.settingOf(source, i); err != nil {
				return nil, err
			}
		}
		text.characters, last, gap = append(text.characters, c), c, layout.NoGap
	}
	return text, nil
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
	near := func(a, b float32, ems float64) bool { return math.Abs(float64(a-b)) <= ems*last.size }
	if last.turn%2 == 0 {
		return near(c.box.Top, last.box.Top, 0.002) && near(c.box.Bottom, last.box.Bottom, 0.002) && near(c.box.Left, last.box.Left, 1.5)
	}
	return near(c.box.Left, last.box.Left, 0.002) && near(c.box.Right, last.box.Right, 0.002) && near(c.box.Top, last.box.Top, 1.5)
}

func (f *file) settingOf(source references.FPDF_TEXTPAGE, i int) (*setting, error) {
	origin, originErr := f.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: source, Index: i})
	size, sizeErr := f.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: source, Index: i})
	scale, scaleErr := f.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: source, Index: i})
	if err := errors.Join(originErr, sizeErr, scaleErr); err != nil {
		return nil, err
	}
	m := matrixOf(scale.Matrix)
	s := &setting{x: origin.X, y: origin.Y, size: math.Abs(size.FontSize) * math.Hypot(m.c, m.d), turn: slanted}
	quarters := math.Atan2(m.b*size.FontSize, m.a*size.FontSize) / (math.Pi / 2)
	if math.Abs(quarters-math.Round(quarters)) < 0.05 {
		s.turn = (int(math.Round(quarters)) + 4) % 4
	}
	// A font need not have a name, and is then taken for a regular one.
	if font, err := f.FPDFText_GetFontInfo(&requests.FPDFText_GetFontInfo{TextPage: source, Index: i}); err == nil {
		const forceBold = 1 << 18
		name := strings.ToLower(font.FontName)
		s.bold = font.Flags&forceBold != 0 || slices.ContainsFunc([]string{"bold", "black", "heavy", "demi", "cmbx"}, func(mark string) bool { return strings.Contains(name, mark) })
	}
	return s, nil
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
