// Package find looks for the page that holds some data. A model steers a few searches and fetches, and can name only
// the pages that those have shown it. The winner is verified with no model.
package find

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

const (
	// maxTurns is how many times the model is asked, or without one how many results are fetched.
	maxTurns    = 6
	shownHits   = 8
	shownLinks  = 12
	shownText   = 1200
	longestTerm = 200
)

// Finder finds pages.
type Finder struct {
	Search *SearXNG
	// Open fetches and parses a page that the user did not name.
	Open func(ctx context.Context, address string) (*tree.Doc, error)
	// Model may be nil. The first result that verifies is then the winner.
	Model *model.Session
}

// Finding is the outcome of a search.
type Finding struct {
	Query string `json:"query"`
	// URL is empty where nothing was found.
	URL string `json:"url"`
	Structure
	Reasoning     string   `json:"reasoning"`
	Turns         int      `json:"turns_used"`
	Queries       []string `json:"search_queries_tried"`
	Candidates    []string `json:"candidates_seen"`
	WasResult     bool     `json:"url_was_a_search_result"`
	SearchFailure string   `json:"search_failure,omitempty"`

	ModelCalls  int           `json:"model_calls"`
	ModelTokens record.Tokens `json:"model_tokens,omitzero"`
	Notes       []string      `json:"notes,omitempty"`
}

// candidate is a page that a search or a link has shown. Its number is its place in the list, from 1.
type candidate struct {
	address           string
	isResult, fetched bool
	// structure is set once the page has arrived.
	structure *Structure
}

// hunt is one search for a page.
type hunt struct {
	*Finder
	Finding
	candidates []*candidate
	// log is all that the model is told of what has happened.
	log strings.Builder
}

// Find looks for the page that holds what a query describes. An error is the context's.
func (f *Finder) Find(ctx context.Context, query string) (*Finding, error) {
	h := &hunt{Finder: f, Finding: Finding{Query: query, Candidates: []string{}}}
	if h.search(ctx, query); h.SearchFailure == "" && (f.Model == nil || !h.steer(ctx)) {
		h.takeFirstVerified(ctx)
	}
	if f.Model != nil {
		usage := f.Model.Drain()
		h.ModelCalls, h.ModelTokens, h.Notes = usage.Calls, usage.Tokens, usage.Notes
	}
	return &h.Finding, ctx.Err()
}

// step is the model's answer in one turn.
type step struct {
	Reasoning string `json:"reasoning"`
	Action    string `json:"action"`
	Query     string `json:"query"`
	Page      int    `json:"page"`
}

const steering = `You look for the one page that lists the wanted data, from its original publisher, and that will go on listing it: not an article about it.
Choose one action. search: give query. fetch: give the number of a page. answer: give the number of a page that you have fetched. give_up.
Leave query "" and page 0 where they do not apply. Keep reasoning to one sentence.`

// steer lets the model take its turns, and reports whether it came to an end of its own.
func (h *hunt) steer(ctx context.Context) bool {
	for h.Turns < maxTurns {
		text := fmt.Sprintf("Wanted: %s\n%s\nTurns left, with this one: %d", model.Quote(h.Query), h.log.String(), maxTurns-h.Turns)
		next, err := model.Ask[step](ctx, h.Model, model.Question{Role: model.Proposer, Name: "step", Instructions: steering, Text: text})
		if err != nil {
			return false
		}
		h.Turns++
		h.Reasoning = tree.Shorten(tree.Collapse(next.Reasoning), 300)
		switch known := next.Page >= 1 && next.Page <= len(h.candidates); {
		case next.Action == "give_up":
			return true
		case next.Action == "search" && strings.TrimSpace(next.Query) != "":
			h.search(ctx, tree.Shorten(next.Query, longestTerm))
		case !known || next.Action != "fetch" && next.Action != "answer":
			h.log.WriteString("\nThat was no action on a listed page.\n")
		case next.Action == "answer" && h.candidates[next.Page-1].structure != nil:
			h.choose(h.candidates[next.Page-1])
			return true
		default: // an answer that comes before its fetch is taken as that
			h.fetch(ctx, next.Page)
		}
	}
	h.Reasoning = fmt.Sprintf("the model chose no page in %d turns", maxTurns)
	return true
}

func (h *hunt) takeFirstVerified(ctx context.Context) {
	h.Reasoning = "no search result shows records"
	for i, c := range h.candidates[:min(len(h.candidates), maxTurns)] {
		if h.fetch(ctx, i+1); c.isResult && c.structure != nil && c.structure.Verified {
			h.Reasoning = "the first search result that verifies; no model has judged whether it is the right data"
			h.choose(c)
			return
		}
	}
}

func (h *hunt) choose(c *candidate) {
	h.URL, h.Structure, h.WasResult = c.address, *c.structure, c.isResult
}

// list returns a page's number, and gives it one if it is new.
func (h *hunt) list(address string) int {
	if !slices.Contains(h.Candidates, address) {
		h.Candidates, h.candidates = append(h.Candidates, address), append(h.candidates, &candidate{address: address})
	}
	return slices.Index(h.Candidates, address) + 1
}

func (h *hunt) search(ctx context.Context, query string) {
	h.Queries = append(h.Queries, query)
	fmt.Fprintf(&h.log, "\nSearched for %s:\n", model.Quote(query))
	hits, err := h.Search.search(ctx, query)
	if err != nil {
		h.SearchFailure = err.Error()
		h.log.WriteString("The search failed.\n")
	}
	for _, found := range hits[:min(len(hits), shownHits)] {
		if _, err := web.ParseURL(found.URL); err == nil {
			number := h.list(web.Redact(found.URL))
			h.candidates[number-1].isResult = true
			fmt.Fprintf(&h.log, "%d %s %s %s\n", number, shown(h.Candidates[number-1]), shown(found.Title), shown(found.Content))
		}
	}
}

func (h *hunt) fetch(ctx context.Context, number int) {
	c := h.candidates[number-1]
	if c.fetched {
		fmt.Fprintf(&h.log, "\nPage %d has been fetched already.\n", number)
		return
	}
	c.fetched = true
	doc, err := h.Open(ctx, c.address)
	if err != nil {
		fmt.Fprintf(&h.log, "\nPage %d did not arrive: %s\n", number, shown(err.Error()))
		return
	}
	c.structure = new(structureOf(doc, h.Query))
	names := schema.Names(c.structure.Fields)
	fmt.Fprintf(&h.log, "\nFetched page %d, %s. It has %s %s\nText: %s\nIts links:\n", number, shown(doc.Title()), shown(c.structure.Note),
		shown(strings.Join(names, ", ")), model.Quote(tree.Shorten(model.TextOf(doc), shownText)))
	// Only a search leads to another host, so no page can send the model there.
	home, _ := web.ParseURL(c.address) // it has just been fetched
	links := slices.DeleteFunc(linksOf(doc, h.Query), func(l link) bool { return l.to.Host != home.Host || l.to.User != nil })
	for _, l := range links[:min(len(links), shownLinks)] {
		l.to.Fragment = ""
		fmt.Fprintf(&h.log, "%d %s %s\n", h.list(l.to.String()), shown(l.to.RequestURI()), shown(l.words))
	}
}

func shown(text string) string { return model.Quote(tree.Shorten(text, longestTerm)) }
