package dashboard

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store"
)

func (d *dashboard) listRecipes(w http.ResponseWriter, r *http.Request) error {
	recipes, err := d.engine.Recipes(r.Context())
	if err != nil {
		return err
	}
	content := struct {
		Recipes []*reweave.StoredRecipe
		Search  search
		Pager   pager
	}{Search: searchOf(r, "Search recipes")}
	content.Recipes, content.Pager = pageOf(r, slices.DeleteFunc(recipes, func(s *reweave.StoredRecipe) bool {
		return !content.Search.matches(s.ID, s.Site, strings.Join(s.Patterns, " "), fieldNames(s.Current().Fields))
	}))
	return d.show(w, r, view{Template: "recipes.html", Section: "recipes", Title: "Recipes", Content: content})
}

// standing says what part a version plays in its recipe.
func standing(stored *reweave.StoredRecipe, version *reweave.RecipeVersion) label {
	switch version.State {
	case store.Trusted:
		if version == stored.Current() {
			return label{"In use", "good"}
		}
		return label{"Earlier", "info"}
	case store.Provisional:
		return label{"Needs review", "warn"}
	case store.Rejected:
		return label{"Rejected", "bad"}
	case store.RolledBack:
		return label{Text: "Rolled back"}
	}
	return label{Text: "Replaced"}
}

func (d *dashboard) showRecipe(w http.ResponseWriter, r *http.Request) error {
	stored, err := d.engine.Recipe(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	content := struct {
		*reweave.StoredRecipe
		History []*reweave.RecipeVersion
	}{stored, slices.Clone(stored.Versions)}
	slices.Reverse(content.History)
	return d.show(w, r, view{Template: "recipe.html", Section: "recipes", Title: "Recipe for " + stored.Site, Content: content})
}

// versionWithPage returns the version that the address names. An imported one has no page to show.
func (d *dashboard) versionWithPage(r *http.Request) (*reweave.StoredRecipe, *reweave.RecipeVersion, error) {
	stored, err := d.engine.Recipe(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, nil, err
	}
	version, err := stored.Version(index(r.PathValue("version")))
	if err == nil && version.Page == nil {
		err = errNoPage
	}
	return stored, version, err
}

func (d *dashboard) showVersion(w http.ResponseWriter, r *http.Request) error {
	stored, version, err := d.versionWithPage(r)
	if err != nil {
		return err
	}
	shown, err := d.sideOf(r.Context(), stored, version)
	if err != nil {
		return err
	}
	content := struct {
		side
		RecipeID string
	}{shown, stored.ID}
	return d.show(w, r, view{Template: "version.html", Section: "recipes", Title: shown.Heading + " for " + stored.Site, Wide: true, Content: content})
}

func (d *dashboard) versionCopy(w http.ResponseWriter, r *http.Request) error {
	_, version, err := d.versionWithPage(r)
	if err != nil {
		return err
	}
	return d.archivedCopy(w, r, version.Page)
}

func (d *dashboard) rollBack(w http.ResponseWriter, r *http.Request) error {
	restored, err := d.engine.RollbackRecipe(r.Context(), r.PathValue("id"), index(r.PathValue("version")))
	if err != nil {
		return err
	}
	return redirect(w, r, "/recipes/"+url.PathEscape(restored.ID), rolledBack)
}
