package reweave

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/reweave/reweave/internal/find"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/watch"
	"github.com/reweave/reweave/page"
)

// Finding is the page that Find chose: its URL, whether it is Verified, and how it was found. Its Target is an entry
// for a targets file.
type Finding struct{ find.Finding }

// Target returns the page as an entry of a targets file.
func (f *Finding) Target() ([]byte, error) {
	words := strings.FieldsFunc(strings.ToLower(f.Query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	target := &Target{ID: cmp.Or(strings.Join(words[:min(len(words), 6)], "-"), "found"), URLs: []string{f.URL}}
	if target.MultiRow, target.Fields = new(true), f.Fields; f.Driver != page.Auto {
		target.Driver = f.Driver
	}
	if f.Follow != "" {
		target.Follow = []string{f.Follow}
	}
	// A targets file fills ${NAME} from the environment, which is not for a page to ask.
	entry, err := watch.Marshal(target)
	if err == nil && bytes.Contains(entry, []byte("${")) {
		return nil, fmt.Errorf("the page at %s has ${ in its address or link, which a targets file takes for a variable", f.URL)
	}
	return entry, err
}

// findTimeout keeps one slow candidate from holding up a search.
const findTimeout = 15 * time.Second

// Find looks for the page that holds some data, with the SearXNG of the Engine's options and its model, if it has one.
func (e *Engine) Find(ctx context.Context, query string) (*Finding, error) {
	if query = strings.TrimSpace(query); query == "" {
		return nil, invalid(errors.New("say what to find"))
	}
	search, err := find.NewSearXNG(e.options.SearXNG)
	if err != nil {
		return nil, invalid(err)
	}
	finder := &find.Finder{Search: search, Open: func(ctx context.Context, address string) (*tree.Doc, error) {
		_, doc, err := e.open(ctx, Source{Location: address, Untrusted: true, Driver: page.HTTP, Timeout: findTimeout}, ReadOptions{})
		return doc, err
	}}
	if finder.Model, err = e.modelSession(ctx); err != nil {
		return nil, err
	}
	finding, err := finder.Find(ctx, query)
	if err != nil {
		return nil, err
	}
	return &Finding{*finding}, nil
}
