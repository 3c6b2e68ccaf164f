package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/schema"
)

// template is the case.json beside the saved pages of one template.
type template struct {
	MultiRow *bool          `json:"multi_row"`
	Fields   []schema.Field `json:"fields"`
	Pages    []struct {
		File        string                       `json:"file"`
		ContentType string                       `json:"content_type"`
		Records     []map[string]json.RawMessage `json:"records"`
		body        []byte
	} `json:"pages"`
}

var errUnfit = errors.New("not every page is HTML that is replayed and validated")

// compareTemplates times reweave on real templates, each with its own recipe.
func (b *bench) compareTemplates(folder string) error {
	paths, err := filepath.Glob(filepath.Join(folder, "*", "case.json"))
	if err != nil {
		return err
	}
	var ours, theirs time.Duration
	var ratios []float64
	for _, path := range paths {
		own, peer, err := b.timeTemplate(path)
		if errors.Is(err, errUnfit) {
			continue
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		ours, theirs, ratios = ours+own, theirs+peer, append(ratios, peer.Seconds()/own.Seconds())
		fmt.Printf("%-40s reweave %6.3f ms  Colly %6.3f ms  %.2f\n", filepath.Base(filepath.Dir(path)), b.millisecondsEach(own), b.millisecondsEach(peer), ratios[len(ratios)-1])
	}
	if ratios == nil {
		return fmt.Errorf("%s has no folder with a case.json whose pages are all validated", folder)
	}
	slices.Sort(ratios)
	count := float64(len(ratios))
	fmt.Printf("%d of %d templates: reweave %.3f ms of CPU a page, Colly %.3f ms; %.2f times its rate in all, %.2f at the median, from %.2f to %.2f\n",
		len(ratios), len(paths), b.millisecondsEach(ours)/count, b.millisecondsEach(theirs)/count,
		theirs.Seconds()/ours.Seconds(), ratios[len(ratios)/2], ratios[0], ratios[len(ratios)-1])
	return nil
}

func readTemplate(path string) (*template, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var t template
	if err := json.Unmarshal(text, &t); err != nil {
		return nil, err
	}
	for i := range t.Pages {
		p := &t.Pages[i]
		if filepath.Ext(p.File) != ".html" {
			return nil, errUnfit
		}
		if p.body, err = os.ReadFile(filepath.Join(filepath.Dir(path), p.File)); err != nil {
			return nil, err
		}
	}
	if len(t.Pages) == 0 || len(t.Pages[0].Records) == 0 {
		return nil, errUnfit
	}
	return &t, nil
}

// schemaFile has the fields, and the first record as an example. Of a text's several right answers it takes the first.
func (t *template) schemaFile() ([]byte, error) {
	example := t.Pages[0].Records[0]
	for _, field := range t.Fields {
		var answers []json.RawMessage
		if field.Type != schema.Strings && json.Unmarshal(example[field.Name], &answers) == nil && len(answers) > 0 {
			example[field.Name] = answers[0]
		}
	}
	return json.Marshal(struct {
		MultiRow *bool                        `json:"multi_row,omitempty"`
		Fields   []schema.Field               `json:"fields"`
		Examples []map[string]json.RawMessage `json:"examples"`
	}{t.MultiRow, t.Fields, t.Pages[0].Records[:1]})
}

func (t *template) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	number, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/page/"))
	if err != nil || number < 0 {
		http.NotFound(w, r)
		return
	}
	p, mark := &t.Pages[number%len(t.Pages)], fmt.Sprintf("<!-- %d -->", number) // so that no two pages are the same
	w.Header().Set("Content-Type", cmp.Or(p.ContentType, "text/html"))
	w.Header().Set("Content-Length", strconv.Itoa(len(p.body)+len(mark)))
	_, _ = w.Write(p.body) // a lost page shows in the exit code
	_, _ = w.Write([]byte(mark))
}

// timeTemplate has reweave learn first, and then times both tools on addresses that they have not seen.
func (b *bench) timeTemplate(path string) (own, peer time.Duration, err error) {
	t, err := readTemplate(path)
	if err != nil {
		return 0, 0, err
	}
	text, err := t.schemaFile()
	if err != nil {
		return 0, 0, err
	}
	server := httptest.NewServer(t)
	defer server.Close()
	name := filepath.Join(b.scratch, filepath.Base(filepath.Dir(path)))
	lessons, list := name+"-lessons.txt", name+".txt"
	err = errors.Join(os.WriteFile(name+".json", text, 0o600), writeAddresses(lessons, server.URL, 0, 5*len(t.Pages)), writeAddresses(list, server.URL, 1000, b.count))
	if err != nil {
		return 0, 0, err
	}
	for _, input := range []string{lessons, list} {
		took, err := b.time(b.reweaveOn(input, name+".db", "--schema", name+".json"))
		if _, refused := errors.AsType[*exec.ExitError](err); refused {
			return 0, 0, errUnfit
		} else if err != nil {
			return 0, 0, err
		}
		own = took.cpu
	}
	learned, err := b.export(name + ".db")
	if err == nil {
		err = os.WriteFile(name+"-recipe.json", learned, 0o600)
	}
	if err != nil {
		return 0, 0, err
	}
	took, err := b.time(exec.Command(b.self, collyWorkers, list, name+"-recipe.json"))
	return own, took.cpu, err
}
