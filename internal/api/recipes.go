package api

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

func (s *Service) recipeOperations() []*Operation {
	return []*Operation{
		Define(Operation{Name: "list_recipes", Route: "GET /v1/recipes", Description: "List the learned recipes, one for each page template."}, s.listRecipes),
		Define(Operation{Name: "get_recipe", Route: "GET /v1/recipes/{id}", Description: "Get a recipe with all its versions, and why each was made."},
			func(ctx context.Context, in byID) (*reweave.StoredRecipe, error) { return s.engine.Recipe(ctx, in.ID) }),
		Define(Operation{Name: "export_recipe", Route: "GET /v1/recipes/{id}/export", Description: "Get a recipe as a file holds it: the current version, or the one named."},
			func(ctx context.Context, in byVersion) (*recipe.Recipe, error) {
				return s.engine.ExportRecipe(ctx, in.ID, in.Version)
			}),
		Define(Operation{
			Name: "import_recipe", Route: "POST /v1/recipes", Effect: Adds, Description: "Store a recipe, reweave's or Crawl4AI's, for a site.",
			Example: `{"site": "example.org", "recipe": {"baseSelector": "li", "fields": [{"name": "title", "type": "text", "selector": "a"}]}}`,
		}, s.importRecipe),
		Define(Operation{
			Name: "refresh_recipe", Route: "POST /v1/recipes/{id}/refresh", Effect: Adds, Fetches: true,
			Description: "Learn a recipe afresh. Its old versions are kept.",
		}, s.refreshRecipe),
		Define(Operation{
			Name: "rollback_recipe", Route: "POST /v1/recipes/{id}/rollback", Effect: Destroys,
			Description: "Go back to the version named, or to the trusted one before the current. Later ones are never tried again.",
		}, func(ctx context.Context, in byVersion) (record.RecipeRef, error) {
			return s.engine.RollbackRecipe(ctx, in.ID, in.Version)
		}),
		Define(Operation{
			Name: "delete_recipe", Route: "DELETE /v1/recipes/{id}", Effect: Destroys,
			Description: "Delete a recipe with its versions and reviews. The next page of its template is learned anew.",
		}, s.deleteRecipe),
	}
}

type byVersion struct {
	ID      string `json:"id"`
	Version int    `json:"version,omitempty"`
}

type recipesInput struct {
	Site string `json:"site,omitempty" jsonschema:"Only the recipes for this host."`
	paging
}

type recipeSummary struct {
	ID        string         `json:"id"`
	Site      string         `json:"site"`
	Patterns  []string       `json:"patterns"`
	Version   int            `json:"version"`
	State     string         `json:"state"`
	Fields    []schema.Field `json:"fields"`
	UpdatedAt time.Time      `json:"updated_at"`
}

type recipesReply struct {
	Recipes    []recipeSummary `json:"recipes"`
	NextCursor string          `json:"next_cursor,omitempty"`
}

func (s *Service) listRecipes(ctx context.Context, in recipesInput) (*recipesReply, error) {
	stored, next, err := s.recipesFor(ctx, in.Site, in.paging)
	reply := &recipesReply{Recipes: []recipeSummary{}, NextCursor: next}
	for _, r := range stored {
		v := r.Current()
		reply.Recipes = append(reply.Recipes, recipeSummary{r.ID, r.Site, r.Patterns, v.Number, string(v.State), v.Fields, v.CreatedAt})
	}
	return reply, err
}

func (s *Service) recipesFor(ctx context.Context, host string, p paging) (stored []*reweave.StoredRecipe, next string, err error) {
	if stored, err = s.engine.Recipes(ctx); err != nil {
		return nil, "", err
	}
	if host != "" {
		site, err := siteNamed(host)
		if err != nil {
			return nil, "", err
		}
		// A host without a port stands for all its ports.
		stored = slices.DeleteFunc(stored, func(r *reweave.StoredRecipe) bool { return r.Site != site && !strings.HasPrefix(r.Site, site+":") })
	}
	return pageOf(stored, func(r *reweave.StoredRecipe) string {
		return r.Site + " " + r.Versions[0].CreatedAt.Format(sortableTime) + r.ID
	}, p)
}

// siteNamed returns the site of a URL or a bare host.
func siteNamed(name string) (string, error) {
	if !strings.Contains(name, "://") {
		name = "https://" + strings.TrimSpace(name)
	}
	return reweave.SiteOf(untrusted(name))
}

type importInput struct {
	Recipe jsonObject `json:"recipe" jsonschema:"A recipe, reweave's or Crawl4AI's."`
	Site   string     `json:"site,omitempty" jsonschema:"The host that it is for, unless it names one."`
}

func (s *Service) importRecipe(ctx context.Context, in importInput) (ref record.RecipeRef, err error) {
	r, err := recipe.Parse(fileText(in.Recipe.RawMessage))
	if err != nil {
		return ref, invalid("recipe: %w", err)
	}
	if in.Site != "" {
		if r.Site, err = siteNamed(in.Site); err != nil {
			return ref, err
		}
	}
	return s.engine.ImportRecipe(ctx, r)
}

type refreshInput struct {
	ID  string `json:"id"`
	URL string `json:"url,omitempty" jsonschema:"The page to learn from. Unset, the one that the current version came from."`
}

func (s *Service) refreshRecipe(ctx context.Context, in refreshInput) (*Extraction, error) {
	result, err := s.engine.RefreshRecipe(ctx, in.ID, untrusted(in.URL))
	if err != nil {
		return nil, err
	}
	s.options.Observe(result)
	return &Extraction{Result: *result}, nil
}

func (s *Service) deleteRecipe(ctx context.Context, in byID) (Done, error) {
	return done(s.engine.RemoveRecipe(ctx, in.ID))
}
