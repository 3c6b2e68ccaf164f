package storetest

import (
	"net/url"
	"os/exec"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Dump returns the statements that make a copy of a schema from Postgres, under any name. It needs pg_dump.
func Dump(t testing.TB, location string) []byte {
	t.Helper()
	address, err := url.Parse(location)
	if err != nil {
		t.Fatal(err)
	}
	query := address.Query()
	name := query.Get("search_path")
	query.Del("search_path")
	address.RawQuery = query.Encode()
	dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", "--schema", name, address.String()).Output()
	if err != nil {
		t.Fatal(err)
	}
	ofThisCopy := regexp.MustCompile(`(?m)^(--|\\|SET |CREATE SCHEMA |SELECT pg_catalog\.set_config).*\n+|` + name + `\.`)
	return ofThisCopy.ReplaceAll(dump, nil)
}

// Restore returns the URL of a new schema that holds a Dump.
func Restore(t testing.TB, dump []byte) string {
	t.Helper()
	location := Postgres(t)
	conn, err := pgx.Connect(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), string(dump)); err != nil {
		t.Fatal(err)
	}
	return location
}
