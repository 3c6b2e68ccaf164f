package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

func (d *dashboard) listReviews(w http.ResponseWriter, r *http.Request) error {
	reviews, err := d.engine.Reviews(r.Context())
	if err != nil {
		return err
	}
	var content struct {
		Reviews []*reweave.Review
		Pager   pager
	}
	content.Reviews, content.Pager = pageOf(r, reviews)
	return d.show(w, r, view{Template: "reviews.html", Section: "reviews", Title: "Review", Content: content})
}

// side is a page's copy with what was read from it.
type side struct {
	Label               label
	Heading, Frame, URL string
	FetchedAt           time.Time
	Table               *markedTable
}

func (d *dashboard) showReview(w http.ResponseWriter, r *http.Request) error {
	review, guess, err := d.engine.Review(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	var sides []side
	marked := &reweave.Marked{Fields: guess.Fields, Records: guess.Records, Problems: guess.Problems}
	if !review.IsOfReading() {
		if marked, err = d.engine.Mark(r.Context(), &review.Page, review.Recipe); err != nil {
			return err
		}
		if sides, err = d.sideBefore(r.Context(), review); err != nil {
			return err
		}
	}
	sides = append(sides, side{
		Label: label{"Now", "warn"}, Heading: "The best guess", Frame: "/reviews/" + review.ID + "/page",
		FetchedAt: review.Page.FetchedAt, Table: tableOf(marked, review.Doubts),
	})
	waiting, err := d.heldBack(r.Context(), review)
	if err != nil {
		return err
	}
	content := struct {
		*reweave.Review
		Sides  []side
		Target *target
	}{Review: review, Sides: sides}
	if len(waiting) > 0 {
		content.Target = &target{TargetStatus: waiting[0]}
	}
	return d.show(w, r, view{Template: "review.html", Section: "reviews", Title: "Review " + address(review.Page.URL), Wide: true, Content: content})
}

// sideBefore returns the page of the last trusted version before the doubt, if there is one.
func (d *dashboard) sideBefore(ctx context.Context, review *reweave.Review) ([]side, error) {
	stored, err := d.engine.Recipe(ctx, review.Recipe.ID)
	if err != nil {
		return nil, err
	}
	for _, version := range slices.Backward(stored.Versions) {
		if version.Number <= review.Recipe.Version && version.State == store.Trusted && version.Page != nil && version.Page.Hash != review.Page.Hash {
			before, err := d.sideOf(ctx, stored, version)
			before.Label, before.Heading = label{"Before", "good"}, "As it was learned"
			return []side{before}, err
		}
	}
	return nil, nil
}

func (d *dashboard) sideOf(ctx context.Context, stored *reweave.StoredRecipe, version *reweave.RecipeVersion) (side, error) {
	marked, err := d.engine.Mark(ctx, version.Page, record.RecipeRef{ID: stored.ID, Version: version.Number})
	if err != nil {
		return side{}, err
	}
	return side{
		Label: standing(stored, version), Heading: fmt.Sprint("Version ", version.Number), URL: version.Page.URL,
		Frame:     fmt.Sprintf("/recipes/%s/%d/page", url.PathEscape(stored.ID), version.Number),
		FetchedAt: version.Page.FetchedAt, Table: tableOf(marked, nil),
	}, nil
}

func (d *dashboard) reviewCopy(w http.ResponseWriter, r *http.Request) error {
	review, _, err := d.engine.Review(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return d.archivedCopy(w, r, &review.Page)
}

func (d *dashboard) archivedCopy(w http.ResponseWriter, r *http.Request, ref *reweave.ArchivedPage) error {
	p, err := d.engine.Archived(r.Context(), ref)
	if err != nil {
		return err
	}
	return d.pageCopy(w, r, p)
}

func (d *dashboard) pageCopy(w http.ResponseWriter, r *http.Request, p *page.Page) error {
	copied, err := d.engine.Mirror(r.Context(), p)
	if err != nil {
		return err
	}
	return showCopy(w, copied)
}

// heldBack returns the targets whose last poll a review holds back.
func (d *dashboard) heldBack(ctx context.Context, review *reweave.Review) ([]*reweave.TargetStatus, error) {
	statuses, err := d.engine.Statuses(ctx)
	return slices.DeleteFunc(statuses, func(s *reweave.TargetStatus) bool { return !waitsFor(s, review) }), err
}

func waitsFor(s *reweave.TargetStatus, review *reweave.Review) bool {
	run := s.LastRun
	return run != nil && run.Status == record.NeedsReview && (run.URL == review.Page.URL || run.Recipe != nil && *run.Recipe == review.Recipe)
}

// accept also polls the targets that waited, so that their records come in at once.
func (d *dashboard) accept(w http.ResponseWriter, r *http.Request) error {
	review, _, err := d.engine.Review(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	waiting, err := d.heldBack(r.Context(), review)
	if err != nil {
		return err
	}
	if err := d.engine.Accept(r.Context(), review.ID); err != nil {
		return err
	}
	var targets []*reweave.Target
	for _, status := range waiting {
		targets = append(targets, status.Definition)
	}
	d.poll(r.Context(), targets...)
	return redirect(w, r, "/reviews", accepted)
}

func (d *dashboard) reject(w http.ResponseWriter, r *http.Request) error {
	if err := d.engine.Reject(r.Context(), r.PathValue("id")); err != nil {
		return err
	}
	return redirect(w, r, "/reviews", rejected)
}
