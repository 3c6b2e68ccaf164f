package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// progress keeps a bar on a terminal's last line. Anywhere else it only counts.
type progress struct {
	// out takes the bar away before it writes to screen.
	out, screen io.Writer
	started     time.Time
	// total is how many pages there are, and done how many have had their step.
	total, done int
	// before is how many were done when the clock started.
	before int

	mu      sync.Mutex
	drawn   bool
	stopped bool
	ticker  *time.Timer
}

const redrawEvery = 250 * time.Millisecond

func startProgress(out io.Writer, total int, visible bool) *progress {
	p := &progress{screen: out, total: total, started: time.Now()}
	p.out = aboveBar{p}
	if visible {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ticker = time.AfterFunc(2*redrawEvery, p.draw) // a quick run shows no bar at all
	}
	return p
}

// step counts a page, and lets tell print about it.
func (p *progress) step(tell func()) {
	p.mu.Lock()
	p.done++
	p.mu.Unlock()
	tell()
}

// moveTo sets the counts, for work whose total grows or that was begun earlier.
func (p *progress) moveTo(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done == 0 {
		p.before, p.started = done, time.Now()
	}
	p.done, p.total = done, total
}

type aboveBar struct{ bar *progress }

func (w aboveBar) Write(text []byte) (n int, err error) {
	err = w.bar.aside(func() error { n, err = w.bar.screen.Write(text); return err })
	return n, err
}

// aside takes the bar away while write prints.
func (p *progress) aside(write func() error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		p.erase()
		defer p.show()
	}
	return write()
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.stopped = true
}

func (p *progress) erase() {
	if p.drawn {
		_, _ = io.WriteString(p.screen, "\r\x1b[K")
		p.drawn = false
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	p.show()
	p.ticker.Reset(redrawEvery)
}

func (p *progress) show() {
	line := []rune(p.line(time.Since(p.started)))
	if width := widthOf(p.screen); width > 0 {
		line = line[:min(len(line), width-1)] // a line that wraps cannot be erased
	}
	_, _ = io.WriteString(p.screen, "\r\x1b[K"+string(line))
	p.drawn = true
}

func (p *progress) line(elapsed time.Duration) string {
	if p.total <= 1 || p.done <= p.before {
		return fmt.Sprintf("working… %s", elapsed.Round(time.Second))
	}
	rate := float64(p.done-p.before) / elapsed.Seconds()
	if p.done >= p.total {
		return fmt.Sprintf("%d pages, %.1f/s", p.done, rate)
	}
	const barWidth = 24
	filled := barWidth * p.done / p.total
	left := time.Duration(float64(p.total-p.done) / rate * float64(time.Second))
	return fmt.Sprintf("%s%s %d/%d pages, %.1f/s, %s left",
		strings.Repeat("█", filled), strings.Repeat("░", barWidth-filled), p.done, p.total, rate, left.Round(time.Second))
}
