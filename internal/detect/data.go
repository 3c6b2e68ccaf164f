package detect

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// dataWall finds the error that an API sent as JSON or XML: a few values, all of them about what went wrong.
func dataWall(p *page.Page, doc *tree.Doc) *page.Blocked {
	if len(p.Body) > tooLong {
		return nil
	}
	var texts []string
	flagged, others := false, 0
	for n := range doc.Root.Descendants() {
		if n.Type != html.TextNode || tree.IsBlank(n) {
			continue
		}
		key, value := tree.Fold(n.Parent.Data), strings.ToLower(tree.Text(n))
		status, _ := strconv.Atoi(value)
		switch {
		case underError(n):
			flagged = flagged || !slices.Contains([]string{"false", "0", "null", "none", "ok", "success"}, value)
		case key == "success" || key == "ok":
			flagged = flagged || value == "false"
		case key == "status" || key == "statuscode" || key == "code":
			flagged = flagged || value == "error" || value == "fail" || key != "code" && status >= 400 && status < 600
		case !slices.Contains([]string{"message", "msg", "detail", "details", "title", "type", "reason", "description", "path", "timestamp", "requestid", "traceid", "documentationurl"}, key):
			others++
			continue
		}
		texts = append(texts, tree.Text(n))
	}
	if vendor := vendorWall(Builtin().Match(p, doc)); vendor != nil {
		return vendor
	}
	r := read(strings.Join(texts, ": "))
	if others > 1 || r.names(emptyListing) || slices.ContainsFunc(slices.Collect(doc.Root.ChildNodes()), func(n *html.Node) bool { return n.Data == tree.ItemTag }) {
		return nil
	}
	for _, cause := range wallCauses() {
		if r.names(cause) && (flagged || others == 0) {
			return saying(cause, r.text)
		}
	}
	if flagged && others == 0 {
		return saying(page.ErrorPage, r.text)
	}
	return nil
}

func underError(n *html.Node) bool {
	for ancestor := range n.Ancestors() {
		if key := tree.Fold(ancestor.Data); key == "fault" || key == "errmsg" || strings.HasPrefix(key, "error") {
			return true
		}
	}
	return false
}
