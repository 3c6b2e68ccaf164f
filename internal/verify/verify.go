// Package verify weighs the evidence that a recipe read a page right. It does no I/O.
package verify

import (
	"fmt"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

// The kinds of doubt.
const (
	NoRows       = "no_rows"
	RowsLost     = "rows_lost"
	Partial      = "partial"
	NeverLocated = "never_located"
	LabelGone    = "label_gone"
	Swapped      = "swapped"
	Disputed     = "locators_differ"
	Blank        = "blank"
	WrongType    = "wrong_type"
	Drifted      = "drifted"
	Struck       = "struck_through"
	Spelling     = "spelling"
	HalfReceived = "half_received"
	TotalRow     = "total_row"
	Layout       = "layout"
	Redesigned   = "redesigned"
	Restyled     = "restyled"
	Displaced    = "displaced"
	Badge        = "badge"
	Extent       = "extent"
	OtherList    = "other_list"
	Unit         = "unit"
)

// Verdict is what verification found. With no doubts the reading is validated.
type Verdict struct {
	Doubts []record.Doubt
	Notes  []string
	// Absent names the fields that a page of one record lacks. That is ordinary, unless they stand in a new place.
	Absent []string
	// Borrowed names those that it has only in a part which is about other things.
	Borrowed []string
}

// Check weighs a reading against what its recipe and its source gave before. Profile and history may be nil.
func Check(reading *replay.Reading, profile *recipe.Profile, history *recipe.History) Verdict {
	return new(Checker).Check(reading, profile, history)
}

// Check is the function of that name.
func (k *Checker) Check(reading *replay.Reading, profile *recipe.Profile, history *recipe.History) Verdict {
	c := checker{Checker: k, reading: reading, profile: profile, history: history, present: map[*replay.Column]*summary{}}
	c.checkEnding()
	if len(reading.Rows) == 0 {
		c.checkEmpty()
		return c.Verdict
	}
	c.checkRows()
	for i := range reading.Columns {
		c.checkColumn(&reading.Columns[i])
	}
	c.checkSwaps()
	c.checkAbsent()
	return c.Verdict
}

type checker struct {
	*Checker
	Verdict
	reading *replay.Reading
	profile *recipe.Profile
	history *recipe.History
	present map[*replay.Column]*summary
}

func (c *checker) doubt(kind, field, format string, args ...any) {
	c.Doubts = append(c.Doubts, record.Doubt{Kind: kind, Field: field, Message: fmt.Sprintf(format, args...)})
}

// checkEnding notices a page that the server stopped sending, which HTTP cannot always tell.
func (c *checker) checkEnding() {
	switch ending := c.reading.Doc.Ending; {
	case ending == tree.Broken:
		c.doubt(HalfReceived, "", "the page ends in the middle of a row or a tag")
	case ending == tree.Open && c.history != nil && c.history.Closed:
		c.doubt(HalfReceived, "", "the page lacks the closing tags that it used to have, so it may be only half received")
	}
}

func (c *checker) single() bool { return c.reading.Program.Recipe.Rows == nil }
