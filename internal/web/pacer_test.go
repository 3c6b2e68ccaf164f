package web

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reweave/reweave/internal/robots"
	"github.com/reweave/reweave/page"
)

// pause takes a turn, answers with the status after the latency, and returns how long the turn was waited for.
func pause(t *testing.T, p *pacer, gap time.Duration, status int, retryAfter string, latency time.Duration) time.Duration {
	t.Helper()
	start := time.Now()
	s, err := p.acquire(t.Context(), "host", &pace{gap: gap})
	if err != nil {
		t.Fatal(err)
	}
	waited := time.Since(start)
	time.Sleep(latency)
	s.observe(status, http.Header{"Retry-After": {retryAfter}}, latency)
	s.release()
	return waited
}

func TestPaceFollowsTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const quick, gap = 100 * time.Millisecond, 500 * time.Millisecond
		p := newPacer(Options{PerHost: 1})
		for i, step := range []struct {
			waits      time.Duration
			status     int
			retryAfter string
			latency    time.Duration
		}{
			{0, 200, "", quick}, {gap, 429, "", quick}, {time.Second, 429, "", quick}, {2 * time.Second, 429, "9", quick},
			{9 * time.Second, 200, "", quick}, {3200 * time.Millisecond, 200, "", 6 * time.Second}, {6 * time.Second, 200, "", quick},
		} {
			if waited := pause(t, p, gap, step.status, step.retryAfter, step.latency); waited != step.waits {
				t.Errorf("page %d waited %v, want %v", i, waited, step.waits)
			}
		}
		for range 15 {
			pause(t, p, gap, 200, "", quick)
		}
		if waited := pause(t, p, gap, 200, "", quick); waited != gap {
			t.Errorf("a recovered host is still given %v", waited)
		}
	})
}

func TestLongRetryAfterTurnsPagesAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPacer(Options{PerHost: 1})
		pause(t, p, 0, 429, time.Now().Add(2*time.Minute).UTC().Format(http.TimeFormat), 0)
		_, err := p.acquire(t.Context(), "host", &pace{})
		wantBlocked(t, err, page.RateLimit, "2m0s")
		s, err := p.acquire(t.Context(), "host", &pace{insist: true})
		if err != nil {
			t.Fatal(err)
		}
		s.release()
		time.Sleep(2 * time.Minute)
		pause(t, p, 0, 200, "", 0)
	})
}

func TestPerHostAndCrawlDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, Options{PerHost: 2, Delay: time.Second})
		rules := &RobotsFile{Policy: robots.Parse([]byte("User-agent: *\nCrawl-delay: 3")).For(Agent), expires: time.Now().Add(time.Hour)}
		c.robots.put("https://slow.test:443 0", rules)
		c.robots.put("http://slow.test:81 0", rules)
		begin := time.Now()
		starts := make([]time.Duration, 4)
		var all sync.WaitGroup
		for i := range starts {
			all.Go(func() {
				turn, err := c.Begin(t.Context(), []string{"https://slow.test/", "http://slow.test:81/"}[i%2], "")
				if err != nil {
					t.Error(err)
					return
				}
				starts[i] = time.Since(begin) / time.Second
				time.Sleep(10 * time.Second)
				turn.End(200, nil)
			})
		}
		all.Wait()
		if slices.Sort(starts); !slices.Equal(starts, []time.Duration{0, 3, 10, 13}) {
			t.Errorf("started at %d s", starts)
		}
	})
}

func TestIdleHostsAreForgotten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPacer(Options{PerHost: 1})
		for i := range 5 * sweepAt {
			s, _ := p.acquire(t.Context(), strconv.Itoa(i), &pace{gap: time.Second})
			time.Sleep(time.Second)
			s.release()
		}
		if len(p.hosts) > sweepAt {
			t.Errorf("%d hosts are kept", len(p.hosts))
		}
	})
}

type ledger struct{ entries []string }

func (l *ledger) Acquire(_ context.Context, host string, gap time.Duration, _ int) (func(time.Duration), error) {
	return func(pause time.Duration) { l.entries = append(l.entries, host+" "+gap.String()+" "+pause.String()) }, nil
}

func TestSharedPacerSeesEveryRequest(t *testing.T) {
	s, shared := newSite(t), &ledger{}
	s.HandleFunc("/busy", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) })
	mustFetch(t, newClient(t, Options{Delay: time.Minute, NoRetry: true, SharedPacer: shared}), s.typed("/busy"))
	if want := []string{"127.0.0.1 0s 0s", "127.0.0.1 1m0s 1m0s"}; !slices.Equal(shared.entries, want) {
		t.Errorf("got %q", shared.entries)
	}
}
