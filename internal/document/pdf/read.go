package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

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
			err := f.onPage(index, func(page uint64) (err error) {
				results[index], err = f.readPage(work, page, index+1)
				return err
			})
			if watchdog.Stop(); err != nil {
				return err
			}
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
	sheet   *layout.Sheet // nil for a scan that nothing could read
	blank   bool
	scanned bool
	doubt   string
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
		out.Scanned = out.Scanned || result.scanned && !result.blank
		if out.Doubt(result.doubt); result.sheet != nil {
			sheets = append(sheets, result.sheet)
		}
	}
	return layout.Write(ctx, sheets, out)
}

func (f *file) readPage(ctx context.Context, page uint64, number int) (pageResult, error) {
	text := f.readText(page)
	view := f.viewOf(page, text.mainTurn())
	art := f.readArt(page, view)
	const (
		stampGlyphs    = 120 // a scan may bear a stamp or a page number as real text
		outlinedGlyphs = 200
	)
	pictured := art.pictureArea / (view.width * view.height)
	if few := len(text.characters); few == 0 && (pictured > 0.1 || art.curves > outlinedGlyphs) || few < stampGlyphs && pictured > 0.7 || text.garbled() {
		result, err := f.readScan(ctx, page, number)
		result.scanned = true
		return result, err
	}
	p := &layout.Page{Number: number, Height: view.height, Glyphs: text.glyphs(view), Rules: art.rules, Shades: art.shades}
	if pictured > 0.7 && art.hiddenText {
		p.Doubt = "the text is a scanner's own OCR, which may have misread it"
	}
	return pageResult{sheet: layout.Read(p), blank: len(p.Glyphs) == 0, scanned: p.Doubt != ""}, nil
}
