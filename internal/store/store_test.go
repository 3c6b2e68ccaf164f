package store

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/store/storetest"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
)

func open(t testing.TB, location string) *Store {
	t.Helper()
	s, err := Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func each(t *testing.T, test func(t *testing.T, s *Store)) {
	t.Helper()
	storetest.Each(t, func(t *testing.T, location string) { test(t, open(t, location)) })
}

func write(t *testing.T, s *Store, change func(*Tx) error) {
	t.Helper()
	if err := s.Write(t.Context(), change); err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newVersion(state State) *Version {
	return &Version{State: state, Recipe: &recipe.Recipe{Format: recipe.Format, Fields: []recipe.Field{
		{Name: "city", Type: "string", Locators: []recipe.Locator{{Column: "City\x00"}}},
	}}}
}

func addRecipe(t *testing.T, s *Store, id string, states ...State) {
	t.Helper()
	write(t, s, func(tx *Tx) error {
		err := tx.AddRecipe(t.Context(), id, "example.org")
		for _, state := range states {
			err = errors.Join(err, tx.AddVersion(t.Context(), id, newVersion(state)))
		}
		return err
	})
}

func TestVersionsComeBackInOrder(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		addRecipe(t, s, "a", Trusted, Trusted, Provisional, RolledBack)
		r := must(s.Recipe(t.Context(), "a"))
		if len(r.Versions) != 4 || r.Current().Number != 2 || !reflect.DeepEqual(r.Current().Recipe, newVersion(Trusted).Recipe) {
			t.Errorf("got %d versions, and the current one is %+v", len(r.Versions), r.Current())
		}
		if others := must(s.RecipesOf(t.Context(), "example.com")); len(others) != 0 {
			t.Errorf("another site has %d recipes", len(others))
		}
		if _, err := s.Recipe(t.Context(), "b\x00\xff"); !errors.Is(err, ErrNotFound) {
			t.Errorf("an unknown id gave %v", err)
		}
	})
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		stop := errors.New("stop")
		err := s.Write(t.Context(), func(tx *Tx) error {
			return errors.Join(tx.AddRecipe(t.Context(), "a", "example.org"), tx.AddVersion(t.Context(), "a", newVersion(Trusted)), stop)
		})
		if all := must(s.Recipes(t.Context())); !errors.Is(err, stop) || len(all) != 0 {
			t.Errorf("got %v and %d recipes", err, len(all))
		}
	})
}

func TestStaleMemoryDoesNotUndoAnUpdate(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		addRecipe(t, s, "a", Provisional)
		stale, edited := must(s.Recipe(ctx, "a")).Current(), must(s.Recipe(ctx, "a")).Current()
		revision := must(s.Revision(ctx, "example.org"))

		stale.Memory.Profile.Runs = 1
		write(t, s, func(tx *Tx) error { return tx.SaveMemory(ctx, "a", stale) })
		if runs := must(s.Recipe(ctx, "a")).Current().Memory.Profile.Runs; runs != 1 || must(s.Revision(ctx, "example.org")) != revision {
			t.Errorf("saving memory left %d runs, or changed the revision", runs)
		}
		edited.State, edited.Memory.Profile.Runs = Trusted, 7
		write(t, s, func(tx *Tx) error {
			return errors.Join(tx.UpdateVersion(ctx, "a", edited), tx.SaveMemory(ctx, "a", stale))
		})
		if got := must(s.Recipe(ctx, "a")).Current(); got.State != Trusted || got.Memory.Profile.Runs != 7 || must(s.Revision(ctx, "example.org")) == revision {
			t.Errorf("got %+v, or the revision stayed", got)
		}
	})
}

func TestAMergedIDIsAnAlias(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		for _, id := range []string{"a", "b", "c"} {
			addRecipe(t, s, id, Trusted)
		}
		history := &History{RecipeID: "a", History: &recipe.History{}, UpdatedAt: time.Now()}
		write(t, s, func(tx *Tx) error {
			return errors.Join(tx.SaveHistory(ctx, "/1", history), tx.Merge(ctx, "a", "b"), tx.Merge(ctx, "b", "c"))
		})
		if got := must(s.Recipe(ctx, "a")).ID; got != "c" || len(must(s.Recipes(ctx))) != 1 || must(s.Histories(ctx, "/1"))[0].RecipeID != "c" {
			t.Errorf("a leads to %s, or its list entry or history stayed behind", got)
		}
		write(t, s, func(tx *Tx) error { return errors.Join(tx.RemoveRecipe(ctx, "c"), tx.SaveHistory(ctx, "/2", history)) })
		if _, err := s.Recipe(ctx, "a"); !errors.Is(err, ErrNotFound) || len(must(s.Histories(ctx, "/1")))+len(must(s.Histories(ctx, "/2"))) > 0 {
			t.Errorf("after removal the alias gave %v, or histories stayed", err)
		}
	})
}

