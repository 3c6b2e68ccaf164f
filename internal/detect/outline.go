package detect

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

// Amounts of a page's own text, in bytes, apart from its links and its frame.
const (
	aNotice  = 700  // a message and some advice
	aScreen  = 1800 // the wordiest stock error pages
	tooLong  = 5000 // no wall says this much
	lineSize = 600  // what is read of one line
)

// outline is what a page shows, apart from its frame: the navigation, footer and overlays that a site puts on every page.
type outline struct {
	title string
	lines []line
	// prose and linked count the bytes of text outside and inside links; framed, those of the frame outside its links.
	prose, linked, framed      int
	hidden                     int // bytes of text that a script may yet show
	links, images, code        int // links counts those of the frame too
	inputs, passwords, buttons int
	// formText is the text of the form with the password.
	formText int
	// consent is the text of a cookie dialog, and noscript the text for browsers without scripts.
	consent, noscript string
	// refresh is where a meta refresh leads; inline, the start of the scripts that stand in the page.
	refresh, inline string

	scripted, emptyMount, captcha bool
	// signOn says that the page hands the visitor to a single sign-on.
	signOn bool
	// records says that the page lists things; entity, that its metadata describes an article, a product or the like.
	records, entity bool
}

type line struct {
	text    string
	heading int // 1 to 6, or 0
	linked  bool
}

// hasContent reports whether the page holds more than a wall would.
func (o *outline) hasContent() bool {
	return o.prose > aScreen || o.records && o.prose+o.linked > aNotice
}

// headings returns the first headings down to a level.
func (o *outline) headings(level, count int) (texts []string) {
	for _, l := range o.lines {
		if l.heading > 0 && l.heading <= level && len(texts) < count {
			texts = append(texts, l.text)
		}
	}
	return texts
}

// outlineOf stops reading once the page is too long for a wall.
func outlineOf(doc *tree.Doc) *outline {
	w := &outliner{enough: tooLong}
	switch {
	case doc == nil:
	case doc.Kind == tree.HTML:
		w.title = doc.Title()
		w.visit(doc.Root, place{})
		w.endLine(0)
	default:
		w.text(tree.Text(doc.Root), place{})
		w.endLine(0)
	}
	return &w.outline
}

type outliner struct {
	outline
	pending      strings.Builder
	pendingProse bool
	nodes        int
	// enough is the prose at which reading stops. A glance also passes by the frame and what is hidden.
	enough   int
	glancing bool
}

// place is what a node inherits from its ancestors.
type place struct {
	hidden, framed, link, main bool
	heading                    int
}

func (w *outliner) visit(n *html.Node, at place) {
	const mostNodes = 50_000
	if w.nodes++; w.nodes == mostNodes {
		w.prose += tooLong + 1 // no wall is built of so much
	}
	if w.prose > w.enough {
		return
	}
	if n.Type == html.TextNode {
		w.text(n.Data, at)
		return
	}
	if n.Type == html.ElementNode && !w.element(n, &at) || w.glancing && (at.hidden || at.framed) {
		return
	}
	block := tree.IsBlock(n) && !at.hidden && at.heading == 0
	if block {
		w.endLine(0)
		at.heading = tree.HeadingLevel(n)
	}
	for c := tree.Opened(n).FirstChild; c != nil; c = c.NextSibling {
		w.visit(c, at)
	}
	if block {
		w.endLine(at.heading)
	}
	if !w.records && !w.glancing && !at.hidden && !at.framed && w.prose <= tooLong {
		w.records = listsRecords(n)
	}
}

func (w *outliner) text(text string, at place) {
	switch text = tree.Collapse(text); {
	case text == "":
		return
	case at.hidden:
		w.hidden += len(text)
		return
	case at.framed:
		if !at.link {
			w.framed += len(text)
		}
		return
	case at.link:
		w.linked += len(text)
	default:
		w.prose += len(text)
		w.pendingProse = true
	}
	if room := lineSize - w.pending.Len(); room > 0 {
		w.pending.WriteString(text[:min(len(text), room)])
		w.pending.WriteByte(' ')
	}
}

