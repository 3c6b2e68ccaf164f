package loop

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// A page tries at most so many recipes, older versions and guesses, however many a site has gathered.
const maxRecipes, maxOlder, maxGuesses = 100, 40, 20

// visit is one page's meeting with its site's recipes.
type visit struct {
	Job
	loop *Loop
	site *site
	// templates are the site's recipes, the likeliest for this page first.
	templates []*template
	path      string
	signature string
	// source is what the page's histories are kept under, and histories has the latest first.
	source    string
	histories []*store.History
	attempts  []*attempt
	// lacking is an attempt that holds, but whose missing fields are due to be sought.
	lacking *attempt
	// seeking says that the page has been picked for another try at a known doubt.
	seeking bool
	// refreshing says that a person has asked for a fresh look, whatever came of earlier ones.
	refreshing bool
	// suspect is the attempt that comes closest on a Mixed page that is to be vetted.
	suspect *attempt
	// revision is that of the site's recipes.
	revision int64
	wall     func() *page.Blocked
	shape    func() shape
}

func (l *Loop) newVisit(ctx context.Context, job Job, site *site, known *catalog) (*visit, error) {
	v := &visit{
		Job: job, loop: l, site: site, source: job.Source,
		path: pathOf(job.Page.URL), signature: signatureOf(job.Schema.Fields),
		revision: known.revision, shape: sync.OnceValue(func() shape { job.Doc.Unfold(); return shapeOf(job.Doc) }),
		wall: sync.OnceValue(func() *page.Blocked { return detect.Wall(job.Page, job.Doc) }),
	}
	if v.source != "" && job.Schema.Table != "" {
		v.source += "\ntable: " + job.Schema.Table // each table of a page has its own history
	}
	if v.source != "" && len(known.templates) > 0 {
		var err error
		if v.histories, err = l.backlog.histories(ctx, v.source); err != nil {
			return nil, err
		}
	}
	v.templates = slices.Clone(known.templates)
	slices.SortStableFunc(v.templates, func(a, b *template) int { return cmp.Compare(v.nearness(b), v.nearness(a)) })
	return v, nil
}

// nearness is above zero for a recipe that has read this source, or whose patterns cover it.
func (v *visit) nearness(t *template) int {
	const readBefore = 1 << 20
	if i := slices.IndexFunc(v.histories, func(h *store.History) bool { return h.RecipeID == t.id }); i >= 0 {
		return readBefore - i
	}
	return t.match(v.path)
}

func (v *visit) wasReadBy(t *template) bool {
	return slices.ContainsFunc(v.histories, func(h *store.History) bool { return h.RecipeID == t.id })
}

// candidates lists the versions to replay: each recipe's newest trusted one, then the older ones, then the guesses.
func (v *visit) candidates() []*version {
	var newest, older, guesses []*version
	for _, t := range v.templates {
		seen := false
		for _, version := range slices.Backward(t.versions) {
			switch {
			case !version.serves(v.Schema, v.signature):
			case version.State == store.Provisional:
				guesses = append(guesses, version)
			case !seen:
				newest, seen = append(newest, version), true
			default:
				older = append(older, version)
			}
		}
	}
	trusted := slices.Concat(atMost(maxRecipes, newest), atMost(maxOlder, older))
	slices.SortStableFunc(trusted, func(a, b *version) int {
		// An overruled version is here only for the very schema that it was made for.
		return cmp.Or(compareBools(b.Overruled, a.Overruled), compareBools(a.answersAnother(v.Schema), b.answersAnother(v.Schema)))
	})
	// A caller who names no table gets a named one only where none was ever chosen without a name.
	if i := slices.IndexFunc(trusted, func(version *version) bool { return version.answersAnother(v.Schema) }); i > 0 && v.Schema.Table == "" {
		trusted = trusted[:i]
	}
	return append(trusted, atMost(maxGuesses, guesses)...)
}

func atMost(limit int, versions []*version) []*version { return versions[:min(limit, len(versions))] }

