package tree

import (
	"cmp"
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

// labelTable finds the table that is an array of arrays, with its header first or a list of its columns before it.
func labelTable(first *html.Node) {
	if first == nil || first.FirstChild == nil || first.FirstChild.Data != ItemTag {
		return
	}
	if labels := headerIn(first); labels != nil {
		first.Data, first.Attr = headerTag, nil
		labelRows(first.NextSibling, labels)
	} else if labels := columnsBefore(first); labels != nil && len(labels) == len(slices.Collect(first.ChildNodes())) {
		labelRows(first, labels)
	}
}

// headerIn returns a first row's texts where they are distinct words, and one of them stands over numbers.
func headerIn(first *html.Node) (labels []string) {
	if first.NextSibling == nil {
		return nil
	}
	for cell := range first.ChildNodes() {
		if !InList(cell) || cell.Data != ItemTag || len(labels) == MaxColumns {
			return nil
		}
		label := Text(cell)
		if IsObject(cell) || Fold(label) == "" || isNumeral(label) || slices.Contains(labels, label) {
			return nil
		}
		labels = append(labels, label)
	}
	wordy := make([]bool, len(labels))
	for row := first.NextSibling; row != nil; row = row.NextSibling {
		column := 0
		for cell := range row.ChildNodes() {
			if column == len(labels) || !InList(cell) {
				return nil
			}
			wordy[column] = wordy[column] || !isNumeral(Text(cell)) && (cell.FirstChild != nil || row == first.NextSibling)
			column++
		}
		if column < len(labels) {
			return nil
		}
	}
	if !slices.Contains(wordy, false) {
		return nil
	}
	return labels
}

func labelRows(first *html.Node, labels []string) {
	for row := first; row != nil; row = row.NextSibling {
		for cell, column := row.FirstChild, 0; cell != nil && column < len(labels); cell, column = cell.NextSibling, column+1 {
			cell.Attr = append(slices.Clip(cell.Attr), html.Attribute{Key: columnMark, Val: labels[column]})
		}
	}
}

// columnsBefore returns the names in a list called "columns" that comes shortly before a table, or in its "meta".
func columnsBefore(table *html.Node) (labels []string) {
	holder := table.Parent
	if meta := holder.FirstChild; meta.Data == "meta" {
		holder = cmp.Or(Child(meta, "view"), meta)
	}
	for n, steps := holder.FirstChild, 0; n != nil && n != table && steps < MaxColumns; n, steps = n.NextSibling, steps+1 {
		if n.Data == "columns" && InList(n) {
			labels = append(labels, Text(cmp.Or(Child(n, "name"), Child(n, "label"), Child(n, "title"), n)))
		}
	}
	return labels
}

func isNumeral(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}
