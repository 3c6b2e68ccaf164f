package check

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"sync"

	"github.com/reweave/reweave/internal/web"
)

// EntryError says which entry of a batch holds no URL to check.
type EntryError struct {
	Index int // from 0
	Err   error
}

func (e *EntryError) Error() string { return fmt.Sprintf("index %d: %v", e.Index, e.Err) }

func (e *EntryError) Unwrap() error { return e.Err }

// job is one URL, with each position that it has in the batch.
type job struct {
	url     *url.URL
	indexes []int
}

// CheckAll yields an *EntryError for each bad entry, then the reports as they finish, keeping none.
// A host's URLs are checked in order and one at a time, and so many hosts at once. The context's error ends it.
func (c *Checker) CheckAll(ctx context.Context, entries []string, hostsAtOnce int) iter.Seq2[*Report, error] {
	return func(yield func(*Report, error) bool) {
		queues, bad := queueByHost(entries)
		for _, err := range bad {
			if !yield(nil, err) {
				return
			}
		}

		work, stop := context.WithCancel(ctx)
		reports := make(chan *Report, hostsAtOnce)
		var workers sync.WaitGroup
		for range min(hostsAtOnce, len(queues)) {
			workers.Go(func() { c.work(work, queues, reports) })
		}
		go func() {
			workers.Wait()
			close(reports)
		}()
		defer workers.Wait()
		defer stop()
		for report := range reports {
			if !yield(report, nil) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(nil, ctx.Err())
		}
	}
}

func queueByHost(entries []string) (queues chan []*job, bad []error) {
	var hosts []string
	byHost, byURL := map[string][]*job{}, map[string]*job{}
	for i, entry := range entries {
		u, err := ParseEntry(entry)
		if err != nil {
			bad = append(bad, &EntryError{i, err})
			continue
		}
		address, host := u.String(), web.HostName(u)
		if byURL[address] == nil {
			if byHost[host] == nil {
				hosts = append(hosts, host)
			}
			byURL[address] = &job{url: u}
			byHost[host] = append(byHost[host], byURL[address])
		}
		byURL[address].indexes = append(byURL[address].indexes, i)
	}
	queues = make(chan []*job, len(hosts))
	for _, host := range hosts {
		queues <- byHost[host]
	}
	close(queues)
	return queues, bad
}

func (c *Checker) work(ctx context.Context, queues <-chan []*job, reports chan<- *Report) {
	for queue := range queues {
		for _, job := range queue {
			report, err := c.Check(ctx, job.url)
			if err != nil {
				return
			}
			for _, index := range job.indexes {
				indexed := *report
				indexed.Index = &index
				select {
				case reports <- &indexed:
				case <-ctx.Done():
					return
				}
			}
		}
	}
}
