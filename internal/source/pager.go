package source

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

const (
	// mostPages ends a listing that has no end, unless a higher number of pages is asked for.
	mostPages = 10_000
	// mostEmptyPages ends a calendar that offers a next month for ever.
	mostEmptyPages = 3
)

// step is the way to a listing's next page.
type step struct {
	req page.Request
	// guessed marks a step that the page did not offer. If it leads to nothing, the listing has ended.
	guessed bool
	// promised marks a step behind which the page says that there are more records.
	promised bool
	// unable is why a next page that is on offer cannot be had.
	unable error
}

// holding is what a page held: a digest that is equal for the same items, and their number.
type holding struct {
	digest string
	items  int
}

// pager goes through the pages of one listing.
type pager struct {
	run   *run
	limit Pages
	key   string
	next  *step // nil at the end
	// pages and items count what has been read, and empty the pages without items since the last with some.
	pages, items, empty int
	// total is how many items the source has said that there are.
	total int
	// listed says that the first page had its items in a JSON array; linked, that a page offered the next.
	listed, linked bool
	asked, held    map[string]bool
	// doubt is why the listing may have been cut short, and note is how else it ended.
	doubt *record.Doubt
	note  string
}

func (r *run) newPager(start stop, limit Pages) *pager {
	return &pager{run: r, limit: limit, key: start.key, next: &step{req: start.req}, asked: map[string]bool{}, held: map[string]bool{}}
}

func (p *pager) isOn() bool { return p.limit > 1 || p.limit == AllPages }

// isPaged reports whether the listing is known to have more than one page.
func (p *pager) isPaged() bool {
	return p.pages > 1 || p.next != nil && (!p.next.guessed || p.next.promised)
}

