package sink

import (
	"fmt"
	"io"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// xlsxSheet writes a workbook. Records past a sheet's last row go on in the next sheet.
type xlsxSheet struct {
	out     io.Writer
	book    *excelize.File
	stream  *excelize.StreamWriter
	columns []schema.Field
	styles  struct{ header, date, text int }
	sheets  int
	rows    int
	cells   []any
}

func (x *xlsxSheet) begin(columns []schema.Field) error {
	x.book, x.columns, x.cells = excelize.NewFile(), columns, make([]any, len(columns))
	const textFormat = 49
	var err error
	if x.styles.header, err = x.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}, NumFmt: textFormat}); err != nil {
		return err
	}
	if x.styles.date, err = x.book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")}); err != nil {
		return err
	}
	if x.styles.text, err = x.book.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return err
	}
	return x.beginSheet()
}

func (x *xlsxSheet) beginSheet() error {
	x.sheets++
	name := "Sheet" + strconv.Itoa(x.sheets)
	_, err := x.book.NewSheet(name)
	if err != nil {
		return err
	}
	if x.stream, err = x.book.NewStreamWriter(name); err != nil {
		return err
	}
	for i, column := range x.columns {
		width := 14
		if column.Type == schema.String || column.Type == schema.URL {
			width = 28
		}
		width = min(max(width, utf8.RuneCountInString(column.Name)+2), 60)
		if err := x.stream.SetColWidth(i+1, i+1, float64(width)); err != nil {
			return err
		}
	}
	if err := x.stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	x.rows = 1
	return x.stream.SetRow("A1", namesOf(x.columns), excelize.RowOpts{StyleID: x.styles.header})
}

func (x *xlsxSheet) row(values []any) error {
	if x.rows == excelize.TotalRows {
		if err := x.stream.Flush(); err != nil {
			return err
		}
		if err := x.beginSheet(); err != nil {
			return err
		}
	}
	x.rows++
	for i, value := range values {
		var err error
		if x.cells[i], err = x.cell(value, x.columns[i].Type); err != nil {
			return fmt.Errorf("row %d, field %q: %w", x.rows, x.columns[i].Name, err)
		}
	}
	return x.stream.SetRow("A"+strconv.Itoa(x.rows), x.cells)
}

func (x *xlsxSheet) cell(value any, t schema.Type) (any, error) {
	switch value := value.(type) {
	case nil, bool, float64, int:
		return value, nil
	case int64:
		// A spreadsheet keeps 15 digits, so a longer id has to be text.
		if value > -1e15 && value < 1e15 {
			return value, nil
		}
	case string:
		if t != schema.Date {
			break
		}
		// Spreadsheets disagree about days up to 1900, and so those stay text.
		if day, err := time.Parse(time.DateOnly, value); err == nil && day.Year() > 1900 {
			return excelize.Cell{StyleID: x.styles.date, Value: day}, nil
		}
	}
	text := withoutControls(record.Text(value))
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return nil, fmt.Errorf("the value is over the %d characters that a cell holds; use csv, jsonl or parquet", excelize.TotalCellChars)
	}
	if looksLikeFormula(text) {
		// It is stored as text in any case. The style keeps it so when someone edits the cell.
		return excelize.Cell{StyleID: x.styles.text, Value: text}, nil
	}
	return text, nil
}

func (x *xlsxSheet) end() error {
	if err := x.stream.Flush(); err != nil {
		return err
	}
	return x.book.Write(x.out)
}

func (x *xlsxSheet) release() {
	if x.book != nil {
		_ = x.book.Close() // it only removes temporary files
	}
}
