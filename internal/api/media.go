package api

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/store"
)

// The kinds of media that a client can get.
const (
	screenshotKind = "screenshot"
	pdfKind        = "pdf"
)

// secretID is too long to guess.
func secretID() string { return strings.ToLower(rand.Text()) }

// saved says where a request's media are.
type saved struct {
	RequestID string   `json:"request_id,omitempty"`
	Media     []string `json:"media,omitempty" jsonschema:"The kinds of media that were saved under request_id."`
}

// File is a reply that is bytes. Its JSON only describes them.
type File struct {
	Name        string `json:"name"`
	ContentType string `json:"content_type"`
	Size        int    `json:"size"`
	Data        []byte `json:"-"`
}

func (s *Service) savePictures(ctx context.Context, screenshot, pdf []byte) (saved, error) {
	if len(screenshot)+len(pdf) == 0 {
		return saved{}, nil
	}
	reply := saved{RequestID: secretID()}
	var media []store.Medium
	for _, m := range []store.Medium{{Kind: screenshotKind, Data: screenshot}, {Kind: pdfKind, Data: pdf}} {
		if m.ID = reply.RequestID; len(m.Data) > 0 {
			media, reply.Media = append(media, m), append(reply.Media, m.Kind)
		}
	}
	return reply, s.keep(ctx, s.options.Keep, media)
}

// keep stores the media of one request, and makes room for them.
func (s *Service) keep(ctx context.Context, life time.Duration, media []store.Medium) error {
	db, err := s.engine.Store(ctx)
	if err != nil {
		return err
	}
	var total int64
	files := map[string][]byte{}
	for i := range media {
		m := &media[i]
		m.Size = int64(len(m.Data))
		if total += m.Size; s.pathOf(m) != "" {
			files[s.pathOf(m)], m.Data = m.Data, nil
		}
	}
	if total > s.options.MaxMedia {
		return statusError{fmt.Errorf("%d bytes are too many to keep; REWEAVE_MAX_MEDIA sets the limit", total), http.StatusUnprocessableEntity}
	}
	if err := s.expireMedia(ctx, db, s.options.MaxMedia-total); err != nil {
		return err
	}
	// The rows first: a file without one would never expire.
	if err := db.SaveMedia(ctx, time.Now().Add(life), media...); err != nil {
		return err
	}
	for path, data := range files {
		if err := errors.Join(os.MkdirAll(s.options.MediaDir, 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// pathOf returns a medium's file, or nothing for one that belongs in the database.
func (s *Service) pathOf(m *store.Medium) string {
	if name := fileOf(m).Name; name != "" && s.options.MediaDir != "" {
		return filepath.Join(s.options.MediaDir, name)
	}
	return ""
}

func fileOf(m *store.Medium) *File {
	switch m.Kind {
	case screenshotKind:
		return &File{m.ID + ".png", "image/png", int(m.Size), m.Data}
	case pdfKind:
		return &File{m.ID + ".pdf", "application/pdf", int(m.Size), m.Data}
	}
	return &File{}
}

func (s *Service) expireMedia(ctx context.Context, db *store.Store, room int64) error {
	gone, err := db.ExpireMedia(ctx, room)
	for _, m := range gone {
		if path := s.pathOf(m); path != "" {
			if failure := os.Remove(path); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}

// Sweep deletes all that has expired.
func (s *Service) Sweep(ctx context.Context) error {
	db, err := s.engine.Store(ctx)
	if err != nil {
		return err
	}
	return errors.Join(db.Sweep(ctx), s.expireMedia(ctx, db, s.options.MaxMedia))
}

func (s *Service) kept(ctx context.Context, id, kind string) (*store.Medium, error) {
	db, err := s.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	return db.Medium(ctx, id, kind)
}

type mediaInput struct {
	RequestID string `json:"request_id"`
	Kind      string `json:"kind" jsonschema:"screenshot or pdf."`
}

func (s *Service) media(ctx context.Context, in mediaInput) (*File, error) {
	if in.Kind != screenshotKind && in.Kind != pdfKind {
		return nil, fmt.Errorf("kind %q: %w; it is screenshot or pdf", in.Kind, reweave.ErrNotFound)
	}
	m, err := s.kept(ctx, in.RequestID, in.Kind)
	if err == nil && len(m.Data) == 0 {
		if m.Data, err = os.ReadFile(s.pathOf(m)); errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%w in this server's MEDIA_DIR", reweave.ErrNotFound)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the %s of that request: %w", in.Kind, err)
	}
	return fileOf(m), nil
}
