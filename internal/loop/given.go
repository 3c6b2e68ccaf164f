package loop

import (
	"fmt"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// Given is a recipe that the caller supplies. It is replayed with no store, and nothing is learned.
type Given struct {
	version *version
}

// NewGiven compiles a recipe.
func NewGiven(r *recipe.Recipe) (*Given, error) {
	stored := &store.Version{Number: r.Version, State: store.Trusted, Recipe: r}
	stored.Fields = r.Schema().Fields
	version := newVersion(&template{id: r.ID, patterns: r.Patterns}, stored)
	if _, err := version.program(); err != nil {
		return nil, fmt.Errorf("recipe: %w", err)
	}
	return &Given{version}, nil
}

// Read gives a page's records.
func (g *Given) Read(job Job) *record.Result {
	if wall := errorStatus(job); wall != nil {
		return Blocked(job.Page.URL, wall)
	}
	a := &attempt{version: g.version, reading: g.version.run(job.Doc), fields: job.fieldsFor(g.version)}
	verdict := g.version.check(a.reading, nil)
	a.doubts, a.notes = verdict.Doubts, verdict.Notes
	if len(a.doubts) > 0 || a.values() < replay.FewValues && !detect.ShowsContent(job.Page, job.Doc) {
		if wall := detect.Wall(job.Page, job.Doc); wall != nil && (wall.Cause != page.Shell || a.values() == 0) {
			return Blocked(job.Page.URL, wall)
		}
	}
	if job.Mixed && (len(verdict.Absent) > 0 || a.values() == 0) {
		t := g.version.template
		switch place := t.placeOf(pathOf(job.Page.URL)); {
		case place == inSection:
		case a.values() == 0, place == elsewhere && len(t.patterns) > 0:
			return stranger(job.Page.URL)
		case a.fit() <= minFit:
			a.doubts = append(a.doubts, record.Doubt{Kind: OtherTemplate, Message: "the page lacks half the fields, and may be of another template"})
		}
	}
	if len(a.doubts) > 0 && a.values() == 0 {
		return Failed(job.Page.URL, record.ReasonOf(a.doubts))
	}
	return a.result(job, record.Reused)
}
