package loop

import (
	"cmp"

	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// lineage says where a new version belongs, and what called for it.
type lineage struct {
	// home is the recipe that it joins, and before the version that it follows. A new recipe has neither.
	home   *template
	before *version
	action record.Action
	cause  string
}

func (v *visit) lineageOf(r *recipe.Recipe, old, guess *attempt) lineage {
	after := func(a *attempt, action record.Action, cause string) lineage {
		return lineage{a.version.template, a.version, action, cause}
	}
	switch {
	case !v.isOfTemplate(old):
	case old.partial:
		return after(old, record.Learned, "fields were added")
	case old.contradicted:
		return after(old, record.Learned, "the schema pointed elsewhere than the recipe read")
	case old == v.lacking:
		return after(old, record.Healed, "a missing field was found")
	default:
		return after(old, record.Healed, cmp.Or(record.ReasonOf(old.doubts), "the recipe found no records"))
	}
	if v.isOfTemplate(guess) {
		return after(guess, record.Learned, "a better reading than the earlier guess")
	}
	for _, a := range v.attempts {
		if agreement(a.version.Recipe, r) >= sameTemplate {
			return after(a, record.Learned, "another variant of the template")
		}
	}
	return lineage{action: record.Learned, cause: "the first page of the template"}
}
