package crawl

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/net/html/charset"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// maxSitemaps is as many as one index may list.
const maxSitemaps = 50_000

// entry is one line of a sitemap.
type entry struct {
	url string
	// title is the page's, where a feed or a news sitemap has it.
	title     string
	isSitemap bool
}

var errNoSitemap = errors.New("it is neither a sitemap, a feed nor a list of URLs")

// parseSitemap gives yield the entries of a sitemap, an index, a feed, a robots.txt or a list of URLs, gzipped or not.
func parseSitemap(body []byte, limit int64, yield func(entry) error) error {
	if bytes.HasPrefix(body, []byte("\x1f\x8b")) {
		unzipped, err := gzip.NewReader(bytes.NewReader(body))
		if err == nil {
			body, err = io.ReadAll(io.LimitReader(unzipped, limit+1))
		}
		if err != nil {
			return fmt.Errorf("unpack it: %w", err)
		}
		if int64(len(body)) > limit {
			return &page.Blocked{Cause: page.TooLarge, Detail: fmt.Sprintf("it unpacks to over %d bytes; raise --max-body", limit)}
		}
	}
	convert := charset.NewReaderLabel
	if !bytes.HasPrefix(body, []byte("<?xml")) {
		var err error
		if body, err = tree.Decode(body, "text/plain"); err != nil {
			return err
		}
		convert = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	}
	if body = bytes.TrimSpace(body); !bytes.HasPrefix(body, []byte("<")) {
		return parseLines(body, yield)
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict, decoder.CharsetReader = false, convert
	return parseXML(decoder, yield)
}

func parseLines(body []byte, yield func(entry) error) error {
	found := false
	lines := bufio.NewScanner(bytes.NewReader(bytes.ReplaceAll(body, []byte("\r"), []byte("\n"))))
	for lines.Scan() {
		e := entry{url: strings.Trim(lines.Text(), " \t\"")}
		if name, value, _ := strings.Cut(e.url, ":"); strings.EqualFold(strings.TrimSpace(name), "sitemap") {
			e = entry{url: strings.TrimSpace(value), isSitemap: true}
		} else if !strings.EqualFold(name, "http") && !strings.EqualFold(name, "https") {
			continue
		}
		found = true
		if err := yield(e); err != nil {
			return err
		}
	}
	if !found || lines.Err() != nil {
		return errNoSitemap
	}
	return nil
}

func parseXML(decoder *xml.Decoder, yield func(entry) error) error {
	var open []string
	var current entry
	var text []byte
	isEntry := func(name string) bool { return name == "url" || name == "sitemap" || name == "item" || name == "entry" }
	for {
		token, err := decoder.Token()
		if err != nil && len(open) == 0 {
			return errNoSitemap
		}
		if err != nil {
			return fmt.Errorf("it is cut short or broken: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := strings.ToLower(token.Name.Local)
			if len(open) == 0 && !slices.Contains([]string{"urlset", "sitemapindex", "rss", "rdf", "feed"}, name) {
				return errNoSitemap
			}
			if isEntry(name) && !slices.ContainsFunc(open, isEntry) {
				current = entry{isSitemap: name == "sitemap"}
			}
			if name == "link" && open[len(open)-1] == "entry" && cmp.Or(attr(token, "rel"), "alternate") == "alternate" {
				current.url = cmp.Or(current.url, attr(token, "href"))
			}
			const deepest = 64
			if open, text = append(open, name), text[:0]; len(open) > deepest {
				return errNoSitemap
			}
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			if len(open) <= 1 {
				return nil
			}
			name := open[len(open)-1]
			switch open = open[:len(open)-1]; {
			case (name == "loc" || name == "link") && isEntry(open[len(open)-1]): // an image's own loc lies deeper
				current.url = cmp.Or(current.url, string(bytes.TrimSpace(text)))
			case name == "title":
				current.title = cmp.Or(current.title, string(text))
			case isEntry(name) && !slices.ContainsFunc(open, isEntry) && current.url != "":
				if err := yield(current); err != nil {
					return err
				}
			}
		}
	}
}

func attr(element xml.StartElement, name string) string {
	if i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return element.Attr[i].Value
	}
	return ""
}

// listing is a walk through a crawl's sitemaps.
type listing struct {
	*run
	seen map[string]bool
	// add takes a listed page, and lose a sitemap that an index names and that could not be read whole.
	add  func(entry) error
	lose func(address string, cause error)
}

// ours wraps an error that is not the sitemap's fault.
type ours struct{ error }

func (e ours) Unwrap() error { return e.error }

// readRoot reads a sitemap that the user named. A site's front page stands for those that its robots.txt names, or
// else for /sitemap.xml.
func (l *listing) readRoot(ctx context.Context, root page.Request) error {
	u, err := url.Parse(root.URL)
	if err != nil || u.Scheme == "file" || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return l.read(ctx, root)
	}
	before := len(l.seen)
	if err := l.read(ctx, web.Follow(root, u.JoinPath("robots.txt").String())); len(l.seen) > before+1 || errors.As(err, new(ours)) {
		return err
	}
	return l.read(ctx, web.Follow(root, u.JoinPath("sitemap.xml").String()))
}

func (l *listing) read(ctx context.Context, request page.Request) error {
	if l.seen[request.URL] {
		return nil
	}
	if l.seen[request.URL] = true; len(l.seen) > maxSitemaps {
		return fmt.Errorf("there are over %d sitemaps; crawl some of them at a time", maxSitemaps)
	}
	p, err := l.Site.Fetch(ctx, request)
	if err != nil {
		return err
	}
	if p.Status >= http.StatusMultipleChoices {
		return &page.Blocked{Cause: page.ErrorPage, Detail: fmt.Sprintf("HTTP %d %s", p.Status, http.StatusText(p.Status))}
	}
	base, err := url.Parse(p.FinalURL)
	if err != nil {
		return err
	}
	var inner []string
	err = parseSitemap(p.Body, l.MaxBody, func(e entry) error {
		if !strings.HasPrefix(e.url, "http") {
			if absolute, err := base.Parse(e.url); err == nil {
				e.url = absolute.String()
			}
		}
		if e.isSitemap {
			inner = append(inner, e.url)
			return nil
		}
		return l.add(e)
	})
	if errors.As(err, new(ours)) {
		return err
	}
	for _, address := range inner {
		_, failure := web.ParseURL(address) // so that no sitemap leads to a file
		if failure == nil {
			failure = l.read(ctx, l.requestFor(address))
		}
		switch {
		case ctx.Err() != nil:
			return ours{ctx.Err()}
		case errors.As(failure, new(ours)):
			return failure
		case failure != nil:
			l.lose(web.Redact(address), failure)
		}
	}
	return err
}
