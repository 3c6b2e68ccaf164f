package sink

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/reweave/reweave/record"
)

const (
	// tableRows is the most rows in one table. A longer run is several tables, so that memory stays flat.
	tableRows = 1000
	// narrowestColumn is the width below which wrapped text is too hard to read.
	narrowestColumn = 12
)

// terminalTable draws records for a person. Validated pages with the same fields share a table; any other page has
// its own, under its status. Long values wrap and are never cut.
type terminalTable struct {
	out     *bufio.Writer
	width   int
	header  header
	records []record.Record
}

func (t *terminalTable) write(result *record.Result) error {
	if len(result.Records) == 0 {
		return nil
	}
	var own header
	own.addFields(result.Fields)
	own.addCells(result.Records, result.Fields)
	alone := result.Status != record.Validated || len(result.Places) > 0
	if alone || !slices.Equal(namesOf(own.fields), namesOf(t.header.fields)) {
		if err := t.finish(); err != nil {
			return err
		}
	}
	t.header = own
	if result.Status != record.Validated {
		_, _ = fmt.Fprintf(t.out, "%s (a best guess): %s\n", result.Status, Printable(result.URL))
	}
	if len(result.Places) > 0 {
		return t.explain(result)
	}
	for _, row := range result.Records {
		if t.records = append(t.records, row); len(t.records) == tableRows {
			if err := t.finish(); err != nil {
				return err
			}
		}
	}
	if alone {
		return t.finish()
	}
	return nil
}

// finish draws the records that wait.
func (t *terminalTable) finish() error {
	if len(t.records) == 0 {
		return nil
	}
	names := displayed(namesOf(t.header.fields))
	rows := [][]string{names}
	values := make([]any, len(names))
	for _, row := range t.records {
		if err := t.header.align(row, values); err != nil {
			return err
		}
		rows = append(rows, displayed(values))
	}
	t.records = t.records[:0]

	widths, fits := columnWidths(rows, t.width)
	wraps := slices.ContainsFunc(widths, func(w int) bool { return w > 0 })
	if fits && (len(rows) > 2 || !wraps) {
		var numeric []bool
		for _, field := range t.header.fields {
			numeric = append(numeric, isNumeric(field.Type))
		}
		return t.draw(rows, numeric)
	}
	upright := [][]string{{"field", "value"}}
	for i, row := range rows[1:] {
		if i > 0 {
			upright = append(upright, nil)
		}
		for j, value := range row {
			upright = append(upright, []string{names[j], value})
		}
	}
	return t.draw(upright, nil)
}

// explain draws a line for each value, with the text that it was read from and the place of that.
func (t *terminalTable) explain(result *record.Result) error {
	titles := []string{"field", "value", "read from", "place"}
	rows := [][]string{titles}
	for i, row := range result.Records {
		if len(rows) >= tableRows {
			if err := t.draw(rows, nil); err != nil {
				return err
			}
			rows = rows[:1]
		} else if i > 0 {
			rows = append(rows, nil)
		}
		places := slices.Clone(placesOf(result, i))
		for _, cell := range row {
			var place record.Place
			if j := slices.IndexFunc(places, func(p record.Place) bool { return p.Field == cell.Name }); j >= 0 {
				place = places[j]
				places = slices.Delete(places, j, j+1)
			}
			rows = append(rows, displayed([]any{cell.Name, cell.Value, place.Raw, placeText(place)}))
		}
		for _, place := range places {
			rows = append(rows, displayed([]any{place.Field, nil, place.Raw, placeText(place)}))
		}
	}
	return t.draw(rows, nil)
}

func displayed(values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		if items, ok := value.([]string); ok {
			value = strings.Join(items, ", ")
		}
		texts[i] = Printable(record.Text(value))
	}
	return texts
}

// draw draws a table whose first row is its header. A nil row is a rule.
func (t *terminalTable) draw(rows [][]string, numeric []bool) error {
	drawing := table.NewWriter()
	style := table.StyleLight
	style.Format.Header = text.FormatDefault
	drawing.SetStyle(style)

	widths, _ := columnWidths(rows, t.width)
	configs := make([]table.ColumnConfig, len(widths))
	for i, width := range widths {
		configs[i] = table.ColumnConfig{Number: i + 1, WidthMax: width, WidthMaxEnforcer: text.WrapSoft}
		if i < len(numeric) && numeric[i] {
			configs[i].Align, configs[i].AlignHeader = text.AlignRight, text.AlignRight
		}
	}
	drawing.SetColumnConfigs(configs)

	for i, row := range rows {
		cells := make(table.Row, len(row))
		for j, cell := range row {
			cells[j] = cell
		}
		switch {
		case i == 0:
			drawing.AppendHeader(cells)
		case row == nil:
			drawing.AppendSeparator()
		default:
			drawing.AppendRow(cells)
		}
	}
	_, err := t.out.WriteString(drawing.Render() + "\n")
	return err
}

// columnWidths returns the width to wrap each column at, or 0 for one that needs no wrapping, so that the table
// is at most limit wide. The widest columns give way first. It reports false if they cannot give enough.
func columnWidths(rows [][]string, limit int) ([]int, bool) {
	widths := make([]int, len(rows[0]))
	if limit <= 0 {
		return widths, true
	}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], text.StringWidthWithoutEscSequences(cell))
		}
	}
	totalAt := func(widest int) int {
		const borderAndPadding = 3
		total := 1
		for _, width := range widths {
			total += min(width, widest) + borderAndPadding
		}
		return total
	}
	widest := max(limit, narrowestColumn)
	for widest > narrowestColumn && totalAt(widest) > limit {
		widest--
	}
	fits := totalAt(widest) <= limit
	for i, width := range widths {
		if widths[i] = 0; width > widest {
			widths[i] = widest
		}
	}
	return widths, fits
}

func (*terminalTable) release() {}
