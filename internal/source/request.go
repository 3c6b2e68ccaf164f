package source

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/reweave/reweave/page"
)

// linkRequest is the request for an address that the page names. It keeps Trusted, so it reaches no private host
// but the one that the user typed. It leads to a file only from a file, and only within that file's folder.
func (v *visit) linkRequest(address string) (page.Request, error) {
	from, err := url.Parse(v.req.URL)
	if err != nil {
		return page.Request{}, fmt.Errorf("follow a link: %w", err)
	}
	to, err := url.Parse(exportOf(address))
	if err != nil {
		return page.Request{}, fmt.Errorf("follow a link: %w", err)
	}
	switch {
	case to.Scheme == "file" && (from.Scheme != "file" || to.Host != from.Host || !isWithin(path.Dir(from.Path), to.Path)):
		return page.Request{}, &page.Blocked{Cause: page.PrivateAddress, Detail: "the page links to a local file that is not beside it: " + address}
	case to.Scheme != "file" && to.Scheme != "http" && to.Scheme != "https":
		return page.Request{}, fmt.Errorf("the link %s is not to a web page", address)
	}
	to.Fragment = ""
	req := page.Request{URL: to.String(), Trusted: v.req.Trusted, Timeout: v.req.Timeout, Driver: v.req.Driver}
	// Compared with what was asked for: after a redirect to another origin, the headers are not that origin's.
	if to.Scheme == from.Scheme && strings.EqualFold(to.Host, from.Host) {
		to.User = cmp.Or(to.User, from.User)
		req.URL, req.Header = to.String(), v.req.Header.Clone()
		req.Header.Del("Content-Type")
	}
	return req, nil
}

// public is an address as it may be shown and stored: without its password.
func public(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User == nil {
		return address
	}
	parsed.User = nil
	return parsed.String()
}

func isWithin(folder, file string) bool {
	file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
	return strings.HasPrefix(file, strings.TrimSuffix(folder, "/")+"/")
}

// forIndex is the request for a page whose links are wanted, rather than its calls or its download.
func forIndex(req page.Request) page.Request {
	if req.Driver == page.NetworkCapture || req.Driver == page.NodriverDownload {
		req.Driver = page.Chromium
	}
	return req
}

// linkedRequest is the request for a page of records that an index links to.
func (r *run) linkedRequest(index *visit, address string) (page.Request, error) {
	req, err := index.linkRequest(address)
	switch req.Driver = r.Options.Apply(r.Request).Driver; {
	case req.Driver != page.NodriverDownload && page.IsBrowser(req.Driver) && fileRank(address) > 0:
		req.Driver = page.Auto // a browser was named for the index, and would show the file rather than give it
	case req.Driver == page.NetworkCapture && r.Options.HasDetails():
		req.Driver = page.Auto
	}
	return req, err
}

// exportOf turns the address of a Google sheet, document or Drive file into that of its content.
func exportOf(address string) string {
	if !strings.Contains(address, "google.com/") {
		return address
	}
	link, err := url.Parse(address)
	if err != nil {
		return address
	}
	if target := link.Query().Get("q"); link.Host == "www.google.com" && link.Path == "/url" && strings.HasPrefix(target, "https://docs.google.com/") {
		return exportOf(target) // as Google Sites wraps its links
	}
	kind, rest, _ := strings.Cut(link.Path, "/d/")
	kind, _, _ = strings.Cut(kind, "/u/")
	rest, published := strings.CutPrefix(rest, "e/")
	id, view, _ := strings.Cut(rest, "/")
	inFragment, _ := url.ParseQuery(link.Fragment) // what parses is enough
	sheet := cmp.Or(inFragment.Get("gid"), link.Query().Get("gid"))
	format := "xlsx" // every sheet
	if sheet != "" {
		format = "csv&gid=" + url.QueryEscape(sheet)
	}
	switch place := link.Host + kind; {
	case id == "" || view == "export" || strings.HasPrefix(view, "gviz") || link.Query().Has("output"):
	case place == "docs.google.com/spreadsheets" && published:
		return "https://" + place + "/d/e/" + id + "/pub?output=" + format
	case place == "docs.google.com/spreadsheets":
		return "https://" + place + "/d/" + id + "/export?format=" + format
	case place == "docs.google.com/document" && !published:
		return "https://" + place + "/d/" + id + "/export?format=docx"
	case place == "drive.google.com/file":
		return "https://drive.google.com/uc?export=download&id=" + url.QueryEscape(id)
	}
	return address
}

// fileRank orders the kinds of file by how surely they are read, and is 0 for a page.
func fileRank(address string) int {
	address, _, _ = strings.Cut(address, "?")
	switch strings.ToLower(path.Ext(address)) {
	case ".csv", ".tsv", ".json":
		return 4
	case ".xlsx", ".xls":
		return 3
	case ".docx", ".xml", ".txt":
		return 2
	case ".pdf":
		return 1
	}
	return 0
}
