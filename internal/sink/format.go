package sink

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/yamlfile"
)

// Format is a way to write results.
type Format string

// The formats.
const (
	JSON    Format = "json"  // a line a page, whatever its status
	JSONL   Format = "jsonl" // a line a record
	Table   Format = "table"
	CSV     Format = "csv"
	XLSX    Format = "xlsx"
	Parquet Format = "parquet"
)

// Formats lists the formats.
func Formats() []Format { return []Format{JSON, JSONL, Table, CSV, XLSX, Parquet} }

// ParseFormat returns the format with this name, in any letter case.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(name))
	if format == "ndjson" {
		return JSONL, nil
	}
	if slices.Contains(Formats(), format) {
		return format, nil
	}
	var names []string
	for _, known := range Formats() {
		names = append(names, string(known))
	}
	return "", fmt.Errorf("unknown format %q%s", name, yamlfile.Hint(name, names))
}

// FormatOfPath returns the format that a file's extension names.
func FormatOfPath(path string) (Format, error) {
	extension := strings.TrimPrefix(filepath.Ext(path), ".")
	if strings.EqualFold(extension, "txt") {
		return Table, nil
	}
	format, err := ParseFormat(extension)
	if err != nil {
		return "", fmt.Errorf("cannot tell the format of %q; end it in .csv, .xlsx, .parquet, .json, .jsonl or .txt, or name the format", path)
	}
	return format, nil
}

// IsBinary reports whether the format is unfit for a terminal.
func (f Format) IsBinary() bool { return f == XLSX || f == Parquet }

// ShowsStatus reports whether the format can mark records as unconfirmed. The others carry validated records only.
func (f Format) ShowsStatus() bool { return f == JSON || f == Table }
