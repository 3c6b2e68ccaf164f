package replay

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// Spelling is how a column writes its dates and numbers.
type Spelling struct {
	DateOrder schema.DateOrder
	Decimal   schema.Decimal
	// Ambiguous says that nothing settles the spelling, and that it matters to some value.
	Ambiguous bool
	// Changed says that the values prove another spelling than the recipe's.
	Changed bool
}

func (c *Column) parse(doc *tree.Doc) {
	c.Spelling = Spelling{DateOrder: c.Field.DateOrder, Decimal: c.Field.Decimal}
	if t := c.Field.Type; t == schema.Date || t == schema.Int || t == schema.Float {
		texts := make([]string, 0, len(c.Cells))
		for i := range c.Cells {
			if cell := &c.Cells[i]; len(cell.Texts) > 0 && !IsMachineNumber(cell.Found) {
				texts = append(texts, cell.Texts[0])
			}
		}
		c.Settle(doc, t, texts)
	}
	for i := range c.Cells {
		c.Cells[i].Value = c.Parse(doc, c.Field.Type, c.Cells[i].Found)
	}
	if t := c.Field.Type; t == schema.Int || t == schema.Float {
		c.settleBrackets()
		c.settleArrows()
	}
}

// Settle works out a column's spelling: from its own values, else from what s holds, else from the page.
func (s *Spelling) Settle(doc *tree.Doc, t schema.Type, texts []string) {
	switch t {
	case schema.Date:
		proven, ambiguous := schema.DateOrderOf(texts)
		s.Changed = proven != "" && s.DateOrder != "" && proven != s.DateOrder
		if s.DateOrder = cmp.Or(proven, s.DateOrder); ambiguous && s.DateOrder == "" {
			s.DateOrder = dateOrderOfPage(doc)
			s.Ambiguous = s.DateOrder == ""
		}
	case schema.Int, schema.Float:
		proven, ambiguous := schema.DecimalOf(texts, t)
		if s.Decimal = cmp.Or(proven, s.Decimal); ambiguous && s.Decimal == "" {
			s.Decimal = decimalOfPage(doc)
			s.Ambiguous = s.Decimal == ""
		}
	}
}

var (
	slashedDate = regexp.MustCompile(`\b\d\d?[/-]\d\d?[/-](?:\d{4}|\d\d)\b`)
	fraction    = regexp.MustCompile(`(?:^|[^\d.,])\d+([.,])\d\d?(?:$|[^\d.,])`)
)

// dateOrderOfPage goes by the page's other dates, and then by its language.
func dateOrderOfPage(doc *tree.Doc) schema.DateOrder {
	if order, ambiguous := schema.DateOrderOf(slashedDate.FindAllString(tree.Text(doc.Root), 2000)); order != "" && !ambiguous {
		return order
	}
	// Many sites outside the United States leave their software's "en-US" in place, so it proves nothing.
	if order := schema.OrderOfLanguage(language(doc)); order == schema.DayFirst {
		return order
	}
	return ""
}

// decimalOfPage goes by the page's other fractions, when they all agree.
func decimalOfPage(doc *tree.Doc) schema.Decimal {
	marks := map[string]int{}
	for _, match := range fraction.FindAllStringSubmatch(tree.Text(doc.Root), 2000) {
		marks[match[1]]++
	}
	switch {
	case marks[","] > 4*marks["."]:
		return schema.Comma
	case marks["."] > 4*marks[","] || strings.HasPrefix(language(doc), "en"):
		return schema.Point
	}
	return ""
}

func language(doc *tree.Doc) string {
	if root := tree.Find(doc.Root, atom.Html); root != nil {
		return tree.Attr(root, "lang")
	}
	return ""
}

// IsMachineNumber reports a number that was written for programs, and so has a decimal point and no grouping.
func IsMachineNumber(found Found) bool {
	n := found.Node
	if n == nil || n.Type != html.ElementNode {
		return false
	}
	if tree.IsNumber(n) {
		return true
	}
	text := found.Texts[0]
	return (n.DataAtom == atom.Meta || tree.Attr(n, "content") == text) && strings.Trim(text, "0123456789") == "."
}

// Parse returns the typed value of what a locator found, or nil.
func (s *Spelling) Parse(doc *tree.Doc, t schema.Type, found Found) any {
	if len(found.Texts) == 0 {
		return nil
	}
	text, mark := found.Texts[0], s.Decimal
	if (t == schema.Int || t == schema.Float) && IsMachineNumber(found) {
		mark = schema.Point
	} else if (t == schema.Int || t == schema.Float) && strings.Contains(text, " ") && found.Node != nil && hasParts(found.Node) {
		// A space may group a number's thousands, but a new line starts another number.
		if lines := tree.Whole(found.Node).Lines(); len(lines) > 1 && strings.Join(lines, " ") == text {
			text = strings.Join(lines, "; ")
		}
	}
	switch t {
	case schema.Strings:
		return found.Texts
	case schema.Int:
		return orNil(schema.ParseInt(text, mark))
	case schema.Float:
		return orNil(schema.ParseFloat(text, mark))
	case schema.Bool:
		return orNil(schema.ParseBool(text))
	case schema.Date:
		return orNil(schema.ParseDate(text, s.DateOrder))
	case schema.URL:
		return orNil(doc.Resolve(text))
	}
	return text
}

func hasParts(n *html.Node) bool {
	inside := tree.Whole(n).Inside()
	return inside.First != inside.Last
}

func orNil[T any](value T, ok bool) any {
	if !ok {
		return nil
	}
	return value
}
