package document

import (
	"context"
	"strings"
	"unicode"

	"github.com/reweave/reweave/internal/document/layout"
	"github.com/reweave/reweave/internal/document/outline"
)

// readPlainText reads paragraphs, and tables whose columns are lined up with spaces.
func readPlainText(ctx context.Context, text string, out *outline.Outline) error {
	if !hasColumns(text) {
		for paragraph := range strings.SplitSeq(text, "\n\n") {
			out.Paragraph(paragraph, 0)
		}
		return nil
	}
	const linesToAPage = 1000
	var sheets []*layout.Sheet
	for printed := range strings.SplitSeq(text, "\f") {
		lines := strings.Split(printed, "\n")
		for start := 0; start < len(lines); start += linesToAPage {
			sheets = append(sheets, layout.Read(typeset(lines[start:min(start+linesToAPage, len(lines))])))
		}
	}
	return layout.Write(ctx, sheets, out)
}

// hasColumns reports whether several lines have gaps wider than a typist leaves after a sentence.
func hasColumns(text string) bool {
	gapped := 0
	for line := range strings.Lines(text[:min(len(text), 256*sniffBytes)]) {
		if line = strings.ReplaceAll(strings.TrimSpace(line), ".  ", ""); strings.Contains(line, "  ") || strings.Contains(line, "\t") {
			gapped++
		}
	}
	return gapped >= 3
}

// typeset sets lines in fixed-width type. A line of dashes becomes a rule.
func typeset(lines []string) *layout.Page {
	const size, width, leading, tabStop = 10, 6, 12, 8
	p := &layout.Page{}
	for _, line := range lines {
		p.Height += leading
		if strings.Trim(line, "-=_+ ") == "" && len(strings.TrimSpace(line)) > 3 {
			p.Height -= leading
			p.Rules = append(p.Rules, layout.Box{Top: p.Height + 2, Right: width * float64(len(line)), Bottom: p.Height + 2})
			continue
		}
		column, start, startColumn := 0, -1, 0
		for i, r := range line + " " {
			switch space := unicode.IsSpace(r); {
			case !space && start < 0:
				start, startColumn = i, column
			case space && start >= 0:
				p.Glyphs = append(p.Glyphs, layout.Glyph{
					Text: line[start:i], Left: width * float64(startColumn), Right: width * float64(column), Base: p.Height, Size: size, After: layout.Spaced,
				})
				start = -1
			}
			if column++; r == '\t' {
				column += tabStop - column%tabStop
			}
		}
	}
	return p
}
