package outline

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/schema"
)

func isTotalWord(word string) bool {
	switch word {
	case "total", "totals", "subtotal", "subtotals", "totale", "totales", "totaal", "totalt", "totaux", "sum", "summe",
		"zwischensumme", "gesamtsumme", "gesamt", "insgesamt", "zusammen", "suma", "summa", "razem", "ogółem", "celkem",
		"yhteensä", "összesen", "toplam", "jumlah", "итого", "всего", "合计", "合計", "总计", "総計", "小計", "합계":
		return true
	}
	return false
}

// totalWords reports whether a label has a word for "total" in it, and whether it says nothing else.
func totalWords(label string) (mentioned, alone bool) {
	if len(label) > 80 {
		return false, false
	}
	alone = true
	for word := range strings.FieldsFuncSeq(label, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if word = strings.ToLower(word); isTotalWord(word) {
			mentioned = true
		} else if word != "grand" && word != "sub" && word != "general" && word != "général" && word != "overall" {
			alone = false
		}
	}
	return mentioned, mentioned && alone
}

func MentionsTotal(label string) bool {
	mentioned, _ := totalWords(label)
	return mentioned
}

// tally is what a run of records holds in one column.
type tally struct {
	sum, least, most float64
	count            int
	// steps counts the values that are one more than the largest before them, as serial numbers are.
	steps int
}

func (t *tally) add(value float64) {
	if t.count == 0 {
		t.least, t.most = value, value
	}
	if value == t.most+1 {
		t.steps++
	}
	t.sum, t.least, t.most, t.count = t.sum+value, min(t.least, value), max(t.most, value), t.count+1
}

// ledger adds up the columns of figures as it goes down a table.
type ledger struct {
	body    Profile
	decimal schema.Decimal
	// A total may cover the records since a section's heading, since the last total, or all of them.
	section, run, all []tally
	counted           int // the rows before this one are in the tallies
	records           int
}

// findTotals marks the total rows, and doubts the table where one disagrees with its records.
func (t *table) findTotals(body Profile) {
	var books *ledger
	type suspect struct {
		row      *Row
		mismatch string
	}
	var suspects []suspect
	labelled := t.usuallyFilled(body)
	for i := range t.rows {
		row := &t.rows[i]
		if row.kind != recordRow {
			continue
		}
		mentioned, alone, words, values := readLabel(row, body)
		if i == 0 { // statistics often put the total first
			if alone && words == 1 && values > 0 && len(t.rows) > 2 && !slices.ContainsFunc(t.rows[1:], func(r Row) bool { return MentionsTotal(r.Cell(row.first()).Text) }) {
				row.kind, books, suspects = totalRow, newLedger(t.rows, body), []suspect{{row: row}}
			}
			continue
		}
		sparse := words < labelled
		last := i >= len(t.rows)-2
		if values == 0 && !alone || !mentioned && (words > 0 || labelled == 0) && i < len(t.rows)-1 {
			continue
		}
		if books == nil {
			books = newLedger(t.rows, body)
		}
		books.countUpTo(t.rows, i)
		agreeing, mismatch := books.check(row)
		switch {
		case alone && words <= max(1, labelled/2) && (last || !t.isCategory(row)),
			mentioned && (agreeing > 1 || agreeing > 0 && (books.records > 2 || 2*agreeing >= values) || row.bold() && !t.rows[i-1].bold() || sparse && words == 1 && labelled > 1),
			mentioned && last && (agreeing > 0 || row.bold() || labelled <= 1 && books.exceeded(row)),
			!mentioned && words == 0 && labelled > 0 && (agreeing > 0 || last && books.exceeded(row)) && values == row.Filled(),
			!mentioned && agreeing >= 2 && mismatch == "" && books.records > 3 && books.exceeded(row):
			row.kind = totalRow
			if mismatch != "" {
				suspects = append(suspects, suspect{row, mismatch})
			}
			clear(books.run)
			clear(books.section)
		}
	}
	// A grand total may be printed before its last records, as on every page.
	for _, s := range suspects {
		books.countUpTo(t.rows, len(t.rows))
		if agreeing, mismatch := books.check(s.row); agreeing == 0 && s.mismatch != "" || mismatch != "" {
			t.doubt = joinDoubts(t.doubt, cmp.Or(s.mismatch, mismatch)+placeOf(s.row))
			return
		}
	}
}

// isCategory reports whether "Total" is one of the values that a column takes again and again, as in tidy statistics.
func (t *table) isCategory(row *Row) bool {
	column := slices.IndexFunc(row.Cells, func(c Cell) bool { return MentionsTotal(c.Text) })
	return t.rows[0].Cell(column).Text == row.Cells[column].Text && row.Filled() >= t.rows[1].Filled()
}

