package document

import (
	"bytes"
	"net/url"
	"path"
	"strings"

	"github.com/reweave/reweave/page"
)

// format is a kind of file. The last three are only what a name or a Content-Type claims.
type format int

const (
	unknown format = iota
	markup         // HTML, XML or JSON
	portable
	zipped
	compound // the container of XLS, DOC and encrypted Office files
	gzipped
	delimited
	markdown
	latex
)

const sniffBytes = 1024

// formatOf tells a body by its first bytes.
func formatOf(body []byte) format {
	head := body[:min(len(body), sniffBytes)]
	start := bytes.TrimLeft(bytes.TrimPrefix(body, []byte("\ufeff")), " \t\r\n")
	switch {
	case len(body) == 0 || len(start) > 0 && start[0] == '<':
		return markup
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return zipped
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return compound
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return gzipped
	case bytes.HasPrefix(start, []byte("%PDF-")) || bytes.Contains(head, []byte("%PDF-")) && bytes.Contains(head, []byte(" obj")):
		return portable
	}
	return unknown
}

// claimedFormat is what a page's name, or else its Content-Type, says of it. It settles only what the content leaves open.
func claimedFormat(p *page.Page) format {
	if address, err := url.Parse(p.FinalURL); err == nil {
		switch strings.ToLower(path.Ext(address.Path)) {
		case ".csv", ".tsv", ".tab":
			return delimited
		case ".md", ".markdown":
			return markdown
		case ".tex":
			return latex
		case ".html", ".htm", ".json", ".jsonl":
			return markup
		}
	}
	switch kind := strings.ToLower(p.Header.Get("Content-Type")); {
	case strings.Contains(kind, "csv") || strings.Contains(kind, "separated-values") || strings.Contains(kind, "ms-excel"):
		return delimited
	case strings.Contains(kind, "markdown"):
		return markdown
	case strings.Contains(kind, "x-tex") || strings.Contains(kind, "latex"):
		return latex
	case strings.Contains(kind, "html") || strings.Contains(kind, "json"):
		return markup
	}
	return unknown
}

// hasPageTags reports whether text that starts with words is HTML all the same, as after a server's warning.
func hasPageTags(text string) bool {
	head := strings.ToLower(text[:min(len(text), 4*sniffBytes)])
	return strings.Contains(head, "<!doctype html") || strings.Contains(head, "<html") || strings.Contains(head, "<body")
}

func looksLikeLaTeX(text string) bool {
	return strings.Contains(text, `\begin{document}`) || strings.Contains(text, `\begin{tabular`) || strings.Contains(text, `\begin{longtable}`)
}

func looksLikeMarkdown(text string) bool {
	marks := 0
	for line := range strings.Lines(text[:min(len(text), 64*sniffBytes)]) {
		switch {
		case strings.Contains(line, "|") && strings.Contains(line, "--") && strings.Trim(line, "|-: \n") == "":
			return true
		case strings.HasPrefix(line, "## ") || strings.HasPrefix(line, "```") || strings.Contains(line, "]("):
			marks++
		}
	}
	return marks > 1 || strings.HasPrefix(text, "# ") && strings.Contains(text, "\n\n")
}
