package reweave

import (
	"context"

	"github.com/reweave/reweave/internal/mirror"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/teach"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

type (
	// Lesson is one page, held still while a person chooses its fields by pointing. Its Schema is the outcome.
	Lesson = teach.Lesson
	// Pick is a field of a Lesson, with the Example that was pointed at.
	Pick = teach.Pick
	// Marked is a page's Fields and Records, with Marks that give each value's element in the page's mirror.
	Marked = mirror.Marked
)

// Teach fetches a page for a lesson. Nothing is stored. A page that never arrived is a *page.Blocked error.
func (e *Engine) Teach(ctx context.Context, from Source) (*Lesson, error) {
	address, err := from.address()
	if err != nil {
		return nil, err
	}
	_, doc, err := e.sourceReader(from, address).Open(ctx, from.request(address))
	if err != nil {
		return nil, err
	}
	return teach.New(doc), nil
}

// Mirror returns a copy of a page, as HTML with no script and no link. Its styles are the page's own, so show it
// under a content security policy that lets them load nothing.
func (e *Engine) Mirror(ctx context.Context, p *page.Page) ([]byte, error) {
	doc, err := e.parser.Parse(ctx, p)
	if err != nil {
		return nil, err
	}
	return mirror.Of(doc).HTML(), nil
}

// Mark returns what a recipe version reads from an archived page, whether or not it is right.
func (e *Engine) Mark(ctx context.Context, ref *ArchivedPage, with record.RecipeRef) (*Marked, error) {
	stored, err := e.Recipe(ctx, with.ID)
	if err != nil {
		return nil, err
	}
	version, err := stored.Version(with.Version)
	if err != nil {
		return nil, err
	}
	program, err := replay.Compile(version.Recipe)
	if err != nil {
		return nil, err
	}
	_, doc, err := e.reopen(ctx, ref)
	if err != nil {
		return nil, err
	}
	return mirror.Of(doc).Mark(program.Run(doc), version.Fields), nil
}
