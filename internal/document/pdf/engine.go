// Package pdf reads the text and lines of a PDF's pages with PDFium, and those of scanned pages with tesseract.
// PDFium runs as WebAssembly, with no access to files, so a hostile PDF can harm nothing but its own reading.
package pdf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/klippa-app/go-pdfium"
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
	*caller
	document uint64
	pages    int
}

var errDamaged = errors.New("the PDF is damaged or cut short")

// with opens a PDF in a fresh instance, which stops when use returns or the context ends.
func (e *Engine) with(ctx context.Context, body []byte, maxPages int, use func(*file) error) error {
	pool, err := e.start()
	if err != nil {
		return err
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("start the PDF engine: %w", err))
	}
	defer instance.Kill() //nolint:errcheck // dropping the instance frees all that it holds, and the result stands either way
	f := &file{caller: newCaller(ctx, instance)}
	if err = f.open(body, maxPages); err == nil {
		err = use(f)
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (f *file) open(body []byte, maxPages int) error {
	const wrongPassword, unknownEncryption = 4, 5
	address := f.allocate(len(body))
	copy(f.bytes(address, len(body)), body)
	if f.document = f.handle("FPDF_LoadMemDocument", address, uint64(len(body)), 0); f.document == 0 {
		if cause := f.int("FPDF_GetLastError"); cause == wrongPassword || cause == unknownEncryption {
			return errors.New("the PDF is encrypted; save a copy without its password")
		}
		return errDamaged
	}
	switch f.pages = f.int("FPDF_GetPageCount", f.document); {
	case f.pages < 1:
		return errDamaged
	case f.pages > maxPages:
		return &page.Blocked{Cause: page.TooLarge, Detail: fmt.Sprintf("the PDF has %d pages, over the limit of %d; raise --max-pdf-pages", f.pages, maxPages)}
	}
	return nil
}

// onPage loads a page, counted from 0, for the time that use takes.
func (f *file) onPage(index int, use func(page uint64) error) (err error) {
	// Pages are read on goroutines of their own, where a panic would end the program.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("page %d: a fault in reweave kept it from being read: %v", index+1, fault)
		}
	}()
	loaded := f.handle("FPDF_LoadPage", f.document, uint64(index))
	if loaded != 0 {
		err = use(loaded)
		f.call("FPDF_ClosePage", loaded)
	}
	if loaded == 0 || f.err != nil {
		// A trap's own text is a stack trace of the module, which tells a user nothing.
		err = errors.New("the PDF is damaged, or needs over 1 GiB of memory")
	}
	if err != nil {
		return fmt.Errorf("page %d: %w", index+1, err)
	}
	return nil
}
