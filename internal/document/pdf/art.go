package pdf

import (
	"math"

	"github.com/reweave/reweave/internal/document/layout"
)

const (
	// thickestRule is the most that a bar may measure across, in points, and still be a line.
	thickestRule = 3.2
	// mostSegments bounds the work on a map or a chart. No table needs as many.
	mostSegments = 100_000
	maxFormDepth = 16
)

// art is what a page draws besides its text.
type art struct {
	*file
	rules       []layout.Box
	shades      []layout.Shade
	pictureArea float64
	curves      int
	segments    uint64
	// hiddenText says that the first text is invisible, as that laid over a scan is.
	hiddenText, seenText bool
}

// PDFium's numbers for the kinds of object and of segment.
const (
	textObject, pathObject, imageObject, formObject = 1, 2, 3, 5
	curveSegment, moveSegment                       = 1, 2
)

func (f *file) readArt(page uint64, v view) *art {
	a := &art{file: f}
	for i := range f.count("FPDFPage_CountObjects", page) {
		a.add(f.handle("FPDFPage_GetObject", page, i), v.toPage, 0)
	}
	return a
}

func (a *art) add(object uint64, toPage matrix, depth int) {
	switch kind := a.int("FPDFPageObj_GetType", object); {
	case kind == textObject && !a.seenText:
		const invisible = 3
		a.seenText, a.hiddenText = true, a.int("FPDFTextObj_GetTextRenderMode", object) == invisible
	case kind == pathObject:
		a.addPath(object, toPage)
	case kind == imageObject:
		box := a.bounds(object, toPage)
		if isRule(box) {
			a.rules = append(a.rules, box)
		}
		a.pictureArea += (box.Right - box.Left) * (box.Bottom - box.Top)
	case kind == formObject && depth < maxFormDepth:
		toPage = a.matrixOf(object).then(toPage)
		for i := range a.count("FPDFFormObj_CountObjects", object) {
			a.add(a.handle("FPDFFormObj_GetObject", object, i), toPage, depth+1)
		}
	}
}

func (a *art) matrixOf(object uint64) matrix {
	a.call("FPDFPageObj_GetMatrix", object, a.scratch)
	return a.matrix()
}

func (a *art) bounds(object uint64, toPage matrix) layout.Box {
	a.call("FPDFPageObj_GetBounds", object, a.slot(0), a.slot(3), a.slot(2), a.slot(1))
	return toPage.box(a.rectangle())
}

func isRule(b layout.Box) bool { return min(b.Right-b.Left, b.Bottom-b.Top) <= thickestRule }

func (a *art) addPath(path uint64, toPage matrix) {
	fill := layout.Shade{Box: a.bounds(path, toPage)}
	if isRule(fill.Box) { // as most are, and then the points need not be fetched
		a.rules = append(a.rules, fill.Box)
		return
	}
	a.call("FPDFPath_GetDrawMode", path, a.slot(0), a.slot(1))
	filled, stroked := a.word(0) != 0, a.word(1) != 0
	// A pattern has no one colour, and is left out.
	if filled = filled && a.int("FPDFPageObj_GetFillColor", path, a.slot(0), a.slot(1), a.slot(2), a.slot(3)) == 1 && a.word(3) > 0; filled {
		fill.Colour = a.word(0)<<16 | a.word(1)<<8 | a.word(2)
	}
	segments := a.count("FPDFPath_CountSegments", path)
	if filled && !stroked && segments <= 5 {
		a.shades = append(a.shades, fill)
		return
	}
	if a.segments += segments; a.segments > mostSegments {
		return
	}
	for _, figure := range a.figuresOf(path, segments, toPage) {
		if stroked {
			a.stroke(figure)
		}
		if fill.Box = figure.box(); filled && isRule(fill.Box) {
			a.rules = append(a.rules, fill.Box)
		} else if filled && len(figure) <= 6 {
			a.shades = append(a.shades, fill)
		}
	}
}

// figure is the points of one unbroken stroke.
type figure []point

type point struct {
	x, y   float64
	curved bool // the way to it is no straight line
}

func (f figure) box() layout.Box {
	b := layout.Box{Left: f[0].x, Top: f[0].y, Right: f[0].x, Bottom: f[0].y}
	for _, p := range f {
		b = layout.Box{Left: min(b.Left, p.x), Top: min(b.Top, p.y), Right: max(b.Right, p.x), Bottom: max(b.Bottom, p.y)}
	}
	return b
}

// figuresOf returns a path's strokes. PDFium ends a closed one on its first point.
func (a *art) figuresOf(path, segments uint64, toPage matrix) []figure {
	toPage = a.matrixOf(path).then(toPage)
	var figures []figure
	curved := false
	for i := range segments {
		segment := a.handle("FPDFPath_GetPathSegment", path, i)
		kind := a.int("FPDFPathSegment_GetType", segment)
		if kind == moveSegment || i == 0 {
			figures = append(figures, nil)
		}
		a.call("FPDFPathSegment_GetPoint", segment, a.slot(0), a.slot(1))
		p := point{curved: kind == curveSegment}
		p.x, p.y = toPage.apply(a.float(0), a.float(1))
		figures[len(figures)-1], curved = append(figures[len(figures)-1], p), curved || p.curved
	}
	if curved {
		a.curves++
	}
	return figures
}

func (a *art) stroke(f figure) {
	for i := 1; i < len(f); i++ {
		if !f[i].curved && min(math.Abs(f[i].x-f[i-1].x), math.Abs(f[i].y-f[i-1].y)) < 1 {
			a.rules = append(a.rules, f[i-1:i+1].box())
		}
	}
}
