package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// Recipes returns every recipe, with all that replays have added.
func (l *Loop) Recipes(ctx context.Context) ([]*store.Recipe, error) {
	if err := l.backlog.flush(ctx); err != nil {
		return nil, err
	}
	return l.store.Recipes(ctx)
}

// Recipe returns one recipe, with all that replays have added.
func (l *Loop) Recipe(ctx context.Context, id string) (*store.Recipe, error) {
	if err := l.backlog.flush(ctx); err != nil {
		return nil, err
	}
	return l.store.Recipe(ctx, id)
}

// edit runs change on a recipe as it is once its site is locked.
func (l *Loop) edit(ctx context.Context, id string, change func(*site, *store.Recipe) error) error {
	r, err := l.store.Recipe(ctx, id)
	if err != nil {
		return err
	}
	site := l.site(r.Site)
	_, unlock, err := site.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if r, err = l.Recipe(ctx, id); err != nil {
		return err
	}
	return change(site, r)
}

// Remove deletes a recipe.
func (l *Loop) Remove(ctx context.Context, id string) error {
	return l.edit(ctx, id, func(site *site, r *store.Recipe) error {
		return site.change(ctx, func(tx *store.Tx) error { return tx.RemoveRecipe(ctx, r.ID) })
	})
}

// Rollback goes back to a version, or for zero to the trusted one before the current. Later ones are not tried again.
func (l *Loop) Rollback(ctx context.Context, id string, to int) (restored record.RecipeRef, err error) {
	err = l.edit(ctx, id, func(site *site, r *store.Recipe) error {
		target, err := rollbackTarget(r, to)
		if err != nil {
			return err
		}
		restored = record.RecipeRef{ID: r.ID, Version: target.Number}
		return site.change(ctx, func(tx *store.Tx) error {
			if target.State != store.Trusted || target.Overruled {
				target.Doubts, target.Overruled = nil, false
				if err := setState(ctx, tx, r.ID, target, store.Trusted); err != nil {
					return err
				}
			}
			for _, later := range r.Versions[target.Number:] {
				if later.State.InUse() {
					if err := setState(ctx, tx, r.ID, later, store.RolledBack); err != nil {
						return err
					}
				}
			}
			return tx.ForgetHistories(ctx, r.ID) // they hold what the unwanted version read
		})
	})
	return restored, err
}

func rollbackTarget(r *store.Recipe, to int) (*store.Version, error) {
	if to != 0 {
		return r.Version(to)
	}
	for _, earlier := range slices.Backward(r.Versions[:r.Current().Number-1]) {
		if earlier.State == store.Trusted {
			return earlier, nil
		}
	}
	return nil, fmt.Errorf("an earlier trusted version of recipe %s: %w", r.ID, store.ErrNotFound)
}

// Import saves a recipe as trusted: as the next version of the site's recipe with its id, or else as a new one.
// Importing what is current already changes nothing.
func (l *Loop) Import(ctx context.Context, r *recipe.Recipe) (record.RecipeRef, error) {
	site := l.site(r.Site)
	latest, unlock, err := site.lock(ctx)
	if err != nil {
		return record.RecipeRef{}, err
	}
	defer unlock()
	for _, t := range latest.templates {
		if last := len(t.versions) - 1; last >= 0 && t.versions[last].State == store.Trusted && t.versions[last].reads(r) && (r.ID == "" || r.ID == t.id) {
			return record.RecipeRef{ID: t.id, Version: t.versions[last].Number}, nil
		}
	}

	stored := &store.Version{State: store.Trusted, Recipe: withoutIdentity(r), VersionDetails: store.VersionDetails{
		Schema: r.Schema(), Fields: r.Schema().Fields, Cause: "imported",
	}}
	stored.Schema.MultiRow = nil
	id, isNew := r.ID, true
	switch existing, err := l.store.Recipe(ctx, id); {
	case err == nil && existing.Site == r.Site:
		id, isNew, stored.Changes = existing.ID, false, changes(existing.Current().Recipe, r)
	case err == nil || id == "":
		id = store.NewID()
	case !errors.Is(err, store.ErrNotFound):
		return record.RecipeRef{}, err
	}
	err = site.change(ctx, func(tx *store.Tx) error {
		if isNew {
			if err := tx.AddRecipe(ctx, id, r.Site); err != nil {
				return err
			}
		}
		if err := tx.AddVersion(ctx, id, stored); err != nil {
			return err
		}
		if err := cover(ctx, tx, id, r.Patterns...); err != nil {
			return err
		}
		return tx.ForgetHistories(ctx, id) // an edited recipe is meant to read other values
	})
	return record.RecipeRef{ID: id, Version: stored.Number}, err
}

// Refresh learns a recipe afresh from a page, for the schema of its current version, whether or not it still holds.
func (l *Loop) Refresh(ctx context.Context, id string, job Job) (result *record.Result, err error) {
	if wall := errorStatus(job); wall != nil {
		return Blocked(job.Page.URL, wall), nil
	}
	err = l.edit(ctx, id, func(site *site, r *store.Recipe) error {
		t, current := newTemplate(r), r.Current()
		job.Schema = current.Schema
		latest, err := site.recent(ctx)
		if err != nil {
			return err
		}
		v, err := l.newVisit(ctx, job, site, latest)
		if err != nil {
			return err
		}
		result, err = v.refresh(ctx, newVersion(t, current))
		return err
	})
	return result, err
}

func (v *visit) refresh(ctx context.Context, current *version) (*record.Result, error) {
	if v.solidWall() {
		return Blocked(v.Page.URL, v.wall()), nil
	}
	if _, err := current.program(); err != nil {
		return nil, err
	}
	old := v.try(current)
	proposal, err := learn.Propose(v.Doc, learn.Task{Schema: v.Schema})
	if (err != nil || len(proposal.Doubts) > 0) && current.State == store.Trusted {
		// The schema's example may have left the page long ago.
		proposal, err = learn.Propose(v.Doc, v.task(old))
	}
	v.refreshing = true
	proposal, err = v.consult(ctx, nil, nil, proposal, err)
	if wall, ok := errors.AsType[*page.Blocked](err); ok {
		return Blocked(v.Page.URL, wall), nil
	}
	if err != nil && !errors.Is(err, learn.ErrNotFound) {
		return nil, err
	}
	sure := err == nil && len(proposal.Doubts) == 0
	switch {
	case v.wall() != nil && !sure:
		return Blocked(v.Page.URL, v.wall()), nil
	case err != nil:
		return Failed(v.Page.URL, err.Error()), nil
	case old.holds() && current.reads(proposal.Recipe):
		return v.validated(old), nil
	}
	var guess *attempt
	if current.State == store.Provisional {
		guess = old
	}
	return v.save(ctx, proposal, lineage{current.template, current, record.Learned, "refreshed on request"}, guess)
}

// IsTrusted reports whether a version is still one that validates pages.
func (l *Loop) IsTrusted(ctx context.Context, address string, ref record.RecipeRef) (bool, error) {
	known, err := l.site(SiteOf(address)).recent(ctx)
	if err != nil {
		return false, err
	}
	for _, t := range known.templates {
		for _, v := range t.versions {
			if t.id == ref.ID && v.Number == ref.Version {
				return v.State == store.Trusted && !v.Overruled, nil
			}
		}
	}
	return false, nil
}
