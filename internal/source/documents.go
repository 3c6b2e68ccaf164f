package source

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/record"
)

// readDocuments reads every document that an index lists. Paging is the index's if it has pages, and else each
// document's.
func (r *run) readDocuments(ctx context.Context, start stop) error {
	var links []link
	yielded := false
	yield := func(p Page) error {
		yielded = true
		start.annotate(p.Result)
		return r.yield(p)
	}
	start.req = forIndex(start.req)
	pager := r.newPager(start, r.Options.Pages)
	for {
		index, err := pager.turn(ctx, func(v *visit, _ string) (_ holding, err error) {
			if links, err = r.documentLinks(v); !errors.Is(err, errNoResults) {
				v.lacks(err)
			}
			var addresses []byte
			for _, l := range links {
				addresses = append(addresses, l.address...)
			}
			return holding{store.Hash(addresses), len(links)}, nil
		})
		if err != nil {
			return err
		}
		if index == nil {
			break
		}
		if index.result != nil {
			return yield(Page{Result: index.result})
		}
		pages := r.Options.Pages
		if pager.isPaged() {
			pages = 1
		}
		for _, l := range links {
			if err := r.readDocument(ctx, index, l.address, pages, yield); err != nil {
				return err
			}
		}
	}
	if yielded && pager.doubt == nil {
		return nil
	}
	result := r.emptyResult(web.Redact(start.req.URL))
	pager.annotate(result)
	return yield(Page{Result: result})
}

func (r *run) documentLinks(v *visit) ([]link, error) {
	o := &r.Options
	if o.FollowAll != "" {
		return matchingLinks(v, o.FollowAll)
	}
	var links []link
	add := func(address string) {
		if address, ok := v.doc.Resolve(address); ok {
			links = append(links, link{address: address})
		}
	}
	if o.LinkSelector == "" {
		values, err := fieldOfResults(v, o.ResultsPath, o.FragmentField)
		for _, n := range values {
			if anchor := tree.Find(n, atom.A); anchor != nil {
				add(tree.Attr(anchor, "href"))
			} else {
				add(tree.Text(n))
			}
		}
		return links, err
	}
	for _, n := range cascadia.MustCompile(o.LinkSelector).MatchAll(v.doc.Root) { // Validate has compiled it
		if anchor := tree.Find(n, atom.A); anchor != nil {
			add(tree.Attr(anchor, "href"))
		}
	}
	if links == nil {
		return nil, fmt.Errorf("the link selector %q matches no link", o.LinkSelector)
	}
	return links, nil
}

// readDocument reads one listed document, unless its content is known: from this run, or as stored before.
func (r *run) readDocument(ctx context.Context, index *visit, address string, pages Pages, yield func(Page) error) error {
	req, err := r.linkedRequest(index, address)
	if err != nil {
		return yield(Page{Result: refused(address, err)})
	}
	if r.documents[req.URL] {
		return nil
	}
	r.documents[req.URL] = true
	if pages > 1 || pages == AllPages || r.Options.HasDetails() { // its own content does not stand for all its records
		return r.readListing(ctx, stop{req: req, key: keyOf(req)}, pages, yield)
	}
	var outcome Page
	v, err := r.visit(ctx, req, func(v *visit) (err error) {
		outcome = Page{Fetched: v.page, Digest: r.digestOf(v)}
		if r.Seen != nil && !r.documents[outcome.Digest] {
			outcome.Unchanged, err = r.Seen(ctx, outcome.Digest)
		}
		if err != nil || outcome.Unchanged || r.documents[outcome.Digest] {
			v.result = r.emptyResult(v.page.URL, "this document has been read before")
			return err
		}
		v.result, err = r.extract(ctx, v, keyOf(req), r.Schema)
		return err
	})
	if err != nil {
		return err
	}
	if outcome.Result = v.result; v.result.Status != record.Validated {
		outcome.Digest = ""
	} else if r.documents[outcome.Digest] {
		return nil // the same file under a second address
	}
	r.documents[outcome.Digest] = true
	return yield(outcome)
}

// digestOf covers the fields too: with other fields, the same document has records that are not stored yet.
func (r *run) digestOf(v *visit) string {
	return store.Hash(slices.Concat([]byte(r.Schema.Signature()), []byte(store.Hash(v.page.Body))))
}
