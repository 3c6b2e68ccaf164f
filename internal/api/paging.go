package api

import (
	"cmp"
	"encoding/base64"
	"iter"
	"slices"
	"strings"
)

const usualLimit, mostLimit = 100, 1000

// paging is the arguments of a list.
type paging struct {
	Cursor string `json:"cursor,omitempty"`
	Limit  int    `json:"limit,omitempty"`
}

func (p paging) limit() (int, error) {
	if p.Limit < 0 || p.Limit > mostLimit {
		return 0, invalid("limit is from 1 to %d", mostLimit)
	}
	return cmp.Or(p.Limit, usualLimit), nil
}

var errCursor = invalid("cursor is not the next_cursor of an earlier reply")

// pageOf returns a page of items in the order of their keys. A cursor holds a key, and so outlives its item.
func pageOf[T any](items []T, key func(T) string, p paging) (page []T, next string, err error) {
	limit, err := p.limit()
	if err != nil {
		return nil, "", err
	}
	after, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil {
		return nil, "", errCursor
	}
	page = slices.DeleteFunc(append([]T{}, items...), func(item T) bool { return key(item) <= string(after) })
	slices.SortFunc(page, func(a, b T) int { return strings.Compare(key(a), key(b)) })
	if len(page) > limit {
		page, next = page[:limit], base64.RawURLEncoding.EncodeToString([]byte(key(page[limit-1])))
	}
	return page, next, nil
}

// sortableTime has a fixed width, so that keys sort by it.
const sortableTime = "20060102150405.000"

// feed is the arguments of a list whose items are numbered.
type feed struct {
	ID     string `json:"id"`
	Cursor int64  `json:"cursor,omitempty"`
	Limit  int    `json:"limit,omitempty"`
}

// pageOfFeed returns a page of what list gives, and the cursor to go on from, which is zero at the end.
func pageOfFeed[T any](f feed, list func(after int64, limit int) iter.Seq2[T, error], cursor func(T) int64) (page []T, next int64, err error) {
	limit, err := paging{Limit: f.Limit}.limit()
	if err != nil {
		return nil, 0, err
	}
	if f.Cursor < 0 {
		return nil, 0, errCursor
	}
	page = []T{}
	for item, err := range list(f.Cursor, limit+1) {
		if err != nil {
			return nil, 0, err
		}
		if len(page) == limit {
			return page, cursor(page[limit-1]), nil
		}
		page = append(page, item)
	}
	return page, 0, nil
}
