package dashboard_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/reweave/reweave"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of every page: wide and narrow, light and dark")

// TestTour opens every page, empty and full, and finds none wider than the window.
func TestTour(t *testing.T) {
	b := newTab(t)
	for _, stop := range []option{{"targets", "/"}, {"reviews", "/reviews"}, {"recipes", "/recipes"}, {"teach", "/teach"}, {"error", "/targets/none"}, {"login", "/login"}} {
		b.open(stop.path)
		b.look("empty-" + stop.name)
	}

	b.fill()
	review := must(b.engine.Reviews(t.Context()))[0]
	var recordID string
	for r, err := range b.engine.Records(t.Context(), "northfield-layoffs", reweave.Query{Limit: 1}) {
		recordID = must(r, err).ID
	}
	recipe := must(b.engine.Status(t.Context(), "northfield-layoffs")).LastRun.Recipe.ID
	for _, stop := range []option{
		{"targets", "/"}, {"records", "/targets/northfield-layoffs"}, {"changes", "/targets/northfield-layoffs/changes"},
		{"runs", "/targets/northfield-layoffs/runs"}, {"record", "/targets/northfield-layoffs/records/" + recordID},
		{"blocked", "/targets/westmoor-closures"}, {"waiting", "/targets/new-source"},
		{"reviews", "/reviews"}, {"review", "/reviews/" + review.ID},
		{"recipes", "/recipes"}, {"recipe", "/recipes/" + recipe}, {"version", "/recipes/" + recipe + "/2"},
	} {
		b.open(stop.path)
		b.look(stop.name)
	}

	b.open("/reviews/" + review.ID)
	b.click(`find("button", "Correct it")`)
	b.until(idle + ` && find("#picks")`)
	b.look("correct")
	b.publish(noticesURL, "table", notices(30, 18))
	b.teach(noticesURL)
	b.look("found")
	for column := 1; column <= 4; column++ {
		b.click(fmt.Sprintf(`inCopy("tbody td:nth-child(%d)")`, column))
		b.until(fmt.Sprintf(`find("#name-%d")`, column-1))
	}
	b.hover(`find("#preview tr:nth-child(3) td:nth-child(3)")`)
	b.look("lesson")
}

type option struct{ name, path string }

// fill makes targets with three weeks of history, and one in each sort of trouble.
func (f *fixture) fill() {
	const day = 24 * time.Hour
	for i, id := range []string{"northfield-layoffs", "lakeshore-layoffs", "harbor-county-notices", "eastport-filings", "westmoor-closures", "redvale-notices"} {
		address := fmt.Sprintf("https://%s.example/notices", []string{"labor.northfield", "jobs.lakeshore", "harborcounty", "data.eastport", "westmoor", "redvale"}[i])
		t := f.watch(id, address)
		for step := range 7 {
			list, layout := notices(i+step/4, 6+i*3+step*(1+i%3)-step/5*i), "table"
			list[len(list)-2].Workers += 15 * (step / 3)
			if i == 0 && step >= 5 {
				layout = "cards"
			}
			if step == 6 && id == "eastport-filings" {
				list, layout = notices(50, 9), "unclear"
			}
			if f.publish(address, layout, list); step == 6 && id == "westmoor-closures" {
				f.sites.pages.Delete(address)
			}
			ago := time.Duration(6-step)*3*day + time.Duration(1+i*i*2)*time.Minute
			f.pollAt(t, ago)
		}
	}
	f.watch("new-source", "https://new.example/notices")
}

func (b *tab) look(name string) {
	b.Helper()
	for _, size := range []struct {
		name          string
		width, height int64
	}{{"narrow", 375, 760}, {"wide", 1360, 860}} {
		b.do(chromedp.EmulateViewport(size.width, size.height))
		if width := must(evaluate[int64](b, "document.documentElement.scrollWidth")); width > size.width {
			b.Errorf("%s is %d pixels wide in a window of %d", name, width, size.width)
		}
		for _, scheme := range []string{"dark", "light"} {
			if *screenshots == "" {
				break
			}
			must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
			}))
			picture := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
			if err := os.WriteFile(filepath.Join(*screenshots, name+"-"+size.name+"-"+scheme+".png"), picture, 0o644); err != nil {
				b.Fatal(err)
			}
		}
	}
}
