package loop

import (
	"cmp"
	"context"
	"slices"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Specimen is a page that stands for Weight pages of a site.
type Specimen struct {
	Page   *page.Page
	Doc    *tree.Doc
	Weight float64
}

// BestTeacher returns the index of the specimen to read first in a Mixed job, which settles the template that is
// crawled for: of those that show the fields best, the one whose kind has the most pages. It stores nothing.
func BestTeacher(specimens []Specimen, wanted schema.Schema) int {
	type group struct {
		shape          shape
		teacher, tried int
		merit          merit
		weight         float64
	}
	var groups []*group
	for i, specimen := range specimens {
		s := shapeOf(specimen.Doc)
		at := slices.IndexFunc(groups, func(g *group) bool {
			return s.likeness(g.shape) >= alike && sectionOf(pathOf(specimens[g.teacher].Page.URL)) == sectionOf(pathOf(specimen.Page.URL))
		})
		if at < 0 {
			at, groups = len(groups), append(groups, &group{shape: s, teacher: i})
		}
		g := groups[at]
		g.weight += specimen.Weight
		const triesInGroup = 3
		if hasExample(specimen.Page, wanted) || g.merit.rank < showsAll && g.tried < triesInGroup || g.merit.doubted && g.tried < triesInGroup {
			g.tried++
			if own := meritOf(specimen, wanted); own.rank > g.merit.rank || own.rank == g.merit.rank && g.merit.doubted && !own.doubted {
				g.teacher, g.merit = i, own
			}
		}
	}
	// The example settles which of a group's pages teaches. Listings repeat it, so it only favours the group.
	score := func(g *group) float64 {
		if g.merit.rank == showsExample {
			return 4 * g.weight
		}
		return g.weight
	}
	return slices.MaxFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(min(a.merit.rank, showsAll), min(b.merit.rank, showsAll)), cmp.Compare(score(a), score(b)))
	}).teacher
}

// merit is how well a page shows the fields.
type merit struct {
	rank    int
	doubted bool
}

const (
	showsSome = iota + 1
	showsMost
	showsAll
	showsExample
)

func meritOf(specimen Specimen, wanted schema.Schema) merit {
	open := wanted
	if open.MultiRow = nil; !hasExample(specimen.Page, wanted) && ExampleText(wanted) != "" {
		open.Examples = nil
	}
	proposal, err := learn.Propose(specimen.Doc, learn.Task{Schema: open})
	if err != nil {
		return merit{}
	}
	located := 0
	for _, field := range proposal.Recipe.Fields {
		thin := func(d record.Doubt) bool { return d.Kind == learn.ThinEvidence && d.Field == field.Name }
		if isLocated(field) && !slices.ContainsFunc(proposal.Doubts, thin) {
			located++
		}
	}
	m, all := merit{rank: showsSome, doubted: len(proposal.Doubts) > 0}, len(sought(proposal.Fields))
	lacksExample := slices.ContainsFunc(proposal.Doubts, func(d record.Doubt) bool { return d.Kind == learn.ExampleMissing })
	switch {
	case wanted.MultiRow != nil && *wanted.MultiRow != (proposal.Recipe.Rows != nil):
	case located >= all && len(open.Examples) > 0 && !lacksExample:
		m.rank = showsExample
	case located >= all:
		m.rank = showsAll
	case 2*located > all:
		m.rank = showsMost
	}
	return m
}

// Knows reports whether an address's site has a trusted recipe for a schema, so that it needs no teacher.
func (l *Loop) Knows(ctx context.Context, address string, wanted schema.Schema) (bool, error) {
	known, err := l.site(SiteOf(address)).recent(ctx)
	if err != nil {
		return false, err
	}
	signature := signatureOf(wanted.Fields)
	return slices.ContainsFunc(known.templates, func(t *template) bool {
		return slices.ContainsFunc(t.versions, func(v *version) bool { return v.State == store.Trusted && v.serves(wanted, signature) })
	}), nil
}
