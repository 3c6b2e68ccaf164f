package store

import (
	"context"

	"github.com/reweave/reweave/recipe"
)

// SetFetch saves how a version's pages are got. That is no new version, since it reads the same records.
func (t *Tx) SetFetch(ctx context.Context, id string, v *Version, fetch *recipe.Fetch) error {
	if err := t.revise(ctx, id); err != nil {
		return err
	}
	changed := *v.Recipe
	changed.Fetch = fetch
	return t.exec(ctx, `UPDATE versions SET recipe = $3 WHERE recipe_id = $1 AND version = $2`, id, v.Number, asJSON{&changed})
}
