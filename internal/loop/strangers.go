package loop

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// This file screens the pages of a Mixed job. A recipe reads something on almost any page, a heading for one, so
// what it reads is not enough to tell its own template's pages from strangers.

// OtherTemplate starts the reason of a page that a Mixed job passes over, and is the kind of doubt about one that
// may or may not belong.
const OtherTemplate = "other_template"

const (
	// Nearly all pages of one template are akin, and most are alike.
	akin, alike = 0.45, 0.75
	maxShapes   = 8
)

// IsStranger reports whether a result is of a page that was passed over as of another template.
func IsStranger(result *record.Result) bool {
	return result.Status == record.Failed && strings.HasPrefix(result.Reason, OtherTemplate)
}

func stranger(url string) *record.Result {
	return Failed(url, OtherTemplate+": the page is not of the template that holds the fields")
}

// place is where an address lies among a template's own.
type place int

const (
	elsewhere place = iota
	level           // as deep as they are, on a site whose addresses do not tell templates apart
	inSection       // in the same section, such as /products/
)

// sectionOf keeps a path's first segment, if that names a section, and its depth.
func sectionOf(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if segment != "" && (i > 1 || len(segments) == 2 || strings.ContainsAny(segment, "0123456789")) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

func (t *template) placeOf(path string) (best place) {
	section := sectionOf(path)
	for _, pattern := range t.currentPatterns() {
		switch own := sectionOf(pattern); {
		case !covers(own, section):
		case !strings.HasPrefix(own, "/*") && !isLanguage(strings.Split(own, "/")[1]):
			return inSection
		default:
			best = level
		}
	}
	return best
}

// isLanguage reports a segment such as en or pt-br, which every page of a site may have.
func isLanguage(segment string) bool {
	return len(segment) == 2 || len(segment) == 5 && (segment[2] == '-' || segment[2] == '_')
}

// likeness is how much the page resembles those that a version is known to read.
func (v *visit) likeness(to *version) float64 {
	to.mu.RLock()
	defer to.mu.RUnlock()
	if len(to.Memory.Shapes) == 0 {
		return alike // it was imported, and has read nothing yet
	}
	best := 0.0
	for _, known := range to.Memory.Shapes {
		best = max(best, v.shape().likeness(known))
	}
	return best
}

func (a *attempt) isFull() bool { return a.rows() > 0 && len(a.missing) == 0 && a.fit() == 1 }

// belongs reports whether the page is of an attempt's template beyond the need to ask the learner.
func (v *visit) belongs(a *attempt) bool {
	if v.wasReadBy(a.version.template) {
		return true
	}
	switch likeness := v.likeness(a.version); a.version.template.placeOf(v.path) {
	case inSection:
		return likeness >= akin
	case level:
		return likeness >= alike && a.fit() > minFit
	}
	return false
}

// isNamedLikeAnError reports a page of the template whose thing has a name such as "No. 404". An error page in the
// same markup would have words where the attempt has a price or a date.
func (v *visit) isNamedLikeAnError(a *attempt) bool {
	return v.wall().Cause == page.ErrorPage && a.isFull() && a.values() > 1 && v.likeness(a.version) > alike &&
		slices.ContainsFunc(a.fields, func(f schema.Field) bool { return f.Type == schema.Float || f.Type == schema.Date })
}

// screen returns the result for a page of another template. It returns nil for a page that belongs, and for one that
// the learner is to vet. best is the attempt that holds, if one does.
func (v *visit) screen(best *attempt) *record.Result {
	if len(v.attempts) == 0 || best != nil && v.belongs(best) {
		return nil
	}
	if i := slices.IndexFunc(v.attempts, v.belongs); i >= 0 {
		own := v.attempts[i]
		if own.version.isOfStranger() && own.fits() {
			return v.doubted(own) // only a person can say that its pages are wanted
		}
		v.attempts = slices.DeleteFunc(v.attempts, func(a *attempt) bool { return !v.belongs(a) })
		return nil
	}
	if v.solidWall() || v.wall() != nil && (best == nil || !best.isFull()) {
		return Blocked(v.Page.URL, v.wall())
	}
	v.suspect = cmp.Or(best, slices.MaxFunc(v.attempts, func(a, b *attempt) int {
		return cmp.Compare(v.likeness(a.version), v.likeness(b.version))
	}))
	verdict, due := v.site.verdicts.recall(v.suspectKey(), v.shape(), eagerStrangers)
	switch {
	case due || v.seeking || hasExample(v.Page, v.Schema):
		v.seeking = true
		return nil
	case verdict == admitted:
		v.suspect = nil
		return nil
	case verdict == questioned:
		return v.questioned().result(v.Job, record.Reused)
	}
	return stranger(v.Page.URL)
}

func (v *version) isOfStranger() bool {
	return slices.ContainsFunc(v.Doubts, func(d record.Doubt) bool { return d.Kind == OtherTemplate })
}

func (v *visit) suspectKey() string {
	a := v.suspect
	return string(asText([]any{a.version.template.id, a.version.Number, a.version.Edits, a.holds(), a.isFull(), sectionOf(v.path)}))
}

func (v *visit) strangeness() record.Doubt {
	return record.Doubt{Kind: OtherTemplate, Field: sectionOf(v.path), Message: "the page may be of another template than the one that is crawled for"}
}

func (v *visit) questioned() *attempt {
	v.suspect.doubts = append(v.suspect.doubts, v.strangeness())
	return v.suspect
}

// The verdicts on pages that look like strangers.
const (
	passedOver = "passed over"
	questioned = "questioned"
	admitted   = "admitted"
)

// vet has the learner look at a suspect page with no regard to the recipe. The caller holds the site's lock.
func (v *visit) vet(ctx context.Context) (*record.Result, error) {
	a, key := v.suspect, v.suspectKey()
	open := v.Schema
	if open.MultiRow = nil; !hasExample(v.Page, open) {
		open.Examples = nil
	}
	proposal, err := learn.Propose(v.Doc, learn.Task{Schema: open})
	if err != nil && !errors.Is(err, learn.ErrNotFound) {
		return nil, err
	}
	// A listing of the things that the template shows one a page has all the same fields.
	unlike := err == nil && (proposal.Recipe.Rows == nil) != (a.version.Recipe.Rows == nil)
	sure := err == nil && !unlike && len(proposal.Doubts) == 0 && !isDiscovery(v.Schema)
	place, likeness := a.version.template.placeOf(v.path), v.likeness(a.version)
	reads := a.rows() > 0 && (a.holds() || a.version.State == store.Provisional)
	whole := reads && !unlike && a.isFull()
	// Any page has a heading, and many a price; few have three fields in a template's places by chance.
	near, rich := place == level && likeness >= akin, a.values() >= replay.FewValues-1
	accepted := slices.Contains(a.version.Accepted, doubtKey(v.strangeness()))

	switch {
	case whole && (place == inSection || likeness >= alike || near && (rich || sure && a.agrees(proposal))), reads && accepted:
		v.site.verdicts.keep(key, v.shape(), admitted)
		if !a.holds() {
			return v.stand(ctx, a)
		}
		a.version.addShape(v.shape())
		return v.validated(a), nil
	case whole && (likeness >= akin || sure && a.agrees(proposal)), reads && place == level && likeness >= alike && !unlike,
		near && (rich || a.fit() > minFit && !unlike):
		v.site.verdicts.keep(key, v.shape(), questioned)
		doubted := v.questioned()
		v.path = "" // its address must not vouch for the next one
		return v.stand(ctx, doubted)
	case sure && (place == inSection || len(open.Examples) > 0):
		return v.learn(ctx) // the template has been redesigned
	case sure && !slices.ContainsFunc(v.attempts, func(a *attempt) bool { return a.version.State == store.Trusted }):
		v.attempts = nil // a guess does not settle which template is crawled for
		return v.learn(ctx)
	}
	v.site.verdicts.keep(key, v.shape(), passedOver)
	if !sure || v.wasTurnedDown(proposal) || v.repeated(proposal) != nil {
		return stranger(v.Page.URL), nil
	}
	proposal.Doubts = []record.Doubt{v.strangeness()}
	return v.save(ctx, proposal, lineage{action: record.Learned, cause: "another template has the fields too"}, nil)
}

func (a *attempt) agrees(proposal *learn.Proposal) bool {
	records, _, _ := proposal.Reading.Records(a.fields, false)
	a.read()
	return reflect.DeepEqual(records, a.records)
}

func (v *version) addShape(s shape) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.Memory.Shapes) < maxShapes {
		v.Memory.Shapes = append(v.Memory.Shapes, s)
	}
}
