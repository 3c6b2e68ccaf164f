package transcribe

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/loop"
	"github.com/reweave/reweave/internal/model"
	"github.com/reweave/reweave/internal/model/modeltest"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// open lays out a document whose sections are its pages. A page's picture is its number. The judge agrees to anything.
func open(t *testing.T, body string, answer func(modeltest.Call) any) (*Reader, loop.Job) {
	s := must(store.Open(t.Context(), filepath.Join(t.TempDir(), "state.db")))
	t.Cleanup(func() { _ = s.Close() })
	service := modeltest.New(t, func(call modeltest.Call) any {
		if call.Name == "verdict" {
			return model.Verdict{Winner: modeltest.FirstCandidate}
		}
		return answer(call)
	})
	doc := must(tree.ParseHTML([]byte(body), nil))
	doc.Kind, doc.Origins = tree.Document, map[*html.Node]tree.Origin{}
	for n := range doc.Root.Descendants() {
		if n.Data == "section" {
			doc.Origins[n] = tree.Origin{Page: len(doc.Origins) + 1}
		}
	}
	job := loop.Job{Page: &page.Page{Status: http.StatusOK, Body: []byte(body)}, Doc: doc}
	job.Model = must(model.New(model.Options{Model: "local", URL: service.URL})).Session(s)
	for _, field := range []string{"employer", "workers:int", "_page"} {
		_ = job.Schema.AddField(field)
	}
	return &Reader{Store: s, Images: func(_ context.Context, _ *page.Page, visit func([]byte) bool) error {
		for number := 1; number <= len(doc.Origins) && visit(fmt.Append(nil, number)); {
			number++
		}
		return nil
	}}, job
}

// quotes reads "employer|workers".
func quotes(text string) model.Quotes {
	employer, workers, _ := strings.Cut(text, "|")
	return model.Quotes{Quotes: []model.FieldQuote{{Field: "employer", Text: employer}, {Field: "workers", Text: workers}}}
}

func summary(result *record.Result) string {
	text := string(result.Status)
	for _, r := range result.Records {
		text += fmt.Sprintf("; %v|%v|%v", r[0].Value, r[1].Value, r[2].Value)
	}
	return text
}

func TestPerDocument(t *testing.T) {
	const letter = "<section><p>On behalf of <b>O’Neil</b> Tool\nWorks we give notice that 1,200 people will lose their jobs.</p></section>"
	for said, want := range map[string]string{
		"o'neil tool works|1,200": "validated; O’Neil Tool Works|1200|1",
		"O’Neil Tool Works|":      "validated; O’Neil Tool Works|<nil>|1",
		"O’Neil Tool Works|200":   "needs_review; O’Neil Tool Works|<nil>|1",
		"O’Neil Inc|1,200":        "needs_review; <nil>|1200|1",
		"Acme|77":                 "failed",
	} {
		r, job := open(t, letter, func(modeltest.Call) any { return quotes(said) })
		if got := summary(must(r.PerDocument(t.Context(), job))); got != want {
			t.Errorf("%s: got %s, want %s", said, got, want)
		}
	}
}

func TestAScanIsShownAsPicturesAndCheckedAgainstOCR(t *testing.T) {
	r, job := open(t, "<section><p>Heron Dairy will end 4O jobs.</p></section>", func(call modeltest.Call) any {
		if len(call.Images) != 1 || strings.Contains(call.Text, "Heron") {
			t.Errorf("%d pictures, with %s", len(call.Images), call.Text)
		}
		return quotes("Heron Dairy|40")
	})
	job.Doc.Scanned = true
	if got := summary(must(r.PerDocument(t.Context(), job))); got != "needs_review; Heron Dairy|<nil>|1" {
		t.Errorf("got %s", got)
	}
}

func TestALongDocumentIsReadUntilEveryFieldIsFound(t *testing.T) {
	filler := strings.Repeat("<p>Nothing is said in this line.</p>", 500)
	r, job := open(t, "<section><p>Heron Dairy</p>"+filler+"<p>40 jobs</p>"+filler+filler+"</section>", func(call modeltest.Call) any {
		if strings.Contains(call.Text, "40 jobs") {
			return quotes("Nothing|40")
		}
		return quotes("Heron Dairy|")
	})
	if got, calls := summary(must(r.PerDocument(t.Context(), job))), job.Model.Drain().Calls; got != "validated; Heron Dairy|40|1" || calls != 3 {
		t.Errorf("got %s after %d calls", got, calls)
	}
}

