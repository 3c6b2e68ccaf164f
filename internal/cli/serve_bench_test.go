package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/browser/browsertest"
)

// listingSite has a listing of 50 rows amid 200 links at every path, and a server that has learned it.
func listingSite(b *testing.B) (s *served, site string, request func(n int) string) {
	var page strings.Builder
	page.WriteString("<!doctype html><title>Notices</title><nav>")
	for n := range 200 {
		fmt.Fprintf(&page, `<li class="menu-item"><a href="/topics/%d">Topic %[1]d</a></li>`, n)
	}
	page.WriteString("</nav><h1>Notices</h1><table><tr><th>Employer<th>Town<th>Workers")
	for _, n := range browsertest.Notices(0, 50) {
		fmt.Fprintf(&page, "<tr><td>%s<td>%s<td>%d", n.Employer, n.Town, n.Workers)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page.String()+"</table>") }))
	b.Cleanup(server.Close)
	s = startServe(b, "REWEAVE_ALLOW_HOSTS="+server.Listener.Addr().String(), "REWEAVE_PER_HOST=64")
	request = func(n int) string {
		return fmt.Sprintf(`{"url": "%s/notices/%d", "fields": ["employer", "town", "workers:int"]}`, server.URL, n)
	}
	if _, reply := s.ask("POST", "/v1/extract", request(0)); !isValidated(reply) {
		b.Fatalf("%s", reply)
	}
	return s, server.URL, request
}

func isValidated(reply []byte) bool { return strings.Contains(string(reply), `"status":"validated"`) }

func milliseconds(times []time.Duration, quantile float64) float64 {
	slices.Sort(times)
	return times[int(quantile*float64(len(times)-1))].Seconds() * 1000
}

func (s *served) metric(name string) float64 {
	_, reply := s.ask("GET", "/metrics", "")
	value, _ := strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindSubmatch(reply)[1]), 64)
	return value
}

// BenchmarkServeLatency has one client fetch a page by itself, through REST and through MCP, by turns.
func BenchmarkServeLatency(b *testing.B) {
	s, site, request := listingSite(b)
	var bare, rest, tool []time.Duration
	timed := func(times *[]time.Duration, method, address, body string) {
		start := time.Now()
		r, _ := http.NewRequest(method, address, strings.NewReader(body))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := s.RoundTrip(r)
		if err != nil {
			b.Fatal(err)
		}
		defer response.Body.Close()
		reply, _ := io.ReadAll(response.Body)
		if *times = append(*times, time.Since(start)); body != "" && !isValidated(reply) {
			b.Fatalf("%s", reply)
		}
	}
	for n := 0; b.Loop(); n++ {
		timed(&bare, "GET", site+"/notices/1", "")
		timed(&rest, "POST", s.url+"/v1/extract", request(n))
		timed(&tool, "POST", s.url+"/mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "extract", "arguments": `+request(n)+`}}`)
	}
	b.ReportMetric(milliseconds(bare, 0.5), "fetch-ms")
	b.ReportMetric(milliseconds(rest, 0.5)-milliseconds(bare, 0.5), "rest-added-ms")
	b.ReportMetric(milliseconds(tool, 0.5)-milliseconds(bare, 0.5), "mcp-added-ms")
}

// BenchmarkServeLoad has its clients ask without a pause for a minute, each time for a URL that is new.
func BenchmarkServeLoad(b *testing.B) {
	for _, clients := range []int{200, 1000} {
		b.Run(strconv.Itoa(clients), func(b *testing.B) {
			const samples, pause = 6, 10 * time.Second
			s, _, request := listingSite(b)
			var mu sync.Mutex
			var times []time.Duration
			var all sync.WaitGroup
			statuses, end := map[int]int{}, time.Now().Add(samples*pause)
			for client := range clients {
				all.Go(func() {
					for n := client; time.Now().Before(end); n += clients {
						start := time.Now()
						status, reply := s.ask("POST", "/v1/extract", request(n))
						mu.Lock()
						if statuses[status]++; isValidated(reply) {
							times = append(times, time.Since(start))
						} else if status != http.StatusServiceUnavailable && status != http.StatusTooManyRequests {
							b.Errorf("status %d: %s", status, reply)
						}
						mu.Unlock()
						if status != http.StatusOK {
							time.Sleep(time.Second)
						}
					}
				})
			}
			var memory []int
			for range samples {
				time.Sleep(pause)
				memory = append(memory, int(s.metric("process_resident_memory_bytes")/1e6))
			}
			all.Wait()
			b.Logf("replies by status: %v; resident MB every %s: %v", statuses, pause, memory)
			b.ReportMetric(float64(len(times))/(samples*pause).Seconds(), "pages/s")
			b.ReportMetric(milliseconds(times, 0.5), "median-ms")
			b.ReportMetric(milliseconds(times, 0.99), "p99-ms")
			b.ReportMetric(1000*s.metric("process_cpu_seconds_total")/float64(len(times)), "cpu-ms/page")
		})
	}
}
