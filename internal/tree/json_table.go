package tree

import (
	"slices"
	"strconv"

	"golang.org/x/net/html"
)

const (
	// headerTag takes the place of a header's key, so that it is not among its table's rows.
	headerTag = "#header"
	// columnMark holds the header of an item of such a row.
	columnMark = "#column"
)

// ColumnOf returns the header of a value in a JSON table, or "".
func ColumnOf(n *html.Node) string { return Attr(n, columnMark) }

// labelTable finds the table that is an array of arrays with its header first. A first row is a header where it is
// distinct words, and one of them stands over numbers.
func labelTable(first *html.Node) {
	if first == nil || first.NextSibling == nil {
		return
	}
	var labels []string
	for cell := range first.ChildNodes() {
		if !InList(cell) || cell.Data != ItemTag || len(labels) == MaxColumns {
			return
		}
		label := Text(cell)
		if IsObject(cell) || Fold(label) == "" || isNumeral(label) || slices.Contains(labels, label) {
			return
		}
		labels = append(labels, label)
	}
	wordy := make([]bool, len(labels))
	for row := first.NextSibling; row != nil && labels != nil; row = row.NextSibling {
		column := 0
		for cell := range row.ChildNodes() {
			if column == len(labels) || !InList(cell) {
				return
			}
			wordy[column] = wordy[column] || !isNumeral(Text(cell)) && (cell.FirstChild != nil || row == first.NextSibling)
			column++
		}
		if column < len(labels) {
			return
		}
	}
	if !slices.Contains(wordy, false) {
		return
	}
	first.Data, first.Attr = headerTag, nil
	for row := first.NextSibling; row != nil; row = row.NextSibling {
		column := 0
		for cell := range row.ChildNodes() {
			cell.Attr = append(slices.Clip(cell.Attr), html.Attribute{Key: columnMark, Val: labels[column]})
			column++
		}
	}
}

func isNumeral(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
