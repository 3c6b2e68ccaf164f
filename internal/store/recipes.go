package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Recipe is one template's recipe in all of its versions.
type Recipe struct {
	ID       string   `json:"id"`
	Site     string   `json:"site"`
	Patterns []string `json:"patterns"`
	// Versions has the oldest first, and at least one.
	Versions []*Version `json:"versions"`
}

// State says whether a version is in use.
type State string

// The states of a version. Only the first two are replayed.
const (
	Trusted     State = "trusted"
	Provisional State = "provisional" // a guess, whose results need review
	Replaced    State = "replaced"    // a guess that a later one took the place of
	Rejected    State = "rejected"
	RolledBack  State = "rolled_back"
)

// InUse reports whether a version in this state is replayed.
func (s State) InUse() bool { return s == Trusted || s == Provisional }

// Version is one version of a recipe, with the reasons for it.
type Version struct {
	Number int   `json:"version"`
	State  State `json:"state"`
	// Recipe says how to read a page. Its id, site and patterns are in the Recipe that holds this version.
	Recipe *recipe.Recipe `json:"recipe"`
	VersionDetails
	Memory Memory `json:"-"`
	// Edits counts the updates to the version. Memory that was loaded before the last one is not saved.
	Edits     int       `json:"-"`
	CreatedAt time.Time `json:"created_at"`
}

// VersionDetails say what a version was made for, and why.
type VersionDetails struct {
	// Schema is what was asked for. It has no fields where they were discovered.
	Schema schema.Schema `json:"schema"`
	// Fields are the fields that the version reads.
	Fields []schema.Field `json:"fields"`
	// Cause is what called for a new version, Changes is how it differs from the one before, and Evidence is why
	// it was believed.
	Cause    string   `json:"cause"`
	Changes  []string `json:"changes,omitempty"`
	Evidence []string `json:"evidence,omitempty"`
	// Doubts are what keeps a version provisional.
	Doubts []record.Doubt `json:"doubts,omitempty"`
	// Accepted are the keys of the doubts that a person has waved through.
	Accepted []string `json:"accepted,omitempty"`
	// Overruled says that a later schema pointed at other columns. The version then serves only its own schema.
	Overruled bool `json:"overruled,omitempty"`
	// Page justified the version. An imported one has none.
	Page *PageRef `json:"page,omitempty"`
}

// Memory is what replays add to a version. It is written in batches, and the last writer wins.
type Memory struct {
	Profile recipe.Profile `json:"profile"`
	// Doubted has, by their key, the doubts that learning again did not settle.
	Doubted map[string]Tally `json:"doubted,omitempty"`
	// Shapes are sketches of pages that the version reads, which tell them from a site's other templates.
	Shapes [][]uint32 `json:"shapes,omitempty"`
}

// Tally counts the pages that raised a doubt.
type Tally struct {
	Pages int `json:"pages"`
	// SoughtAt is when the learner last looked for a better reading.
	SoughtAt time.Time `json:"sought_at"`
}

// Current returns the newest trusted version, or else the newest provisional one, or else the newest.
func (r *Recipe) Current() *Version {
	for _, state := range []State{Trusted, Provisional} {
		for i := len(r.Versions) - 1; i >= 0; i-- {
			if r.Versions[i].State == state {
				return r.Versions[i]
			}
		}
	}
	return r.Versions[len(r.Versions)-1]
}

// Version returns the version with that number.
func (r *Recipe) Version(number int) (*Version, error) {
	if number < 1 || number > len(r.Versions) {
		return nil, fmt.Errorf("version %d of recipe %s: %w; the newest is %d", number, r.ID, ErrNotFound, len(r.Versions))
	}
	return r.Versions[number-1], nil
}

// Recipes returns every recipe, by site and then by age.
func (s *Store) Recipes(ctx context.Context) ([]*Recipe, error) {
	return s.recipesWhere(ctx, `r.merged_into IS NULL`)
}

// RecipesOf returns a site's recipes, the oldest first.
func (s *Store) RecipesOf(ctx context.Context, site string) ([]*Recipe, error) {
	return s.recipesWhere(ctx, `r.merged_into IS NULL AND r.site = $1`, storable(site))
}

// Recipe returns the recipe with that id, or the one that it was merged into.
func (s *Store) Recipe(ctx context.Context, id string) (*Recipe, error) {
	found, err := s.recipesWhere(ctx, `r.id = (SELECT COALESCE(merged_into, id) FROM recipes WHERE id = $1)`, storable(id))
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("recipe %q: %w", id, ErrNotFound)
	}
	return found[0], nil
}

func (s *Store) recipesWhere(ctx context.Context, condition string, args ...any) ([]*Recipe, error) {
	rows, err := collect(ctx, s.queries, func(r *Recipe) []any {
		v := &Version{}
		r.Versions = []*Version{v}
		return []any{
			&r.ID, &r.Site, asJSON{&r.Patterns},
			&v.Number, &v.State, asJSON{&v.Recipe}, asJSON{&v.VersionDetails}, asJSON{&v.Memory}, &v.Edits, asTime{&v.CreatedAt},
		}
	}, `SELECT r.id, r.site, r.patterns, v.version, v.state, v.recipe, v.details, v.memory, v.edits, v.created_at
		FROM recipes r JOIN versions v ON v.recipe_id = r.id
		WHERE `+condition+` ORDER BY r.site, r.created_at, r.id, v.version`, args...)
	var all []*Recipe
	for _, row := range rows {
		if last := len(all) - 1; last >= 0 && all[last].ID == row.ID {
			all[last].Versions = append(all[last].Versions, row.Versions...)
		} else {
			all = append(all, row)
		}
	}
	return all, err
}

