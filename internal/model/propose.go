package model

import (
	"context"
	"fmt"
	"strings"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/schema"
)

// MaxCandidates is how many of a reply's candidates are worth trying.
const MaxCandidates = 3

// Proposals is the answer to a round of proposing. It also says what kind of page this is, which spares a question.
type Proposals struct {
	Page       string      `json:"page"`
	Evidence   string      `json:"evidence"`
	Candidates []Candidate `json:"candidates"`
}

// Candidate is one way to place the fields.
type Candidate struct {
	Picks []learn.Pick `json:"picks"`
}

// Round is what one round of proposing shows.
type Round struct {
	Doc      *tree.Doc
	Menu     *learn.Menu
	Examples []schema.Example
	// Failures say why the first round's candidates were refused. With any, the page's nodes are shown too.
	Failures []string
}

const proposing = `You find where a page keeps the wanted fields. You answer with ids, never with values.
Each table below is one way to cut the page into records, with a line per column: id, label, type, samples.
Give the best candidate, and up to two more if you are torn. A candidate has a pick for each field, all from one table.
Leave id "" for a field that the page lacks: a gap is better than a wrong column.
Leave regex "" unless the value is part of a longer text; then give RE2 with one group and lazy repeats, fit for every row.
Set page to content, or to what stands in its place: empty (a listing with no entries), challenge, login, consent, rate_limit or error_page. For those, evidence quotes the words that say so; else it is "".`

const proposingNodes = `
Your earlier candidates failed, for the reasons given. Mend them, or pick among the numbered nodes instead: for each field the node that holds it in the first whole record, and for a list each of its nodes. Do not mix nodes and columns.`

// Question returns what the model is asked.
func (r Round) Question() Question {
	const opening = 300
	q := Question{Role: Proposer, Name: "proposals", Instructions: proposing}
	var out strings.Builder
	out.WriteString(listFields(r.Menu.Fields, r.Examples))
	fmt.Fprintf(&out, "Page title: %s\nIt begins: %s\n", Quote(tree.Shorten(r.Doc.Title(), 100)), Quote(tree.Shorten(tree.Text(r.Doc.Root), opening)))
	for _, table := range r.Menu.Tables {
		if table.Rows == 0 {
			fmt.Fprintf(&out, "\nTable %s: the whole page as one record\n", table.ID)
		} else {
			fmt.Fprintf(&out, "\nTable %s: %d rows, under %s\n", table.ID, table.Rows, Quote(table.Title))
		}
		for _, c := range table.Columns {
			fmt.Fprintf(&out, "%s %s %s %s", c.ID, Quote(c.Label), c.Type, quoteAll(c.Samples))
			if c.Gaps > 0 {
				fmt.Fprintf(&out, " (%.0f%% blank)", 100*c.Gaps)
			}
			out.WriteString("\n")
		}
	}
	if len(r.Failures) > 0 {
		q.Instructions += proposingNodes
		out.WriteString("\nNodes:\n")
		for _, node := range r.Menu.Nodes() {
			out.WriteString(node.ID + " ")
			if node.Key != "" {
				out.WriteString(Quote(node.Key) + ": ")
			}
			out.WriteString(Quote(tree.Shorten(node.Text, learn.ShownText)))
			if node.Link != "" {
				out.WriteString(" links to " + Quote(tree.Shorten(node.Link, learn.ShownText)))
			}
			out.WriteString("\n")
		}
		out.WriteString("\nWhat failed:\n")
		for _, failure := range r.Failures {
			out.WriteString("- " + Quote(failure) + "\n")
		}
	}
	q.Text = out.String()
	return q
}

// Propose has the model pick among a page's columns.
func (s *Session) Propose(ctx context.Context, round Round) (*Proposals, error) {
	return Ask[Proposals](ctx, s, round.Question())
}

// Wall returns the wall that the model takes a page for, or nil. It is believed only of a page with little on it,
// and only if the words that it quotes stand there.
func (p *Proposals) Wall(doc *tree.Doc) *page.Blocked {
	switch cause := page.Cause(p.Page); cause {
	case page.Challenge, page.Login, page.Consent, page.RateLimit, page.ErrorPage:
		if p.quotes(doc) {
			return &page.Blocked{Cause: cause, Detail: fmt.Sprintf("a model judges so, as the page says %.120q", p.Evidence)}
		}
	}
	return nil
}

// SaysEmpty reports whether the model takes the page for a listing with no entries.
func (p *Proposals) SaysEmpty(doc *tree.Doc) bool { return p.Page == "empty" && p.quotes(doc) }

func (p *Proposals) quotes(doc *tree.Doc) bool {
	const shortestQuote, longestNotice = 8, 4000
	text, quote := tree.Fold(doc.Title()+tree.Text(doc.Root)), tree.Fold(p.Evidence)
	return len(quote) >= shortestQuote && len(text) <= longestNotice && strings.Contains(text, quote)
}
