package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/reweave/reweave/internal/tree"
)

// site makes pages that all differ. Each has records of its own, set into the middle of one of the frames, so that
// any saved page can serve and every tool's output can be checked.
type site struct {
	frames []frame
	rows   int
}

type frame struct{ before, after []byte }

type product struct {
	Name  string  `json:"name"`
	Maker string  `json:"maker"`
	Price float64 `json:"price"`
	Stock int64   `json:"stock"`
	Link  string  `json:"link"`
}

var words = strings.Fields("amber birch cedar delta ember fjord garnet harbor indigo juniper kestrel lumen meadow nimbus onyx prairie")

func phrase(random *rand.Rand, length int) string {
	picked := make([]string, length)
	for i := range picked {
		picked[i] = words[random.IntN(len(words))]
	}
	return strings.Join(picked, " ")
}

func (s *site) products(page int) []product {
	random := rand.New(rand.NewPCG(uint64(page), 0))
	products := make([]product, s.rows)
	for i := range products {
		products[i] = product{
			Name: "The " + phrase(random, 4) + " lamp", Maker: strings.ToUpper(phrase(random, 1)) + " Ltd",
			Price: float64(1000+random.IntN(90000)) / 100, Stock: 1 + random.Int64N(500),
			Link: fmt.Sprintf("https://shop.example/order/%d-%d", page, i),
		}
	}
	return products
}

func (s *site) page(number int) []byte { return bytes.Join(s.parts(number), nil) }

func (s *site) parts(number int) [][]byte {
	f := s.frames[number%len(s.frames)]
	page := append(make([]byte, 0, 400*s.rows), `<section class="wares">`...)
	for _, p := range s.products(number) {
		page = fmt.Appendf(page, `<div class="ware">
  <h2 class="ware-name">%s</h2>
  <p class="ware-maker">%s</p>
  <p class="ware-price">$%.2f</p>
  <p>In stock: <span class="ware-stock">%d</span></p>
  <a class="ware-link" href="%s">Order</a>
</div>`, p.Name, p.Maker, p.Price, p.Stock, p.Link)
	}
	return [][]byte{f.before, append(page, "</section>"...), f.after}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	number, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/page/"))
	if err != nil || number < 0 {
		http.NotFound(w, r)
		return
	}
	parts := s.parts(number)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(parts[0])+len(parts[1])+len(parts[2])))
	for _, part := range parts {
		_, _ = w.Write(part) // a lost page shows in the tool's output
	}
}

func (s *site) meanSize() int {
	total := 0
	for _, f := range s.frames {
		total += len(f.before) + len(f.after)
	}
	return total / len(s.frames)
}

func framesOf(folder string) (frames []frame, err error) {
	if folder == "" {
		return generatedFrames(), nil
	}
	err = filepath.WalkDir(folder+"/", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".html" {
			return err
		}
		body, err := os.ReadFile(path)
		if err == nil {
			body, err = tree.Decode(body, "")
		}
		if f, ok := cut(body); ok {
			frames = append(frames, f)
		}
		return err
	})
	if err == nil && frames == nil {
		err = fmt.Errorf("%s has no .html file with a div in its body", folder)
	}
	return frames, err
}

// cut opens a page after the middle one of its divs, or the next after which an element would be seen.
func cut(page []byte) (frame, bool) {
	parts := bytes.SplitAfter(page, []byte("</div>"))
	at := 0
	for i, part := range parts[:len(parts)-1] {
		if at += len(part); i < len(parts)/2 {
			continue
		}
		f := frame{page[:at], page[at:]}
		if doc, err := tree.ParseHTML(bytes.Join([][]byte{f.before, f.after}, []byte("<p>The records go here</p>")), nil); err == nil &&
			strings.Contains(tree.Text(doc.Root), "The records go here") {
			return f, true
		}
	}
	return frame{}, false
}
