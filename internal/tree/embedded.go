package tree

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// LinkedData is the name under which a page's JSON-LD stands. Its children are named by their @type.
const LinkedData = "ld+json"

// embedded is the JSON in a page's scripts. Each source is parsed only when it is asked for.
type embedded struct {
	root *html.Node

	parsed map[string]bool
	all    bool
}

// DataCue is the cue of those who read the embedded JSON of that name.
func DataCue(name string) Cue {
	if name == LinkedData {
		return Cue{Key: "type", Text: "+"} // the one part of it that has no letter case
	}
	return Cue{Tag: "script"}
}

// Data returns the root that data paths start from. For JSON and XML that is the tree itself. For HTML its
// children are the page's embedded JSON: LinkedData, JSON scripts by their id, and variables by their name.
// With a name, only that child is sure to be there.
func (d *Doc) Data(name string) *html.Node {
	if d.Kind == JSON || d.Kind == XML {
		return d.Root
	}
	if d.embedded == nil {
		d.embedded = &embedded{root: &html.Node{Type: html.DocumentNode}, parsed: map[string]bool{}}
	}
	e := d.embedded
	if !e.all && !e.parsed[name] {
		d.Reveal(DataCue(name))
		Skim(d.Root, func(n *html.Node) bool {
			if n.DataAtom == atom.Script && n.FirstChild != nil {
				e.read(n, name)
			}
			return true
		})
		e.parsed[name], e.all = true, name == ""
	}
	return e.root
}

var assignment = regexp.MustCompile(`([A-Za-z_$][\w$]*)["']?\]?\s*(?:=|\.push\()\s*$`)

func (e *embedded) read(script *html.Node, only string) {
	wanted := func(name string) bool { return !e.parsed[name] && (only == "" || only == name) }
	text, kind := script.FirstChild.Data, strings.ToLower(Attr(script, "type"))
	switch {
	case strings.Contains(kind, LinkedData):
		if wanted(LinkedData) {
			e.readLinkedData(text)
		}
	case only == LinkedData:
	case strings.Contains(kind, "json"):
		name := Attr(script, "id")
		if name == "" {
			name = "json"
		}
		if wanted(name) {
			e.add(name, text)
		}
	case only == "" || strings.Contains(text, only):
		e.readAssignments(text, wanted)
	}
}

func (e *embedded) readAssignments(text string, wanted func(string) bool) {
	for at := 0; ; at++ {
		next := strings.IndexAny(text[at:], "{[")
		if next < 0 {
			return
		}
		at += next
		if after := strings.TrimLeft(text[at+1:], " \t\r\n[{"); !strings.HasPrefix(after, `"`) {
			at += len(text[at+1:]) - len(after)
			continue
		}
		before := strings.TrimRight(text[max(0, at-80):at], " \t\r\n")
		if !strings.HasSuffix(before, "=") && !strings.HasSuffix(before, "(") {
			continue
		}
		if match := assignment.FindStringSubmatch(before); match != nil && wanted(match[1]) {
			at += max(0, e.add(match[1], text[at:])-1)
		}
	}
}

// add parses the JSON value that text starts with, and returns how many bytes it read.
func (e *embedded) add(name, text string) int {
	holder, decoder := dataElement(name), streamJSON(text)
	if appendJSON(holder, name, decoder) == nil {
		adopt(e.root, holder)
	}
	return int(decoder.InputOffset())
}

func adopt(parent, from *html.Node) {
	for child := from.FirstChild; child != nil; child = from.FirstChild {
		from.RemoveChild(child)
		parent.AppendChild(child)
	}
}

var rawBreaks = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

func (e *embedded) readLinkedData(text string) {
	start := strings.IndexAny(text, "{[")
	if start < 0 {
		return
	}
	if rest, ok := strings.CutPrefix(text[start:], "[CDATA["); ok {
		e.readLinkedData(rest)
		return
	}
	// Sites often leave raw line ends in JSON-LD strings, and search engines forgive it.
	things := dataElement(LinkedData)
	if appendJSON(things, ItemTag, streamJSON(rawBreaks.Replace(text[start:]))) != nil {
		return
	}
	home := Child(e.root, LinkedData)
	if home == nil {
		home = dataElement(LinkedData)
		e.root.AppendChild(home)
	}
	for thing := things.FirstChild; thing != nil; thing = things.FirstChild {
		things.RemoveChild(thing)
		for member := Child(thing, "@graph"); member != nil; member = Child(thing, "@graph") {
			thing.RemoveChild(member)
			things.AppendChild(member)
		}
		if kind := Child(thing, "@type"); kind != nil {
			name := Text(kind)
			thing.Data, thing.Attr = name[strings.LastIndex(name, "/")+1:], nil
			home.AppendChild(thing)
		}
	}
}

// Child returns the first child element with the tag or key, or nil.
func Child(n *html.Node, name string) *html.Node {
	for c := Opened(n).FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode && c.Data == name {
			return c
		}
	}
	return nil
}
