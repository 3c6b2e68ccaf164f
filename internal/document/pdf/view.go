package pdf

import "github.com/reweave/reweave/internal/document/layout"

// view maps a PDF's coordinates to those of the page as it is read: from the top left, with most text upright.
type view struct {
	toPage        matrix
	turn          int
	width, height float64
}

type matrix struct{ a, b, c, d, e, f float64 }

// rectangle is in the PDF's own coordinates, where y grows upwards.
type rectangle struct{ left, top, right, bottom float64 }

func (m matrix) apply(x, y float64) (float64, float64) {
	return m.a*x + m.c*y + m.e, m.b*x + m.d*y + m.f
}

// then returns the mapping that applies m and then next.
func (m matrix) then(next matrix) matrix {
	e, f := next.apply(m.e, m.f)
	return matrix{m.a*next.a + m.b*next.c, m.a*next.b + m.b*next.d, m.c*next.a + m.d*next.c, m.c*next.b + m.d*next.d, e, f}
}

func (m matrix) box(r rectangle) layout.Box {
	x0, y0 := m.apply(r.left, r.top)
	x1, y1 := m.apply(r.right, r.bottom)
	return layout.Box{Left: min(x0, x1), Top: min(y0, y1), Right: max(x0, x1), Bottom: max(y0, y1)}
}

// viewOf returns the view of a page whose text runs at so many quarter turns from the x axis.
func (f *file) viewOf(page uint64, turn int) view {
	f.call("FPDF_GetPageBoundingBox", page, f.scratch)
	m := [4]matrix{{a: 1, d: -1}, {b: 1, c: 1}, {a: -1, d: 1}, {b: -1, c: -1}}[turn]
	box := m.box(f.rectangle())
	m.e, m.f = -box.Left, -box.Top
	return view{m, turn, max(box.Right-box.Left, 1), max(box.Bottom-box.Top, 1)}
}