// usuallyFilled counts the columns, other than those of figures, that nearly every record fills.
func (t *table) usuallyFilled(body Profile) int {
	sample := t.rows[:min(len(t.rows), sampleRows)]
	columns := 0
	for c, shape := range body {
		filled, records := 0, 0
		for i := range sample {
			if sample[i].kind == recordRow {
				records++
				if sample[i].Cell(c).Text != "" {
					filled++
				}
			}
		}
		if shape != Figure && shape != Blank && 3*filled >= 2*records {
			columns++
		}
	}
	return columns
}

// readLabel reports how a row speaks of a total, and counts its figures and its other cells.
func readLabel(row *Row, body Profile) (mentioned, alone bool, words, values int) {
	for c, cell := range row.Cells {
		switch shape := ShapeOf(cell.Text); {
		case shape == Blank:
		case shape == Figure && (body.At(c) != Words || words > 0):
			values++
		default:
			if words++; words <= 2 && !mentioned {
				mentioned, alone = totalWords(cell.Text)
			}
		}
	}
	return mentioned, alone, words, values
}

func newLedger(rows []Row, body Profile) *ledger {
	var figures []string
	for _, row := range rows[:min(len(rows), sampleRows)] {
		for c, cell := range row.Cells {
			if body.At(c) == Figure && !cell.Number {
				figures = append(figures, cell.Text)
			}
		}
	}
	decimal, _ := schema.DecimalOf(figures, schema.Float)
	n := len(body)
	return &ledger{body: body, decimal: decimal, section: make([]tally, n), run: make([]tally, n), all: make([]tally, n)}
}

func (l *ledger) countUpTo(rows []Row, end int) {
	for ; l.counted < end; l.counted++ {
		row := &rows[l.counted]
		if row.kind == sectionRow {
			clear(l.section)
		}
		if row.kind != recordRow {
			continue
		}
		l.records++
		for c, cell := range row.Cells {
			if l.body.At(c) != Figure || cell.Hanging {
				continue
			}
			if value, ok := cell.amount(l.decimal); ok {
				l.section[c].add(value)
				l.run[c].add(value)
				l.all[c].add(value)
			}
		}
	}
}

// check counts the columns where a row is the sum of the records, and describes the first where it should be and is not.
func (l *ledger) check(row *Row) (agreeing int, mismatch string) {
	var between string
	for c, cell := range row.Cells {
		stated, ok := cell.amount(l.decimal)
		if !ok || l.body.At(c) != Figure || l.all[c].count == 0 {
			continue
		}
		// Each printed figure is rounded, and the errors add up like a random walk.
		unit := lastPlace(stated)
		agrees := func(t tally) bool {
			return t.count > 0 && math.Abs(t.sum-stated) <= 1e-9*math.Abs(stated)+min(unit*math.Sqrt(float64(t.count)), 0.02*math.Abs(stated))
		}
		share := strings.Contains(cell.Text, "%") || stated == 100
		nearest := l.run[c]
		if nearest.count == 0 {
			nearest = l.all[c]
		}
		message := fmt.Sprintf("a total of %s disagrees with its rows, which add up to %s", cell.Text, strconv.FormatFloat(nearest.sum, 'g', 12, 64))
		switch {
		case agrees(l.section[c]) || agrees(l.run[c]) || agrees(l.all[c]):
			if stated != 0 {
				agreeing++
			}
		case share || stated == float64(l.records) || l.all[c].count > 2 && l.all[c].steps == l.all[c].count-1:
		case stated >= l.all[c].least && stated <= l.all[c].most: // an average or a rate, perhaps
			if unit == 0 && between == "" {
				between = message
			}
		case mismatch == "":
			mismatch = message
		}
	}
	if mismatch == "" && agreeing == 0 {
		mismatch = between
	}
	return agreeing, mismatch
}

// exceeded reports whether a row has a figure above every record's.
func (l *ledger) exceeded(row *Row) bool {
	for c, cell := range row.Cells {
		if value, ok := cell.amount(l.decimal); ok && l.body.At(c) == Figure && l.all[c].count > 1 && value > 1.2*l.all[c].most {
			return true
		}
	}
	return false
}

func (c Cell) amount(decimal schema.Decimal) (float64, bool) {
	if ShapeOf(c.Text) == Blank {
		return 0, false
	}
	if c.Number {
		decimal = schema.Point
	}
	amount, ok := schema.ParseFloat(c.Text, decimal)
	if replay.IsBracketed(c.Text) && !strings.Contains(c.Text, "%") { // under a total, a loss
		amount = -math.Abs(amount)
	}
	return amount, ok
}

// lastPlace returns the worth of a number's last decimal place, and 0 for a whole number.
func lastPlace(value float64) float64 {
	if _, fraction, found := strings.Cut(strconv.FormatFloat(value, 'f', -1, 64), "."); found {
		return math.Pow10(-len(fraction))
	}
	return 0
}

func placeOf(row *Row) string {
	switch {
	case row.Page > 0:
		return fmt.Sprintf(" (page %d)", row.Page)
	case row.sheet != "":
		return fmt.Sprintf(" (sheet %q, row %d)", row.sheet, row.Line)
	case row.Line > 0:
		return fmt.Sprintf(" (row %d)", row.Line)
	}
	return ""
}
