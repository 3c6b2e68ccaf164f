package web

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/reweave/reweave/page"
)

const (
	// longestRetryAfter is the longest Retry-After that is slept through.
	longestRetryAfter = 10 * time.Second
	// longestClosure bounds how long a 429 keeps further pages from being asked for.
	longestClosure = 5 * time.Minute
	// The extra pause for a host under strain lies between these.
	leastStrain, mostStrain = 500 * time.Millisecond, 30 * time.Second
	// hostMemory is how long an idle host's pace is remembered once the table needs room.
	hostMemory = 10 * time.Minute
	sweepAt    = 1024
)

// SharedPacer holds a host's pace across processes. It is asked after this process's own pacing.
type SharedPacer interface {
	// Acquire waits until the host has fewer than limit requests under way, and gap has passed since the last one.
	// release is called once, with the pause that the host should now be given.
	Acquire(ctx context.Context, host string, gap time.Duration, limit int) (release func(pause time.Duration), err error)
}

// pacer spaces the requests to each host name, whatever their scheme and port.
type pacer struct {
	perHost int
	shared  SharedPacer

	mu        sync.Mutex
	hosts     map[string]*hostPace
	nextSweep int
}

type hostPace struct {
	slots chan struct{}
	users int // requests under way or waiting
	// last is what the next pause counts from; notBefore is the end of a Retry-After.
	last, notBefore time.Time
	gap             time.Duration
	strain          time.Duration // the pause that the host's replies call for
	usual           time.Duration // a moving average of its time to answer
}

func newPacer(opts Options) *pacer {
	return &pacer{perHost: opts.PerHost, shared: opts.SharedPacer, hosts: map[string]*hostPace{}, nextSweep: sweepAt}
}

// slot is the right to have one request under way at a host.
type slot struct {
	pacer         *pacer
	host          *hostPace
	paced         bool
	releaseShared func(time.Duration)
}

// pace is what a request waits for besides a free slot.
type pace struct {
	// gap is the least pause since the host's last page.
	gap time.Duration
	// insist asks the host even during a Retry-After that is too long to wait out.
	insist bool
}

// acquire waits for a free slot, and keeps the pace unless that is nil.
func (p *pacer) acquire(ctx context.Context, name string, keep *pace) (*slot, error) {
	host := p.join(name)
	select {
	case host.slots <- struct{}{}:
	case <-ctx.Done():
		p.mu.Lock()
		host.users--
		p.mu.Unlock()
		return nil, ctx.Err()
	}
	s := &slot{pacer: p, host: host}
	var err error
	var gap time.Duration
	if keep != nil {
		gap, err = keep.gap, p.pause(ctx, name, host, *keep)
	}
	if err == nil && p.shared != nil {
		s.releaseShared, err = p.shared.Acquire(ctx, name, gap, p.perHost)
	}
	if err != nil {
		s.release()
		return nil, err
	}
	s.paced = keep != nil
	return s, nil
}

func (p *pacer) join(name string) *hostPace {
	p.mu.Lock()
	defer p.mu.Unlock()
	host := p.hosts[name]
	if host == nil {
		if len(p.hosts) >= p.nextSweep {
			p.sweep()
		}
		host = &hostPace{slots: make(chan struct{}, p.perHost)}
		p.hosts[name] = host
	}
	host.users++
	return host
}

// sweep forgets the hosts that are owed no pause.
func (p *pacer) sweep() {
	now := time.Now()
	for name, host := range p.hosts {
		owed := host.gap
		if host.strain > 0 {
			owed = hostMemory
		}
		if host.users == 0 && now.Sub(host.last) > owed {
			delete(p.hosts, name)
		}
	}
	p.nextSweep = max(sweepAt, 2*len(p.hosts))
}

func (p *pacer) pause(ctx context.Context, name string, host *hostPace, keep pace) error {
	for {
		p.mu.Lock()
		now := time.Now()
		closed := host.notBefore.Sub(now)
		if keep.insist && closed > longestRetryAfter {
			closed = 0
		}
		wait := max(closed, host.last.Add(max(keep.gap, host.strain)).Sub(now))
		if wait <= 0 {
			host.last, host.gap = now, keep.gap
		}
		p.mu.Unlock()
		switch {
		case wait <= 0:
			return nil
		case closed > longestRetryAfter:
			return &page.Blocked{Cause: page.RateLimit, Detail: fmt.Sprintf("%s answered HTTP 429 and asked for a pause; %s of it are left", name, closed.Round(time.Second))}
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// observe adjusts the host's pace to a reply. latency is zero when it is not known.
func (s *slot) observe(status int, header http.Header, latency time.Duration) {
	host := s.host
	s.pacer.mu.Lock()
	defer s.pacer.mu.Unlock()
	switch {
	case status == http.StatusTooManyRequests:
		host.strain = min(max(2*host.strain, host.gap+leastStrain), mostStrain)
		if until := time.Now().Add(min(RetryAfter(header), longestClosure)); until.After(host.notBefore) {
			host.notBefore = until
		}
	case host.usual > 0 && latency > max(time.Second, 3*host.usual):
		host.strain = min(max(host.strain, latency), mostStrain)
	case host.strain < leastStrain/10:
		host.strain = 0
	default:
		host.strain -= host.strain / 5
	}
	if host.usual == 0 {
		host.usual = latency
	} else if latency > 0 {
		host.usual += (latency - host.usual) / 8
	}
}

func (s *slot) release() {
	host := s.host
	s.pacer.mu.Lock()
	// One at a time, the pause counts from the end of a page. Side by side, it can only space their starts.
	if s.paced && s.pacer.perHost == 1 {
		host.last = time.Now()
	}
	var pause time.Duration
	if s.paced {
		pause = max(host.gap, host.strain, time.Until(host.notBefore))
	}
	host.users--
	s.pacer.mu.Unlock()
	if s.releaseShared != nil {
		s.releaseShared(pause)
	}
	<-host.slots
}

// RetryAfter is the pause that a reply asks for, or zero.
func RetryAfter(header http.Header) time.Duration {
	value := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	at, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	// The server's own clock says how far off its date is.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(at.Sub(now), 0)
}
