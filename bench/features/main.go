// Command features times each of reweave's features, through each interface, on an input and on one ten times its size.
// A growth well above ten marks work that grows faster than its input.
package main

import (
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"time"
)

func main() {
	log.SetFlags(0)
	program := flag.String("reweave", "reweave", "the reweave `program`")
	rows := flag.Int("rows", 10_000, "rows in the smaller input")
	only := flag.String("only", "", "time only the features that match this `regexp`")
	flag.Parse()
	wanted, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-36s %8s %10s %10s %7s %9s\n", "CPU time", "size", "small", "tenfold", "growth", "peak MiB")
	failed := false
	for _, f := range features() {
		if !wanted.MatchString(f.name) {
			continue
		}
		size := max(1, *rows/f.weight)
		small, err := f.time(*program, size)
		var large cost
		if err == nil {
			large, err = f.time(*program, 10*size)
		}
		if err != nil {
			failed = true
			fmt.Printf("%-36s %.400v\n", f.name, err)
			continue
		}
		fmt.Printf("%-36s %8d %7d ms %7d ms %7.1f %9d\n", f.name, size, small.cpu.Milliseconds(), large.cpu.Milliseconds(),
			large.cpu.Seconds()/small.cpu.Seconds(), large.peakBytes>>20)
	}
	if failed {
		os.Exit(1)
	}
}

type feature struct {
	name string
	// weight is how many rows of a table one of its rows or pages stands for.
	weight int
	// run works in a trial of its own, and leaves there the cost of its last step.
	run func(t *trial)
}

type cost struct {
	cpu       time.Duration
	peakBytes int64
}

func (f feature) time(program string, size int) (cost, error) {
	folder, err := os.MkdirTemp("", "reweave-features")
	if err != nil {
		return cost{}, err
	}
	defer os.RemoveAll(folder)
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	t := &trial{program: program, folder: folder, server: server, size: size}
	f.run(t)
	return t.last, t.err
}
