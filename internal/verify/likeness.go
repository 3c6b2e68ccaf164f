package verify

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/reweave/reweave/schema"
)

// Sort is the broad kind of a value.
type Sort int

// The sorts.
const (
	Words  Sort = iota // a name, a title or a place
	Prose              // sentences
	Number             // also with a unit or a currency
	Code               // an identifier with digits
	Date
	Link
	sorts
)

// Look sums up what some values look like, so that two columns can be compared without sharing a value.
type Look struct {
	// Sorts has each sort's share of the values.
	Sorts [sorts]float64
	// Length is the mean of the lengths' logarithms. Digits and Capitals are shares of the characters.
	Length, Digits, Capitals float64
	// Variety is the share of the values that are distinct.
	Variety float64
	Count   int

	// shapes and tokens have the share of the values with each shape, and with each word. They take longest, and most
	// comparisons are settled without them.
	shapes, tokens func() map[string]float64
}

func shapesOf(values []string, share float64) map[string]float64 {
	shapes := map[string]float64{}
	for _, value := range values {
		shapes[Shape(value)] += share
	}
	return shapes
}

func tokensOf(values []string, share float64) map[string]float64 {
	tokens := make(map[string]float64, len(values))
	for _, value := range values {
		for token := range strings.FieldsFuncSeq(strings.ToLower(value[:min(len(value), 120)]), func(r rune) bool { return !unicode.IsLetter(r) }) {
			tokens[token] += share
		}
	}
	return tokens
}

// LookOf sums up values. It skips empty ones.
func LookOf(values []string) *Look {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
	look := &Look{Count: len(values)}
	distinct := make(map[string]struct{}, len(values))
	for _, value := range values {
		distinct[value] = struct{}{}
	}
	share := 1 / float64(max(1, look.Count))
	look.Variety = float64(len(distinct)) * share
	look.shapes = sync.OnceValue(func() map[string]float64 { return shapesOf(values, share) })
	look.tokens = sync.OnceValue(func() map[string]float64 { return tokensOf(values, share) })
	for _, value := range values {
		mix := mixOf(value)
		look.Sorts[mix.sort(value)] += share
		look.Length += math.Log(float64(mix.length)) * share
		look.Digits += float64(mix.digits) / float64(mix.length) * share
		look.Capitals += float64(mix.capitals) / float64(mix.length) * share
	}
	return look
}

type mix struct{ length, digits, capitals, letters, spaces int }

func mixOf(value string) (m mix) {
	for _, r := range value {
		m.length++
		switch {
		case r >= 'a' && r <= 'z':
			m.letters++
		case r == ' ':
			m.spaces++
		case unicode.IsDigit(r):
			m.digits++
		case unicode.IsUpper(r):
			m.capitals++
			m.letters++
		case r >= 0x2e80 && unicode.IsLetter(r): // an ideograph says as much as a short word
			m.length++
			m.letters += 2
		case unicode.IsLetter(r):
			m.letters++
		}
	}
	return m
}

// SortOf returns the broad kind of a value.
func SortOf(value string) Sort { return mixOf(value).sort(value) }

func (m mix) sort(value string) Sort {
	switch {
	case m.spaces == 0 && (strings.Contains(value, "://") || strings.HasPrefix(value, "/") || strings.HasPrefix(value, "www.")):
		return Link
	case m.length > 130:
		return Prose
	case m.digits == 0:
		return Words
	}
	if m.digits >= 4 {
		if dates := schema.FindDates(value); len(dates) == 1 && len(value)-(dates[0].End-dates[0].Start) <= 26 {
			return Date
		}
	}
	if m.letters <= 8 && m.capitals <= 3 {
		if _, ok := schema.ParseFloat(value, ""); ok {
			return Number
		}
	}
	if m.spaces <= 4 && 4*m.digits >= m.length-m.spaces {
		return Code
	}
	return Words
}

