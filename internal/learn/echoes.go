package learn

import (
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/schema"
)

// creditEchoes rewards a value that several independent places give under a fitting name, as a page's
// visible price, its microdata and its JSON-LD do.
func creditEchoes(candidates []*candidate) {
	type voices struct{ seen, data, other float64 }
	byValue := map[string]*voices{}
	for _, c := range candidates {
		if c.naming < 0.35 && c.prominence < 1.5 || c.doubt > 1.2 || c.base != nil && (c.naming < 0.6 || c.risk > 0.6) {
			continue
		}
		v := byValue[c.keys[0]]
		if v == nil {
			v = &voices{}
			byValue[c.keys[0]] = v
		}
		switch voice := max(c.naming, 0.5*is(c.prominence >= 1.5)); {
		case c.visible():
			v.seen = max(v.seen, voice)
		case strings.HasPrefix(c.ways[0].data, tree.LinkedData):
			v.data = max(v.data, voice)
		default:
			v.other = max(v.other, voice)
		}
	}
	for _, c := range candidates {
		if v := byValue[c.keys[0]]; v != nil {
			c.echo = v.seen + v.data + v.other - max(v.seen, v.data, v.other)
		}
	}
}

// creditListEchoes lets a page's structured data show where its visible list starts and ends, though the two
// rarely word their items alike.
func creditListEchoes(candidates []*candidate) {
	var stated *candidate
	for _, c := range candidates {
		if strings.HasPrefix(c.ways[0].data, tree.LinkedData) && c.naming > 0.5 && c.doubt < 1 && (stated == nil || c.score() > stated.score()) {
			stated = c
		}
	}
	if stated == nil {
		return
	}
	words := wordCounts(stated.values[0])
	best := 0.0
	for _, c := range candidates {
		if length := len(c.values[0]); c.visible() && c.base == nil && 2*length > len(stated.values[0]) && length < 2*len(stated.values[0]) {
			echo := 5 * max(0, overlap(words, wordCounts(c.values[0]))-0.7)
			if items, wanted := float64(len(c.texts())), float64(len(stated.texts())); wanted > 1 {
				echo *= min(items, wanted) / max(items, wanted)
				best = max(best, echo)
			}
			c.echo = max(c.echo, echo)
		}
	}
	stated.echo = max(stated.echo, best/2) // where the two differ in wording, the visible one wins
}

func wordCounts(text string) map[string]int {
	counts := map[string]int{}
	for _, word := range splitWords(text) {
		counts[word]++
	}
	return counts
}

// overlap is Dice's measure, from 0 to 1, of two bags of words.
func overlap(a, b map[string]int) float64 {
	shared, total := 0, 0
	for word, count := range a {
		shared, total = shared+min(count, b[word]), total+count
	}
	for _, count := range b {
		total += count
	}
	return 2 * float64(shared) / float64(max(1, total))
}

// doubtUnshown counts against metadata that the page's readers are not shown. Where the two differ, the visible text wins.
func (t *trial) doubtUnshown(w *want, candidates []*candidate) {
	if t.doc.Kind != tree.HTML || w.Type == schema.URL || t.of(t.doc.Root).text < 500 {
		return
	}
	shown := map[string]bool{}
	for _, c := range candidates {
		shown[c.keys[0]] = shown[c.keys[0]] || c.visible()
	}
	for _, c := range candidates {
		if c.visible() || c.example > 0 || shown[c.keys[0]] {
			continue
		}
		first, _, _ := strings.Cut(c.keys[0], "\n")
		switch {
		case w.isText() && (!c.list || len(c.texts()) == 1) && strings.Contains(t.foldedText(), first[:min(len(first), 80)]):
			continue
		case strings.HasPrefix(c.ways[0].data, tree.LinkedData) || tree.Attr(c.node, "itemprop") != "":
			c.doubt += 0.7 * is(!c.list && w.kind != codeKind && w.kind != barcodeKind)
		default:
			c.doubt += 1.2
		}
		c.unshown = true
		c.recalled *= 0.3 // metadata is often left as it was when the page is edited
		c.survived *= 0.5
	}
}
