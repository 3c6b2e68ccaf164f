package office

import (
	"errors"
	"io"
	"strings"

	"github.com/reweave/reweave/internal/document/outline"
)

const maxTableDepth = 20

// wordReader reads a Word document's body.
type wordReader struct {
	*scanner
	out    *outline.Outline
	links  relations
	levels map[string]int // of the heading styles, by id
	cells  int
}

type paragraph struct {
	text  string
	level int
	bold  bool
	link  *string
}

func (a *Archive) readWord(part string, out *outline.Outline) error {
	links, err := a.relationsOf(part)
	if err != nil {
		return err
	}
	w := &wordReader{out: out, links: links}
	if w.levels, err = a.headingStyles(links.ofType("styles")); err != nil {
		return err
	}
	if err := a.read(part, w.readBody); err != nil {
		return err
	}
	if notes := links.ofType("footnotes"); notes != "" {
		return a.read(notes, w.readBody)
	}
	return nil
}

// headingStyles goes by a style's name, which is English in every language's Word, unlike its id.
func (a *Archive) headingStyles(part string) (map[string]int, error) {
	var sheet struct {
		Styles []struct {
			ID   string `xml:"styleId,attr"`
			Name struct {
				Value string `xml:"val,attr"`
			} `xml:"name"`
		} `xml:"style"`
	}
	err := decode(a, part, &sheet)
	levels := map[string]int{}
	for _, style := range sheet.Styles {
		name := strings.ToLower(style.Name.Value)
		if number, ok := strings.CutPrefix(name, "heading "); ok {
			levels[style.ID] = atoi(number)
		} else if name == "title" {
			levels[style.ID] = 1
		}
	}
	return levels, err
}

func (w *wordReader) readBody(r io.Reader) error {
	w.scanner = newScanner(r)
	for w.next(nil) {
		switch {
		case !w.opens:
		case string(w.name) == "tbl":
			if err := w.readTable(0); err != nil {
				return err
			}
		case string(w.name) == "p":
			p := w.readParagraph()
			switch {
			case p.level > 0:
				w.out.Heading(p.level, p.text, 0)
			case p.bold && len(p.text) < 100 || outline.IsCaption(p.text) && len(p.text) < 200:
				w.out.Heading(4, p.text, 0)
			default:
				w.out.Paragraph(p.text, 0)
			}
		}
	}
	return w.err
}

func (w *wordReader) readParagraph() paragraph {
	p := paragraph{bold: true}
	var text []byte
	var bold, hidden, raised bool
	for level := w.level(); w.inside(level); {
		if !w.opens {
			continue
		}
		switch string(w.name) {
		case "pstyle":
			p.level = w.levels[w.attribute("val")]
		case "tabs", "del", "movefrom", "fallback", "rt": // tab stops, tracked removals, and second copies
			w.skip()
		case "hyperlink":
			if p.link == nil {
				p.link = w.links.link(w.attribute("id"))
			}
		case "r":
			bold, hidden, raised = false, false, false
		case "b":
			bold = isOn(w.attribute("val"))
		case "vertalign":
			raised = w.attribute("val") == "superscript"
		case "vanish":
			hidden = isOn(w.attribute("val"))
		case "t":
			if !hidden {
				text, p.bold = w.appendRun(text, raised), p.bold && bold
			}
		case "tab":
			text = append(text, '\t')
		case "br", "cr", "p":
			text = append(text, '\n')
		case "nobreakhyphen":
			text = append(text, '-')
		}
	}
	p.text = strings.TrimSpace(string(text))
	return p
}

// readTable adds a table to the outline, after any that are nested in it.
func (w *wordReader) readTable(depth int) error {
	if depth > maxTableDepth {
		return errors.New("tables are nested too deeply")
	}
	var rows []outline.Row
	for level := w.level(); w.inside(level); {
		switch last := len(rows) - 1; {
		case !w.opens:
		case string(w.name) == "tr":
			rows = append(rows, outline.Row{})
		case last < 0:
		case string(w.name) == "tblheader":
			rows[last].Header = isOn(w.attribute("val"))
		case string(w.name) == "gridbefore":
			if err := w.pad(&rows[last], atoi(w.attribute("val"))); err != nil {
				return err
			}
		case string(w.name) == "tc":
			cell, err := w.readCell(depth)
			if err != nil {
				return err
			}
			if column := len(rows[last].Cells); cell.Hanging && last > 0 && column < len(rows[last-1].Cells) {
				above := rows[last-1].Cells[column]
				cell.Text, cell.Bold, cell.Link = above.Text, above.Bold, above.Link
			}
			rows[last].Cells = append(rows[last].Cells, cell)
			if err := w.pad(&rows[last], int(cell.Across)); err != nil {
				return err
			}
		}
	}
	w.out.Grid(outline.Grid{Rows: rows})
	return nil
}

func (w *wordReader) pad(row *outline.Row, cells int) error {
	if w.cells += cells + 1; cells > outline.MaxWidth-len(row.Cells) || w.cells > outline.MaxCells {
		return outline.ErrTooManyCells
	}
	row.Cells = append(row.Cells, make([]outline.Cell, cells)...)
	return nil
}

func (w *wordReader) readCell(depth int) (outline.Cell, error) {
	cell := outline.Cell{Bold: true}
	var lines []string
	for level := w.level(); w.inside(level); {
		if !w.opens {
			continue
		}
		switch string(w.name) {
		case "gridspan":
			cell.Across = uint16(min(max(atoi(w.attribute("val")), 1)-1, outline.MaxWidth))
		case "vmerge":
			cell.Hanging = w.attribute("val") != "restart"
		case "p":
			if p := w.readParagraph(); p.text != "" {
				lines, cell.Bold = append(lines, p.text), cell.Bold && p.bold
				if cell.Link == nil {
					cell.Link = p.link
				}
			}
		case "tbl":
			if err := w.readTable(depth + 1); err != nil {
				return cell, err
			}
		}
	}
	cell.Text = strings.Join(lines, "\n")
	return cell, nil
}
