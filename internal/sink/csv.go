package sink

import (
	"bufio"
	"encoding/csv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

type csvSheet struct {
	out   *bufio.Writer
	csv   *csv.Writer
	cells []string
}

// newCSVSheet returns a sheet that has no buffer but out: csv.NewWriter adopts a bufio.Writer.
func newCSVSheet(out *bufio.Writer) *csvSheet { return &csvSheet{out: out, csv: csv.NewWriter(out)} }

func (c *csvSheet) begin(columns []schema.Field) error {
	if len(columns) == 0 {
		return nil
	}
	c.cells = make([]string, len(columns))
	return c.row(namesOf(columns))
}

func namesOf(columns []schema.Field) []any {
	names := make([]any, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

func (c *csvSheet) row(values []any) error {
	for i, value := range values {
		c.cells[i] = withoutControls(record.Text(value))
		if _, isText := value.(string); isText {
			c.cells[i] = defused(c.cells[i])
		}
	}
	if len(c.cells) == 1 && c.cells[0] == "" {
		_, err := c.out.WriteString("\"\"\n") // readers skip an empty line
		return err
	}
	return c.csv.Write(c.cells)
}

// defused puts an apostrophe before each formula in text. One can also start after a semicolon, a tab or a line end:
// a spreadsheet that is set to another separator ignores our quotes, and begins a cell there.
func defused(text string) string {
	const separators = ";\t\n"
	var safe []byte
	copied := 0
	for start := 0; ; {
		length := strings.IndexAny(text[start:], separators)
		part := text[start:]
		if length >= 0 {
			part = part[:length]
		}
		if start == 0 && looksLikeFormula(text) || start > 0 && isInnerFormula(part) {
			safe, copied = append(append(safe, text[copied:start]...), '\''), start
		}
		if length < 0 {
			break
		}
		start += length + 1
	}
	if safe == nil {
		return text
	}
	return string(safe) + text[copied:]
}

// isInnerFormula spares bullets, telephone numbers and handles, which are common within text and can call nothing.
func isInnerFormula(part string) bool {
	part = strings.TrimLeft(part, `" `)
	if !looksLikeFormula(part) {
		return false
	}
	var previous rune
	for _, r := range part {
		if r == '=' || r == '＝' || r == '|' || r == '(' && (unicode.IsLetter(previous) || unicode.IsDigit(previous)) {
			return true
		}
		previous = r
	}
	return false
}

// looksLikeFormula reports whether a spreadsheet would compute text. A signed number and a lone dash are harmless.
func looksLikeFormula(text string) bool {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	first, width := utf8.DecodeRuneInString(text)
	switch first {
	case '=', '@', '＝', '＠':
		return true
	case '+', '-', '＋', '－':
		return strings.Trim(text[width:], "0123456789.,%$€£ ") != ""
	}
	return false
}

func (*csvSheet) end() error { return nil }
func (*csvSheet) release()   {}
