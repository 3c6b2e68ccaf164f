package reweave

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// Request says what to extract, and from where.
type Request struct {
	Source
	// Schema lists the fields. With none, the page's main table is discovered.
	Schema schema.Schema
	// Recipe, if it is set, is replayed. Nothing is then learned or stored.
	Recipe *recipe.Recipe
	// Explain adds each value's place to the result.
	Explain bool
	// Scheduled says that no person is waiting. Such a request leaves a failing source alone for a while.
	Scheduled bool
}

// Fields makes a schema of fields in their short form, name[:type][=example].
func Fields(specs ...string) (schema.Schema, error) {
	var s schema.Schema
	for _, spec := range specs {
		if err := s.AddField(spec); err != nil {
			return schema.Schema{}, invalid(err)
		}
	}
	return s, invalid(s.Validate())
}

// Discover extracts a page's main table. The result's Fields have the names and types that were chosen for it.
func (e *Engine) Discover(ctx context.Context, source Source) (*record.Result, error) {
	return e.Extract(ctx, Request{Source: source})
}

// Extract reads one page's records. It learns or repairs the template's recipe where it has to.
func (e *Engine) Extract(ctx context.Context, request Request) (*record.Result, error) {
	if err := request.Schema.Validate(); err != nil {
		return nil, invalid(err)
	}
	request.Schema = request.Schema.Typed()
	if request.Recipe != nil {
		return e.replay(ctx, request)
	}
	address, err := request.address()
	if err != nil {
		return nil, err
	}
	state, err := e.state(ctx)
	if err != nil {
		return nil, err
	}
	key := request.key(address)
	if request.Scheduled {
		if err := state.loop.Circuit(ctx, key, time.Now()); err != nil {
			return blockedBy(public(address), err)
		}
	}
	p, result, err := e.visit(ctx, request, state.loop.Read)
	if err == nil && key != "" {
		state.loop.Observe(key, p, result)
	}
	return result, err
}

func (e *Engine) replay(ctx context.Context, request Request) (*record.Result, error) {
	given, err := loop.NewGiven(request.Recipe)
	if err != nil {
		return nil, invalid(err)
	}
	for _, field := range request.Schema.Fields {
		matches := func(f recipe.Field) bool { return f.Name == field.Name }
		if !field.IsOrigin() && !slices.ContainsFunc(request.Recipe.Fields, matches) {
			return nil, invalid(fmt.Errorf("the recipe has no field %q", field.Name))
		}
	}
	_, result, err := e.visit(ctx, request, func(_ context.Context, job loop.Job) (*record.Result, error) { return given.Read(job), nil })
	return result, err
}

// visit fetches and parses a page, and has read make a result of it. The page is nil where none arrived.
func (e *Engine) visit(ctx context.Context, request Request, read func(context.Context, loop.Job) (*record.Result, error)) (*page.Page, *record.Result, error) {
	address, err := request.address()
	if err != nil {
		return nil, nil, err
	}
	p, err := e.Fetch(ctx, request.Source)
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if err != nil {
		result, err := blockedBy(public(address), err)
		return nil, result, err
	}
	doc, err := e.parser.Parse(ctx, p)
	if ctx.Err() != nil {
		return nil, nil, ctx.Err()
	}
	if err != nil {
		return p, loop.Unreadable(p, err), nil
	}
	result, err := read(ctx, loop.Job{Page: p, Doc: doc, Schema: request.Schema, Source: request.key(address), Explain: request.Explain})
	if err == nil && e.options.HTTP.IgnoreRobots && strings.HasPrefix(address.Scheme, "http") {
		result.Notes = append(result.Notes, "robots.txt was ignored")
	}
	return p, result, err
}

// blockedBy makes a result of an error that says why a page never arrived, and passes on any other.
func blockedBy(url string, err error) (*record.Result, error) {
	if wall, ok := errors.AsType[*page.Blocked](err); ok {
		return loop.Blocked(url, wall), nil
	}
	return nil, err
}
