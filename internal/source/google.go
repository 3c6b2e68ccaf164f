package source

import (
	"cmp"
	"net/url"
	"strings"
)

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
