package reweave

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/read"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

type (
	// ReadFormat is the form that a page is read into.
	ReadFormat = read.Format
	// Metadata is a page's Title, Author, Date and Language. What the page does not say is empty.
	Metadata = read.Metadata
	// Outline is what comes with the Model format: the page's Kind, its Links by tag, and its Actions.
	Outline = read.Outline
	// Action is a control on a page, with its label and a selector for a page.Step.
	Action = read.Action
	// Reader reads the pages of one host in place of the general reading. It gets the page's address and its tree,
	// which it must leave unchanged. It returns nil to have a page read in the general way.
	Reader = read.Reader
	// Content is what a Reader found: Metadata, and the Body's nodes.
	Content = read.Content
	// Readers has a Reader for each host, in lower case and with its port if it has one.
	Readers = read.Readers
)

// The formats that a page is read into.
const (
	Markdown  = read.Markdown
	PlainText = read.Text
	HTML      = read.HTML
	ModelText = read.Model // compact text with link tags, and an Outline
)

// ReadOptions say how to read a page.
type ReadOptions struct {
	// Format is Markdown when it is empty.
	Format ReadFormat
	// Main keeps only the main content.
	Main bool
}

// Reading is a page as text: its URL, Metadata and Text, and for ModelText its Outline.
type Reading struct {
	read.Reading
	// Screenshot, a PNG, and PDF are there when the source's Render asked for them.
	Screenshot []byte `json:"screenshot,omitempty"`
	PDF        []byte `json:"pdf,omitempty"`
	// Notes are what the browser has to say, such as that the screenshot stops short of the page's end.
	Notes []string `json:"notes,omitempty"`
}

// Read turns a page or a document into text. A page that never arrived, or a wall in its place, is a *page.Blocked error.
func (e *Engine) Read(ctx context.Context, source Source, options ReadOptions) (*Reading, error) {
	p, doc, err := e.open(ctx, source, options)
	if err != nil {
		return nil, err
	}
	return e.readPage(p, doc, options, nil)
}

// ReadAll reads many sources, several hosts at a time, and gives a reading or an error for each, in order. With Main,
// what a site's pages all repeat is left out; nothing is then given until every page is in.
func (e *Engine) ReadAll(ctx context.Context, sources []Source, options ReadOptions) iter.Seq2[*Reading, error] {
	itself := func(s Source) Source { return s }
	if !options.Main || len(sources) == 1 {
		return inOrder(ctx, e, slices.Values(sources), itself, func(ctx context.Context, s Source) (*Reading, error) { return e.Read(ctx, s, options) })
	}
	type opened struct {
		page *page.Page
		doc  *tree.Doc
		err  error
	}
	return func(yield func(*Reading, error) bool) {
		var pages []opened
		sites := map[string]*read.Boilerplate{}
		for o := range inOrder(ctx, e, slices.Values(sources), itself, func(ctx context.Context, s Source) (o opened, _ error) {
			o.page, o.doc, o.err = e.open(ctx, s, options)
			return o, nil
		}) {
			if o.page == nil && o.err == nil {
				o.err = ctx.Err()
			}
			if o.err == nil {
				site := loop.SiteOf(o.page.URL)
				if sites[site] == nil {
					sites[site] = &read.Boilerplate{}
				}
				sites[site].Add(o.doc)
				if o.doc.Kind == tree.HTML {
					o.doc = nil // a tree is many times the size of its page, and quickly made again
				}
			}
			pages = append(pages, o)
		}
		for _, o := range pages {
			var reading *Reading
			if o.err == nil && o.doc == nil {
				o.doc, o.err = e.parser.Parse(ctx, o.page)
			}
			if o.err == nil {
				reading, o.err = e.readPage(o.page, o.doc, options, sites[loop.SiteOf(o.page.URL)])
			}
			if !yield(reading, o.err) {
				return
			}
		}
	}
}

func (e *Engine) open(ctx context.Context, source Source, options ReadOptions) (*page.Page, *tree.Doc, error) {
	if _, err := read.ParseFormat(string(options.Format)); err != nil {
		return nil, nil, invalid(err)
	}
	address, err := source.address()
	if err != nil {
		return nil, nil, err
	}
	return e.sourceReader(source, address).Open(ctx, source.request(address))
}

func (e *Engine) readPage(p *page.Page, doc *tree.Doc, options ReadOptions, repeated *read.Boilerplate) (*Reading, error) {
	address := p.FinalURL
	if address == "" {
		address = p.URL
	}
	reading, err := read.Page(doc, address, read.Options{
		Format: options.Format, Main: options.Main, Boilerplate: repeated, Reader: e.options.Readers.For(address),
	})
	if err != nil {
		return nil, err
	}
	return &Reading{Reading: *reading, Screenshot: p.Screenshot, PDF: p.PDF, Notes: p.Notes}, nil
}

// LoadReaders reads the per-host readers that a YAML file declares, or every YAML file in a folder.
func LoadReaders(path string) (Readers, error) {
	files := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		files = nil
		for _, entry := range entries {
			if extension := strings.ToLower(filepath.Ext(entry.Name())); extension == ".yaml" || extension == ".yml" {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	readers := Readers{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, invalid(err)
		}
		declared, err := read.ParseReaders(data)
		if err != nil {
			return nil, invalid(fmt.Errorf("%s: %w", file, err))
		}
		maps.Copy(readers, declared)
	}
	return readers, nil
}
