// Package storetest gives tests an empty database of each kind.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Each runs test on a new SQLite file and on a new PostgreSQL schema. It passes the location to open.
func Each(t *testing.T, test func(t *testing.T, location string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "state.db")) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// Postgres returns the URL of a new schema on the server that REWEAVE_TEST_POSTGRES names. Without one the test is
// skipped, but in CI it fails.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("REWEAVE_TEST_POSTGRES")
	if server == "" && os.Getenv("CI") == "true" {
		t.Fatal("REWEAVE_TEST_POSTGRES must be set in CI")
	}
	if server == "" {
		t.Skip("set REWEAVE_TEST_POSTGRES to a postgres:// URL to run this test")
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	t.Cleanup(func() {
		if _, err := conn.Exec(ctx, "DROP SCHEMA "+name+" CASCADE"); err != nil {
			t.Error(err)
		}
		_ = conn.Close(ctx)
	})
	if _, err := conn.Exec(ctx, "CREATE SCHEMA "+name); err != nil {
		t.Fatal(err)
	}
	query := address.Query()
	query.Set("search_path", name)
	address.RawQuery = query.Encode()
	return address.String()
}
