package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"runtime"
	"strings"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
)

// replayAlone times the way from a page's bytes to its records, on one core, with the recipe that endToEnd learned.
func (b *bench) replayAlone() error {
	program, err := b.learned()
	if err != nil {
		return err
	}
	fields, profile := program.Recipe.Schema().Fields, &recipe.Profile{}
	var checker verify.Checker
	header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
	readWithReweave := func(body []byte) (int, error) {
		doc, err := tree.ParseFolded(&page.Page{FinalURL: "https://shop.example/", Header: header, Body: body}, program.Cues())
		if err != nil {
			return 0, err
		}
		reading := program.Run(doc)
		if len(checker.Check(reading, profile, nil).Doubts) == 0 {
			verify.Remember(reading, profile, &recipe.History{})
		}
		records, _, _ := reading.Records(fields, false)
		return len(records), nil
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	pages := make([][]byte, min(b.count, max(200, len(b.frames))))
	for number := range pages {
		pages[number] = b.page(number)
	}
	var costs [2][]cost
	for range b.rounds {
		for tool, read := range []func([]byte) (int, error){readWithReweave, readWithGoquery} {
			runtime.GC()
			start := ownCPU()
			for number := range b.count {
				if records, err := read(pages[number%len(pages)]); err != nil {
					return fmt.Errorf("page %d: %w", number, err)
				} else if records != b.rows {
					return fmt.Errorf("page %d gave %d records", number, records)
				}
			}
			costs[tool] = append(costs[tool], cost{cpu: ownCPU() - start})
		}
	}
	own, peer := b.millisecondsEach(median(costs[0]).cpu), b.millisecondsEach(median(costs[1]).cpu)
	fmt.Printf("\nReplay alone, on one core\n  reweave  %6.3f ms of CPU a page\n  goquery  %6.3f ms of CPU a page\n  %.2f times goquery's rate\n", own, peer, peer/own)
	return nil
}

// export returns the first recipe of a database.
func (b *bench) export(database string) ([]byte, error) {
	list, err := exec.Command(b.reweave, "recipes", "list", "--db", database).Output()
	if err != nil {
		return nil, fmt.Errorf("list the recipes: %w", err)
	}
	_, rows, _ := strings.Cut(string(list), "\n")
	id, _, _ := strings.Cut(rows, " ")
	file, err := exec.Command(b.reweave, "recipes", "export", id, "--db", database).Output()
	if err != nil {
		return nil, fmt.Errorf("export recipe %q: %w", id, err)
	}
	return file, nil
}

func (b *bench) learned() (*replay.Program, error) {
	file, err := b.export(b.database(0))
	if err != nil {
		return nil, err
	}
	learned, err := recipe.Parse(file)
	if err != nil {
		return nil, err
	}
	return replay.Compile(learned)
}
