package store

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/reweave/reweave/page"
)

// PageRef leads to an archived page. Of the headers it keeps the content type alone, so that no cookie is stored.
type PageRef struct {
	Hash        string    `json:"hash"`
	URL         string    `json:"url"`
	FinalURL    string    `json:"final_url"`
	ContentType string    `json:"content_type,omitempty"`
	FetchedAt   time.Time `json:"fetched_at"`
	Rendered    bool      `json:"rendered,omitempty"`
}

// Archive keeps a page's body, compressed. Equal bodies are kept once.
func (t *Tx) Archive(ctx context.Context, p *page.Page) (*PageRef, error) {
	ref := &PageRef{Hash(p.Body), p.URL, p.FinalURL, p.Header.Get("Content-Type"), p.FetchedAt.UTC(), p.Rendered}
	now := time.Now().UnixMilli()
	known, err := collect(ctx, t.tx, itself[string], `UPDATE pages SET stored_at = $2 WHERE hash = $1 RETURNING hash`, ref.Hash, now)
	if err != nil || len(known) > 0 {
		return ref, err
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
	if err != nil {
		return nil, err
	}
	return ref, t.exec(ctx, `INSERT INTO pages (hash, body, stored_at) VALUES ($1, $2, $3) ON CONFLICT (hash) DO NOTHING`,
		ref.Hash, encoder.EncodeAll(p.Body, nil), now)
}

// Page returns an archived page.
func (s *Store) Page(ctx context.Context, ref *PageRef) (*page.Page, error) {
	found, err := collect(ctx, s.queries, itself[[]byte], `SELECT body FROM pages WHERE hash = $1`, ref.Hash)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("archived page %s: %w", ref.Hash, ErrNotFound)
	}
	decoder, err := zstd.NewReader(bytes.NewReader(*found[0]), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	body, err := io.ReadAll(decoder)
	if err != nil {
		return nil, fmt.Errorf("archived page %s: %w", ref.Hash, err)
	}
	return &page.Page{
		URL: ref.URL, FinalURL: ref.FinalURL, Status: http.StatusOK, Header: http.Header{"Content-Type": {ref.ContentType}},
		Body: body, FetchedAt: ref.FetchedAt, Rendered: ref.Rendered,
	}, nil
}

// dropUnusedPages deletes each of these pages that nothing needs any more.
func (t *Tx) dropUnusedPages(ctx context.Context, hashes []*string) error {
	if len(hashes) == 0 {
		return nil
	}
	return execEach(ctx, t, `DELETE FROM pages WHERE hash = $1
		AND NOT EXISTS (SELECT 1 FROM trace_pages WHERE page_hash = $1)
		AND NOT EXISTS (SELECT 1 FROM versions WHERE page_hash = $1)
		AND NOT EXISTS (SELECT 1 FROM reading_reviews WHERE page_hash = $1)
		AND NOT EXISTS (SELECT 1 FROM reviews WHERE page_hash = $1)`, hashes, 1, func(hash *string) []any { return []any{*hash} })
}
