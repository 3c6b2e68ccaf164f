package tree

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// Origin is a place in a document.
type Origin struct {
	Sheet string
	Page  int
	// Cell is a name such as B7. On a row it is that of the first cell, and the others count on from it.
	Cell string
}

// OriginOf returns where n stands in the document. A node inherits what its ancestors have.
func (d *Doc) OriginOf(n *html.Node) Origin {
	var found Origin
	for ; n != nil && d.Origins != nil; n = n.Parent {
		origin := d.Origins[n]
		if origin.Cell == "" && isCell(n) {
			origin.Cell = d.countCell(n)
		}
		found = Origin{cmp.Or(found.Sheet, origin.Sheet), cmp.Or(found.Page, origin.Page), cmp.Or(found.Cell, origin.Cell)}
	}
	return found
}

// countCell names a cell by counting from the nearest named one before it, which spares an entry for every cell.
func (d *Doc) countCell(cell *html.Node) string {
	name, steps := d.Origins[cell.Parent].Cell, 0
	if name == "" {
		return ""
	}
	for n := cell.PrevSibling; n != nil; n = n.PrevSibling {
		steps += spanOf(n, "colspan")
		if own := d.Origins[n].Cell; own != "" {
			name = own
			break
		}
	}
	column, row := ParseCellName(name)
	return CellName(column+steps, row)
}

// CellName returns a name such as B7. Columns count from 0, rows from 1.
func CellName(column, row int) string {
	letters := ""
	for column++; column > 0; column = (column - 1) / 26 {
		letters = string(rune('A'+(column-1)%26)) + letters
	}
	return letters + strconv.Itoa(row)
}

// ParseCellName is the reverse of CellName. A part that is missing gives column -1, or row 0.
func ParseCellName(name string) (column, row int) {
	digits := strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for _, letter := range name[:min(len(name)-len(digits), 4)] {
		column = column*26 + int(letter-'A') + 1
	}
	row, _ = strconv.Atoi(digits)
	return column - 1, row
}
