package learn

import (
	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

// route is a recipe.Locator without its steps, so that it can be a map's key.
type route struct {
	column, above, data, label, css, path string
	section                               bool
}

func (r route) locator(steps []recipe.Step) recipe.Locator {
	return recipe.Locator{Column: r.column, Section: r.section, Above: r.above, Data: r.data, Label: r.label, CSS: r.css, Path: r.path, Steps: steps}
}

// way is a route to a column, with how well it is expected to last.
type way struct {
	route
	strength float64
}

// trail is a path from a base to the element at hand.
type trail struct {
	base     route
	strength float64
	// path names each step's position. every takes all at the last step that has siblings, and anywhere at each.
	path, every, anywhere string
	depth                 int
}

func (t trail) down(n *html.Node, position, siblings int) trail {
	join := func(path, step string) string {
		if path == "" {
			return step
		}
		return path + "/" + step
	}
	exact, all := replay.PathStep(n.Data, position), replay.PathStep(n.Data, replay.Every)
	next := trail{base: t.base, strength: t.strength, depth: t.depth + 1, path: join(t.path, exact)}
	many := siblings > 1 || tree.InList(n)
	switch {
	case many || t.every == "" && !tree.IsData(n) && t.depth == 0:
		next.every = join(t.path, all)
	case t.every != "":
		next.every = join(t.every, exact)
	}
	switch {
	case !tree.IsData(n):
		next.anywhere = join(t.anywhere, all)
		next.strength *= 0.9
	case many:
		next.anywhere = join(t.anywhere, all)
	default:
		next.anywhere = join(t.anywhere, exact)
	}
	if position > 1 {
		next.strength *= 0.7
	}
	return next
}

func (t trail) route(path string) route {
	r := t.base
	if r.data != "" {
		r.data += "/" + path
	} else {
		r.path = path
	}
	return r
}
