package dashboard

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const pageSize = 50

// pager leads to the pages around one. An empty link is none.
type pager struct{ Shown, Back, BackLabel, Next string }

// search is the state of a search box.
type search struct{ Query, Prompt string }

func searchOf(r *http.Request, prompt string) search {
	return search{Query: strings.TrimSpace(r.Form.Get("q")), Prompt: prompt}
}

// matches reports whether each word of the query is in one of the texts, in any letter case.
func (s search) matches(texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, "\n"))
	for word := range strings.FieldsSeq(strings.ToLower(s.Query)) {
		if !strings.Contains(all, word) {
			return false
		}
	}
	return true
}

// linkWith returns the request's address with one parameter set, or for an empty value left out.
func linkWith(r *http.Request, name, value string) string {
	query := r.URL.Query()
	query.Del("done")
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return strings.TrimSuffix(r.URL.EscapedPath()+"?"+query.Encode(), "?")
}

// pageOf returns the requested page of a list that is in memory. Past the end it is the last one.
func pageOf[T any](r *http.Request, all []T) ([]T, pager) {
	last := max(1, (len(all)+pageSize-1)/pageSize)
	page, _ := strconv.Atoi(r.Form.Get("page"))
	page = min(max(page, 1), last)
	from, to := (page-1)*pageSize, min(page*pageSize, len(all))
	p := pager{Shown: fmt.Sprintf("%s–%s of %s", number(from+1), number(to), number(len(all))), BackLabel: "Previous"}
	if page > 1 {
		p.Back = linkWith(r, "page", strconv.Itoa(page-1))
	}
	if page < last {
		p.Next = linkWith(r, "page", strconv.Itoa(page+1))
	}
	return all[from:to], p
}
