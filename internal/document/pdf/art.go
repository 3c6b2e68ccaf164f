package pdf

import (
	"errors"
	"math"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/structs"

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
	segments    int
	// hiddenText says that the first text is invisible, as that laid over a scan is.
	hiddenText, seenText bool
}

func (f *file) readArt(index int, v view) (*art, error) {
	a := &art{file: f}
	counted, err := f.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: f.page(index)})
	if err != nil {
		return nil, err
	}
	for i := range counted.Count {
		object, err := f.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: f.page(index), Index: i})
		if err == nil {
			err = a.add(object.PageObject, v.toPage, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	return a, nil
}

func (a *art) add(object references.FPDF_PAGEOBJECT, toPage matrix, depth int) error {
	kind, err := a.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	if err != nil {
		return err
	}
	switch {
	case kind.Type == enums.FPDF_PAGEOBJ_TEXT && !a.seenText:
		mode, err := a.FPDFTextObj_GetTextRenderMode(&requests.FPDFTextObj_GetTextRenderMode{PageObject: object})
		a.seenText, a.hiddenText = true, err == nil && mode.TextRenderMode == enums.FPDF_TEXTRENDERMODE_INVISIBLE
	case kind.Type == enums.FPDF_PAGEOBJ_PATH:
		return a.addPath(object, toPage)
	case kind.Type == enums.FPDF_PAGEOBJ_IMAGE:
		box, err := a.bounds(object, toPage)
		if isRule(box) {
			a.rules = append(a.rules, box)
		}
		a.pictureArea += (box.Right - box.Left) * (box.Bottom - box.Top)
		return err
	case kind.Type == enums.FPDF_PAGEOBJ_FORM && depth < maxFormDepth:
		return a.addForm(object, toPage, depth)
	}
	return nil
}

func (a *art) addForm(form references.FPDF_PAGEOBJECT, toPage matrix, depth int) error {
	own, matrixErr := a.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: form})
	counted, err := a.FPDFFormObj_CountObjects(&requests.FPDFFormObj_CountObjects{PageObject: form})
	if err = errors.Join(matrixErr, err); err != nil {
		return err
	}
	for i := range uint64(max(counted.Count, 0)) {
		object, err := a.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: form, Index: i})
		if err == nil {
			err = a.add(object.PageObject, matrixOf(own.Matrix).then(toPage), depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *art) bounds(object references.FPDF_PAGEOBJECT, toPage matrix) (layout.Box, error) {
	b, err := a.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object})
	if err != nil {
		return layout.Box{}, err
	}
	return toPage.box(structs.FPDF_FS_RECTF{Left: b.Left, Top: b.Top, Right: b.Right, Bottom: b.Bottom}), nil
}

func isRule(b layout.Box) bool { return min(b.Right-b.Left, b.Bottom-b.Top) <= thickestRule }

func (a *art) addPath(path references.FPDF_PAGEOBJECT, toPage matrix) error {
	box, err := a.bounds(path, toPage)
	if err != nil {
		return err
	}
	if isRule(box) { // as most are, and then the points need not be fetched
		a.rules = append(a.rules, box)
		return nil
	}
	mode, modeErr := a.FPDFPath_GetDrawMode(&requests.FPDFPath_GetDrawMode{PageObject: path})
	counted, err := a.FPDFPath_CountSegments(&requests.FPDFPath_CountSegments{PageObject: path})
	if err = errors.Join(modeErr, err); err != nil {
		return err
	}
	fill := layout.Shade{Box: box}
	filled := mode.FillMode != enums.FPDF_FILLMODE_NONE
	if filled {
		// A pattern has no one colour, and is left out.
		colour, err := a.FPDFPageObj_GetFillColor(&requests.FPDFPageObj_GetFillColor{PageObject: path})
		if filled = err == nil && colour.FillColor.A > 0; filled {
			fill.Colour = uint32(colour.FillColor.R&0xFF<<16 | colour.FillColor.G&0xFF<<8 | colour.FillColor.B&0xFF)
		}
	}
	if filled && !mode.Stroke && counted.Count <= 5 {
		a.shades = append(a.shades, fill)
		return nil
	}
	if a.segments += counted.Count; a.segments > mostSegments {
		return nil
	}
	figures, err := a.figuresOf(path, counted.Count, toPage)
	for _, figure := range figures {
		if mode.Stroke {
			a.stroke(figure)
		}
		if fill.Box = figure.box(); filled && isRule(fill.Box) {
			a.rules = append(a.rules, fill.Box)
		} else if filled && len(figure) <= 6 {
			a.shades = append(a.shades, fill)
		}
	}
	return err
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
func (a *art) figuresOf(path references.FPDF_PAGEOBJECT, segments int, toPage matrix) ([]figure, error) {
	own, err := a.FPDFPageObj_GetMatrix(&requests.FPDFPageObj_GetMatrix{PageObject: path})
	if err != nil {
		return nil, err
	}
	toPage = matrixOf(own.Matrix).then(toPage)
	var figures []figure
	curved := false
	for i := range segments {
		segment, err := a.FPDFPath_GetPathSegment(&requests.FPDFPath_GetPathSegment{PageObject: path, Index: i})
		if err != nil {
			return nil, err
		}
		kind, kindErr := a.FPDFPathSegment_GetType(&requests.FPDFPathSegment_GetType{PathSegment: segment.PathSegment})
		at, err := a.FPDFPathSegment_GetPoint(&requests.FPDFPathSegment_GetPoint{PathSegment: segment.PathSegment})
		if err = errors.Join(kindErr, err); err != nil {
			return nil, err
		}
		if kind.Type == enums.FPDF_SEGMENT_MOVETO || i == 0 {
			figures = append(figures, nil)
		}
		p := point{curved: kind.Type == enums.FPDF_SEGMENT_BEZIERTO}
		p.x, p.y = toPage.apply(float64(at.X), float64(at.Y))
		figures[len(figures)-1], curved = append(figures[len(figures)-1], p), curved || p.curved
	}
	if curved {
		a.curves++
	}
	return figures, nil
}

func (a *art) stroke(f figure) {
	for i := 1; i < len(f); i++ {
		if !f[i].curved && min(math.Abs(f[i].x-f[i-1].x), math.Abs(f[i].y-f[i-1].y)) < 1 {
			a.rules = append(a.rules, f[i-1:i+1].box())
		}
	}
}