func TestALineWithoutSpacesIsPartedBetweenCharacters(t *testing.T) {
	text, joined := "a"+strings.Repeat("厂", partSize), ""
	eachWritten([]line{{cells: []cell{{text: text}}}}, func(p portion) bool {
		if joined += p.text; !utf8.ValidString(p.text) {
			t.Fatalf("the part that ends at byte %d cuts a character", len(joined))
		}
		return true
	})
	if joined != text+"\n" {
		t.Error("the parts do not add up to the text")
	}
}

const twoPages = `<section><table><tr><th>Employer<th>Town<th>Workers
<tr><td>Maumee Tool<td>Akron<td>40<tr><td>Works<td><td><tr><td>Heron Dairy<td>Kent<td>310</table></section>
<section><table><tr><th>Employer<th>Town<th>Workers<tr><td>Redbud Mill<td>Lima<td>7S<tr><td>Osprey Glass<td>Lorain<td>12</table></section>`

func seeing(first, second string) func(modeltest.Call) any {
	return func(call modeltest.Call) any {
		said := first
		if strings.HasSuffix(call.Images[0], "Mg==") {
			said = second
		}
		var transcript model.Transcript
		for text := range strings.SplitSeq(said, ", ") {
			transcript.Records = append(transcript.Records, quotes(text))
		}
		return transcript
	}
}

func TestMultiRowVision(t *testing.T) {
	const second, secondRead = "Redbud Mill|75, Osprey Glass|12", "; Redbud Mill|75|2; Osprey Glass|12|2"
	for first, want := range map[string]string{
		"Maumee Tool Works|40, Heron Dairy|310":         "validated; Maumee Tool Works|40|1; Heron Dairy|310|1",
		"Maumee Tool Works|310, Heron Dairy|40":         "needs_review; Maumee Tool Works|<nil>|1; Heron Dairy|<nil>|1",
		"Maumee Tool Works|40":                          "needs_review; Maumee Tool Works|40|1",
		"Maumee Tool Works|40, Acme|9, Heron Dairy|310": "needs_review; Maumee Tool Works|40|1; <nil>|<nil>|<nil>; Heron Dairy|310|1",
	} {
		r, job := open(t, strings.Replace(twoPages, "7S", "75", 1), seeing(first, second))
		result := must(r.MultiRowVision(t.Context(), job))
		if got := summary(result); got != want+secondRead || (len(result.Problems) == 0) != (result.Status == record.Validated) {
			t.Errorf("%s: got %s with %v, want %s", first, got, result.Problems, want+secondRead)
		}
	}
}

func TestWhatNoTextConfirmsWaitsForAPerson(t *testing.T) {
	r, job := open(t, twoPages, seeing("Maumee Tool Works|40, Heron Dairy|310", "Redbud Mill|75, Osprey Glass|12"))
	result := must(r.MultiRowVision(t.Context(), job))
	if result.Status != record.NeedsReview || result.Records[2].Get("workers") != nil || result.Problems[0].Raw != "75" {
		t.Fatalf("got %s with %v", summary(result), result.Problems)
	}
	job.Model.Drain()
	if err := r.Store.CloseReadingReview(t.Context(), must(r.Store.OpenReviews(t.Context()))[0].ID, store.ReviewAccepted); err != nil {
		t.Fatal(err)
	}
	result = must(r.MultiRowVision(t.Context(), job))
	if result.Status != record.Validated || result.Records[2].Get("workers") != int64(75) || job.Model.Drain().Calls != 0 {
		t.Errorf("got %s", summary(result))
	}
}

func FuzzFind(f *testing.F) {
	f.Add("İstanbul – 1,200", "O’Neil \xff", "i̇stanbul - 1,200")
	f.Add("12", "5", "125")
	f.Fuzz(func(t *testing.T, first, second, quote string) {
		p := newPassage([]cell{{text: first}, {text: second}})
		if at := p.find(quote, nil); at != nil && (at.text == "" || !strings.Contains(first+" "+second, at.text)) {
			t.Errorf("%q was found as %q", quote, at.text)
		}
	})
}
