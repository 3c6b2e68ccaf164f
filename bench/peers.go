package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"github.com/gocolly/colly/v2"
)

// These commands make this program a Colly scraper, so that its CPU time and memory are those of a process.
const collyWorkers, collyAsync = "colly-workers", "colly-async"

// The peers are told the selectors, compiled ahead, and verify nothing.
var (
	wares = cascadia.MustCompile(".ware")
	name  = goquery.Single(".ware-name")
	maker = goquery.Single(".ware-maker")
	price = goquery.Single(".ware-price")
	stock = goquery.Single(".ware-stock")
	link  = goquery.Single(".ware-link")
)

// productIn leaves a number that does not parse at zero, which the check of the output catches.
func productIn(ware *goquery.Selection) product {
	p := product{Name: ware.FindMatcher(name).Text(), Maker: ware.FindMatcher(maker).Text(), Link: ware.FindMatcher(link).AttrOr("href", "")}
	p.Price, _ = strconv.ParseFloat(strings.TrimPrefix(ware.FindMatcher(price).Text(), "$"), 64)
	p.Stock, _ = strconv.ParseInt(ware.FindMatcher(stock).Text(), 10, 64)
	return p
}

func readWithGoquery(page []byte) (records int, err error) {
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(page))
	if err != nil {
		return 0, err
	}
	return len(goquery.Map(doc.FindMatcher(wares), func(_ int, ware *goquery.Selection) product { return productIn(ware) })), nil
}

// scrapeWithColly prints the records of the listed pages as JSON lines, two pages at a time. With a recipe's
// file they are of its template, and else products.
func scrapeWithColly(mode, list string, recipe ...string) error {
	text, err := os.ReadFile(list)
	if err != nil {
		return err
	}
	var printing sync.Mutex
	out := bufio.NewWriter(os.Stdout)
	encoder := json.NewEncoder(out)
	collector := colly.NewCollector()
	rows, read := ".ware", func(e *colly.HTMLElement) any { return productIn(e.DOM) }
	if len(recipe) > 0 {
		if rows, read, err = likeRecipe(recipe[0]); err != nil {
			return err
		}
	}
	collector.OnHTML(rows, func(e *colly.HTMLElement) {
		p := read(e)
		printing.Lock()
		defer printing.Unlock()
		_ = encoder.Encode(p) // Flush reports it
	})
	addresses := strings.Fields(string(text))
	visit := visitInTurn
	if mode == collyAsync {
		visit = visitAtOnce
	}
	return errors.Join(visit(collector, addresses), out.Flush())
}

// visitAtOnce is Colly's own way to fetch in parallel.
func visitAtOnce(collector *colly.Collector, addresses []string) error {
	collector.Async = true
	err := collector.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: 2})
	for _, address := range addresses {
		err = errors.Join(err, collector.Visit(address))
	}
	collector.Wait()
	return err
}

// visitInTurn takes the least memory, since no request waits in a goroutine of its own.
func visitInTurn(collector *colly.Collector, addresses []string) error {
	var failures [2]error
	var workers sync.WaitGroup
	for worker := range failures {
		workers.Go(func() {
			for i := worker; i < len(addresses) && failures[worker] == nil; i += len(failures) {
				failures[worker] = collector.Visit(addresses[i])
			}
		})
	}
	workers.Wait()
	return errors.Join(failures[:]...)
}
