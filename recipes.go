package reweave

import (
	"context"
	"errors"
	"fmt"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

type (
	// StoredRecipe is one template's recipe: its ID, Site, Patterns and Versions.
	StoredRecipe = store.Recipe
	// RecipeVersion is one version of a recipe, with its State, Cause, Changes, Evidence and the Page behind it.
	RecipeVersion = store.Version
	// ArchivedPage leads to a page that is kept in the database.
	ArchivedPage = store.PageRef
)

// Recipes returns every stored recipe, by site and then by age.
func (e *Engine) Recipes(ctx context.Context) ([]*StoredRecipe, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	return state.loop.Recipes(ctx)
}

// Recipe returns the recipe with that id, or the one that it has been merged into.
func (e *Engine) Recipe(ctx context.Context, id string) (*StoredRecipe, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	return state.loop.Recipe(ctx, id)
}

// ExportRecipe returns a version of a recipe as a file holds it. Version zero is the current one, which must be
// trusted: a file cannot say that it is a guess.
func (e *Engine) ExportRecipe(ctx context.Context, id string, version int) (*recipe.Recipe, error) {
	stored, err := e.Recipe(ctx, id)
	if err != nil {
		return nil, err
	}
	chosen := stored.Current()
	if version != 0 {
		if chosen, err = stored.Version(version); err != nil {
			return nil, err
		}
	} else if chosen.State != store.Trusted {
		return nil, invalid(fmt.Errorf("recipe %s has no trusted version; accept its review, or name version %d", stored.ID, chosen.Number))
	}
	exported := *chosen.Recipe
	exported.ID, exported.Version, exported.Site, exported.Patterns = stored.ID, chosen.Number, stored.Site, stored.Patterns
	return &exported, nil
}

// ImportRecipe stores a recipe for its Site, as the next version of the one with its ID or else as a new one.
func (e *Engine) ImportRecipe(ctx context.Context, r *recipe.Recipe) (record.RecipeRef, error) {
	if r.Site == "" {
		return record.RecipeRef{}, invalid(errors.New("the recipe names no site"))
	}
	if _, err := loop.NewGiven(r); err != nil {
		return record.RecipeRef{}, invalid(err)
	}
	state, err := e.state(ctx)
	if err != nil {
		return record.RecipeRef{}, err
	}
	return state.loop.Import(ctx, r)
}

// SiteOf returns what the recipes for a source are filed under: a URL's host, or a file's folder.
func SiteOf(source Source) (string, error) {
	address, err := source.address()
	if err != nil {
		return "", err
	}
	return loop.SiteOf(address.String()), nil
}

// RefreshRecipe learns a recipe afresh, whether or not it still holds. With the zero source it fetches the page
// that the current version was learned from.
func (e *Engine) RefreshRecipe(ctx context.Context, id string, source Source) (*record.Result, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := state.loop.Recipe(ctx, id)
	if err != nil {
		return nil, err
	}
	if source.Location == "" && source.Content == nil {
		from := stored.Current().Page
		if from == nil || from.URL == unnamed {
			return nil, invalid(fmt.Errorf("recipe %s knows no page to fetch; give a URL or a file", stored.ID))
		}
		source.Location = from.URL
	}
	if site, err := SiteOf(source); err == nil && site != stored.Site {
		return nil, invalid(fmt.Errorf("recipe %s is for %s, and the page is from %s", stored.ID, stored.Site, site))
	}
	session, err := e.modelSession(ctx)
	if err != nil {
		return nil, err
	}
	result, err := e.visit(ctx, source, func(ctx context.Context, job loop.Job) (*record.Result, error) {
		job.Model = session
		return state.loop.Refresh(ctx, stored.ID, job)
	})
	charge(result, session)
	return result, err
}

// RollbackRecipe goes back to a version, or for zero to the trusted one before the current. The versions after it
// are never tried again.
func (e *Engine) RollbackRecipe(ctx context.Context, id string, version int) (record.RecipeRef, error) {
	state, err := e.state(ctx)
	if err != nil {
		return record.RecipeRef{}, err
	}
	return state.loop.Rollback(ctx, id, version)
}

// RemoveRecipe deletes a recipe with its versions and reviews. The next page of its template is learned anew.
func (e *Engine) RemoveRecipe(ctx context.Context, id string) error {
	state, err := e.state(ctx)
	if err != nil {
		return err
	}
	return state.loop.Remove(ctx, id)
}

// Archived returns the page behind a recipe version or a review.
func (e *Engine) Archived(ctx context.Context, ref *ArchivedPage) (*page.Page, error) {
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	return state.store.Page(ctx, ref)
}
