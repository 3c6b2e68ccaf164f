package document

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/reweave/reweave/internal/document/outline"
)

// separators are in order of trust: a comma is the likeliest to be a part of the text.
const separators = "\t;|,"

// separatorOf returns the separator that parts the text's first records most evenly, and the share of them that it fits.
func separatorOf(text string) (best rune, fit float64) {
	const sampleBytes, sampleRecords = 256 << 10, 200
	best = ','
	for _, separator := range separators {
		sample := text[:min(len(text), sampleBytes)]
		if !strings.ContainsRune(sample, separator) {
			continue
		}
		reader := newCSVReader(sample, separator, true)
		widths := map[int]int{}
		records, usual, fields, spaced := 0, 0, 0, strings.Count(sample, string(separator)+" ")
		for ; records < sampleRecords; records++ {
			record, err := reader.Read()
			if err != nil {
				break
			}
			if widths[len(record)]++; len(record) > 1 && widths[len(record)] >= widths[usual] {
				usual = len(record)
			}
			fields = max(fields, len(record))
		}
		if usual == 0 {
			continue
		}
		// Titles and notes have no separator, and some writers leave out a row's last empty cells.
		share := (float64(widths[usual]) + 0.4*float64(records-widths[usual]-widths[1]) + 0.4*float64(min(widths[1], widths[usual], 5))) / float64(records)
		if separator != '|' && separator != '\t' && 10*spaced > 9*strings.Count(sample, string(separator)) {
			share *= 0.8 // as in prose
		}
		if share > fit {
			best, fit = separator, share
		}
	}
	return best, fit
}

func newCSVReader(text string, separator rune, lazy bool) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	reader.LazyQuotes, reader.TrimLeadingSpace = lazy, separator != '\t'
	return reader
}

// cutSeparatorLine takes off the "sep=;" line that tells Excel the separator.
func cutSeparatorLine(text string) (rest string, separator rune, found bool) {
	line, rest, _ := strings.Cut(text, "\n")
	if line = strings.Trim(line, `"`); len(line) == 5 && strings.EqualFold(line[:4], "sep=") && line[4] < 0x80 {
		return rest, rune(line[4]), true
	}
	return text, 0, false
}

func readDelimited(text string, separator rune, out *outline.Outline) error {
	rows, err := delimitedRows(text, separator, false)
	var doubt string
	var fault *csv.ParseError
	if errors.As(err, &fault) {
		rows, err = delimitedRows(text, separator, true)
		doubt = swallowedRows(rows, separator, fault)
	}
	if err != nil {
		return fmt.Errorf("read CSV: %w", err)
	}
	if doubt == "" {
		doubt = unevenRow(rows, strings.HasSuffix(text, "\n"))
	}
	out.Grid(outline.Grid{Rows: rows, Doubt: doubt})
	return nil
}

func delimitedRows(text string, separator rune, lazy bool) ([]outline.Row, error) {
	reader := newCSVReader(text, separator, lazy)
	var rows []outline.Row
	lastLine, number, total := 0, 0, 0
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		if total += len(record); total > outline.MaxCells || len(record) > outline.MaxWidth {
			return nil, outline.ErrTooManyCells
		}
		line, _ := reader.FieldPos(0)
		if line > lastLine+1 {
			rows = append(rows, outline.Row{}) // the reader skips empty lines, which part tables
		}
		number += line - lastLine
		lastLine, _ = reader.FieldPos(len(record) - 1)
		lastLine += strings.Count(record[len(record)-1], "\n")
		if separator == '|' && strings.Contains(record[0], "---") && strings.Trim(strings.Join(record, ""), "-+= ") == "" {
			continue // a rule, as a database's shell prints them
		}
		cells := make([]outline.Cell, len(record))
		for i, field := range record {
			// ="007" is how an export keeps Excel from dropping the zeros.
			if len(field) > 2 && strings.HasPrefix(field, `="`) && strings.IndexByte(field[2:], '"') == len(field)-3 {
				field = field[2 : len(field)-1]
			}
			cells[i].Text = field
		}
		rows = append(rows, outline.Row{Cells: cells, Line: number})
	}
}

// swallowedRows returns a doubt if a stray quote has drawn other cells into one.
func swallowedRows(rows []outline.Row, separator rune, fault *csv.ParseError) string {
	for _, row := range rows {
		for _, cell := range row.Cells {
			open := errors.Is(fault, csv.ErrQuote) || strings.Contains(cell.Text, `"`)
			if open && strings.Contains(cell.Text, "\n") && strings.ContainsRune(cell.Text, separator) {
				return fmt.Sprintf("a quote on line %d is not closed, so rows may have run together", fault.StartLine)
			}
		}
	}
	return ""
}

// unevenRow returns a doubt if a row's cells may stand in the wrong columns, or the file stops within a row.
func unevenRow(rows []outline.Row, ended bool) string {
	widths := map[int]int{}
	usual := 0
	for _, row := range rows {
		if n := len(row.Cells); n > 1 {
			if widths[n]++; widths[n] > widths[usual] {
				usual = n
			}
		}
	}
	header := -1
	for i, row := range rows {
		switch n := len(row.Cells); {
		case n == 0:
			header = -1
		case header < 0 && n >= usual:
			header = i
		case header >= 0 && n > len(rows[header].Cells) && strings.TrimSpace(row.Cells[n-1].Text) != "":
			return fmt.Sprintf("row %d has %d cells under a header of %d, so a separator in it may lack its quotes", row.Line, n, len(rows[header].Cells))
		case header >= 0 && i == len(rows)-1 && !ended && n > 1 && n < usual && widths[n] == 1:
			return fmt.Sprintf("the file stops within row %d", row.Line)
		}
	}
	return ""
}
