package pdf

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"math"
)

// The formats of a rendered page, by their numbers in PDFium, which are also their bytes to a pixel.
const (
	grey   = 1
	colour = 4
)

// render draws a page, row by row with no padding. A huge page gets fewer dots to the inch.
func (f *file) render(page uint64, dpi int, format uint64) *bitmap {
	const mostPixels, white, inRGBOrder = 40e6, 0xFFFFFFFF, 0x10
	inches := func(name string) float64 {
		return min(max(finite(float64(math.Float32frombits(uint32(f.call(name, page))))), 72), 14400) / 72
	}
	wide, high := inches("FPDF_GetPageWidthF"), inches("FPDF_GetPageHeightF")
	dpi = min(dpi, int(math.Sqrt(mostPixels/(wide*high))))
	b := &bitmap{width: int(wide * float64(dpi)), height: int(high * float64(dpi)), dpi: dpi}
	width, height := uint64(b.width), uint64(b.height)
	size := b.width * b.height * int(format)
	var flags uint64
	if format == colour {
		flags = inRGBOrder
	}
	buffer := f.allocate(size)
	drawn := f.handle("FPDFBitmap_CreateEx", width, height, format, buffer, width*format)
	f.call("FPDFBitmap_FillRect", drawn, 0, 0, width, height, white)
	f.call("FPDF_RenderPageBitmap", drawn, page, 0, 0, width, height, 0, flags)
	b.pixels = bytes.Clone(f.bytes(buffer, size))
	f.call("FPDFBitmap_Destroy", drawn)
	f.call("free", buffer)
	return b
}

// Images passes each page to visit as a PNG, until that reports false.
func (e *Engine) Images(ctx context.Context, body []byte, maxPages int, visit func(png []byte) bool) error {
	const dpi = 150
	return e.with(ctx, body, maxPages, func(f *file) error {
		for index := range f.pages {
			var encoded bytes.Buffer
			err := f.onPage(index, func(page uint64) error {
				b := f.render(page, dpi, colour)
				return png.Encode(&encoded, &image.RGBA{Pix: b.pixels, Stride: colour * b.width, Rect: image.Rect(0, 0, b.width, b.height)})
			})
			if err != nil || !visit(encoded.Bytes()) {
				return err
			}
		}
		return nil
	})
}
