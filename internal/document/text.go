package document

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/reweave/reweave/internal/document/outline"
	"github.com/reweave/reweave/internal/tree"
)

func readPlainText(text string, out *outline.Outline) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		out.Paragraph(paragraph, 0)
	}
}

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
