package loop

import (
	"strings"

	"github.com/reweave/reweave/internal/detect"
	"github.com/reweave/reweave/internal/tree"
)

// fewValues is so little that a wall might supply it: every page has a title and a paragraph.
const fewValues = 4

// rulesOutWall reports whether the attempt has read what no wall supplies. Looking for one takes all of the page.
func (a *attempt) rulesOutWall() bool { return a.values() >= fewValues || a.isSubject() }

// isSubject reports a record that is plainly what its page is about: the title names one of its values and no wall,
// and each other value stands under its label or in two places. One of those is more than a text that is repeated.
func (a *attempt) isSubject() bool {
	if a.version.Recipe.Rows != nil || len(a.reading.Rows) != 1 {
		return false
	}
	const shortestName = 4
	title := a.reading.Doc.Title()
	folded, named, confirmed := tree.Fold(title), false, false
	for _, column := range a.reading.Columns {
		cell := &column.Cells[0]
		if cell.Value == nil || len(column.Field.Locators) == 0 {
			return false
		}
		text, isText := cell.Value.(string)
		switch name := tree.Fold(text); {
		case len(name) >= shortestName && strings.Contains(folded, name):
			named = true
		case column.Field.Locators[cell.Locator].Label != "", cell.Agreed != 0 && !isText:
			confirmed = true
		case cell.Agreed == 0:
			return false
		}
	}
	return named && confirmed && !detect.NamesWall(title)
}