// Revision returns a number that changes whenever the site's recipes do, their memory and patterns aside.
func (s *Store) Revision(ctx context.Context, site string) (int64, error) {
	found, err := collect(ctx, s.queries, itself[int64], `SELECT revision FROM sites WHERE site = $1`, storable(site))
	if len(found) == 0 {
		return 0, err
	}
	return *found[0], nil
}

// revise tells other processes that a recipe has changed. On PostgreSQL it also makes writers of a site take turns.
func (t *Tx) revise(ctx context.Context, id string) error {
	return t.exec(ctx, `INSERT INTO sites (site, revision) SELECT site, 1 FROM recipes WHERE id = $1
		ON CONFLICT (site) DO UPDATE SET revision = sites.revision + 1`, id)
}

// AddRecipe starts a recipe. The same transaction must add its first version.
func (t *Tx) AddRecipe(ctx context.Context, id, site string) error {
	return t.exec(ctx, `INSERT INTO recipes (id, site, patterns, created_at) VALUES ($1, $2, '[]', $3)`,
		id, storable(site), time.Now().UnixMilli())
}

// AddVersion appends a version to a recipe, and sets its number and time.
func (t *Tx) AddVersion(ctx context.Context, id string, v *Version) error {
	if err := t.revise(ctx, id); err != nil {
		return err
	}
	var pageHash sql.NullString
	if v.Page != nil {
		pageHash = sql.NullString{String: v.Page.Hash, Valid: true}
	}
	next, err := collect(ctx, t.tx, itself[int], `SELECT COALESCE(MAX(version), 0) + 1 FROM versions WHERE recipe_id = $1`, id)
	if err != nil {
		return err
	}
	v.Number, v.CreatedAt = *next[0], time.Now().UTC().Truncate(time.Millisecond)
	return t.exec(ctx, `INSERT INTO versions (recipe_id, version, state, recipe, details, memory, page_hash, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, v.Number, v.State, asJSON{v.Recipe}, asJSON{v.VersionDetails}, asJSON{v.Memory}, pageHash, v.CreatedAt.UnixMilli())
}

// UpdateVersion saves a version's state, details and memory. What it reads and the page behind it never change.
func (t *Tx) UpdateVersion(ctx context.Context, id string, v *Version) error {
	if err := t.revise(ctx, id); err != nil {
		return err
	}
	return t.exec(ctx, `UPDATE versions SET state = $3, details = $4, memory = $5, edits = edits + 1
		WHERE recipe_id = $1 AND version = $2`, id, v.Number, v.State, asJSON{v.VersionDetails}, asJSON{v.Memory})
}

// SaveMemory saves a version's memory, unless the version has been updated or removed since it was loaded.
func (t *Tx) SaveMemory(ctx context.Context, id string, v *Version) error {
	return t.exec(ctx, `UPDATE versions SET memory = $3 WHERE recipe_id = $1 AND version = $2 AND edits = $4`,
		id, v.Number, asJSON{v.Memory}, v.Edits)
}

// ChangePatterns replaces a recipe's URL patterns with what change makes of the stored ones.
func (t *Tx) ChangePatterns(ctx context.Context, id string, change func([]string) []string) error {
	// An update that changes nothing locks the row on both databases.
	found, err := collect(ctx, t.tx, func(patterns *[]string) []any { return []any{asJSON{patterns}} },
		`UPDATE recipes SET patterns = patterns WHERE id = $1 RETURNING patterns`, id)
	if len(found) == 0 {
		return err
	}
	return t.exec(ctx, `UPDATE recipes SET patterns = $2 WHERE id = $1`, id, asJSON{change(*found[0])})
}

// Merge makes the id from an alias of into, which takes over its sources. Its versions are kept but not replayed.
func (t *Tx) Merge(ctx context.Context, from, into string) error {
	if err := t.revise(ctx, into); err != nil {
		return err
	}
	if err := t.exec(ctx, `UPDATE recipes SET merged_into = $2 WHERE id = $1 OR merged_into = $1`, from, into); err != nil {
		return err
	}
	if err := t.exec(ctx, `UPDATE reviews SET state = $2 WHERE recipe_id = $1 AND state = $3`, from, ReviewOutdated, ReviewOpen); err != nil {
		return err
	}
	return t.exec(ctx, `UPDATE histories SET recipe_id = $2 WHERE recipe_id = $1
		AND NOT EXISTS (SELECT 1 FROM histories h WHERE h.source_key = histories.source_key AND h.recipe_id = $2)`, from, into)
}

// RemoveRecipe deletes a recipe with its versions, aliases, histories and reviews.
func (t *Tx) RemoveRecipe(ctx context.Context, id string) error {
	if err := t.revise(ctx, id); err != nil {
		return err
	}
	const ofRecipe = `recipe_id IN (SELECT id FROM recipes WHERE id = $1 OR merged_into = $1)`
	hashes, err := collect(ctx, t.tx, itself[string], `SELECT page_hash FROM versions WHERE page_hash IS NOT NULL AND `+ofRecipe+`
		UNION SELECT page_hash FROM reviews WHERE `+ofRecipe, id)
	if err != nil {
		return err
	}
	if err := t.exec(ctx, `DELETE FROM recipes WHERE id = $1`, id); err != nil {
		return err
	}
	return t.dropUnusedPages(ctx, hashes)
}
