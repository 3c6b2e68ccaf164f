package api

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/store"
)

// partLife is how long the later parts of a long reply wait for their client.
const partLife = time.Hour

// KeepParts stores the parts of a long reply, which build makes with the cursor that each will have.
func (s *Service) KeepParts(ctx context.Context, build func(cursor func(part int) string) [][]byte) (first []byte, err error) {
	id := secretID()
	parts := build(func(part int) string { return fmt.Sprintf("%s.%d", id, part) })
	var media []store.Medium
	for i := 1; i < len(parts); i++ {
		media = append(media, store.Medium{ID: id, Kind: fmt.Sprint("part ", i), Data: parts[i]})
	}
	return parts[0], s.keep(ctx, partLife, media)
}

// Part returns what KeepParts stored.
func (s *Service) Part(ctx context.Context, cursor string) ([]byte, error) {
	id, number, _ := strings.Cut(cursor, ".")
	m, err := s.kept(ctx, id, "part "+number)
	if err != nil {
		return nil, fmt.Errorf("cursor: %w; call the first tool again", err)
	}
	return m.Data, nil
}
