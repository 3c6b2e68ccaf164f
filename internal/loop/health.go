package loop

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

// The circuit breaker. After its rest one poll goes through, and a page that arrives closes it.
const (
	failuresToOpen = 3
	firstRest      = 15 * time.Minute
	longestRest    = 6 * time.Hour
)

// Observe records how a source answered. The page is nil where none arrived.
func (l *Loop) Observe(source string, p *page.Page, result *record.Result) {
	health := store.Health{Status: result.Status, Reason: result.Reason, CheckedAt: time.Now()}
	switch {
	case strings.HasPrefix(result.Reason, string(page.CircuitOpen)):
		return // the source was not asked
	case result.Status == record.Blocked:
		health.Failures = 1
	case result.Status == record.Validated && p != nil:
		health.Fingerprint = strconv.FormatUint(xxhash.Sum64(p.Body), 16)
	}
	l.backlog.observe(source, health)
}

// Health returns how a source last answered, or store.ErrNotFound.
func (l *Loop) Health(ctx context.Context, source string) (*store.Health, error) {
	if err := l.backlog.flush(ctx); err != nil {
		return nil, err
	}
	return l.store.Health(ctx, source)
}

// Circuit returns a *page.Blocked while scheduled polls should leave a source alone.
func (l *Loop) Circuit(ctx context.Context, source string, now time.Time) error {
	health, err := l.Health(ctx, source)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if until := RestsUntil(health); now.Before(until) {
		return &page.Blocked{Cause: page.CircuitOpen, Detail: fmt.Sprintf("%d fetches in a row failed (%s); the next try is after %s",
			health.Failures, health.Reason, until.Format(time.RFC3339))}
	}
	return nil
}

// RestsUntil returns when a source's circuit lets a poll through again, and the zero time where it is closed.
func RestsUntil(health *store.Health) time.Time {
	if health.Failures < failuresToOpen {
		return time.Time{}
	}
	const enoughDoublings = 10
	return health.CheckedAt.Add(min(firstRest<<min(health.Failures-failuresToOpen, enoughDoublings), longestRest))
}