func TestTheLaterHistoryWins(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		addRecipe(t, s, "a", Trusted)
		source, now := "https://example.org/?"+strings.Repeat(NewID(), 2000), time.Now()
		for _, at := range []time.Time{now, now.Add(-time.Minute)} {
			write(t, s, func(tx *Tx) error { return tx.SaveHistory(t.Context(), source, &History{"a", &recipe.History{}, at}) })
		}
		if got := must(s.Histories(t.Context(), source)); len(got) != 1 || got[0].UpdatedAt.UnixMilli() != now.UnixMilli() {
			t.Errorf("got %+v", got)
		}
	})
}

func TestPagesAreKeptOnceCompressedAndWithoutCookies(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		for _, body := range [][]byte{bytes.Repeat([]byte("<tr>\x00\xff"), 10_000), {}} {
			p := &page.Page{URL: "https://example.org/", Body: body, Header: http.Header{"Content-Type": {"text/html"}, "Set-Cookie": {"id=1"}}}
			var ref *PageRef
			for range 2 {
				write(t, s, func(tx *Tx) (err error) { ref, err = tx.Archive(ctx, p); return err })
			}
			back := must(s.Page(ctx, ref))
			if !bytes.Equal(back.Body, body) || !reflect.DeepEqual(back.Header, http.Header{"Content-Type": {"text/html"}}) {
				t.Errorf("got %d bytes and %v", len(back.Body), back.Header)
			}
		}
		sizes := must(collect(ctx, s.db, itself[int], `SELECT LENGTH(body) FROM pages ORDER BY 1`))
		if len(sizes) != 2 || *sizes[1] > 1000 {
			t.Errorf("got %d bodies, the largest of %d bytes", len(sizes), *sizes[len(sizes)-1])
		}
	})
}

func TestARemovedRecipeTakesOnlyItsOwnPages(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		ctx, pages := t.Context(), map[string]*PageRef{}
		for id, bodies := range map[string][]string{"a": {"own", "shared"}, "b": {"shared"}} {
			addRecipe(t, s, id)
			for _, body := range bodies {
				write(t, s, func(tx *Tx) error {
					version := newVersion(Trusted)
					version.Page = must(tx.Archive(ctx, &page.Page{Body: []byte(body)}))
					pages[body] = version.Page
					return tx.AddVersion(ctx, id, version)
				})
			}
		}
		write(t, s, func(tx *Tx) error { return tx.RemoveRecipe(ctx, "a") })
		if _, err := s.Page(ctx, pages["own"]); !errors.Is(err, ErrNotFound) {
			t.Errorf("its own page gave %v", err)
		}
		if _, err := s.Page(ctx, pages["shared"]); err != nil {
			t.Error(err)
		}
	})
}

func TestOneReviewADoubt(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		ctx := t.Context()
		addRecipe(t, s, "a", Provisional)
		add := func(key string) string {
			review := &Review{Recipe: record.RecipeRef{ID: "a", Version: 1}, Key: key}
			write(t, s, func(tx *Tx) error {
				review.Page = *must(tx.Archive(ctx, &page.Page{Body: []byte(key)}))
				return tx.AddReview(ctx, review)
			})
			return review.ID
		}
		first := add("blank:city")
		if add("blank:city") != first || add("swapped:city") == first {
			t.Error("reviews are not one for each doubt")
		}
		write(t, s, func(tx *Tx) error { return tx.CloseReview(ctx, first, ReviewRejected) })
		if add("blank:city") != first || len(must(s.OpenReviews(ctx))) != 1 {
			t.Error("a rejected doubt was opened again")
		}
		write(t, s, func(tx *Tx) error { return tx.OutdateReviews(ctx, "a", 1) })
		if len(must(s.OpenReviews(ctx))) != 0 || must(s.Review(ctx, first)).State != ReviewRejected {
			t.Error("outdating missed an open review, or touched a closed one")
		}
	})
}

