package reweave

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/find"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// Finding is the page that Find chose: its URL, whether it is Verified, and how it was found. Its Target is an entry
// for a targets file.
type Finding = find.Finding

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
	return finder.Find(ctx, query)
}
