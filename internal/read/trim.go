package read

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// trimArticle takes out the clutter that only its words and its place give away: teasers among the paragraphs,
// the title and dates before them, and appeals after them.
func trimArticle(article *html.Node, title string) {
	all := measure(article)
	blocks := textBlocks(article, all)
	isProse := func(n *html.Node) bool {
		return all[n].prose > 0 && !all[n].mostlyLinks() && tree.HeadingLevel(n) == 0 && !isDateline(n, all[n]) && !isAppeal(n, all[n])
	}
	first, last := slices.IndexFunc(blocks, isProse), len(blocks)-1
	if first < 0 {
		return
	}
	for !isProse(blocks[last]) {
		last--
	}
	trailing := true // nothing that stays follows
	for i, n := range slices.Backward(blocks) {
		text := tree.Text(n)
		unwanted := isTeaser(n, text, all[n]) || all[n].text < 30 && patterns().filler.MatchString(text)
		switch {
		case isStructure(n) && !all[n].mostlyLinks():
		case i < first:
			unwanted = unwanted || tree.Fold(text) == tree.Fold(title) || isDateline(n, all[n]) || leadsAway(n, all[n]) ||
				n.DataAtom == atom.H1 || all[n].text < 30 && tree.HeadingLevel(n) == 0 && n.DataAtom != atom.P
		case i > last:
			unwanted = unwanted || isAppeal(n, all[n]) || leadsAway(n, all[n]) || trailing && tree.HeadingLevel(n) > 0
		}
		if trailing = trailing && unwanted; unwanted {
			n.Parent.RemoveChild(n)
		}
	}
}

// isStructure tells the blocks that are judged whole.
func isStructure(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Ul, atom.Ol, atom.Dl, atom.Table, atom.Pre, atom.Blockquote:
		return true
	}
	return false
}

// textBlocks lists the paragraphs, headings and structures in page order.
func textBlocks(root *html.Node, all sizes) []*html.Node {
	var blocks []*html.Node
	tree.Walk(root, func(n *html.Node) bool {
		if all[n].text == 0 {
			return false
		}
		if n == root || !tree.IsBlock(n) {
			return true
		}
		for inner := range n.Descendants() {
			if !isStructure(n) && tree.IsBlock(inner) && all[inner].text > 0 {
				return true
			}
		}
		blocks = append(blocks, n)
		return false
	})
	return blocks
}

// leadsAway tells a block of links to other pages. Links to files are kept: they are often what a page is for.
func leadsAway(n *html.Node, own size) bool {
	link := tree.Find(n, atom.A)
	return 10*own.linked >= 7*own.text && link != nil && leadsToPage(tree.Attr(link, "href"))
}

// isTeaser tells a pointer to another story: "Related: …", or a link in capitals.
func isTeaser(n *html.Node, text string, own size) bool {
	if own.links == 0 || own.text > 250 || isStructure(n) {
		return false
	}
	return own.mostlyLinks() && patterns().teaser.MatchString(text) ||
		leadsAway(n, own) && own.text > 20 && text == strings.ToUpper(text) && text != strings.ToLower(text)
}

// isDateline tells a line that only says when or by whom.
func isDateline(n *html.Node, own size) bool {
	if own.text > 110 {
		return false
	}
	text := tree.Text(n)
	last, _ := utf8.DecodeLastRuneInString(text)
	isSentence := strings.ContainsRune(".!?:。", last) && !strings.HasSuffix(text, ".m.")
	return !isSentence && (patterns().dateline.MatchString(text) || len(schema.FindDates(text)) > 0)
}

func isAppeal(n *html.Node, own size) bool {
	return own.text < 300 && !isStructure(n) && patterns().appeal.MatchString(tree.Text(n))
}

type clutterPatterns struct{ filler, teaser, dateline, appeal *regexp.Regexp }

var patterns = sync.OnceValue(func() clutterPatterns {
	return clutterPatterns{
		filler: regexp.MustCompile(`(?i)^\W*(?:ads?|advert|advertisements?|sponsored|anzeige|werbung|publicidade?|publicité|pubblicità|iklan|реклама|广告|` +
			`(?:story |article )?continue[sd]?(?: reading)? below.*|(?:\d+ )?comments?|related(?: \w+)?|share(?: this.*)?|loading|(?:image |photo )?\d+ of \d+)\W*$`),
		teaser: regexp.MustCompile(`(?i)^\W*(?:(?:related|read|see|also|more|watch|don.t miss|recommended|next|previous)[\w ]{0,16}[:|»>]|` +
			`also on|(?:lesen sie|lies) auch|(?:à )?lire aussi|le[ae] también|(?:leia|veja) (?:também|mais)|leggi anche|baca juga|читайте также|相关阅读)`),
		dateline: regexp.MustCompile(`(?i)^(?:by|von|par|por|published|updated|posted|last (?:updated|modified))\b|\bmin(?:ute)?s? read\b`),
		appeal: regexp.MustCompile(`(?i)\b(?:subscribe (?:to|now|here|today)|get a subscription|sign up (?:for|to|here)|our \w* ?newsletters?|click(?:ing)? here|` +
			`follow (?:us|him|her|me|[\w.]+ on (?:twitter|facebook|instagram))|like us on|share (?:it with a friend|this (?:story|article|post))|affiliate (?:links?|commissions?)|` +
			`uses cookies|your inbox|(?:can|may) be reached at|got a (?:news )?tip|in the comments)\b|^(?:filed under|tags|tagged|topics|posted in|write to)\b|^©`),
	}
})