// history returns what the source gave before, or nil. Failing the version's own recipe it is another's with the
// same fields, so that a page which one recipe finds damaged is not passed by a second that never saw it whole.
func (v *visit) history(of *version) *recipe.History {
	var borrowed *recipe.History
	for _, h := range v.histories {
		if h.RecipeID == of.template.id {
			return h.History
		}
		alike := func(t *template) bool {
			return t.id == h.RecipeID && slices.ContainsFunc(t.versions, func(other *version) bool {
				return other.signature == of.signature && other.serves(v.Schema, v.signature)
			})
		}
		if borrowed == nil && slices.ContainsFunc(v.templates, alike) {
			borrowed = h.History
		}
	}
	return borrowed
}

// closest returns the attempt in that state that is likeliest to be of the page's template, or nil. Where no trusted
// version has all the fields, one that has some of them stands in.
func (v *visit) closest(state store.State) *attempt {
	if v.lacking != nil && state == store.Trusted {
		return v.lacking
	}
	rivals := slices.DeleteFunc(slices.Clone(v.attempts), func(a *attempt) bool { return a.version.State != state })
	if state == store.Trusted && !slices.ContainsFunc(rivals, v.isOfTemplate) {
		rivals = append(rivals, slices.DeleteFunc(v.tryPartial(), func(a *attempt) bool { return !v.isOfTemplate(a) })...)
	}
	fitting := func(a *attempt) bool { return a.fit() >= minFit }
	if isDiscovery(v.Schema) { // no one has said that this page has the fields which were discovered on another
		rivals = slices.DeleteFunc(rivals, func(a *attempt) bool {
			lacksHeader := slices.ContainsFunc(a.doubts, func(d record.Doubt) bool { return d.Kind == verify.LabelGone })
			return (!fitting(a) || lacksHeader) && !v.wasReadBy(a.version.template)
		})
	}
	if len(rivals) == 0 {
		return nil
	}
	return slices.MaxFunc(rivals, func(a, b *attempt) int {
		return cmp.Or(
			compareBools(fitting(a), fitting(b)),
			cmp.Compare(v.nearness(a.version.template), v.nearness(b.version.template)),
			cmp.Compare(a.fit(), b.fit()),
		)
	})
}

// tryPartial replays the trusted versions that have some of the fields and no others, the newest first.
func (v *visit) tryPartial() []*attempt {
	var partial []*attempt
	for _, t := range v.templates {
		for _, version := range slices.Backward(t.versions) {
			if version.State == store.Trusted && version.servesPart(v.Schema) {
				partial = append(partial, &attempt{version: version, reading: version.run(v.Doc), fields: version.Fields, partial: true})
				break
			}
		}
	}
	return partial
}

// isOfTemplate reports whether the page is, or by its address used to be, of the attempt's template.
func (v *visit) isOfTemplate(a *attempt) bool {
	return a != nil && (v.nearness(a.version.template) > 0 || a.fit() >= minFit)
}

func (v *visit) anyFits() bool { return slices.ContainsFunc(v.attempts, (*attempt).fits) }

// repeated returns the attempt of the trusted version that a proposal only repeats, or nil.
func (v *visit) repeated(proposal *learn.Proposal) *attempt {
	for _, a := range v.attempts {
		if a.version.State == store.Trusted && a.version.reads(proposal.Recipe) {
			return a
		}
	}
	return nil
}

// wasTurnedDown reports whether a person has already refused this answer to this question.
func (v *visit) wasTurnedDown(proposal *learn.Proposal) bool {
	for _, t := range v.templates {
		for _, version := range t.turnedDown {
			if version.reads(proposal.Recipe) && hintsOf(version.Schema) == hintsOf(v.Schema) && v.repeated(proposal) == nil {
				return true
			}
		}
	}
	return false
}

// validated teaches the version what the page showed, and returns the result.
func (v *visit) validated(a *attempt) *record.Result {
	history := v.historyToTeach(a.version.template.id)
	a.version.remember(a.reading, history.History)
	v.loop.backlog.add(a.version, v.path, v.source, history)
	return a.result(v.Job, record.Reused)
}

// doubted returns the result of an attempt whose doubts are on record already.
func (v *visit) doubted(a *attempt) *record.Result {
	v.loop.backlog.add(a.version, v.path, "", nil)
	return a.result(v.Job, record.Reused)
}

func (v *visit) historyToTeach(recipeID string) *store.History {
	for _, h := range v.histories {
		if h.RecipeID == recipeID {
			return h
		}
	}
	return &store.History{RecipeID: recipeID, History: &recipe.History{}}
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