func (w *outliner) endLine(heading int) {
	if w.pending.Len() > 0 {
		w.lines = append(w.lines, line{strings.ToValidUTF8(strings.TrimSpace(w.pending.String()), ""), heading, !w.pendingProse})
	}
	w.pending.Reset()
	w.pendingProse = false
}

// element notes what an element tells, and reports whether to go into it.
func (w *outliner) element(n *html.Node, at *place) bool {
	switch n.DataAtom {
	case atom.Script:
		w.script(n)
	case atom.Meta:
		w.meta(n)
	case atom.Noscript:
		if n.FirstChild != nil && len(w.noscript) < lineSize {
			w.noscript += n.FirstChild.Data[:min(len(n.FirstChild.Data), lineSize)] + "|"
		}
	case atom.Main, atom.Article:
		at.main = true
	case atom.A:
		if at.link = tree.Attr(n, "href") != ""; at.link {
			w.links++
		}
	case atom.Button, atom.Label:
		at.link = true // a control's words are no prose
	}
	at.hidden = at.hidden || n.DataAtom == atom.Head || tree.Hidden(n) && n.DataAtom != atom.Body && n.DataAtom != atom.Html
	if !at.hidden && !at.framed {
		w.visible(n, at)
	}
	return !tree.IsCode(n) && n.DataAtom != atom.Select && n.DataAtom != atom.Textarea && n.DataAtom != atom.Title
}

func (w *outliner) visible(n *html.Node, at *place) {
	names := namesOf(n)
	if part := framePart(n, names, at.main); part != noFrame {
		at.framed = true
		if part == consentDialog && w.consent == "" {
			w.consent = tree.Text(n)
		}
		return
	}
	w.emptyMount = w.emptyMount || isMount(n) && tree.IsBlank(n)
	switch n.DataAtom {
	case atom.Img:
		w.images++
		names += strings.ToLower(tree.Attr(n, "src"))
	case atom.Code, atom.Pre:
		w.code++
	case atom.Button:
		w.buttons++
	case atom.Input:
		w.input(n)
	}
	w.captcha = w.captcha || strings.Contains(names, "captcha") && !strings.Contains(names, "badge")
	w.entity = w.entity || isEntityType(tree.Attr(n, "itemtype"))
}

func (w *outliner) input(n *html.Node) {
	switch strings.ToLower(tree.Attr(n, "type")) {
	case "password":
		w.passwords++
		if form := tree.Enclosing(n, atom.Form); form != nil && w.passwords == 1 {
			w.formText = len(tree.Text(form))
		}
	case "", "text", "email", "tel", "number":
		w.inputs++
	case "submit", "button":
		w.buttons++
	case "hidden":
		w.signOn = w.signOn || tree.Attr(n, "name") == "SAMLRequest"
	}
}

func (w *outliner) script(n *html.Node) {
	var code string
	if n.FirstChild != nil {
		code = n.FirstChild.Data
	}
	if !strings.Contains(tree.Attr(n, "type"), "ld+json") {
		w.scripted = true
		w.inline += code[:min(len(code), max(0, aScreen-len(w.inline)))]
		return
	}
	for _, rest := range strings.Split(code, `"@type"`)[1:] {
		if quoted := strings.SplitN(rest, `"`, 3); len(quoted) == 3 && isEntityType(quoted[1]) {
			w.entity = true
		}
	}
}

func (w *outliner) meta(n *html.Node) {
	switch content := tree.Attr(n, "content"); {
	case strings.EqualFold(tree.Attr(n, "http-equiv"), "refresh") && strings.Contains(content, "="):
		_, w.refresh, _ = strings.Cut(content, "=")
	case tree.Attr(n, "property") == "article:published_time":
		w.entity = true
	}
}

func isEntityType(name string) bool {
	return slices.Contains([]string{
		"Article", "NewsArticle", "TechArticle", "BlogPosting", "Product", "Recipe", "Movie", "TVSeries", "TVEpisode", "Book", "Event",
		"JobPosting", "QAPage", "Question", "DiscussionForumPosting", "MusicAlbum", "MusicRecording", "VideoGame", "VideoObject", "Dataset",
	}, name[strings.LastIndexByte(name, '/')+1:])
}
