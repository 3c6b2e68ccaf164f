package read

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

func toMarkdown(body *html.Node) (string, error) {
	grids := &tree.Doc{Root: body}
	prepareMarkdown(body, grids)
	conv := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithHorizontalRule("---"), commonmark.WithListEndComment(false),
			commonmark.WithLinkEmptyContentBehavior(commonmark.LinkBehaviorSkip)),
		strikethrough.NewStrikethroughPlugin(),
	))
	conv.Register.RendererFor("table", converter.TagTypeBlock, func(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
		_, _ = w.WriteString(markdownTable(ctx, grids.Grid(n))) // it writes to memory
		return converter.RenderSuccess
	}, converter.PriorityEarly)
	text, err := conv.ConvertNode(body)
	if err != nil {
		return "", fmt.Errorf("write Markdown: %w", err)
	}
	return string(text), nil
}

// prepareMarkdown rewrites what Markdown has no form for.
func prepareMarkdown(body *html.Node, grids *tree.Doc) {
	tree.Walk(body, func(n *html.Node) bool {
		switch n.DataAtom {
		case atom.Table:
			if dataGrid(grids, n) == nil || insideTable(n) {
				unTable(n)
			}
		case atom.A:
			if tree.Attr(n, "href") == "" {
				rename(n, atom.Span)
			} else if n.FirstChild == nil {
				n.AppendChild(textNode(iconLabel(n)))
			}
		case atom.Img:
			if tree.Attr(n, "src") == "" {
				rename(n, atom.Span)
				n.AppendChild(textNode(tree.Attr(n, "alt")))
			}
		case atom.Iframe, atom.Video, atom.Audio, atom.Source, atom.Embed, atom.Object:
			address, label := cmp.Or(tree.Attr(n, "src"), tree.Attr(n, "data")), cmp.Or(tree.Attr(n, "title"), n.Data)
			rename(n, atom.Span)
			if address != "" {
				n.InsertBefore(linkNode(address, label), n.FirstChild)
			}
		case atom.Pre:
			return false
		}
		return true
	})
}

// iconLabel returns the words that stand for a link or button without text.
func iconLabel(n *html.Node) string {
	return tree.Collapse(cmp.Or(tree.Attr(n, "aria-label"), tree.Attr(n, "title")))
}

func insideTable(n *html.Node) bool { return tree.Enclosing(n, atom.Table) != nil }

// unTable makes plain blocks of a table and of its own rows and cells.
func unTable(n *html.Node) {
	isCell := n.DataAtom == atom.Td || n.DataAtom == atom.Th || n.DataAtom == atom.Caption
	rename(n, atom.Div)
	for child := n.FirstChild; child != nil && !isCell; child = child.NextSibling {
		if child.Type == html.ElementNode {
			unTable(child)
		}
	}
}

func markdownTable(ctx converter.Context, grid *tree.Grid) string {
	var buffer bytes.Buffer
	flat := flatten(grid, func(n *html.Node) string {
		buffer.Reset()
		if n.Type == html.TextNode {
			ctx.RenderNodes(ctx, &buffer, n)
		} else {
			ctx.RenderChildNodes(ctx, &buffer, n)
		}
		text := markdownCell(string(ctx.UnEscapeContent(buffer.Bytes())))
		if n.DataAtom == atom.Th && text != "" && !strings.Contains(text, "*") {
			return "**" + text + "**"
		}
		return text
	})
	var out strings.Builder
	for _, title := range flat.titles {
		out.WriteString("\n\n" + title)
	}
	out.WriteString("\n\n")
	header := flat.header
	if header == nil && len(flat.rows) > 0 {
		header = make([]string, len(flat.rows[0])) // Markdown has no table without one
	}
	if len(header) > 0 {
		for _, row := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, flat.rows) {
			out.WriteString("| " + strings.Join(row, " | ") + " |\n")
		}
	}
	return out.String() + "\n"
}

// markdownCell puts Markdown on one line, where no bar ends the cell.
func markdownCell(text string) string {
	if strings.Contains(text, "\n") {
		var lines []string
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" {
				lines = append(lines, line)
			}
		}
		text = strings.Join(lines, "<br>")
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimSpace(text), `\|`, "|"), "|", `\|`)
}
