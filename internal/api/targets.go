package api

import (
	"context"
	"iter"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

func (s *Service) targetOperations() []*Operation {
	return []*Operation{
		Define(Operation{Name: "list_targets", Route: "GET /v1/targets", Description: "List the sources that are watched, each with its health and latest run."}, s.listTargets),
		Define(Operation{Name: "get_target", Route: "GET /v1/targets/{id}", Description: "Get a target's health and its settings, without their secrets."}, s.getTarget),
		Define(Operation{
			Name: "save_target", Route: "PUT /v1/targets/{id}", Body: "target", Effect: Destroys,
			Description: "Watch a source on a schedule. A target with this id is replaced, and keeps its records and changes.",
			Example:     `{"url": "https://example.org/notices", "fields": ["employer", "workers:int"], "schedule": "6h"}`,
		}, s.saveTarget),
		Define(Operation{
			Name: "pause_target", Route: "POST /v1/targets/{id}/pause", Effect: Adds, Description: "Take a target off the schedule, or put it back on.",
		}, func(ctx context.Context, in pauseInput) (Done, error) {
			return done(s.engine.PauseTarget(ctx, in.ID, in.Paused == nil || *in.Paused))
		}),
		Define(Operation{
			Name: "delete_target", Route: "DELETE /v1/targets/{id}", Effect: Destroys, Description: "Delete a target with its records, changes and archived pages.",
		}, func(ctx context.Context, in byID) (Done, error) { return done(s.engine.RemoveTarget(ctx, in.ID)) }),
		Define(Operation{
			Name: "run_target", Route: "POST /v1/targets/{id}/runs", Effect: Adds, Fetches: true,
			Description: "Poll a target now, and tell how many records were added, amended and removed.",
		}, s.runTarget),
		Define(Operation{Name: "list_runs", Route: "GET /v1/targets/{id}/runs", Description: "List a target's polls, the newest first."}, s.listRuns),
		Define(Operation{
			Name: "list_records", Route: "GET /v1/targets/{id}/records", Description: "List a target's current records, each with the page that it came from.",
		}, s.listRecords),
		Define(Operation{
			Name: "list_changes", Route: "GET /v1/targets/{id}/changes",
			Description: "List what was added, amended and removed in a target's records, in order. Pass the last change's cursor later to get only what is new.",
		}, s.listChanges),
	}
}

type pauseInput struct {
	ID     string `json:"id"`
	Paused *bool  `json:"paused,omitempty" jsonschema:"False puts it back on."`
}

type targetsReply struct {
	Targets    []*reweave.TargetStatus `json:"targets"`
	NextCursor string                  `json:"next_cursor,omitempty"`
}

func (s *Service) listTargets(ctx context.Context, in paging) (*targetsReply, error) {
	statuses, err := s.engine.Statuses(ctx)
	if err != nil {
		return nil, err
	}
	statuses, next, err := pageOf(statuses, func(t *reweave.TargetStatus) string { return t.Target }, in)
	for _, status := range statuses {
		status.Counts = nil // a history, which get_target has
	}
	return &targetsReply{statuses, next}, err
}

type targetReply struct {
	reweave.TargetStatus
	Settings *reweave.Target `json:"settings"`
}

func (s *Service) getTarget(ctx context.Context, in byID) (*targetReply, error) {
	status, err := s.engine.Status(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	return &targetReply{*status, status.Definition.Redacted()}, nil
}

type targetInput struct {
	ID     string     `json:"id" jsonschema:"A name for the target."`
	Target jsonObject `json:"target" jsonschema:"An entry of a targets file: url, fields and the other arguments of extract, schedule (such as 6h or a cron line), and sinks such as [{\"webhook\": URL}]."`
}

func (s *Service) saveTarget(ctx context.Context, in targetInput) (*targetReply, error) {
	target, err := reweave.ParseUntrustedTarget(in.ID, fileText(in.Target.RawMessage))
	if err != nil {
		return nil, err
	}
	if err := checkSeconds(max(target.TimeoutSeconds, target.PaceSeconds)); err != nil {
		return nil, err
	}
	if err := s.engine.SaveTarget(ctx, target); err != nil {
		return nil, err
	}
	return s.getTarget(ctx, byID{target.ID})
}

type runReply struct{ reweave.Run }

func (r *runReply) Succeeded() bool { return r.Status == record.Validated }

func (s *Service) runTarget(ctx context.Context, in byID) (*runReply, error) {
	target, err := s.engine.Target(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	run, err := s.engine.Poll(ctx, target)
	if err != nil {
		return nil, err
	}
	return &runReply{*run}, nil
}

type runsReply struct {
	Runs       []*reweave.Run `json:"runs"`
	NextCursor int64          `json:"next_cursor,omitempty"`
}

func (s *Service) listRuns(ctx context.Context, in feed) (*runsReply, error) {
	runs, next, err := pageOfFeed(in, func(after int64, limit int) iter.Seq2[*reweave.Run, error] {
		return s.engine.Runs(ctx, in.ID, reweave.Query{After: after, Limit: limit})
	}, func(r *reweave.Run) int64 { return r.Number })
	return &runsReply{runs, next}, err
}

type searchInput struct {
	feed
	Search string `json:"search,omitempty" jsonschema:"Only records with these words."`
	Newest bool   `json:"newest,omitempty" jsonschema:"List the newest first."`
}

type recordsInput struct {
	searchInput
	WithRemoved bool `json:"with_removed,omitempty" jsonschema:"Also the records that have been removed."`
}

type recordsReply struct {
	Records    []*record.Tracked `json:"records"`
	NextCursor int64             `json:"next_cursor,omitempty"`
}

func (s *Service) listRecords(ctx context.Context, in recordsInput) (*recordsReply, error) {
	records, next, err := pageOfFeed(in.feed, func(after int64, limit int) iter.Seq2[*record.Tracked, error] {
		return s.engine.Records(ctx, in.ID, reweave.Query{After: after, Limit: limit, Search: in.Search, Newest: in.Newest, WithRemoved: in.WithRemoved})
	}, func(r *record.Tracked) int64 { return r.Cursor })
	return &recordsReply{records, next}, err
}

type changesReply struct {
	Changes    []*record.Change `json:"changes"`
	NextCursor int64            `json:"next_cursor,omitempty"`
}

func (s *Service) listChanges(ctx context.Context, in searchInput) (*changesReply, error) {
	changes, next, err := pageOfFeed(in.feed, func(after int64, limit int) iter.Seq2[*record.Change, error] {
		return s.engine.Changes(ctx, in.ID, reweave.Query{After: after, Limit: limit, Search: in.Search, Newest: in.Newest})
	}, func(c *record.Change) int64 { return c.Cursor })
	return &changesReply{changes, next}, err
}
