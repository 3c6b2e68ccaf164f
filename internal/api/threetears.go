package api

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// threeTears is what callers of 3tears-scrape's tool read, besides the records.
type threeTears struct {
	TargetID         string `json:"target_id,omitempty"`
	ValidationStatus string `json:"validation_status,omitempty" jsonschema:"The status, or needs_human where robots.txt refuses, or backoff."`
	RecordCount      *int   `json:"record_count,omitempty"`
	SourceURL        string `json:"source_url,omitempty"`
	RetryAfter       int    `json:"retry_after_seconds,omitempty"`
	CircuitState     string `json:"circuit_state,omitempty"`
}

func (s *Service) threeTearsOf(ctx context.Context, id string, request reweave.Request, result *record.Result) threeTears {
	if id == "" {
		names := schema.Names(request.Schema.Fields)
		slices.Sort(names)
		id = "adhoc_" + store.Hash([]byte(request.Location + "|" + strings.Join(names, ",")))[:16]
	}
	t := threeTears{TargetID: id, ValidationStatus: string(result.Status), RecordCount: new(len(result.Records)), SourceURL: result.URL}
	if result.Status != record.Blocked {
		return t
	}
	switch causeOf(result.Reason) {
	case page.Robots:
		t.ValidationStatus = "needs_human"
	case page.CircuitOpen:
		t.ValidationStatus, t.CircuitState = "backoff", "open"
		if health, err := s.engine.Health(ctx, request.Source); err == nil {
			t.RetryAfter = max(1, int(math.Ceil(time.Until(health.RestsUntil).Seconds())))
		}
	}
	return t
}
