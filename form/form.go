// Package form fills and submits HTML forms without a browser.
//
// [Parse] reads a page's forms, [Form.Set] fills a control by its name or its label, and [Form.Submit] gives the
// request that a browser would send. The package does no I/O and runs no script, but it knows the scripts of
// ASP.NET: see [Form.Postbacks] and [Form.NextPage].
package form

import (
	"cmp"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// Form is a form element and the controls that it submits.
type Form struct {
	Node     *html.Node
	ID, Name string
	// Action is the absolute URL that the form goes to. It is empty if that is a script.
	Action string
	// Method is GET, POST or DIALOG.
	Method string
	// Enctype is the media type of a POST's body.
	Enctype  string
	Controls []*Control

	source *source
	// charset is the encoding that values are sent in.
	charset string
	added   []entry
	// filled is the last control in page order that Set has changed, and chosen the button that it named.
	filled, chosen *Control
}

// source is the page that a form stands on.
type source struct {
	doc     *tree.Doc
	address *url.URL
	charset string
}

// The encodings of a POST's body.
const (
	urlEncoded    = "application/x-www-form-urlencoded"
	multipartData = "multipart/form-data"
	plainText     = "text/plain"
)

// Parse returns the forms of an HTML page, in page order.
func Parse(p *page.Page) ([]*Form, error) {
	text, err := tree.Decode(p.Body, p.Header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	address, _ := url.Parse(cmp.Or(p.FinalURL, p.URL)) // without one, only absolute actions can be submitted
	doc, err := tree.ParseHTML(markOpenForms(text), address)
	if err != nil {
		return nil, err
	}
	x := newIndex(doc.Root)
	return x.newForms(x.controls(x.takeMarks()), &source{doc, address, charsetOf(p, doc.Root)}), nil
}

// Forms returns the forms of a tree whose page is at base. To submit one, prefer [Parse]: a tree no longer shows
// the page's character set, nor which controls belong to a form whose tags are badly nested.
func Forms(root *html.Node, base *url.URL) []*Form {
	x := newIndex(root)
	return x.newForms(x.controls(nil), &source{&tree.Doc{Root: root, Base: base}, base, "utf-8"})
}

func (x *index) newForms(controls []*Control, from *source) []*Form {
	forms := make([]*Form, len(x.forms))
	byNode := make(map[*html.Node]*Form, len(forms))
	for i, n := range x.forms {
		forms[i] = &Form{
			Node: n, ID: tree.Attr(n, "id"), Name: tree.Attr(n, "name"),
			Action:  from.resolve(tree.Attr(n, "action")),
			Method:  methodNamed(tree.Attr(n, "method")),
			Enctype: enctypeNamed(tree.Attr(n, "enctype")),
			source:  from, charset: sendingCharset(tree.Attr(n, "accept-charset"), from.charset),
		}
		byNode[n] = forms[i]
	}
	for _, c := range controls {
		if f := byNode[c.Owner]; f != nil {
			f.Controls = append(f.Controls, c)
		}
	}
	return forms
}

// resolve makes an action absolute. A blank one is the page itself, whatever its base element says.
func (s *source) resolve(action string) string {
	if action = strings.TrimSpace(action); action == "" && s.address != nil {
		return s.address.String()
	}
	if action == "#" && s.doc.Base != nil {
		return s.doc.Base.String()
	}
	link, _ := s.doc.Resolve(action)
	return link
}

func methodNamed(name string) string {
	if name = strings.ToUpper(name); name == "POST" || name == "DIALOG" {
		return name
	}
	return "GET"
}

func enctypeNamed(name string) string {
	if name = strings.ToLower(name); name == multipartData || name == plainText {
		return name
	}
	return urlEncoded
}

// charsetOf names the encoding that the page's server expects. A page of plain ASCII reads the same in all of
// them, so it is the declaration that counts, wherever in the page it stands.
func charsetOf(p *page.Page, root *html.Node) string {
	_, name, certain := charset.DetermineEncoding(p.Body, p.Header.Get("Content-Type"))
	if certain {
		return name
	}
	for n := range root.Descendants() {
		if n.DataAtom != atom.Meta {
			continue
		}
		label := tree.Attr(n, "charset")
		if strings.EqualFold(tree.Attr(n, "http-equiv"), "content-type") {
			_, label, _ = strings.Cut(strings.ToLower(tree.Attr(n, "content")), "charset=")
		}
		if _, declared := charset.Lookup(label); declared != "" {
			return declared
		}
	}
	if utf8.Valid(p.Body) && utf8.RuneCount(p.Body) < len(p.Body) {
		return "utf-8"
	}
	return name
}

// sendingCharset picks the first known encoding of accept-charset, or else the page's.
func sendingCharset(accepted, ofPage string) string {
	for _, label := range append(strings.Fields(strings.ReplaceAll(accepted, ",", " ")), ofPage) {
		if _, name := charset.Lookup(label); name != "" {
			if name == "replacement" || strings.HasPrefix(name, "utf-16") {
				break
			}
			return name
		}
	}
	return "utf-8"
}
