// Command bench runs reweave beside Colly and goquery, on the same pages and fields, and prints ratios of CPU time.
// It is a module of its own so that the peers stay out of reweave's go.mod.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) >= 3 && (os.Args[1] == collyWorkers || os.Args[1] == collyAsync) {
		if err := scrapeWithColly(os.Args[1], os.Args[2], os.Args[3:]...); err != nil {
			log.Fatal(err)
		}
		return
	}
	var b bench
	folder := flag.String("pages", "", "a `folder` of .html files, at any depth (default: generated pages)")
	templates := flag.String("templates", "", "a `folder` with a folder for each real template: its pages, and their fields and records in case.json")
	flag.StringVar(&b.reweave, "reweave", "", "the reweave `program` (default: built from this checkout)")
	flag.IntVar(&b.count, "n", 4000, "pages in each run")
	flag.IntVar(&b.rows, "rows", 1, "records on each page")
	flag.IntVar(&b.rounds, "rounds", 3, "runs of each tool, in turn; the median counts")
	flag.Parse()
	if min(b.count, b.rows, b.rounds) < 1 {
		log.Fatal("-n, -rows and -rounds are at least 1")
	}
	if err := b.run(*folder, *templates); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	site
	reweave, self string
	count, rounds int
	scratch       string
}

func (b *bench) run(folder, templates string) (err error) {
	if b.self, err = os.Executable(); err != nil {
		return err
	}
	if b.frames, err = framesOf(folder); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "reweave-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.reweave == "" {
		b.reweave = filepath.Join(b.scratch, "reweave")
		build := exec.Command("go", "build", "-C", "..", "-o", b.reweave, "./cmd/reweave")
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build reweave (run this from its bench folder): %w\n%s", err, out)
		}
	}
	if templates != "" {
		return b.compareTemplates(templates)
	}
	fmt.Printf("%d pages in %d frames of %d kB on average; records a page: %d\n", b.count, len(b.frames), b.meanSize()/1000, b.rows)
	if err := b.endToEnd(); err != nil {
		return err
	}
	return b.replayAlone()
}
