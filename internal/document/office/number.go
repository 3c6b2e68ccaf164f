package office

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/document/outline"
)

// style is what a cell's format says of its meaning. How it rounds or groups digits is left out, so that none are lost.
type style struct {
	bold               bool
	date, clock, spent bool // spent is a duration, whose hours go past 24
	percent            bool
	pattern            string // of a code such as 00000 or 000-00-0000
}

// styleOf reads a number format: its code, or else the id of a built-in one (ECMA-376 part 1, 18.8.30).
func styleOf(id int, code string, bold bool) style {
	s := style{bold: bold}
	if code == "" {
		s.percent = id == 9 || id == 10
		s.date = id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id == 36 || id >= 50 && id <= 58
		s.clock = id >= 18 && id <= 22 || id >= 32 && id <= 35 || id >= 45 && id <= 47
		s.spent = id == 46
		return s
	}
	var marks []byte
	for i := 0; i < len(code) && code[i] != ';'; i++ {
		switch code[i] {
		case '\\', '_', '*':
			i++
		case '"':
			i += 1 + strings.IndexByte(code[i+1:], '"')
		case '[':
			inner, _, _ := strings.Cut(code[i+1:], "]")
			s.spent = s.spent || inner != "" && strings.Trim(inner, "hHmMsS") == ""
			i += len(inner) + 1
		default:
			marks = append(marks, code[i])
		}
	}
	letters := strings.NewReplacer("general", "", "am/pm", "h", "standard", "").Replace(strings.ToLower(string(marks)))
	s.clock = s.spent || strings.ContainsAny(letters, "hs")
	s.date = strings.ContainsAny(letters, "dy") || !s.clock && strings.Contains(letters, "m")
	s.percent = strings.Contains(letters, "%")
	if plain := strings.ReplaceAll(code, `\`, ""); strings.HasPrefix(plain, "00") && strings.Trim(plain, "0-") == "" {
		s.pattern = plain
	}
	return s
}

const lastSerial = 2958465 // 9999-12-31

// numberCell writes a number as text that has one reading.
func numberCell(value float64, s style, from1904 bool) outline.Cell {
	cell := outline.Cell{Bold: s.bold}
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
	case (s.date || s.clock) && value >= 0 && value <= lastSerial:
		cell.Text = dateText(value, s, from1904)
	case s.pattern != "" && value >= 0 && value < 1e15 && value == math.Trunc(value):
		cell.Text = fillPattern(s.pattern, plainNumber(value))
	case s.percent:
		cell.Text, cell.Number = plainNumber(100*value)+"%", true
	default:
		cell.Text, cell.Number = plainNumber(value), true
	}
	return cell
}

// plainNumber keeps the 15 digits that a spreadsheet shows, so that 0.1+0.2 is 0.3.
func plainNumber(value float64) string {
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if len(text) > 15 && value != math.Trunc(value) {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64) // it was just written as a number
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return text
}

func fillPattern(pattern, digits string) string {
	filled := []byte(pattern)
	for i := len(filled) - 1; i >= 0 && digits != ""; i-- {
		if filled[i] == '0' {
			filled[i], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return digits + string(filled)
}

func dateText(serial float64, s style, from1904 bool) string {
	const day = 24 * 60 * 60
	seconds := int64(math.Round(serial * day))
	if s.spent || !s.date || serial < 1 && !from1904 {
		if !s.spent {
			seconds %= day
		}
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if serial < 60 { // before the 29 February 1900 that Excel counts
		seconds += day
	}
	moment := time.Unix(epoch.Unix()+seconds, 0).UTC()
	if s.clock && seconds%day != 0 {
		return moment.Format(time.DateTime)
	}
	return moment.Format(time.DateOnly)
}
