package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

func TestTeachByClickingAndReviewARepair(t *testing.T) {
	b := newTab(t)
	first := notices(0, 8)
	b.publish(noticesURL, "table", first)
	b.teach("labor.northfield.example/notices")
	b.until(`texts("#preview th") == "employer|town|workers|filed|kind"`)

	b.until(`window.neverReloaded = true`)

	// The values are from three rows, as a person's clicks are.
	b.click(fmt.Sprintf(`inCopy("td", %q)`, first[0].Employer))
	b.until(`texts("#preview th") == "employer"`)
	b.click(`inCopy("tbody tr:nth-child(3) td:nth-child(3)")`)
	b.until(`texts("#preview th") == "employer|workers"`)
	b.click(`inCopy("tbody tr:nth-child(2) td:nth-child(2)")`)
	b.until(`texts("#preview th") == "employer|workers|town"`)
	b.replace(`find("#name-1")`, "jobs\t")
	b.until(`texts("#preview th") == "employer|jobs|town" && window.neverReloaded`)

	b.hover(fmt.Sprintf(`find("#preview td", %q)`, first[4].Employer))
	b.until(fmt.Sprintf(`inCopy("[data-pointed]").textContent == %q`, first[4].Employer))

	b.replace(`find("#save [name=label]")`, "layoffs\r")
	b.until(`location.pathname == "/targets/layoffs" && document.querySelectorAll(".records tbody tr").length == 8`)
	b.hasRecords("layoffs", first)

	second := notices(20, 9)
	b.publish(noticesURL, "unclear", second)
	b.click(`find("button", "Run now")`)
	b.click(`find(".notice a", "Review")`)
	b.until(idle + ` && texts(".copy .pill") == "Before|Now"`)
	b.hasRecords("layoffs", first)
	b.hover(fmt.Sprintf(`find(".records td", %q)`, second[6].Employer))
	b.until(fmt.Sprintf(`inCopy("h3[data-pointed]").textContent == %q`, second[6].Employer))

	b.click(`find("button", "Yes, accept")`)
	b.until(`find("h2", "Nothing waits for you")`)
	b.open("/targets/layoffs")
	b.until(`find(".pill", "Healthy")`)
	b.hasRecords("layoffs", second)
}

func (f *fixture) hasRecords(target string, want []notice) {
	f.Helper()
	var got, wanted []string
	for r, err := range f.engine.Records(f.Context(), target, reweave.Query{}) {
		values := must(r, err).Record
		got = append(got, fmt.Sprint(values.Get("employer"), values.Get("jobs"), values.Get("town")))
	}
	for _, n := range want {
		wanted = append(wanted, fmt.Sprint(n.Employer, n.Workers, n.Town))
	}
	if g, w := strings.Join(got, "\n"), strings.Join(wanted, "\n"); g != w {
		f.Fatalf("records:\n%s\nwant:\n%s", g, w)
	}
}

func TestTeachByKeyboard(t *testing.T) {
	b := newTab(t)
	list := notices(0, 6)
	b.publish(noticesURL, "cards", list)
	b.teach(noticesURL)
	tabTo := func(element string) {
		t.Helper()
		for range 40 {
			if b.press(kb.Tab); must(evaluate[bool](b, "document.activeElement == "+element)) {
				return
			}
		}
		t.Fatalf("Tab never reaches %s", element)
	}
	tabTo(`find("iframe")`)
	b.press(kb.ArrowDown + kb.Enter + kb.ArrowDown + kb.Enter)
	b.until(idle + ` && document.querySelectorAll("#preview th").length == 2`)
	tabTo(`find("#preview .scroll")`)
	b.press(kb.ArrowDown + kb.ArrowDown + kb.ArrowRight)
	b.until(fmt.Sprintf(`inCopy("[data-pointed]").textContent == %q`, list[1].Town))
	tabTo(`find("#save button")`)
	b.press(kb.Enter)
	b.until(`find(".pill", "Healthy") && document.querySelectorAll(".records tbody tr").length == 6`)
}

func TestAScrapedPageRunsNothingAndLoadsNothing(t *testing.T) {
	b := newTab(t)
	var requests atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer other.Close()
	const markup = `&lt;img src=OTHER/text onerror=top.ran=1&gt;`
	b.sites.pages.Store(noticesURL, strings.ReplaceAll(`<title>`+markup+`</title>
		<meta http-equiv="refresh" content="0;url=OTHER/refresh"><link rel="stylesheet" href="OTHER/sheet"><base href="OTHER/">
		<style>@import "OTHER/import"; @font-face { font-family: f; src: url(OTHER/font) } td { font-family: f; background: url(OTHER/background) }</style>
		<body onload="top.ran=1"><script>top.ran=1</script><script src="OTHER/script"></script>
		<img src="OTHER/image" srcset="OTHER/set 2x" onerror="top.ran=1"><iframe src="OTHER/frame"></iframe><video poster="OTHER/poster"></video>
		<svg><image href="OTHER/drawing"/></svg><form action="OTHER/form"><button>Send</button></form>
		<table><tr><th>`+markup+`<th>Town
		<tr><td style="cursor: url(OTHER/cursor), auto"><a href="OTHER/link" ping="OTHER/ping" onclick="top.ran=1">Alder `+markup+`</a><td>Ashby
		<tr><td>Birch<td>Carver<tr><td>Cedar<td>Denton</table>`, "OTHER", other.URL))
	b.teach(noticesURL)
	b.click(`inCopy("a", "Alder")`)
	b.until(idle + ` && find("#name-0") && find("#preview td", "Alder <img src=")`)
	frame := must(evaluate[string](b, `find("iframe").src`))
	b.click(`find("#save button")`)
	b.until(idle + ` && !window.ran && find("#rows td", "Alder <img src=") && !find("main img")`)
	b.click(`find("#rows a")`)
	b.until(idle + ` && inCopy("td", "Ashby") && !window.ran`)

	// Opened by itself, a copy has no frame to hold it.
	b.do(chromedp.Navigate(must(evaluate[string](b, `find("iframe").src`))))
	b.until(`find("td", "Ashby") && !window.ran`)
	if n := requests.Load(); n != 0 {
		t.Errorf("%d requests left for the other server", n)
	}
	b.get(strings.TrimPrefix(frame, b.server.URL)).has(http.StatusNotFound) // saving has closed the lesson
	if status := must(b.engine.Statuses(t.Context()))[0]; status.Health != record.Healthy {
		t.Errorf("health is %s: %s", status.Health, status.Reason)
	}
}
