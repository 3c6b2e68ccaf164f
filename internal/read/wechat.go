package read

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
)

const weChatHost = "mp.weixin.qq.com"

// readWeChat reads the albums, articles, shares and photo posts of WeChat's official accounts.
func readWeChat(address *url.URL, root *html.Node) (*Content, error) {
	if strings.HasPrefix(address.Path, "/mp/appmsgalbum") {
		return weChatAlbum(root)
	}
	heading := first(root, "h1#activity-name", "h1.rich_media_title", "h1")
	if heading == nil {
		link := weChatLink(attrOf(first(root, "span#js_share_source"), "data-url"))
		if !strings.HasPrefix(link, "https://"+weChatHost+"/") {
			return &Content{}, nil // the post was deleted
		}
		return &Content{Body: []*html.Node{linkNode(link, cmp.Or(textOf(first(root, "#js_content")), link))}}, nil
	}
	content := &Content{Metadata: Metadata{Title: tree.Text(heading), Date: weChatDate(root)}}
	description := weChatDescription(root)
	author := first(root, "div.wx_follow_nickname")
	if beside := tree.NextElement(heading); author == nil && beside != nil {
		author = first(beside, `strong, a[href^="javascript:void(0)"]`)
	}
	if author == nil {
		return weChatPhotoPost(content, description), nil
	}
	content.Author = tree.Text(author)
	body := first(root, "div#js_content")
	if body == nil {
		return nil, ErrUnknownLayout
	}
	body = revealed(clone(body))
	remove(body, func(n *html.Node) bool {
		if n.DataAtom != atom.Img {
			return false
		}
		kind, source := tree.Attr(n, "data-type"), sourceOf(n)
		if kind == "gif" || kind == "svg" || source == "" {
			return true
		}
		content.Images = append(content.Images, printable(source))
		return false
	})
	if content.Body = []*html.Node{body}; tree.IsBlank(body) && description != nil {
		content.Body = append(content.Body, description)
	}
	if len(content.Images) > 2 { // the first and last are the account's banners
		content.Images = content.Images[1 : len(content.Images)-1]
	}
	return content, nil
}

func weChatAlbum(root *html.Node) (*Content, error) {
	content := &Content{}
	for _, item := range cascadia.MustCompile("li.album__list-item[data-link]").MatchAll(root) {
		label, title := tree.Text(item), tree.Attr(item, "data-title")
		if !strings.Contains(label, title) {
			label = title + "-" + label
		}
		content.Body = append(content.Body, element(atom.P, linkNode(weChatLink(tree.Attr(item, "data-link")), label)))
	}
	if content.Body == nil {
		return nil, ErrUnknownLayout
	}
	return content, nil
}

// weChatPhotoPost keeps its text, and its links, in the description alone. Without links it is read in the general way.
func weChatPhotoPost(content *Content, description *html.Node) *Content {
	if description == nil || tree.Find(description, atom.A) == nil {
		return nil
	}
	for n := range description.Descendants() {
		if n.DataAtom == atom.A {
			n.Attr = []html.Attribute{{Key: "href", Val: weChatLink(tree.Attr(n, "href"))}}
		}
	}
	content.Body = []*html.Node{description}
	return content
}

// weChatDescription parses the description, which is HTML that was escaped, and then escaped again for a script.
func weChatDescription(root *html.Node) *html.Node {
	text := attrOf(first(root, `meta[name="description"]`), "content")
	text = strings.NewReplacer(`\x26`, "&", `\x0a`, "<br>", `\x0d`, "", `\x22`, `"`, `\x27`, "'", `\x3c`, "<", `\x3e`, ">").Replace(text)
	doc, err := tree.ParseHTML([]byte(html.UnescapeString(text)), nil)
	if err != nil || text == "" {
		return nil
	}
	return doc.Root
}

// weChatLink drops the checksum, which differs from reader to reader.
func weChatLink(link string) string {
	link, _, _ = strings.Cut(strings.TrimSpace(link), "&chksm=")
	if rest, plain := strings.CutPrefix(link, "http://"); plain {
		return "https://" + rest
	}
	return link
}

func weChatDate(root *html.Node) string {
	inScript := picker{css: selector{cascadia.MustCompile("script")}, regex: regexp.MustCompile(`createTime\s*=\s*['"](\d{4}-\d\d-\d\d)`)}
	shown := picker{css: selector{cascadia.MustCompile("body")}, regex: regexp.MustCompile(`(\d{4}年\d\d?月\d\d?日) ?\d\d:\d\d`)}
	return cmp.Or(inScript.pick(root), shown.pick(root))
}

// first returns the first match of the first selector that has one.
func first(root *html.Node, selectors ...string) *html.Node {
	for _, selector := range selectors {
		if n := cascadia.MustCompile(selector).MatchFirst(root); n != nil {
			return n
		}
	}
	return nil
}

func attrOf(n *html.Node, name string) string {
	if n == nil {
		return ""
	}
	return tree.Attr(n, name)
}

func textOf(n *html.Node) string {
	if n == nil {
		return ""
	}
	return tree.Text(n)
}
