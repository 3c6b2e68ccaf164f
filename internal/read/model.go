package read

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// Outline is what a model needs beside a page's text.
type Outline struct {
	Kind Kind `json:"kind"`
	// Thin says that there is too little text to judge by; the content may be in the images.
	Thin bool `json:"thin"`
	// LinkAreas are the sections of the text that are lists of links, as first and last line, counted from 1.
	LinkAreas [][2]int `json:"link_areas"`
	// Links has the address for each [urlN] tag in the text.
	Links map[string]string `json:"link_dict"`
	// Actions has the page's controls, by form and then by name.
	Actions map[string]map[string]Action `json:"action_dict"`
}

func toModel(doc *tree.Doc, chrome nodeSet, body *html.Node) (string, *Outline) {
	tags := &tagger{links: map[string]string{}, keys: map[string]string{}, body: body}
	text := toText(body, tags)
	outline := &Outline{Links: tags.links, Actions: actionsOf(doc, chrome), LinkAreas: linkAreas(text)}
	outline.Kind, outline.Thin = kindOf(text, tags.links)
	return text, outline
}

// tagger gives each address a short tag, so that a model spends no tokens on it and cannot mangle it.
type tagger struct {
	links map[string]string // by key
	keys  map[string]string // by address
	body  *html.Node
	maps  map[string]*html.Node // image maps by name, found when the first is needed
}

// tag returns the tag of an address, and "" for one that leads to no page or file.
func (t *tagger) tag(address string) string {
	if address == "" || strings.HasPrefix(address, "mailto:") || strings.HasPrefix(address, "tel:") {
		return ""
	}
	key, known := t.keys[address]
	if !known {
		key = "url" + strconv.Itoa(len(t.keys))
		t.keys[address], t.links[key] = key, address
	}
	return "[" + key + "]"
}

// defuse keeps a page's own words from passing for a tag. A nil tagger has no tags to protect.
func (t *tagger) defuse(text string) string {
	if t == nil {
		return text
	}
	return strings.ReplaceAll(text, "[url", "[ url")
}

// areas returns the tags of an image map's distinct links.
func (t *tagger) areas(usemap string) string {
	if usemap == "" {
		return ""
	}
	if t.maps == nil {
		t.maps = map[string]*html.Node{}
		for n := range t.body.Descendants() {
			if n.DataAtom == atom.Map {
				t.maps["#"+cmp.Or(tree.Attr(n, "name"), tree.Attr(n, "id"))] = n
			}
		}
	}
	var tags []string
	if imageMap := t.maps[usemap]; imageMap != nil {
		delete(t.maps, usemap) // once is enough, however many images share it
		for area := range imageMap.Descendants() {
			if tag := t.tag(tree.Attr(area, "href")); !slices.Contains(tags, tag) {
				tags = append(tags, tag)
			}
		}
	}
	return strings.Join(tags, "")
}

// tagged writes the elements that a model is shown in a way of its own, and reports whether n was one.
func (w *textWriter) tagged(n *html.Node) bool {
	start := w.out.Len()
	switch {
	case n.DataAtom == atom.Button: // it is among the actions
	case n.DataAtom == atom.A:
		w.children(n)
		switch tag := w.tags.tag(tree.Attr(n, "href")); {
		case w.out.Len() > start:
			w.out.WriteString(tag)
		case tag != "":
			w.put("-" + w.tags.defuse(iconLabel(n)) + tag)
		}
	case n.DataAtom == atom.Del || n.DataAtom == atom.S || n.DataAtom == atom.Strike:
		if w.children(n); w.out.Len() > start {
			w.out.WriteString("(maybe_outdated)")
		}
	case tree.HeadingLevel(n) > 0:
		w.marker = strings.Repeat("#", tree.HeadingLevel(n)) + " "
		w.children(n)
		w.marker = ""
	case n.DataAtom == atom.Img:
		w.media(tree.Attr(n, "alt"), "img", tree.Attr(n, "src"))
		w.put(w.tags.areas(tree.Attr(n, "usemap")))
	case n.DataAtom == atom.Object || isMedia(n):
		address := cmp.Or(tree.Attr(n, "src"), tree.Attr(n, "data"))
		if address == "" {
			return false
		}
		w.media(cmp.Or(tree.Attr(n, "alt"), tree.Attr(n, "title"), tree.Text(n)), cmp.Or(extensionOf(address), n.Data), address)
	default:
		return false
	}
	return true
}

func (w *textWriter) media(label, kind, address string) {
	text := "-" + w.tags.defuse(tree.Collapse(label))
	if tag := w.tags.tag(address); tag != "" {
		text += "<" + kind + ">" + tag
	}
	w.gap(spaceGap)
	w.put(text)
}

// extensionOf returns the extension of an address's path, in lower case and without the dot.
func extensionOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	extension := strings.ToLower(strings.TrimPrefix(path.Ext(parsed.Path), "."))
	if len(extension) > 5 || strings.Trim(extension, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return ""
	}
	return extension
}
