package loop

import (
	"context"
	"slices"
	"time"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// stand returns an attempt's result with its doubts, and puts them up for review if they are new.
func (v *visit) stand(ctx context.Context, a *attempt) (*record.Result, error) {
	if a.version.hasDoubted(v.tallyKey(a)) {
		return v.doubted(a), nil
	}
	stored := a.version.snapshot()
	v.startTally(stored, a)
	err := v.site.change(ctx, func(tx *store.Tx) error {
		if err := tx.UpdateVersion(ctx, a.version.template.id, stored); err != nil {
			return err
		}
		return v.askForReview(ctx, tx, a)
	})
	if err != nil {
		return nil, err
	}
	return v.doubted(a), nil
}

func (v *visit) startTally(stored *store.Version, a *attempt) {
	if stored.Memory.Doubted == nil {
		stored.Memory.Doubted = map[string]store.Tally{}
	}
	stored.Memory.Doubted[v.tallyKey(a)] = firstTally()
}

func (v *visit) askForReview(ctx context.Context, tx *store.Tx, a *attempt) error {
	archived, err := tx.Archive(ctx, v.Page)
	if err != nil {
		return err
	}
	return tx.AddReview(ctx, &store.Review{
		Recipe: record.RecipeRef{ID: a.version.template.id, Version: a.version.Number}, Key: keyOf(a.doubts),
		ReviewDetails: store.ReviewDetails{Doubts: a.doubts, Page: *archived, Source: v.source},
	})
}

// promote trusts a provisional version that the learner is now sure of.
func (v *visit) promote(ctx context.Context, guess *attempt, proposal *learn.Proposal) (*record.Result, error) {
	t, stored := guess.version.template, guess.version.snapshot()
	stored.State, stored.Doubts, stored.Memory.Doubted = store.Trusted, nil, nil
	stored.Evidence = append(slices.Clone(proposal.Evidence), "confirmed on "+v.Page.URL)
	if !isDiscovery(v.Schema) {
		stored.Schema = v.Schema
	}
	a := &attempt{version: newVersion(t, stored), reading: proposal.Reading, fields: guess.fields}
	history := v.teach(a)
	err := v.site.change(ctx, func(tx *store.Tx) error {
		if err := setState(ctx, tx, t.id, stored, store.Trusted); err != nil {
			return err
		}
		return v.saveSource(ctx, tx, t.id, history)
	})
	if err != nil {
		return nil, err
	}
	return a.result(v.Job, record.Reused), nil
}

// save makes a version of a proposal, provisional if it has doubts. It takes the place of a guess that fits the page.
func (v *visit) save(ctx context.Context, proposal *learn.Proposal, from lineage, guess *attempt) (*record.Result, error) {
	home, isNew := from.home, from.home == nil
	if isNew {
		home = &template{id: store.NewID()}
	}
	stored := &store.Version{State: store.Trusted, Recipe: withoutIdentity(proposal.Recipe), VersionDetails: store.VersionDetails{
		Schema: v.Schema, Fields: proposal.Fields, Cause: from.cause, Evidence: proposal.Evidence, Doubts: proposal.Doubts,
	}}
	if !isDiscovery(v.Schema) {
		stored.Fields = v.Schema.Fields
	}
	if from.before != nil {
		stored.Changes = changes(from.before.Recipe, stored.Recipe)
	}
	if v.Page.Rendered && stored.Recipe.Fetch == nil {
		stored.Recipe.Fetch = &recipe.Fetch{Browser: true}
	}
	a := &attempt{version: newVersion(home, stored), reading: proposal.Reading, doubts: proposal.Doubts}
	a.fields = v.fieldsFor(a.version)

	var history *store.History
	if len(proposal.Doubts) == 0 {
		history = v.teach(a)
	} else {
		stored.State = store.Provisional
		a.version.addShape(v.shape())
		a.doubts = a.version.check(a.reading, v.history(a.version)).Doubts // as a replay will find them
		v.startTally(stored, a)
	}

	// One transaction, so that a live version always has the page that justified it.
	err := v.site.change(ctx, func(tx *store.Tx) (err error) {
		if stored.Page, err = tx.Archive(ctx, v.Page); err != nil {
			return err
		}
		if isNew {
			if err := tx.AddRecipe(ctx, home.id, v.site.name); err != nil {
				return err
			}
		}
		if err := tx.AddVersion(ctx, home.id, stored); err != nil {
			return err
		}
		if guess != nil && guess.fit() >= minFit {
			if err := setState(ctx, tx, guess.version.template.id, guess.version.snapshot(), store.Replaced); err != nil {
				return err
			}
		}
		if err := v.saveSource(ctx, tx, home.id, history); err != nil {
			return err
		}
		if stored.State == store.Provisional {
			return v.askForReview(ctx, tx, a)
		}
		if err := v.overrule(ctx, tx, from); err != nil {
			return err
		}
		return v.mergeInto(ctx, tx, a.version)
	})
	if err != nil {
		return nil, err
	}
	return a.result(v.Job, from.action), nil
}

// teach gives a version that is about to be trusted its profile, and returns the source's new history.
func (v *visit) teach(a *attempt) *store.History {
	history := v.historyToTeach(a.version.template.id)
	if slices.ContainsFunc(v.attempts, func(earlier *attempt) bool { return earlier.contradicted }) {
		history.History = &recipe.History{} // it holds what the caller did not want
	}
	a.version.remember(a.reading, history.History)
	history.UpdatedAt = time.Now()
	return history
}

// saveSource files the page's address, and its history if there is one, under a recipe.
func (v *visit) saveSource(ctx context.Context, tx *store.Tx, id string, history *store.History) error {
	if err := cover(ctx, tx, id, v.path); err != nil || history == nil || v.source == "" {
		return err
	}
	return tx.SaveHistory(ctx, v.source, history)
}

// overrule keeps the versions that a schema has corrected from standing in on pages where the correction fails.
func (v *visit) overrule(ctx context.Context, tx *store.Tx, from lineage) error {
	corrected := func(a *attempt) bool { return a.version == from.before && a.contradicted }
	if !slices.ContainsFunc(v.attempts, corrected) || from.before.answersAnother(v.Schema) {
		return nil
	}
	for _, earlier := range from.home.versions {
		if earlier.State == store.Trusted && earlier.signature == from.before.signature && hintsOf(earlier.Schema) != hintsOf(v.Schema) {
			stored := earlier.snapshot()
			stored.Overruled = true
			if err := setState(ctx, tx, from.home.id, stored, store.Trusted); err != nil {
				return err
			}
		}
	}
	return nil
}

// mergeInto folds into a version's recipe the others that agree with it.
func (v *visit) mergeInto(ctx context.Context, tx *store.Tx, winner *version) error {
	for _, t := range v.templates {
		differs := func(other *version) bool {
			return !other.serves(v.Schema, v.signature) || agreement(other.Recipe, winner.Recipe) < sameRecipe
		}
		if t.id == winner.template.id || len(t.versions) == 0 || slices.ContainsFunc(t.versions, differs) {
			continue
		}
		if err := tx.Merge(ctx, t.id, winner.template.id); err != nil {
			return err
		}
		if err := cover(ctx, tx, winner.template.id, t.currentPatterns()...); err != nil {
			return err
		}
	}
	return nil
}

// setState gives a version a new state, which ends the reviews of the old one.
func setState(ctx context.Context, tx *store.Tx, id string, stored *store.Version, state store.State) error {
	stored.State = state
	if err := tx.UpdateVersion(ctx, id, stored); err != nil {
		return err
	}
	return tx.OutdateReviews(ctx, id, stored.Number)
}

func withoutIdentity(r *recipe.Recipe) *recipe.Recipe {
	bare := *r
	bare.Format, bare.ID, bare.Version, bare.Site, bare.Patterns = recipe.Format, "", 0, "", nil
	return &bare
}
