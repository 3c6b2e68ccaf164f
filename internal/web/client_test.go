package web

import "testing"

func TestNegativeRetriesAreRefused(t *testing.T) {
	if _, err := New(Options{Retries: new(-1)}); err == nil {
		t.Error("a client would retry without end")
	}
}
