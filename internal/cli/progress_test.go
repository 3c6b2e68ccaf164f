package cli

import (
	"strings"
	"testing"
	"time"
)

func TestProgressShowsRateAndTimeLeft(t *testing.T) {
	p := &progress{total: 100, done: 25}
	if got := p.line(10 * time.Second); !strings.HasSuffix(got, " 25/100 pages, 2.5/s, 30s left") || strings.Count(got, "█") != 6 {
		t.Errorf("got %q", got)
	}
}
