package loop

import (
	"context"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

// Cues returns those of the recipe that a page is likely to be read with, or nil. Read takes a page that is folded
// for them, and unfolds it for anything but that recipe's replay.
func (l *Loop) Cues(ctx context.Context, p *page.Page, s schema.Schema) *tree.Cues {
	site := l.site(SiteOf(p.URL))
	known, err := site.recent(ctx)
	if err != nil {
		return nil // Read reports it
	}
	// With no source, no history is read: a wrong guess costs less than the look-up would on every page.
	v, err := l.newVisit(ctx, Job{Page: p, Schema: s}, site, known)
	if err != nil {
		return nil
	}
	if candidates := v.candidates(); len(candidates) > 0 {
		return candidates[0].cues()
	}
	return nil
}

// Cues returns the given recipe's.
func (g *Given) Cues(context.Context, *page.Page, schema.Schema) *tree.Cues { return g.version.cues() }

func (v *version) cues() *tree.Cues {
	if v.State != store.Trusted {
		return nil
	}
	program, _ := v.program() // a version that serves has compiled
	return program.Cues()
}
