package office

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/tree"
)

// The sheets are streamed here because excelize's row stream gives a cell's raw value or its formatted text, and
// never its format, which alone tells a date from a number.
func (a *Archive) readWorkbook(part string, out *outline.Outline) error {
	var index struct {
		Properties struct {
			From1904 string `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	links, err := a.relationsOf(part)
	if err = errors.Join(err, decode(a, part, &index)); err != nil {
		return err
	}
	if len(index.Sheets) == 0 {
		return errors.New("the file is damaged: the workbook lists no sheets")
	}
	book := &workbook{from1904: index.Properties.From1904 == "1" || index.Properties.From1904 == "true"}
	if book.styles, err = a.readStyles(links.ofType("styles")); err != nil {
		return err
	}
	if shared := links.ofType("sharedStrings"); a.files[strings.ToLower(shared)] != nil {
		if err := a.read(shared, book.readSharedTexts); err != nil {
			return err
		}
	}
	done := map[string]bool{}
	for _, entry := range index.Sheets {
		link := links[entry.ID]
		if entry.State == "hidden" || entry.State == "veryHidden" || path.Base(link.Type) == "chartsheet" || done[link.Target] {
			continue
		}
		done[link.Target] = true
		s := &sheet{book: book}
		sheetLinks, err := a.relationsOf(link.Target)
		if err != nil {
			return err
		}
		if err := a.read(link.Target, func(r io.Reader) error { return s.readXML(r, sheetLinks) }); err != nil {
			return err
		}
		if err := s.addTo(out, entry.Name); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) readStyles(part string) ([]style, error) {
	var sheet struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Fonts []struct {
			Bold *struct {
				Value string `xml:"val,attr"`
			} `xml:"b"`
		} `xml:"fonts>font"`
		Cells []struct {
			Format int  `xml:"numFmtId,attr"`
			Font   uint `xml:"fontId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := decode(a, part, &sheet); err != nil {
		return nil, err
	}
	codes := map[int]string{}
	for _, format := range sheet.Formats {
		codes[format.ID] = format.Code
	}
	styles := make([]style, len(sheet.Cells))
	for i, cell := range sheet.Cells {
		bold := cell.Font < uint(len(sheet.Fonts)) && sheet.Fonts[cell.Font].Bold != nil && isOn(sheet.Fonts[cell.Font].Bold.Value)
		styles[i] = styleOf(cell.Format, codes[cell.Format], bold)
	}
	return styles, nil
}

// isOn reads the value of a switch, which is on where it has none.
func isOn(value string) bool { return value != "0" && value != "false" && value != "off" }

func (w *workbook) readSharedTexts(r io.Reader) error {
	s := newScanner(r)
	var text []byte
	for s.next(nil) {
		if s.opens && string(s.name) == "si" {
			if len(w.texts) >= outline.MaxCells {
				return outline.ErrTooManyCells
			}
			text = appendRichText(text[:0], s)
			w.texts = append(w.texts, unescapeControls(text))
		}
	}
	return s.err
}

// appendRichText appends the runs of a text, without their phonetic guides.
func appendRichText(text []byte, s *scanner) []byte {
	raised := false
	for level := s.level(); s.inside(level); {
		switch {
		case !s.opens:
		case string(s.name) == "r":
			raised = false
		case string(s.name) == "vertalign":
			raised = s.attribute("val") == "superscript"
		case string(s.name) == "t":
			text = s.appendRun(text, raised)
		case string(s.name) == "rph":
			s.skip()
		}
	}
	return text
}

// unescapeControls reads _x000D_, which is how a sheet holds a character that XML cannot.
func unescapeControls(text []byte) string {
	if !bytes.Contains(text, []byte("_x")) {
		return string(text)
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if i+6 < len(text) && text[i] == '_' && text[i+1] == 'x' && text[i+6] == '_' {
			if code, err := strconv.ParseUint(string(text[i+2:i+6]), 16, 16); err == nil {
				out.WriteRune(rune(code))
				i += 6
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func (sh *sheet) readXML(r io.Reader, links relations) error {
	s := newScanner(r)
	cell := xmlCell{}
	for s.next(nil) {
		if !s.opens {
			continue
		}
		switch string(s.name) {
		case "row":
			cell.line, cell.column = max(cell.line+1, atoi(s.attribute("r"))), -1
		case "c":
			cell.scan(s)
			if err := sh.putXML(&cell); err != nil {
				return err
			}
		case "mergecell":
			from, to, _ := strings.Cut(s.attribute("ref"), ":")
			var a area
			a.left, a.top = tree.ParseCellName(from)
			a.right, a.bottom = tree.ParseCellName(to)
			sh.merged = append(sh.merged, a)
		case "hyperlink":
			var linked *outline.Cell
			var link *string
			for name, value := range s.attributes {
				switch string(name) {
				case "ref":
					from, _, _ := strings.Cut(string(value), ":")
					linked = sh.at(tree.ParseCellName(from))
				case "id":
					link = links.link(string(value))
				}
			}
			if linked != nil {
				linked.Link = link
			}
		}
	}
	return s.err
}

// xmlCell is the cell being read. One serves a whole sheet, since a cell may leave its place to be counted.
type xmlCell struct {
	column, line, style  int
	kind, value, formula []byte
	computed             bool
}

func (c *xmlCell) scan(s *scanner) {
	c.column++
	c.style, c.kind, c.value, c.formula, c.computed = 0, c.kind[:0], c.value[:0], c.formula[:0], false
	for name, value := range s.attributes {
		switch string(name) {
		case "r":
			if column, line := tree.ParseCellName(string(value)); column >= 0 && line > 0 {
				c.column, c.line = column, line
			}
		case "s":
			c.style = atoi(string(value))
		case "t":
			c.kind = append(c.kind, value...)
		}
	}
	for level := s.level(); s.inside(level); {
		switch {
		case !s.opens:
		case string(s.name) == "v":
			c.value = s.appendText(c.value)
			c.computed = len(c.value) > 0 || string(c.kind) == "str"
		case string(s.name) == "is":
			c.value = appendRichText(c.value, s)
		case string(s.name) == "f":
			c.formula = s.appendText(c.formula)
		}
	}
}

func (sh *sheet) putXML(c *xmlCell) error {
	format := sh.book.style(c.style)
	cell := outline.Cell{Bold: format.bold}
	if len(c.formula) > 0 && !c.computed && sh.doubt == "" && !bytes.HasPrefix(c.formula, []byte("SUM(")) {
		sh.doubt = fmt.Sprintf("the formula in %s was saved without its result; open the file in a spreadsheet and save it again", tree.CellName(c.column, c.line))
	}
	if len(c.value) == 0 {
		return nil
	}
	switch string(c.kind) {
	case "s":
		index, err := strconv.Atoi(string(c.value))
		if err != nil || index < 0 || index >= len(sh.book.texts) {
			return fmt.Errorf("cell %s refers to a text that is missing", tree.CellName(c.column, c.line))
		}
		cell.Text = sh.book.texts[index]
	case "b":
		cell.Text = truthText(isOn(string(c.value)))
	case "d":
		cell.Text = strings.TrimSuffix(strings.TrimSuffix(string(c.value), "Z"), "T00:00:00")
	case "", "n":
		if value, err := strconv.ParseFloat(string(c.value), 64); err == nil {
			cell = sh.numberCell(c.column, c.line, value, format)
			break
		}
		fallthrough
	default:
		cell.Text = unescapeControls(c.value)
	}
	if rest, ok := bytes.CutPrefix(c.formula, []byte(`HYPERLINK("`)); ok {
		if address, after, _ := strings.Cut(string(rest), `"`); !strings.HasPrefix(strings.TrimSpace(after), "&") {
			cell.Link = &address
		}
	}
	return sh.put(c.column, c.line, cell)
}