// Shape is a value's outline: 9 for digits, a for words, and its punctuation. "No. 23-17 cv" is "a.9-9a".
func Shape(value string) string {
	const longest = 10
	shape := make([]rune, 0, longest)
	for _, r := range value {
		switch {
		case r >= 'a' && r <= 'z':
			r = 'a'
		case r == ' ':
			continue
		case unicode.IsDigit(r):
			r = '9'
		case unicode.IsLetter(r) || unicode.IsMark(r):
			r = 'a'
		}
		if len(shape) == 0 || shape[len(shape)-1] != r {
			if shape = append(shape, r); len(shape) == longest {
				break
			}
		}
	}
	return string(shape)
}

// Uniformity is the chance that two of the values have the same shape.
func (l *Look) Uniformity() float64 {
	sum := 0.0
	for _, share := range l.shapes() {
		sum += share * share
	}
	return sum
}

// SharedSorts is the share of values, from 0 to 1, that are of the same sorts in both.
func (l *Look) SharedSorts(other *Look) float64 {
	shared := 0.0
	var left, otherLeft [sorts]float64
	for sort := range sorts {
		common := min(l.Sorts[sort], other.Sorts[sort])
		shared, left[sort], otherLeft[sort] = shared+common, l.Sorts[sort]-common, other.Sorts[sort]-common
	}
	// The borders between these sorts are soft.
	for _, near := range [][2]Sort{{Words, Prose}, {Number, Code}} {
		shared += 0.7 * (min(left[near[0]], otherLeft[near[1]]) + min(left[near[1]], otherLeft[near[0]]))
	}
	return shared
}

// Likeness says, from 0 to 1, how much two columns look like the same field.
func (l *Look) Likeness(other *Look) float64 {
	if l.Count == 0 || other.Count == 0 {
		return 0
	}
	shapes := 0.0
	for shape, share := range l.shapes() {
		shapes += min(share, other.shapes()[shape])
	}
	likeness := l.likenessGiven(other, shapes)
	if min(l.Count, other.Count) < enoughForHabits {
		return likeness
	}
	// A word that most values share, such as "v." in the names of cases, marks a field.
	habitual, kept := 0.0, 0.0
	for token, share := range l.tokens() {
		if share >= 0.4 {
			habitual, kept = habitual+min(1, share), kept+min(1, share, other.tokens()[token])
		}
	}
	if habitual > 0 {
		likeness = (1-habitWeight)*likeness + habitWeight*kept/habitual
	}
	return likeness
}

const enoughForHabits, habitWeight = 4, 0.2

// likenessGiven is Likeness without the words, for a share of values with the same shapes.
func (l *Look) likenessGiven(other *Look, shapes float64) float64 {
	length := math.Exp(-1.2 * math.Abs(l.Length-other.Length))
	characters := max(0, 1-2*math.Abs(l.Digits-other.Digits)-math.Abs(l.Capitals-other.Capitals))
	likeness := 0.3*l.SharedSorts(other) + 0.15*shapes + 0.3*length + 0.25*characters
	if min(l.Count, other.Count) < enoughForHabits {
		return likeness
	}
	return likeness * (1 - 0.4*math.Abs(l.Variety-other.Variety))
}

// likenessRange is what Likeness can be, whatever the shapes and the words.
func (l *Look) likenessRange(other *Look) (least, most float64) {
	if l.Count == 0 || other.Count == 0 {
		return 0, 0
	}
	return (1 - habitWeight) * l.likenessGiven(other, 0), (1-habitWeight)*l.likenessGiven(other, 1) + habitWeight
}

// isUnlike reports a Likeness below a limit.
func (l *Look) isUnlike(other *Look, limit float64) bool {
	least, _ := l.likenessRange(other)
	return least < limit && l.Likeness(other) < limit
}

// isLikelier reports whether a column is more like l than like a rival, by a margin.
func (l *Look) isLikelier(column, rival *Look, margin float64) bool {
	_, most := l.likenessRange(column)
	least, _ := rival.likenessRange(column)
	return most > least+margin && l.Likeness(column) > rival.Likeness(column)+margin
}
