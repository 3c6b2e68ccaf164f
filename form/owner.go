package form

import (
	"bytes"
	"slices"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A control belongs to the form whose tag was open when it was parsed, even where bad nesting such as
// <table><form><tr>… leaves it outside that form in the tree. The HTML parser forgets this, so the source is
// marked before parsing: each form tag and its controls get one number, in this attribute.
const markAttribute = "\x01form"

func markOpenForms(source []byte) []byte {
	marked := make([]byte, 0, len(source)+len(source)/16)
	tokens := html.NewTokenizer(bytes.NewReader(source))
	forms, templates, open := 0, 0, false
	for {
		kind := tokens.Next()
		start := len(marked)
		marked = append(marked, tokens.Raw()...)
		if kind == html.ErrorToken {
			return marked
		}
		isEnd := kind == html.EndTagToken
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken && !isEnd {
			continue
		}
		name, _ := tokens.TagName()
		tag := atom.Lookup(name)
		switch {
		case tag == atom.Template && isEnd:
			templates = max(templates-1, 0)
		case tag == atom.Template:
			templates++
		case templates > 0:
		case isEnd:
			open = open && tag != atom.Form
		case tag == atom.Form && !open:
			forms, open = forms+1, true
			fallthrough
		case open && isControlTag(tag):
			mark := " " + markAttribute + `="` + strconv.Itoa(forms) + `"`
			marked = slices.Insert(marked, start+len("<")+len(name), []byte(mark)...)
		}
	}
}

// takeMarks removes the marks from the tree, and returns the form that was open at each control.
func (x *index) takeMarks() map[*html.Node]*html.Node {
	take := func(n *html.Node) string {
		mark, _ := attribute(n, markAttribute)
		n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == markAttribute })
		return mark
	}
	forms := map[string]*html.Node{}
	for _, n := range x.forms {
		if mark := take(n); mark != "" {
			forms[mark] = n
		}
	}
	open := make(map[*html.Node]*html.Node, len(x.fields))
	for _, n := range x.fields {
		open[n] = forms[take(n)]
	}
	return open
}
