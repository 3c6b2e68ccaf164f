package document

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// parseText reads a body whose first bytes do not tell its format.
func parseText(ctx context.Context, source *page.Page) (*tree.Doc, error) {
	decoded, err := tree.Decode(source.Body, source.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	if head := decoded[:min(len(decoded), sniffBytes)]; bytes.Count(head, []byte{0}) > 2 {
		return nil, fmt.Errorf("cannot read a file of type %s; %s", mimetype.Detect(source.Body), readableFormats)
	}
	// Old Macs end lines with a bare CR, and DOS ends a file with Ctrl-Z.
	text := strings.ReplaceAll(strings.ReplaceAll(strings.TrimRight(string(decoded), "\x1a\x00"), "\r\n", "\n"), "\r", "\n")
	claimed := claimedFormat(source)
	if claimed == markdown && (formatOf(decoded) != markup || !hasPageTags(text)) {
		return parseMarkdown(text)
	}
	if formatOf(decoded) == markup || tree.IsJSON(decoded) || claimed != delimited && hasPageTags(text) {
		return tree.Parse(source)
	}
	text, separator, stated := cutSeparatorLine(text)
	fit := 1.0
	if !stated {
		separator, fit = separatorOf(text)
	}
	const evenEnough = 0.7
	even := fit >= evenEnough && strings.Count(strings.TrimSpace(text), "\n") > 0
	var out outline.Outline
	switch {
	case claimed == latex || claimed != delimited && looksLikeLaTeX(text):
		readLaTeX(text, &out)
	case claimed != delimited && (!even || separator == '|') && looksLikeMarkdown(text):
		return parseMarkdown(text)
	case claimed == markup && !even && strings.ContainsAny(text, "<{"):
		return tree.Parse(source)
	case even || claimed == delimited && (fit > 0 || !hasColumns(text)):
		err = readDelimited(text, separator, &out)
	default:
		err = readPlainText(ctx, text, &out)
	}
	return out.Doc(), err
}

const readableFormats = "reweave reads HTML, JSON, XML, PDF, XLSX, XLS, DOCX, CSV, plain text, Markdown and LaTeX"

func parseMarkdown(text string) (*tree.Doc, error) {
	var markup bytes.Buffer
	// Inline HTML is kept: it is parsed like any page's, and never shown in a browser.
	converter := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough), goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))
	if err := converter.Convert([]byte(text), &markup); err != nil {
		return nil, fmt.Errorf("read Markdown: %w", err)
	}
	doc, err := tree.ParseHTML(markup.Bytes(), nil)
	if err != nil {
		return nil, err
	}
	doc.Kind = tree.Document
	return doc, nil
}
