package learn

import (
	"math"
	"slices"
	"strings"

	"github.com/reweave/reweave/schema"
)

// assign gives each field a column, the strongest claims first, and then trades where two fields both gain.
func (t *trial) assign() {
	t.chosen = make([]*candidate, len(t.wants))
	for range t.wants {
		field, best := -1, (*candidate)(nil)
		for f := range t.wants {
			if c := t.bestFree(f, nil); t.chosen[f] == nil && c != nil && (best == nil || c.score() > best.score()) {
				field, best = f, c
			}
		}
		if best == nil {
			break
		}
		t.chosen[field] = best
	}
	for f := range t.wants {
		for g := range t.wants {
			if mine, theirs, gain := t.trade(f, g); gain > 1e-9 {
				t.chosen[f], t.chosen[g] = mine, theirs
			}
		}
	}
}

// bestFree returns a field's best candidate that no other field has taken, and that the test, if any, lets through.
func (t *trial) bestFree(f int, test func(*candidate) bool) *candidate {
	for _, c := range t.ranked[f] {
		if c.score() < leastScore {
			break
		}
		if (test == nil || test(c)) && !t.taken(f, c) {
			return c
		}
	}
	return nil
}

func (t *trial) taken(f int, c *candidate) bool {
	for g, other := range t.chosen {
		if g != f && other != nil && t.collide(f, c, g, other) {
			return true
		}
	}
	return false
}

// trade returns what two fields would hold if f took g's column, and how much that would gain.
func (t *trial) trade(f, g int) (mine, theirs *candidate, gain float64) {
	held, other := t.chosen[f], t.chosen[g]
	if f == g || other == nil {
		return nil, nil, math.Inf(-1)
	}
	defer func() { t.chosen[f], t.chosen[g] = held, other }()
	t.chosen[f], t.chosen[g] = nil, nil
	if mine = t.bestFree(f, func(c *candidate) bool { return t.collide(f, c, g, other) }); mine == nil {
		return nil, nil, math.Inf(-1)
	}
	t.chosen[f] = mine
	theirs = t.bestFree(g, nil)
	return mine, theirs, scoreOf(mine) + scoreOf(theirs) - scoreOf(held) - scoreOf(other)
}

func scoreOf(c *candidate) float64 {
	if c == nil {
		return leastScore
	}
	return c.score()
}

// collide reports two candidates that are one thing on the page, and so cannot be two fields.
func (t *trial) collide(f int, a *candidate, g int, b *candidate) bool {
	if a.column == b.column {
		return t.wants[f].Type == t.wants[g].Type || a.example == 0 || b.example == 0
	}
	if (a.example > 0 && b.example > 0 || a.naming > 0.7 && b.naming > 0.7) && !a.isAt(b.column) && (!t.region.single || a.example > 0 || t.wants[f].Type != t.wants[g].Type) {
		return false
	}
	if t.wants[f].Type == t.wants[g].Type && t.wants[f].Type == schema.String && t.region.single && (isCutOf(a, b) || isCutOf(b, a)) {
		return true
	}
	same, rows := 0, 0
	for row := range a.values {
		if a.keys[row] != "" && b.keys[row] != "" {
			rows++
			same += int(is(a.keys[row] == b.keys[row] || a.values[row] == b.values[row]))
		}
	}
	if t.region.single && t.wants[f].isNumber() && t.wants[g].isNumber() && !a.isAt(b.column) && min(a.naming, b.naming) > 0.7 {
		return false
	}
	return rows > 0 && 10*same >= 9*rows && (rows > 2 || t.region.single || a.isAt(b.column))
}

func isCutOf(part, whole *candidate) bool {
	return part.base != nil && part.example == 0 && slices.Equal(part.base.values, whole.values)
}

// creditKin weighs columns by the others that were chosen: a link belongs with the text that it is on,
// a text that holds another field's whole value is the two run together, and a cut from within one is part of it.
func (t *trial) creditKin() {
	for f, w := range t.wants {
		for _, c := range t.ranked[f] {
			for g, other := range t.chosen {
				switch {
				case g == f || other == nil:
				case w.isList() && c.example == 0 && t.region.single && t.wants[g].Type == schema.String && slices.Contains(strings.Split(c.keys[0], "\n"), other.keys[0]):
					c.kin -= 1
				case w.kind == namedKind && len(w.name) == 1 && w.name[0].means("name") && t.wants[g].kind == titleKind && c.isLineUnder(other.column):
					c.kin += 0.8 // beside a name, a title is what stands under it; enough for a guess
				case !c.isAt(other.column):
				case w.Type == schema.URL && t.wants[g].Type == schema.String && t.of(other.node).text < 2*t.of(c.node).text+20:
					c.kin += linkKin(w, t.wants[g])
				case w.Type == schema.String && c.base != nil && t.wants[g].Type == schema.String && holds(other, c) && 5*len(other.values[0]) < 4*len(c.base.values[0])+5*len(c.values[0]):
					c.kin -= 1.2
				case w.Type == schema.String && c.example == 0 && t.wants[g].Type != schema.URL && (holds(c, other) || w.kind == titleKind && t.wants[g].Type == schema.Date && holdsDate(c, other)):
					c.kin -= 1.2
				}
			}
		}
	}
}

func (c *column) isLineUnder(other *column) bool {
	return c.base == nil && (len(c.steps) == 0 || c.steps[0].Line == 1) && beside(other.node, true) == c.node
}

func linkKin(link, text *want) float64 {
	specific := slices.DeleteFunc(slices.Clone(link.name), func(t term) bool { return t.means("link") })
	for _, own := range specific {
		if slices.ContainsFunc(text.name, func(t term) bool { return t.stem == own.stem }) {
			return 2.5
		}
	}
	switch {
	case text.kind == titleKind && len(specific) == 0 && !link.mentions("file") && !link.mentions("recording"):
		return 2.3
	case text.kind == titleKind || text.kind == codeKind:
		return 0.6
	}
	return 0
}

// holds reports whether most of a column's texts have the other's within them.
func holds(c, other *candidate) bool {
	count := 0
	for row, value := range c.values {
		if inner := other.values[row]; len(inner) > 1 && len(value) > len(inner) && strings.Contains(value, inner) {
			count++
		}
	}
	return 2*count > other.filled
}

// holdsDate reports whether most of a listing's texts have the date that the other column reads within them.
func holdsDate(c, dates *candidate) bool {
	count := 0
	for row, value := range dates.values {
		if found := schema.FindDates(value[:min(len(value), longestCut)]); len(found) > 0 && strings.Contains(c.values[row], value[found[0].Start:found[0].End]) {
			count++
		}
	}
	return dates.filled > 1 && 2*count > dates.filled
}
