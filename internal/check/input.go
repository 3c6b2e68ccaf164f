package check

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/tree"
)

// ReadEntries reads a batch: a JSON array, a CSV file, or an entry a line.
func ReadEntries(data []byte) ([]string, error) {
	data, err := tree.Decode(data, "text/plain")
	if err != nil {
		return nil, err
	}
	// What is pasted from a chat or a note comes in a code fence, or below a comment.
	text := strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	for strings.HasPrefix(text, "#") || strings.HasPrefix(text, "//") || strings.HasPrefix(text, "```") {
		_, text, _ = strings.Cut(text, "\n")
		text = strings.TrimSpace(strings.TrimSuffix(text, "```"))
	}
	read := readLines
	if strings.HasPrefix(text, "[") {
		read = readJSON
	} else if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		return nil, errors.New("it is one JSON object; give an array of strings, or of objects with a url")
	}
	entries, err := read(text)
	if err == nil && len(entries) == 0 {
		err = errors.New("it lists no URL")
	}
	return entries, err
}

func readJSON(text string) ([]string, error) {
	var items []json.RawMessage
	if err := json.Unmarshal([]byte(text), &items); err != nil {
		return nil, fmt.Errorf("it starts with [ but is no JSON array: %w", err)
	}
	entries := make([]string, len(items))
	for i, item := range items {
		var object struct{ URL *string }
		var into any = &object
		if item[0] == '"' {
			into = &object.URL
		}
		if json.Unmarshal(item, into) != nil || object.URL == nil {
			return nil, fmt.Errorf("index %d is neither a string nor an object with a url", i)
		}
		entries[i] = *object.URL
	}
	return entries, nil
}

const separators = ",;\t|"

func readLines(text string) ([]string, error) {
	var lines []string
	rest, begun := text, false
	for line := range strings.Lines(text) {
		rest, line = rest[len(line):], strings.TrimSpace(line)
		if strings.Trim(line, separators+` "`) == "" || line[0] == '#' {
			continue
		}
		// Until a line has a URL, it may be a title above the header.
		if begun = begun || strings.Contains(line, "://"); !begun {
			if header := headerOf(line); header != nil {
				return header.read(rest)
			}
		}
		lines = append(lines, line)
	}
	separator := headlessSeparator(lines)
	for i, line := range lines {
		if separator != 0 || line[0] == '"' {
			lines[i] = cellsOf(line, cmp.Or(separator, ','))[0]
		}
	}
	return lines, nil
}

// header is the first row of a table with a column of URLs.
type header struct {
	separator     rune
	column, width int
}

func headerOf(line string) *header {
	for _, name := range []string{"url", "urls", "link", "website"} {
		for _, separator := range separators {
			cells := cellsOf(line, separator)
			if column := slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) }); column >= 0 {
				return &header{separator, column, len(cells)}
			}
		}
	}
	return nil
}

func (h *header) read(text string) (entries []string, err error) {
	reader := newReader(text, h.separator)
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	for i, row := range rows {
		switch extra := len(row) - h.width; {
		case strings.TrimSpace(strings.Join(row, "")) == "":
		case extra > 0 && strings.TrimSpace(strings.Join(row[h.width:], "")) != "":
			// The separator stands unquoted in a cell. That is surely the URL's only where no other cell could have it.
			if h.column != h.width-1 || h.width > 1 && !hasWebScheme(row[h.column]) {
				return nil, fmt.Errorf("row %d below the header has more cells than the header; put a cell with %q in quotes", i+1, h.separator)
			}
			entries = append(entries, strings.Join(row[h.column:], string(h.separator)))
		case h.column < len(row):
			entries = append(entries, row[h.column])
		default:
			entries = append(entries, "")
		}
	}
	return entries, err
}

// headlessSeparator returns the separator of a table without a header, or 0 for lines that are whole URLs.
// A URL may hold a comma, so every line must have the separator, and one where a URL cannot.
func headlessSeparator(lines []string) rune {
	for _, separator := range separators {
		everywhere, outsideURL := true, false
		for _, line := range lines {
			first, after, found := strings.Cut(line, string(separator))
			_, address, _ := strings.Cut(first, "://")
			endsInHost := !strings.ContainsAny(cmp.Or(address, first), "/?")
			isProse := strings.Contains(strings.TrimSpace(first), " ")
			everywhere = everywhere && found && !isProse
			outsideURL = outsideURL || endsInHost || line[0] == '"' || strings.ContainsAny(after, ` "`)
		}
		if everywhere && outsideURL {
			return separator
		}
	}
	return 0
}

func cellsOf(line string, separator rune) []string {
	cells, err := newReader(line, separator).Read()
	if err != nil {
		return []string{line}
	}
	return cells
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, true, -1, separator != '\t'
	return reader
}
