package learn

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
)

// harvestAbove offers the headings that stand above runs of rows.
func (h *harvester) harvestAbove() {
	rows := h.region.rows
	if h.region.single || tree.IsData(rows[0].First) || h.hasTextBetweenAll() {
		return
	}
	var ways []way
	starts := 0
	for i, row := range rows {
		var stop *html.Node
		if i > 0 {
			stop = rows[i-1].Last
		}
		found := h.headingsBefore(row.First, stop)
		for _, w := range found {
			if !slices.Contains(ways, w) && len(ways) < 24 {
				ways = append(ways, w)
			}
		}
		if starts += min(1, len(found)); starts == 3 || i > 400 {
			break
		}
	}
	sheet := &replay.Sheet{Doc: h.doc, Rows: rows}
	for _, w := range ways {
		locator, err := replay.CompileLocator(w.locator(nil))
		if err != nil {
			continue
		}
		for h.row = range h.region.sample {
			if heading := locator.Find(sheet, &h.region.sample[h.row], false).Node; heading != nil {
				h.note(w.route, w.strength, replay.At(heading)).plain = true
			}
		}
	}
}

// leadOfHeadings returns, as their label, the word that several different headings all start with, as "Room 4" and "Room 9" do.
func leadOfHeadings(c *column) []label {
	lead, _, _ := strings.Cut(c.firstValue(), " ")
	if c.looks().Variety*float64(c.filled) < 1.5 || slices.ContainsFunc(c.values, func(v string) bool { return v != "" && !strings.HasPrefix(v, lead+" ") }) {
		return nil
	}
	return []label{{text: lead, weight: 0.85}}
}

// hasTextBetweenAll reports a long region with words before each of its rows. These head no runs, and to try each costs a pass over the page.
func (h *harvester) hasTextBetweenAll() bool {
	const long, tried = 2000, 50
	rows := h.region.rows
	if len(rows) < long {
		return false
	}
	for i := 1; i < tried; i++ {
		if at := i * len(rows) / tried; h.headingsBefore(rows[at].First, rows[at-1].Last) == nil {
			return false
		}
	}
	return true
}

// headingsBefore returns the ways to the short texts that stand between stop and a row.
func (h *harvester) headingsBefore(row, stop *html.Node) (ways []way) {
	texts := 0
	for n, steps := tree.Before(row), 0; n != nil && steps < 150 && (stop == nil || !tree.Contains(stop, n)); n, steps = tree.Before(n), steps+1 {
		f := h.facts[n]
		if f == nil || f.text == 0 || f.text > 200 || tree.Contains(n, row) {
			continue
		}
		if tree.HeadingLevel(n) > 0 || n.DataAtom == atom.Dt || n.DataAtom == atom.Caption || n.DataAtom == atom.Legend || n.DataAtom == atom.Summary {
			ways = append(ways, way{route{above: n.Data}, byClass})
		} else if texts++; texts > 10 {
			continue
		} else if tagStrength(n) > 0 && n.DataAtom != atom.A {
			ways = append(ways, way{route{above: n.Data}, byPosition})
		}
		for _, hk := range h.hooksOf(n) {
			ways = append(ways, way{route{above: hk.css}, hk.strength * 0.9})
		}
	}
	return ways
}
