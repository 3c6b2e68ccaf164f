package crawl

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"github.com/reweave/reweave/internal/loop"
)

const (
	// scouted is how many pages are looked at before any is read, and perGroup how many of them at most look alike by URL.
	scouted, perGroup = 24, 8
	// scoutedBytes bounds their size.
	scoutedBytes = 16 << 20
	maxGroups    = 2000
)

// census counts a crawl's URLs by how they look, and keeps a few of each look from all over the site.
type census struct {
	groups []*group
	byName map[string]*group
	total  int
	keep   int
	// example has the words of the user's example, and named the URLs that have them all.
	example []string
	named   []lead
}

type group struct {
	count, taken int
	// specimens are the URLs with the lowest hashes, so that the same site gives the same ones.
	specimens []lead
}

func newCensus(plan *Plan) census {
	return census{byName: map[string]*group{}, keep: max(perGroup, plan.Sample), example: termsOf(loop.ExampleText(plan.Schema))}
}

func (c *census) groupOf(a address) *group {
	name := a.group()
	if c.byName[name] == nil && len(c.groups) >= maxGroups {
		name = ""
	}
	if c.byName[name] == nil {
		c.byName[name] = &group{}
		c.groups = append(c.groups, c.byName[name])
	}
	return c.byName[name]
}

func (c *census) add(l lead) {
	c.total++
	g := c.groupOf(l.address)
	g.count++
	rank := func(l lead) uint32 { return crc32.ChecksumIEEE([]byte(l.path())) }
	at, _ := slices.BinarySearchFunc(g.specimens, rank(l), func(l lead, own uint32) int { return cmp.Compare(rank(l), own) })
	if at < c.keep {
		g.specimens = slices.Insert(g.specimens, at, l)
		g.specimens = g.specimens[:min(len(g.specimens), c.keep)]
	}
	const mostNamed = 3
	if len(c.example) > 0 && len(c.named) < mostNamed {
		own := termsOf(decoded(l.path()))
		if !slices.ContainsFunc(c.example, func(term string) bool { return !slices.Contains(own, term) }) {
			c.named = append(c.named, l)
		}
	}
}

// next returns a URL to look at: one that names the example, or one of the group that has the most URLs for each
// that was taken. With breadth, every group is tried before any is tried again.
func (c *census) next(breadth bool) (l lead, ok bool) {
	if len(c.named) > 0 {
		l, c.named = c.named[0], c.named[1:]
		return l, true
	}
	var best *group
	claim := func(g *group) float64 {
		if breadth && g.taken == 0 {
			return float64(c.total + g.count)
		}
		return float64(g.count) / float64(g.taken+1)
	}
	for _, g := range c.groups {
		if len(g.specimens) > 0 && g.taken < c.keep && (best == nil || claim(g) > claim(best)) {
			best = g
		}
	}
	if best == nil {
		return lead{}, false
	}
	l, best.specimens = best.specimens[0], best.specimens[1:]
	return l, true
}

// scout looks at pages from all over the site, and reads first the one that is best to learn from. A crawl's first
// page is seldom that: it is a front page, or whatever a sitemap starts with.
func (d *seeder) scout(ctx context.Context, starts []lead) ([]*outcome, error) {
	var visits []*Visit
	var specimens []loop.Specimen
	var candidates []int
	seen, size, wanted := map[string]bool{}, 0, 0
	// next returns nil once there is no page left to take.
	next := func(breadth bool) (*Visit, error) {
		for d.Sample == 0 || wanted < d.Sample {
			var l lead
			if len(starts) > 0 {
				l, starts = starts[0], starts[1:]
			} else if l, _ = d.census.next(breadth); l.url == "" {
				break
			}
			if seen[l.key] {
				continue
			}
			seen[l.key] = true
			d.census.groupOf(l.address).taken++
			row, err := d.Store.CrawlPage(ctx, d.pageKey(l.address))
			if err != nil {
				return nil, err
			}
			if d.reads(l.address) {
				wanted++
			}
			return d.newVisit(ctx, row)
		}
		return nil, nil
	}

	starts = starts[:min(len(starts), scouted, cmp.Or(d.Options.pageLimit(), scouted))]
	for failures := 0; len(visits) < scouted && size < scoutedBytes && failures < 2; {
		v, err := next(len(visits) < scouted/2 && (d.Sample == 0 || d.Options.followsLinks()))
		if err != nil {
			return nil, err
		}
		if v == nil {
			break
		}
		v.mayBeUnchanged = false
		p, doc, err := v.open(ctx)
		if err != nil && v.plain == nil {
			if isHostFailure(troubled(v.row.URL, err)) {
				failures++
			}
			if d.Sample == 0 && d.census.total > len(d.starts) {
				continue // its lane will try it
			}
		}
		if visits = append(visits, v); err != nil {
			continue
		}
		size += len(p.Body)
		if d.reads(v.address) {
			specimens, candidates = append(specimens, loop.Specimen{Page: p, Doc: doc}), append(candidates, len(visits)-1)
		}
		if err := d.follow(ctx, v.links(ctx), v.row.Depth); err != nil {
			return nil, err
		}
	}
	if d.Learns && len(specimens) > 1 && (d.Options.followsLinks() || d.starts[visits[candidates[0]].address.key].url == "") {
		for i, at := range candidates {
			g := d.census.groupOf(visits[at].address)
			specimens[i].Weight = float64(g.count) / float64(g.taken)
		}
		teacher := candidates[loop.BestTeacher(specimens, d.Schema)]
		visits[0], visits[teacher] = visits[teacher], visits[0]
	}

	var outcomes []*outcome
	for len(visits) > 0 {
		o, err := visits[0].read(ctx)
		if err != nil {
			return nil, err
		}
		if outcomes, visits[0], visits = append(outcomes, o), nil, visits[1:]; len(visits) > 0 || d.Sample == 0 {
			continue
		}
		if err := d.follow(ctx, o.links, o.row.Depth); err != nil {
			return nil, err
		}
		if v, err := next(false); err != nil {
			return nil, err
		} else if v != nil {
			visits = append(visits, v)
		}
	}
	return outcomes, nil
}

func (d *seeder) follow(ctx context.Context, links []string, depth int) error {
	if d.waiting = leadsOf(links, depth); len(d.waiting) == 0 {
		return nil
	}
	return d.flush(ctx)
}
