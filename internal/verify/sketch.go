package verify

import (
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// Sketch returns a profile of a page's markup alone, by which Resemblance tells other pages of its template.
func Sketch(doc *tree.Doc) *recipe.Profile { return &recipe.Profile{Skeleton: skeleton(doc)} }
