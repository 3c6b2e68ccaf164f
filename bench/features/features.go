package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

var (
	names   = []string{"employer", "city", "workers:int", "date:date"}
	example = []string{"employer=Amber Birch Works", "city=Akron", "workers:int=40", "date:date=2026-01-01"}
)

func extract(fields []string, args ...string) []string {
	for _, field := range fields {
		args = append(args, "-f", field)
	}
	return append([]string{"extract"}, args...)
}

func features() []feature { return slices.Concat(extracting(), reading(), watching(), interfaces()) }

func extracting() (all []feature) {
	for _, input := range []struct {
		name   string
		weight int
		make   func(int) []byte
	}{
		{"table.html", 1, table}, {"cards.html", 5, cards}, {"array.json", 1, jsonArray}, {"list.xml", 1, xml},
		{"sheet.csv", 1, csv}, {"table.docx", 5, docx}, {"table.pdf", 20, pdf},
	} {
		add := func(verb string, fields []string, times int) {
			all = append(all, feature{verb + " " + input.name, input.weight, func(t *trial) {
				address := t.put(input.name, input.make(t.size))
				for range times {
					t.command(extract(fields, address)...)
				}
			}})
		}
		add("learn by names", names, 1)
		add("replay", names, 2)
		if strings.HasSuffix(input.name, ".html") || strings.HasSuffix(input.name, ".json") {
			add("learn by example", example, 1)
			add("discover", nil, 1)
		}
	}
	all = append(all, feature{"learn by names sheet.xlsx", 1, func(t *trial) {
		t.command(extract(names, t.put("sheet.csv", csv(t.size)), "-o", "sheet.xlsx")...)
		t.command(extract(names, "sheet.xlsx")...)
	}}, feature{"repair a table that became cards", 5, func(t *trial) {
		t.command(extract(names, t.put("notices.html", table(t.size)))...)
		t.command(extract(names, t.put("notices.html", cards(t.size)))...)
	}})
	for _, output := range []string{"--format=json", "--format=table", "--format=csv", "-oout.xlsx", "-oout.parquet", "--explain"} {
		all = append(all, feature{"replay sheet.csv " + output, 1, func(t *trial) {
			address := t.put("sheet.csv", csv(t.size))
			t.command(extract(names, address)...)
			t.command(extract(names, address, output)...)
		}})
	}
	return all
}

func reading() (all []feature) {
	for _, option := range []string{"--format=markdown", "--format=text", "--format=html", "--format=model", "--main"} {
		all = append(all,
			feature{"read article " + option, 5, func(t *trial) { t.command("read", t.put("a.html", article(t.size)), option) }},
			feature{"read table " + option, 5, func(t *trial) { t.command("read", t.put("t.html", table(t.size)), option) }})
	}
	return append(all, feature{"check", 5, func(t *trial) {
		t.inconclusive = true
		t.command("check", t.put("t.html", table(t.size)))
	}})
}

// pollTwice changes a tenth of the records between two polls.
func pollTwice(t *trial) {
	t.put("targets.yaml", fmt.Appendf(nil, "notices:\n  url: %s\n  fields: [%s]\n", t.put("t.html", table(t.size)), strings.Join(names, ", ")))
	t.command("run", "targets.yaml")
	t.put("t.html", tableFrom(t.size/10, t.size))
	t.command("run", "targets.yaml")
}

func watching() []feature {
	return []feature{
		{"poll with changes", 2, pollTwice},
		{"changes", 2, func(t *trial) { pollTwice(t); t.command("changes", "notices") }},
		{"crawl", 20, func(t *trial) {
			sitemap := []byte(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
			for i := range t.size {
				sitemap = fmt.Appendf(sitemap, "<url><loc>%s</loc></url>", t.put(fmt.Sprint(i, ".html"), tableFrom(5*i, 5)))
			}
			t.command(extract(names, "--sitemap", t.put("sitemap.xml", append(sitemap, "</urlset>"...)))...)
		}},
	}
}

func interfaces() (all []feature) {
	type arguments struct {
		URL    string   `json:"url"`
		Fields []string `json:"fields,omitempty"`
	}
	for _, operation := range []struct {
		name, tool string
		fields     []string
		call       func(context.Context, *reweave.Engine, string) error
	}{
		{"extract", "extract", names, extractInGo},
		{"read", "read", nil, func(ctx context.Context, e *reweave.Engine, address string) error {
			_, err := e.Read(ctx, reweave.At(address), reweave.ReadOptions{})
			return err
		}},
		{"check", "scrape_le_check", nil, func(ctx context.Context, e *reweave.Engine, address string) error {
			_, err := e.Check(ctx, address, reweave.CheckOptions{})
			return err
		}},
	} {
		asked := func(t *trial) arguments { return arguments{t.put("t.html", table(t.size)), operation.fields} }
		all = append(all,
			feature{operation.name + " through REST", 5, func(t *trial) { t.rest(operation.name, asked(t)) }},
			feature{operation.name + " through MCP", 5, func(t *trial) { t.mcp(operation.tool, asked(t)) }},
			feature{operation.name + " through Go", 5, func(t *trial) {
				address := asked(t).URL
				t.library(func(ctx context.Context, e *reweave.Engine) error { return operation.call(ctx, e, address) })
			}})
	}
	return all
}

func extractInGo(ctx context.Context, e *reweave.Engine, address string) error {
	fields, err := reweave.Fields(names...)
	if err != nil {
		return err
	}
	result, err := e.Extract(ctx, reweave.Request{Source: reweave.At(address), Schema: fields})
	if err == nil && result.Status != record.Validated {
		return fmt.Errorf("%s: %s", result.Status, result.Reason)
	}
	return err
}
