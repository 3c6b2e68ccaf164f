package source

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/record"
)

// matchingLinks returns the distinct links that have the words: in their label or file name, or else around them.
func matchingLinks(v *visit, text string) ([]link, error) {
	words := wordsOf(text)
	links := slices.DeleteFunc(linksOf(v.doc), func(l link) bool {
		address, _, _ := strings.Cut(l.address, "#")
		return address == v.page.FinalURL
	})
	for _, describe := range []func(link) string{
		func(l link) string { return l.label + " " + tree.Attr(l.node, "title") + " " + l.fileName() },
		func(l link) string { return l.label + " " + l.context() + " " + l.address },
	} {
		found := slices.DeleteFunc(slices.Clone(links), func(l link) bool { return !hasWords(describe(l), words) })
		if len(found) > 0 {
			return distinct(prefer(found, func(l link) bool { return !l.inFrame() })), nil
		}
	}
	var labels []string
	for _, l := range prefer(links, func(l link) bool { return fileRank(l.address) > 0 }) {
		if l.label != "" && len(labels) < 5 {
			labels = append(labels, strconv.Quote(l.label))
		}
	}
	if labels == nil {
		return nil, fmt.Errorf("no link has the words %q: the page has no links", text)
	}
	return nil, fmt.Errorf("no link has the words %q; among the page's links are %s", text, strings.Join(labels, ", "))
}

// prefer keeps the links that are good, unless none is.
func prefer(links []link, good func(link) bool) []link {
	if !slices.ContainsFunc(links, good) {
		return links
	}
	return slices.DeleteFunc(links, func(l link) bool { return !good(l) })
}

// distinct keeps one link to each document. Of one file in several formats it keeps the one that reads best.
func distinct(links []link) []link {
	var kept []link
	places := map[string]int{}
	for _, l := range links {
		name := exportOf(l.address)
		name, _, _ = strings.Cut(name, "#")
		if fileRank(name) > 0 && !strings.Contains(name, "?") {
			name = strings.TrimSuffix(name, path.Ext(name)) + "."
		}
		switch place, known := places[name]; {
		case !known:
			places[name] = len(kept)
			kept = append(kept, l)
		case fileRank(l.address) > fileRank(kept[place].address):
			kept[place] = l
		}
	}
	return kept
}

// follow picks the one link with the words: the newest, where several have them.
func (r *run) follow(v *visit, text string) (stop, error) {
	links, err := matchingLinks(v, text)
	if err != nil {
		return stop{}, err
	}
	var next stop
	best := newest(slices.Clone(links), text)
	if len(best) > 1 {
		next.doubts = []record.Doubt{{Kind: "rival_link", Message: fmt.Sprintf(
			"%d links have the words %q and none is the newest, such as %s and %s; add a word that tells them apart",
			len(best), text, best[0].address, best[1].address)}}
	} else if len(links) > 1 {
		next.notes = []string{fmt.Sprintf("of %d links with the words %q, followed the newest: %s", len(links), text, best[0].address)}
	}
	next.req, err = r.linkedRequest(v, best[0].address)
	next.key = keyOf(next.req)
	return next, err
}

// newest returns the links that have the best claim to be the current one.
func newest(links []link, text string) []link {
	words := wordsOf(text)
	links = prefer(links, func(l link) bool { return hasWords(l.label, words) || fileRank(l.address) > 0 })
	dates := map[string]string{}
	latest := ""
	for _, l := range links {
		dates[l.address] = l.date()
		latest = max(latest, dates[l.address])
	}
	datedFiles := slices.ContainsFunc(links, func(l link) bool { return dates[l.address] != "" && fileRank(l.address) > 0 })
	// Beside "Report 2024" and "Report 2025", a plain "Report" is this year's, unless it is a page about the files.
	isCurrent := func(l link) bool {
		saysSo := hasWords(l.label, []string{"current"}) || hasWords(l.label, []string{"latest"})
		return dates[l.address] == "" && (saysSo || hasWords(text, wordsOf(l.label))) && (!datedFiles || fileRank(l.address) > 0)
	}
	if slices.ContainsFunc(links, isCurrent) {
		links = prefer(links, isCurrent)
	} else {
		// "2026" and "2026-03" cannot be ordered, so both stay.
		links = prefer(links, func(l link) bool { return dates[l.address] != "" && strings.HasPrefix(latest, dates[l.address]) })
	}
	links = prefer(links, func(l link) bool { return tree.Fold(l.label) == tree.Fold(text) })
	links = prefer(links, func(l link) bool { return fileRank(l.address) > 0 })
	// One of each format is one report in several formats.
	slices.SortStableFunc(links, func(a, b link) int { return fileRank(b.address) - fileRank(a.address) })
	if len(links) > 1 && fileRank(links[0].address) > fileRank(links[1].address) && dates[links[0].address] == dates[links[1].address] {
		return links[:1]
	}
	return links
}
