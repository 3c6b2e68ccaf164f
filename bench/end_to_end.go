package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// cost is what one run took.
type cost struct {
	// serving is the CPU time of the server, which shares the machine.
	cpu, serving, wall time.Duration
	memory
}

func median(costs []cost) cost {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.cpu, b.cpu) })
	return costs[len(costs)/2]
}

func (b *bench) millisecondsEach(total time.Duration) float64 {
	return total.Seconds() * 1000 / float64(b.count)
}

// endToEnd times whole processes over loopback. Each of reweave's runs starts with an empty database, and learns.
func (b *bench) endToEnd() error {
	server := httptest.NewServer(&b.site)
	defer server.Close()
	list := filepath.Join(b.scratch, "addresses.txt")
	if err := writeAddresses(list, server.URL, 0, b.count); err != nil {
		return err
	}
	tools := []string{"reweave", collyWorkers, collyAsync}
	costs := map[string][]cost{}
	for round := range b.rounds {
		for _, tool := range tools {
			scraper := exec.Command(b.self, tool, list)
			if tool == "reweave" {
				scraper = b.extract(list, round)
			}
			took, err := b.time(scraper)
			if err == nil {
				err = b.check()
			}
			if err != nil {
				return fmt.Errorf("%s: %w", tool, err)
			}
			costs[tool] = append(costs[tool], took)
		}
	}
	fmt.Println("\nEnd to end, over loopback")
	for _, tool := range tools {
		c := median(costs[tool])
		fmt.Printf("  %-13s %6.3f ms of CPU a page  %3.0f MiB (%.0f its own)  %5.0f pages a second  %.2f cores busy, and %.2f serving\n", tool,
			b.millisecondsEach(c.cpu), c.resident, c.own, float64(b.count)/c.wall.Seconds(), c.cpu.Seconds()/c.wall.Seconds(), c.serving.Seconds()/c.wall.Seconds())
	}
	for _, tool := range tools[1:] {
		own, peer := median(costs["reweave"]), median(costs[tool])
		fmt.Printf("  %.2f times the pages per CPU second of %s, in %.2f times its memory (%.2f)\n",
			peer.cpu.Seconds()/own.cpu.Seconds(), tool, own.resident/peer.resident, own.own/peer.own)
	}
	return nil
}

func writeAddresses(path, server string, first, count int) error {
	var addresses []byte
	for number := range count {
		addresses = fmt.Appendf(addresses, "%s/page/%d\n", server, first+number)
	}
	return os.WriteFile(path, addresses, 0o600)
}

func (b *bench) reweaveOn(list, database string, flags ...string) *exec.Cmd {
	// With --no-render, no saved page gets to ask its own hosts for anything.
	return exec.Command(b.reweave, append([]string{"extract", "--input", list, "--delay", "0", "--db", database, "--no-render", "--quiet"}, flags...)...)
}

func (b *bench) output() string { return filepath.Join(b.scratch, "records.jsonl") }

func (b *bench) database(round int) string {
	return filepath.Join(b.scratch, strconv.Itoa(round)+".db")
}

func (b *bench) extract(list string, round int) *exec.Cmd {
	shape, example := "--many", b.products(0)[0]
	if b.rows == 1 {
		shape = "--one"
	}
	return b.reweaveOn(list, b.database(round), shape,
		"-f", "name="+example.Name, "-f", "maker="+example.Maker, "-f", fmt.Sprintf("price:float=%.2f", example.Price),
		"-f", fmt.Sprint("stock:int=", example.Stock), "-f", "link:url="+example.Link)
}

func (b *bench) time(scraper *exec.Cmd) (cost, error) {
	out, err := os.Create(b.output())
	if err != nil {
		return cost{}, err
	}
	defer out.Close()
	var talk bytes.Buffer
	scraper.Stdout, scraper.Stderr = out, &talk
	start, served := time.Now(), ownCPU()
	if err := scraper.Start(); err != nil {
		return cost{}, err
	}
	peak := watchMemory(scraper.Process.Pid)
	if err := scraper.Wait(); err != nil {
		return cost{}, fmt.Errorf("%w\n%.2000s", err, &talk)
	}
	return cost{wall: time.Since(start), serving: ownCPU() - served, cpu: scraper.ProcessState.UserTime() + scraper.ProcessState.SystemTime(), memory: <-peak}, nil
}

// check fails unless the last scraper printed every record right.
func (b *bench) check() error {
	lines, err := os.ReadFile(b.output())
	if err != nil {
		return err
	}
	printed := map[product]bool{}
	for line := range bytes.Lines(lines) {
		var p product
		if err := json.Unmarshal(line, &p); err != nil {
			return err
		}
		printed[p] = true
	}
	for number := range b.count {
		for _, p := range b.products(number) {
			if !printed[p] {
				return fmt.Errorf("page %d: %+v is missing", number, p)
			}
		}
	}
	if len(printed) != b.count*b.rows {
		return fmt.Errorf("%d records, where the pages have %d", len(printed), b.count*b.rows)
	}
	return nil
}
