package store_test

import (
	"testing"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
)

func TestAnswersAndReadings(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		ctx := t.Context()
		s, err := store.Open(ctx, location)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		for _, answer := range []string{"first", "second"} {
			if err := s.SaveAnswer(ctx, "key", answer); err != nil {
				t.Fatal(err)
			}
			if got, known, err := s.Answer(ctx, "key"); got != answer || !known || err != nil {
				t.Fatalf("got %q, %v, %v; want %q", got, known, err, answer)
			}
		}

		p := &page.Page{URL: "https://example.org/a.pdf", Body: []byte("scan")}
		details := store.ReviewDetails{Reading: []record.Record{{{Name: "workers", Value: int64(40)}}}}
		opened, err := s.ReviewReading(ctx, "reading", p, details)
		if err != nil {
			t.Fatal(err)
		}
		if open, _ := s.OpenReviews(ctx); len(open) != 1 || !open[0].IsOfReading() || open[0].Reading[0].Get("workers") != int64(40) {
			t.Fatalf("open reviews: %+v", open)
		}
		if err := s.CloseReadingReview(ctx, opened.ID, store.ReviewAccepted); err != nil {
			t.Fatal(err)
		}
		if again, err := s.ReviewReading(ctx, "reading", p, details); err != nil || again.ID != opened.ID || again.State != store.ReviewAccepted {
			t.Fatalf("got %+v, %v; want the accepted review", again, err)
		}
	})
}
