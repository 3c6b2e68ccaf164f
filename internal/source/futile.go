package source

import (
	"strings"
	"sync"
	"time"

	"github.com/reweave/reweave/internal/web"
)

// Futile remembers the sites on which a browser has shown no more than plain HTTP, so that a thousand pages that
// lack a field are not all rendered. A nil one remembers nothing.
type Futile struct {
	mu    sync.Mutex
	since time.Time
	// misses counts the renders in a row that were of no use, by folder.
	misses map[string]int
}

const (
	futileAfter  = 2
	futileMemory = time.Hour
)

func folderOf(address string) string {
	address, _, _ = strings.Cut(web.Redact(address), "?")
	if slash := strings.LastIndexByte(strings.TrimSuffix(address, "/"), '/'); strings.Count(address[:slash+1], "/") > 3 {
		return address[:slash]
	}
	return address // pages at the top of a site have little in common
}

func (f *Futile) isFutile(address string) bool {
	if f == nil {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return time.Since(f.since) < futileMemory && f.misses[folderOf(address)] >= futileAfter
}

func (f *Futile) count(address string, helped bool) {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.since) >= futileMemory {
		f.since, f.misses = time.Now(), map[string]int{}
	}
	if f.misses[folderOf(address)]++; helped {
		delete(f.misses, folderOf(address))
	}
}