// turn visits the next page and has use read it. It returns nil after the last page, and never for the first.
func (p *pager) turn(ctx context.Context, use func(v *visit, key string) (holding, error)) (*visit, error) {
	taken := p.next
	if p.next = nil; taken == nil {
		return nil, nil
	}
	key := p.key
	if p.pages > 0 { // by its number, since a cursor or a form's state differs from run to run
		key += "\npage " + strconv.Itoa(p.pages+1)
	}
	p.asked[keyOf(taken.req)] = true
	var held holding
	pastEnd := false
	v, err := p.run.visit(ctx, taken.req, func(v *visit) (err error) {
		// A reply past the end is not read for records: there is nothing to learn from it.
		if pastEnd = p.pages > 0 && p.isPastEnd(v); !pastEnd {
			held, err = use(v, key)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	lost := v.result != nil && isLost(v.result)
	switch {
	case p.pages == 0:
	case pastEnd && refusalIn(v, taken) != "":
		p.cutShort("page %d has no items, and %s", p.pages+1, refusalIn(v, taken))
		return nil, nil
	case pastEnd || taken.guessed && !taken.promised && p.ledToNothing(v, held):
		p.checkTotal()
		return nil, nil
	case !lost && held.items > 0 && p.held[held.digest]:
		p.repeated(taken, "repeats an earlier one")
		return nil, nil
	}
	p.pages++
	p.linked = p.linked || p.pages > 1 && !taken.guessed
	if !lost && p.isOn() {
		p.held[held.digest] = true
		p.plan(v, held)
	}
	// Said when the template is new, so that a replay does not pay for the search.
	if p.limit == 0 && v.result != nil && v.result.Action == record.Learned && len(v.result.Records) > 1 {
		if p.plan(v, holding{items: len(v.result.Records)}); p.isPaged() {
			p.note = "the listing has more pages; --pages all reads them"
		}
		p.next, p.doubt = nil, nil
	}
	return v, nil
}

// ledToNothing reports whether a guess has gone past the listing's end. An API that answers with anything but its
// list has failed instead.
func (p *pager) ledToNothing(v *visit, held holding) bool {
	switch {
	case v.page == nil:
		return false
	case v.page.Status >= http.StatusMultipleChoices:
		return slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusGone, http.StatusRequestedRangeNotSatisfiable}, v.page.Status)
	case v.result != nil && isLost(v.result):
		return v.result.Status == record.Failed && !p.listed || len(bytes.TrimSpace(v.page.Body)) == 0
	}
	return held.items == 0
}

// refusalIn returns the error that an API sent beside an empty list. After a guess, an error may only mean the end.
func refusalIn(v *visit, taken *step) string {
	if v.doc.Kind != tree.JSON {
		return ""
	}
	if wall := detect.Wall(v.page, v.doc); wall != nil && (taken.promised || !taken.guessed || wall.Cause == page.RateLimit) {
		return wall.Detail
	}
	return ""
}

func (p *pager) isPastEnd(v *visit) bool {
	if !p.listed || v.doc.Kind != tree.JSON {
		return v.page.Status == http.StatusNoContent
	}
	return len(p.itemsOf(v)) == 0 && hasEmptyList(v.doc.Root) && p.offered(v) == nil
}

// plan finds the step after a page that was read.
func (p *pager) plan(v *visit, held holding) {
	count := held.items
	if items := p.itemsOf(v); len(items) > 0 {
		count, p.listed = len(items), true
	}
	if p.pages == 1 && v.doc.Kind == tree.HTML {
		p.total = verify.TotalOf(v.doc, count)
	}
	p.items += count
	if p.empty++; count > 0 {
		p.empty = 0
	}
	next := p.find(v, count)
	switch {
	case p.pages == int(p.limit):
	case next == nil:
		p.checkTotal()
	case next.unable != nil:
		p.cutShort("there is a next page, but %v", next.unable)
	case p.asked[keyOf(next.req)]:
		p.repeated(next, "is one that has been read")
	case p.empty >= mostEmptyPages:
		p.note = fmt.Sprintf("paging stopped after %d pages in a row without records", p.empty)
	case p.pages >= max(mostPages, int(p.limit)):
		p.cutShort("paging stopped at the limit of %d pages; give a higher number of pages", mostPages)
	default:
		p.next = next
	}
}

func (p *pager) repeated(by *step, how string) {
	switch {
	case by.promised:
		p.cutShort("the listing says that it goes on after page %d, but the next page %s", p.pages, how)
	case !by.guessed:
		p.note = fmt.Sprintf("paging stopped after page %d: the next page %s", p.pages, how)
		fallthrough
	default:
		p.checkTotal()
	}
}

func (p *pager) checkTotal() {
	if p.items < p.total {
		p.cutShort("the pages held %d of the %d items that the source says it has", p.items, p.total)
	}
}

func (p *pager) cutShort(format string, args ...any) {
	p.doubt = &record.Doubt{Kind: "lost_page", Message: fmt.Sprintf(format, args...)}
}

// annotate tells the last page's result how the listing ended.
func (p *pager) annotate(last *record.Result) {
	var end stop
	if p.doubt != nil {
		end.doubts = []record.Doubt{*p.doubt}
	}
	if p.note != "" {
		end.notes = []string{p.note}
	}
	end.annotate(last)
}

// find returns the step to the page after v, which held count items, or nil.
func (p *pager) find(v *visit, count int) *step {
	if v.doc.Kind == tree.JSON || v.doc.Kind == tree.XML {
		return p.findInData(v, count)
	}
	if next := p.offered(v); next != nil {
		return next
	}
	if next, hasPager := p.findInHTML(v); next != nil || hasPager || p.linked || count == 0 {
		return next
	}
	return p.advance(count, parametersOf(v.req))
}

// stepTo is the step to an address that the page names.
func stepTo(v *visit, address string, promised bool) *step {
	req, err := v.linkRequest(address)
	req.Render = page.Render{WaitFor: v.req.Render.WaitFor, Scroll: v.req.Render.Scroll}
	return &step{req: req, promised: promised, unable: err}
}