func TestHealthCountsFailuresInARow(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		for i, step := range []struct {
			seen        Health
			failures    int
			fingerprint string
		}{
			{Health{Status: record.Validated, Fingerprint: "f1"}, 0, "f1"},
			{Health{Status: record.Blocked, Failures: 1, Reason: "a\x00\xff"}, 1, "f1"},
			{Health{Status: record.Blocked, Failures: 1}, 2, "f1"},
			{Health{Status: record.Failed}, 0, "f1"},
		} {
			write(t, s, func(tx *Tx) error { return tx.Observe(t.Context(), "/", step.seen) })
			if got := must(s.Health(t.Context(), "/")); got.Failures != step.failures || got.Fingerprint != step.fingerprint || got.Status != step.seen.Status {
				t.Errorf("step %d: got %+v", i, got)
			}
		}
	})
}

func TestALockHasOneHolder(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		var holders atomic.Int32
		var all sync.WaitGroup
		for range 4 {
			s := open(t, location)
			all.Go(func() {
				for range 5 {
					unlock := must(s.Lock(t.Context(), "site"))
					if holders.Add(1) > 1 {
						t.Error("two hold the lock")
					}
					time.Sleep(time.Millisecond)
					holders.Add(-1)
					unlock()
				}
			})
		}
		all.Wait()
	})
}

func TestADeadHoldersLockRunsOut(t *testing.T) {
	each(t, func(t *testing.T, s *Store) {
		must(s.db.ExecContext(t.Context(), `INSERT INTO locks VALUES ($1, 'dead', $2)`, sourceKey("site"), time.Now().UnixMilli()+20))
		must(s.Lock(t.Context(), "site"))()
		if left := must(collect(t.Context(), s.db, itself[string], `SELECT holder FROM locks`)); len(left) != 0 {
			t.Errorf("%s still holds the lock", *left[0])
		}
	})
}

func TestADeadlockedWriteRunsAgain(t *testing.T) {
	s := open(t, storetest.Postgres(t))
	var holding, all sync.WaitGroup
	holding.Add(2)
	for _, order := range [][2]string{{"a", "b"}, {"b", "a"}} {
		meet := sync.OnceFunc(func() { holding.Done(); holding.Wait() })
		all.Go(func() {
			err := s.Write(t.Context(), func(tx *Tx) error {
				first := tx.Observe(t.Context(), order[0], Health{Failures: 1})
				meet()
				return errors.Join(first, tx.Observe(t.Context(), order[1], Health{Failures: 1}))
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if failures := must(s.Health(t.Context(), "a")).Failures; failures != 2 {
		t.Errorf("two writes counted %d times", failures)
	}
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		must(open(t, location).db.ExecContext(t.Context(), `INSERT INTO `+migrationsTable+` (version_id, is_applied) VALUES (99999, TRUE)`))
		if _, err := Open(t.Context(), location); !errors.Is(err, ErrNewer) {
			t.Errorf("got %v", err)
		}
	})
}

func TestProcessesCreateAndShareOneDatabase(t *testing.T) {
	const variable, processes, writes = "STORE_TEST_CHILD", 6, 5
	if location := os.Getenv(variable); location != "" {
		s := open(t, location)
		for range writes {
			addRecipe(t, s, NewID(), Trusted)
		}
		return
	}
	name := t.Name()
	storetest.Each(t, func(t *testing.T, location string) {
		var all sync.WaitGroup
		for range processes {
			all.Go(func() {
				child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+name+"$")
				child.Env = append(os.Environ(), variable+"="+location)
				if out, err := child.CombinedOutput(); err != nil {
					t.Errorf("%v: %s", err, out)
				}
			})
		}
		all.Wait()
		if got := len(must(open(t, location).Recipes(t.Context()))); got != processes*writes {
			t.Errorf("got %d recipes", got)
		}
	})
}

func TestBadLocations(t *testing.T) {
	folder := t.TempDir()
	notes := filepath.Join(folder, "notes.txt")
	text := strings.Repeat("not a database\n", 100)
	if err := os.WriteFile(notes, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for location, want := range map[string]string{
		folder:                               "is a folder",
		notes:                                "not a database",
		"mysql://ada:secret@localhost/db":    "mysql:// is not supported",
		"postgres://ada:secret@localhost:x/": "does not parse",
	} {
		if _, err := Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
	if string(must(os.ReadFile(notes))) != text {
		t.Error("a file that is no database was changed")
	}
}

func TestAPathIsNotAURL(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "100% sure?#.db")
	open(t, path)
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		t.Errorf("no database at the path: %v", err)
	}
}

func BenchmarkOpenCurrent(b *testing.B) {
	path := filepath.Join(b.TempDir(), "state.db")
	_ = open(b, path).Close()
	for b.Loop() {
		_ = must(Open(b.Context(), path)).Close()
	}
}
