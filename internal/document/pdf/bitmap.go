package pdf

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/reweave/reweave/internal/document/layout"
)

// bitmap is a drawn page, row by row. Its methods take it to be in shades of grey.
type bitmap struct {
	pixels        []byte
	width, height int
	dpi           int
}

const (
	paper   = 0xFF
	inkiest = 150 // the lightest grey that counts as ink
)

// pgm encodes the bitmap in the simplest format that tesseract reads.
func (b *bitmap) pgm() []byte {
	return append(fmt.Appendf(nil, "P5 %d %d 255\n", b.width, b.height), b.pixels...)
}

// rotated returns the bitmap turned about its centre, on a sheet of the given size.
func (b *bitmap) rotated(angle float64, width, height int) *bitmap {
	turned := &bitmap{slices.Repeat([]byte{paper}, width*height), width, height, b.dpi}
	sin, cos := math.Sincos(angle)
	for y := range height {
		for x := range width {
			dx, dy := float64(x-width/2), float64(y-height/2)
			fromX, fromY := int(dx*cos-dy*sin+float64(b.width/2)+0.5), int(dx*sin+dy*cos+float64(b.height/2)+0.5)
			if fromX >= 0 && fromX < b.width && fromY >= 0 && fromY < b.height {
				turned.pixels[y*width+x] = b.pixels[fromY*b.width+fromX]
			}
		}
	}
	return turned
}

// straightened undoes the tilt of a page that lay askew, which is the slope at which its ink falls into the sharpest rows.
func (b *bitmap) straightened() *bitmap {
	const steps, step, sampling = 50, 0.001, 7
	var ink []image.Point
	for i := 0; i < len(b.pixels); i += sampling {
		if b.pixels[i] <= inkiest {
			ink = append(ink, image.Pt(i%b.width, i/b.width))
		}
	}
	best, sharpest := 0, 0
	rows := make([]int, b.height+2*b.width)
	for s := -steps; s <= steps; s++ {
		clear(rows)
		for _, p := range ink {
			rows[b.width+p.Y-int(float64(s*p.X)*step)]++
		}
		sharpness := 0
		for _, n := range rows {
			sharpness += n * n
		}
		if sharpness > sharpest {
			best, sharpest = s, sharpness
		}
	}
	if best == 0 || sharpest == 0 {
		return b
	}
	return b.rotated(math.Atan(float64(best)*step), b.width, b.height)
}

// liftRules returns the page's lines, in points, and erases them, since OCR takes them for letters.
func (b *bitmap) liftRules() []layout.Box {
	across := b.strokes(b.height, b.width, b.width, 1, b.dpi/3)
	down := b.strokes(b.width, b.height, 1, b.width, b.dpi/4)
	for i, r := range down {
		down[i] = image.Rect(r.Min.Y, r.Min.X, r.Max.Y, r.Max.X)
	}
	var rules []layout.Box
	for _, r := range slices.Concat(across, down) {
		rules = append(rules, b.points(r))
		r = r.Inset(-2).Intersect(image.Rect(0, 0, b.width, b.height))
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				b.pixels[y*b.width+x] = paper
			}
		}
	}
	return rules
}

// strokes finds long thin runs of ink along the rows or the columns, as the strides say.
func (b *bitmap) strokes(tracks, length, trackStride, stride, shortest int) []image.Rectangle {
	inked := func(track, i int) bool {
		return track >= 0 && track < tracks && b.pixels[track*trackStride+i*stride] <= inkiest
	}
	reach := max(2, b.dpi/30)
	var found []image.Rectangle
	for track := range tracks {
		for i := 0; i < length; i++ {
			start, thick := i, 0
			for ; i < length && inked(track, i); i++ {
				if inked(track-reach, i) || inked(track+reach, i) {
					thick++
				}
			}
			if i-start >= shortest && 2*thick < i-start {
				found = append(found, image.Rect(start, track, i, track+1))
			}
		}
	}
	return found
}

func (b *bitmap) points(r image.Rectangle) layout.Box {
	scale := 72 / float64(b.dpi)
	return layout.Box{Left: scale * float64(r.Min.X), Top: scale * float64(r.Min.Y), Right: scale * float64(r.Max.X), Bottom: scale * float64(r.Max.Y)}
}
