// Package pdf reads the text and lines of a PDF's pages with PDFium, and those of scanned pages with tesseract.
// PDFium runs as WebAssembly, with no access to files, so a hostile PDF can harm nothing but its own reading.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/reweave/reweave/page"
)

// memoryPages caps one instance's memory at 1 GiB, in WebAssembly's pages of 64 KiB.
const memoryPages = 16 << 10

// Engine reads PDFs. Its zero value is ready and starts PDFium on first use. It is safe for concurrent use.
type Engine struct {
	mutex sync.Mutex
	pool  pdfium.Pool
}

func (e *Engine) start() (pdfium.Pool, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.pool != nil {
		return e.pool, nil
	}
	config := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(memoryPages).
		WithDebugInfoEnabled(false).
		WithCloseOnContextDone(true)
	// Compiling takes seconds, so it is kept. With nowhere to keep it, PDFs are read all the same.
	if folder, err := os.UserCacheDir(); err == nil {
		if cache, err := wazero.NewCompilationCacheWithDir(filepath.Join(folder, "reweave", "pdfium")); err == nil {
			config = config.WithCompilationCache(cache)
		}
	}
	pool, err := webassembly.Init(webassembly.Config{
		Context:       experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0)),
		MaxTotal:      runtime.GOMAXPROCS(0),
		FSConfig:      wazero.NewFSConfig(), // the default would mount the whole disk
		RuntimeConfig: config,
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
	if err != nil {
		return nil, fmt.Errorf("start the PDF engine: %w", err)
	}
	e.pool = pool
	return pool, nil
}

// Close stops PDFium, if it was started.
func (e *Engine) Close() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.pool == nil {
		return nil
	}
	pool := e.pool
	e.pool = nil
	return pool.Close()
}

// file is a PDF that is open in one instance of PDFium.
type file struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
}

var errDamaged = errors.New("the PDF is damaged or cut short")

// with opens a PDF in a fresh instance, which is stopped when use returns or the context ends.
func (e *Engine) with(ctx context.Context, body []byte, maxPages int, use func(*file) error) error {
	pool, err := e.start()
	if err != nil {
		return err
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return errors.Join(context.Cause(ctx), fmt.Errorf("start the PDF engine: %w", err))
	}
	stop := context.AfterFunc(ctx, func() { _ = instance.Kill() }) // the context's error is the one to report
	err = open(instance, body, maxPages, use)
	if !stop() {
		return context.Cause(ctx)
	}
	_ = instance.Kill() // dropping the instance frees all that it holds, and the result stands either way
	return err
}

func open(instance pdfium.Pdfium, body []byte, maxPages int, use func(*file) error) error {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &body})
	switch {
	case errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity):
		return errors.New("the PDF is encrypted; save a copy without its password")
	case err != nil:
		return errDamaged
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	switch {
	case err != nil || count.PageCount < 1:
		return errDamaged
	case count.PageCount > maxPages:
		return &page.Blocked{Cause: page.TooLarge, Detail: fmt.Sprintf("the PDF has %d pages, over the limit of %d; raise --max-pdf-pages", count.PageCount, maxPages)}
	}
	return use(&file{instance, opened.Document, count.PageCount})
}

// page names a page, counted from 0. PDFium keeps the last one loaded.
func (f *file) page(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: f.document, Index: index}}
}
