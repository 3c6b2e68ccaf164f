package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/klauspost/compress/s2"
)

// CrawlPage is one URL of a crawl. The columns' meanings are in the migration that makes crawl_pages.
type CrawlPage struct {
	Key, URL         string
	Pass             int64
	Depth, Tries     int
	Lane             string
	Position, Number int64
	Status, Identity string
	// Memory is JSON of the caller's.
	Memory Packed
}

// Packed is compressed bytes.
type Packed []byte

// Pack compresses data.
func Pack(data []byte) Packed { return slices.Clone(s2.Encode(nil, data)) }

// Unpack undoes Pack. Nothing unpacks to nil.
func (p Packed) Unpack() ([]byte, error) {
	if len(p) == 0 {
		return nil, nil
	}
	data, err := s2.Decode(nil, p)
	if err != nil {
		return nil, fmt.Errorf("read the database: %w", err)
	}
	return data, nil
}

const selectCrawlPages = `SELECT page_key, url, pass, depth, tries, lane_key, position, number, status, identity, memory FROM crawl_pages WHERE `

func crawlPageColumns(p *CrawlPage) []any {
	return []any{&p.Key, &p.URL, &p.Pass, &p.Depth, &p.Tries, &p.Lane, &p.Position, &p.Number, &p.Status, &p.Identity, (*[]byte)(&p.Memory)}
}

// WaitingPages returns the first pages of a lane.
func (s *Store) WaitingPages(ctx context.Context, lane string, limit int) ([]*CrawlPage, error) {
	return collect(ctx, s.queries, crawlPageColumns, selectCrawlPages+`lane_key <> '' AND lane_key = $1 ORDER BY position LIMIT $2`, lane, limit)
}

// CrawlPage returns the page with a key.
func (s *Store) CrawlPage(ctx context.Context, key string) (*CrawlPage, error) {
	found, err := collect(ctx, s.queries, crawlPageColumns, selectCrawlPages+`page_key = $1`, key)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("page %s: %w", key, ErrNotFound)
	}
	return found[0], nil
}

const pagesAfter = selectCrawlPages + `crawl_id = $1 AND number > $2 AND number <= $3 ORDER BY number LIMIT $4`

// NumberedPages returns a crawl's pages whose last outcome has a number above after and up to last, in order.
func (s *Store) NumberedPages(ctx context.Context, crawl string, after, last int64, limit int) ([]*CrawlPage, error) {
	return collect(ctx, s.queries, crawlPageColumns, pagesAfter, crawl, after, last, limit)
}

// NumberedPages is as the Store's.
func (t *Tx) NumberedPages(ctx context.Context, crawl string, after, last int64, limit int) ([]*CrawlPage, error) {
	return collect(ctx, t.tx, crawlPageColumns, pagesAfter, crawl, after, last, limit)
}

// KeysInPass returns those of the keys that a pass has come upon.
func (t *Tx) KeysInPass(ctx context.Context, pass int64, keys []string) (map[string]bool, error) {
	return t.among(ctx, fmt.Sprintf(`SELECT page_key FROM crawl_pages WHERE pass = %d AND page_key`, pass), keys)
}

// KnownIdentities returns those of the identities that some page has.
func (t *Tx) KnownIdentities(ctx context.Context, identities []string) (map[string]bool, error) {
	return t.among(ctx, `SELECT identity FROM crawl_pages WHERE identity <> '' AND identity`, identities)
}

// among runs a query that ends in a column, for that column's having one of the values.
func (t *Tx) among(ctx context.Context, query string, values []string) (map[string]bool, error) {
	var list any = values
	if t.sqlite {
		query, list = query+` IN (SELECT value FROM json_each($1))`, asJSON{values}
	} else {
		query += ` = ANY($1)`
	}
	known := map[string]bool{}
	if len(values) == 0 {
		return known, nil
	}
	found, err := collect(ctx, t.tx, itself[string], query, list)
	for _, value := range found {
		known[*value] = true
	}
	return known, err
}

// QueuePages puts pages in their lanes. One that an earlier pass had keeps its outcome and its memory.
func (t *Tx) QueuePages(ctx context.Context, crawl string, pages []*CrawlPage) error {
	return t.putPages(ctx, crawl, pages, ``)
}

// SavePages replaces pages whole.
func (t *Tx) SavePages(ctx context.Context, crawl string, pages []*CrawlPage) error {
	return t.putPages(ctx, crawl, pages, `, number = excluded.number, status = excluded.status, memory = excluded.memory`)
}

func (t *Tx) putPages(ctx context.Context, crawl string, pages []*CrawlPage, replaced string) error {
	return insertAll(ctx, t,
		`INSERT INTO crawl_pages (page_key, crawl_id, url, pass, depth, lane_key, position, tries, number, status, identity, memory)`,
		`ON CONFLICT (page_key) DO UPDATE SET url = excluded.url, pass = excluded.pass, depth = excluded.depth, lane_key = excluded.lane_key,
		position = excluded.position, tries = excluded.tries, identity = excluded.identity`+replaced,
		pages, func(p *CrawlPage) []any {
			return []any{p.Key, crawl, p.URL, p.Pass, p.Depth, p.Lane, p.Position, p.Tries, p.Number, p.Status, p.Identity, append([]byte{}, p.Memory...)}
		})
}

// ForgetPages deletes a crawl's pages whose last outcome, if they have one, has a number up to last.
func (t *Tx) ForgetPages(ctx context.Context, crawl string, last int64) error {
	return t.exec(ctx, `DELETE FROM crawl_pages WHERE crawl_id = $1 AND number <= $2`, crawl, last)
}
