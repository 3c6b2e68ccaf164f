package crawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/record"
)

// sitemapDepth marks the row of a sitemap that was lost.
const sitemapDepth = -1

// seeder does the seed lane's job: it lists the pages, and reads the first of them.
type seeder struct {
	*run
	job job

	census census
	// waiting are leads that are not stored yet, and lost the sitemaps that could not be read.
	waiting []lead
	lost    []*outcome
	// listed counts the sitemaps' URLs, wanted or not.
	listed  int
	limited bool
	notes   []string
}

var errEnough = errors.New("the page limit is reached")

func (r *run) seed(ctx context.Context, j job, s *state) ([]job, error) {
	d := &seeder{run: r, job: j, census: newCensus(r.Plan)}
	for _, request := range r.Starts {
		a, _ := normalise(request.URL) // newRun has seen that it is a URL
		d.waiting = append(d.waiting, lead{address: a})
	}
	starts := slices.Clone(d.waiting)
	if err := d.readSitemaps(ctx); err != nil {
		return nil, err
	}
	scouts, err := d.needsScouting(ctx, s)
	if err != nil {
		return nil, err
	}
	var outcomes []*outcome
	if scouts {
		if outcomes, err = d.scout(ctx, starts); err != nil {
			return nil, err
		}
	}
	return r.commit(ctx, j, outcomes, func(f *frontier, lane *store.Lane) error {
		for _, note := range d.notes {
			f.state.note(note)
		}
		f.state.Found += int64(len(d.lost))
		f.state.Phase, f.state.Listed = Running, true
		lane.Pending, lane.Turn = -1, ""
		if err := f.tx.SaveLanes(ctx, r.ID, lane); err != nil {
			return err
		}
		return f.settle(ctx, slices.Concat(d.lost, outcomes), false)
	})
}

// needsScouting is false for a later pass whose site still has its recipe.
func (d *seeder) needsScouting(ctx context.Context, s *state) (bool, error) {
	if d.Sample > 0 || !d.Learns || s.Baseline == 0 || d.census.total == 0 {
		return d.Sample > 0 || d.Learns, nil
	}
	known, err := d.Loop.Knows(ctx, d.census.groups[0].specimens[0].url, d.Schema)
	return !known, err
}

func (d *seeder) readSitemaps(ctx context.Context) error {
	l := &listing{run: d.run, seen: map[string]bool{}, lose: d.lose, add: func(e entry) error { return d.add(ctx, e) }}
	for _, root := range d.Sitemaps {
		err := l.readRoot(ctx, root)
		if errors.Is(err, errEnough) {
			break
		}
		if ctx.Err() != nil || errors.As(err, new(ours)) {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			d.lose(web.Redact(root.URL), err)
		}
	}
	if err := d.flush(ctx); err != nil {
		return err
	}
	switch {
	case len(d.Sitemaps) == 0 || len(d.lost) > 0 || d.census.total > len(d.starts):
	case d.listed == 0:
		d.lose(web.Redact(d.Sitemaps[0].URL), errors.New("it lists no page"))
	case d.census.total == 0:
		d.lose(web.Redact(d.Sitemaps[0].URL), fmt.Errorf("none of its %d pages fits the patterns and the topic", d.listed))
	}
	return nil
}

func (d *seeder) add(ctx context.Context, e entry) error {
	a, err := normalise(e.url)
	if d.listed++; err != nil {
		const mostNotes = 5
		if len(d.notes) < mostNotes {
			d.notes = append(d.notes, "a sitemap's line was left out: "+tree.Shorten(err.Error(), 200))
		}
		return nil
	}
	if !d.admits(a, true) || len(d.topic) > 0 && !d.via.match(a.url, true) && !bearsOn(d.topic, e.title+" "+decoded(a.path())) {
		return nil
	}
	if d.waiting = append(d.waiting, lead{address: a}); len(d.waiting) < 4*chunk {
		return nil
	}
	if err := d.flush(ctx); err != nil || d.limited {
		return ours{cmp.Or(err, errEnough)}
	}
	return nil
}

func (d *seeder) lose(address string, cause error) {
	row := &store.CrawlPage{Key: d.ID + " sitemap " + digest([]byte(address)), URL: tree.Shorten(fmt.Sprintf("%+q", address), longestURL), Depth: sitemapDepth}
	if slices.ContainsFunc(d.lost, func(o *outcome) bool { return o.row.Key == row.Key }) {
		return
	}
	result := troubled(address, cause)
	if result.Status == record.Failed {
		result.Reason = "sitemap: " + result.Reason
	} else {
		result.Reason += " (a sitemap)"
	}
	row.Status = string(result.Status)
	row.Memory, _ = (&memory{Result: result}).pack() // plain data
	d.lost = append(d.lost, &outcome{row: row, lost: true})
}

// flush stores the waiting leads, and counts those that are new to this job.
func (d *seeder) flush(ctx context.Context) error {
	var have []lead
	leads := d.unoffered(d.waiting)
	_, err := d.editAs(ctx, d.job, func(f *frontier, _ *store.Lane) (err error) {
		have, err = f.admit(ctx, leads)
		d.limited = f.state.Limited
		return err
	})
	if err != nil {
		return err
	}
	d.markOffered(leads)
	for _, l := range have {
		d.census.add(l)
	}
	d.waiting = d.waiting[:0]
	return nil
}
