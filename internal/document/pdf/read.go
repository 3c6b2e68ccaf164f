package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/klippa-app/go-pdfium/requests"
	"golang.org/x/sync/errgroup"

	"github.com/reweave/reweave/internal/document/layout"
	"github.com/reweave/reweave/internal/document/outline"
)

const (
	// pagesPerWorker is how many pages repay opening the file once more.
	pagesPerWorker = 8
	maxWorkers     = 4
	pageTimeout    = 2 * time.Minute
)

// Read adds a PDF's text and tables to an outline.
func (e *Engine) Read(ctx context.Context, body []byte, maxPages int, out *outline.Outline) error {
	// PDFium mends a cut-off file by dropping what is missing, and half a table would pass for the whole.
	if !bytes.Contains(body[max(0, len(body)-64<<10):], []byte("%%EOF")) {
		return errDamaged
	}
	work, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	group, work := errgroup.WithContext(work)
	var results []pageResult
	var next atomic.Int64
	readPages := func(f *file) error {
		for index := int(next.Add(1)) - 1; index < f.pages; index = int(next.Add(1)) - 1 {
			watchdog := time.AfterFunc(pageTimeout, func() { cancel(fmt.Errorf("page %d of the PDF takes over %s to read", index+1, pageTimeout)) })
			result, err := f.readPage(work, index)
			if watchdog.Stop(); err != nil {
				return fmt.Errorf("page %d: %w", index+1, err)
			}
			results[index] = result
		}
		return nil
	}
	group.Go(func() error {
		return e.with(work, body, maxPages, func(f *file) error {
			results = make([]pageResult, f.pages)
			for range min(f.pages/pagesPerWorker, runtime.GOMAXPROCS(0), maxWorkers) - 1 {
				group.Go(func() error { return e.with(work, body, maxPages, readPages) })
			}
			return readPages(f)
		})
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return write(ctx, results, out)
}

// pageResult is one page's text, or why it lacks some.
type pageResult struct {
	sheet *layout.Sheet // nil for a scan that nothing could read
	blank bool
	doubt string
}

func write(ctx context.Context, results []pageResult, out *outline.Outline) error {
	const remedy = "install tesseract (the package tesseract-ocr) and reweave will read it"
	if unread := slices.IndexFunc(results, func(r pageResult) bool { return r.sheet == nil }); unread >= 0 {
		if !slices.ContainsFunc(results, func(r pageResult) bool { return r.sheet != nil && !r.blank }) {
			return errors.New("the PDF is a scan, with no text to copy; " + remedy)
		}
		out.Doubt(fmt.Sprintf("page %d is a scan and was not read; %s", unread+1, remedy))
	}
	var sheets []*layout.Sheet
	for _, result := range results {
		if out.Doubt(result.doubt); result.sheet != nil {
			sheets = append(sheets, result.sheet)
		}
	}
	return layout.Write(ctx, sheets, out)
}

func (f *file) readPage(ctx context.Context, index int) (pageResult, error) {
	text, err := f.readText(index)
	if err != nil {
		return pageResult{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	view, err := f.viewOf(index, text.mainTurn())
	if err != nil {
		return pageResult{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	art, err := f.readArt(index, view)
	if err != nil {
		return pageResult{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	const (
		stampGlyphs    = 120 // a scan may bear a stamp or a page number as real text
		outlinedGlyphs = 200
	)
	pictured := art.pictureArea / (view.width * view.height)
	if few := len(text.characters); few == 0 && (pictured > 0.1 || art.curves > outlinedGlyphs) || few < stampGlyphs && pictured > 0.7 || text.garbled() {
		return f.readScan(ctx, index)
	}
	p := &layout.Page{Number: index + 1, Height: view.height, Glyphs: text.glyphs(view), Rules: art.rules, Shades: art.shades}
	if pictured > 0.7 && art.hiddenText {
		p.Doubt = "the text is a scanner's own OCR, which may have misread it"
	}
	return pageResult{sheet: layout.Read(p), blank: len(p.Glyphs) == 0}, nil
}

// render draws a page and passes it to use, which must not keep it. A huge page gets fewer dots to the inch.
func (f *file) render(index, dpi int, format requests.RenderImageFormat, use func(picture image.Image, dpi int) error) error {
	const mostPixels = 40e6
	size, err := f.GetPageSize(&requests.GetPageSize{Page: f.page(index)})
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	for dpi > 1 && size.Width*size.Height*float64(dpi*dpi)/(72*72) > mostPixels {
		dpi = dpi * 3 / 4
	}
	drawn, err := f.RenderPageInDPI(&requests.RenderPageInDPI{Page: f.page(index), DPI: dpi, ImageFormat: format})
	if err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	defer drawn.Cleanup()
	return use(drawn.Result.RenderedImage, dpi)
}

// Images passes each page to visit as a PNG, until that reports false.
func (e *Engine) Images(ctx context.Context, body []byte, maxPages int, visit func(png []byte) bool) error {
	const dpi = 150
	return e.with(ctx, body, maxPages, func(f *file) error {
		for index := range f.pages {
			var encoded bytes.Buffer
			if err := f.render(index, dpi, "", func(picture image.Image, _ int) error { return png.Encode(&encoded, picture) }); err != nil {
				return fmt.Errorf("page %d: %w", index+1, err)
			}
			if !visit(encoded.Bytes()) {
				break
			}
		}
		return nil
	})
}
