package loop

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// template is a cached recipe.
type template struct {
	id string
	// versions are those in use, and turnedDown those that a person refused. Both have the oldest first.
	versions   []*version
	turnedDown []*version

	mu       sync.RWMutex
	patterns []string
}

func newTemplate(r *store.Recipe) *template {
	t := &template{id: r.ID, patterns: r.Patterns}
	for _, stored := range r.Versions {
		if stored.State.InUse() {
			t.versions = append(t.versions, newVersion(t, stored))
		} else if stored.State != store.Replaced {
			t.turnedDown = append(t.turnedDown, newVersion(t, stored))
		}
	}
	return t
}

// version is a cached version of a recipe. Only its Memory changes, under mu.
type version struct {
	*store.Version
	template  *template
	signature string
	program   func() (*replay.Program, error)
	checker   verify.Checker
	mu        sync.RWMutex
}

func newVersion(t *template, stored *store.Version) *version {
	return &version{
		Version: stored, template: t, signature: signatureOf(stored.Fields),
		program: sync.OnceValues(func() (*replay.Program, error) { return replay.Compile(stored.Recipe) }),
	}
}

func signatureOf(fields []schema.Field) string {
	return schema.Schema{Fields: sought(fields)}.Signature()
}

// serves reports whether the version answers a schema, whose fields have that signature.
func (v *version) serves(s schema.Schema, signature string) bool {
	if isDiscovery(s) {
		return isDiscovery(v.Schema) && v.servesShape(s)
	}
	return v.signature == signature && v.servesShape(s)
}

// servesPart reports whether the schema adds fields to those of the version.
func (v *version) servesPart(s schema.Schema) bool {
	shared := slices.DeleteFunc(slices.Clone(s.Fields), func(f schema.Field) bool {
		return !slices.ContainsFunc(v.Fields, func(own schema.Field) bool { return own.Name == f.Name })
	})
	return len(shared) > 0 && signatureOf(shared) == v.signature && signatureOf(s.Fields) != v.signature && v.servesShape(s)
}

func (v *version) servesShape(s schema.Schema) bool {
	if _, err := v.program(); err != nil {
		return false // it compiled when it was saved, so another release wrote it
	}
	asked := v.Schema.MultiRow
	switch {
	case s.Table != "" && v.Schema.Table != "" && s.Table != v.Schema.Table:
		return false
	case v.Overruled && (!pointsAtColumns(s) || hintsOf(s) != hintsOf(v.Schema)):
		return false
	case s.MultiRow == nil:
		return asked == nil || *asked // one record, taken on request from a listing, is not the listing
	case asked == nil:
		return *s.MultiRow == (v.Recipe.Rows != nil)
	}
	return *s.MultiRow == *asked
}

func pointsAtColumns(s schema.Schema) bool {
	return len(s.Examples) > 0 || s.DateOrder != "" || s.Decimal != "" ||
		slices.ContainsFunc(s.Fields, func(f schema.Field) bool { return len(f.Labels) > 0 })
}

// answersAnother reports whether only one of the version and the schema names a table.
func (v *version) answersAnother(s schema.Schema) bool { return v.Schema.Table != s.Table }

// run replays a version that serves.
func (v *version) run(doc *tree.Doc) *replay.Reading {
	program, _ := v.program() // servesShape has seen it compile
	return program.Run(doc)
}

// check verifies a reading. Its doubts are the version's own, and those that it raises and no person has accepted.
func (v *version) check(reading *replay.Reading, history *recipe.History) verify.Verdict {
	v.mu.RLock()
	verdict := v.checker.Check(reading, &v.Memory.Profile, history)
	v.mu.RUnlock()
	doubts := slices.Clone(v.Doubts)
	for _, doubt := range verdict.Doubts {
		key := doubtKey(doubt)
		// That a source was rightly empty once says nothing of the next time that its records are gone.
		waived := slices.Contains(v.Accepted, key) && (doubt.Kind != verify.NoRows || history == nil || history.Rows == 0)
		if !waived && !slices.ContainsFunc(v.Doubts, func(own record.Doubt) bool { return doubtKey(own) == key }) {
			doubts = append(doubts, doubt)
		}
	}
	verdict.Doubts = doubts
	return verdict
}

func (v *version) remember(reading *replay.Reading, history *recipe.History) {
	v.mu.Lock()
	defer v.mu.Unlock()
	verify.Remember(reading, &v.Memory.Profile, history)
	if len(v.Memory.Shapes) == 0 && len(reading.Rows) > 0 {
		v.Memory.Shapes = [][]uint32{shapeOf(reading.Doc)}
	}
}

func (v *version) hasDoubted(tallyKey string) bool {
	v.mu.RLock()
	defer v.mu.RUnlock()
	_, has := v.Memory.Doubted[tallyKey]
	return has
}

// snapshot returns a copy that other pages do not change.
func (v *version) snapshot() *store.Version {
	v.mu.RLock()
	defer v.mu.RUnlock()
	copied := *v.Version
	copied.Memory = *clone(&v.Memory)
	return &copied
}

func (v *version) profile() *recipe.Profile { return &v.snapshot().Memory.Profile }

// reads reports whether the version reads a page just as r does.
func (v *version) reads(r *recipe.Recipe) bool { return bytes.Equal(bodyOf(v.Recipe), bodyOf(r)) }

// bodyOf is how a recipe reads, whatever the order of its fields.
func bodyOf(r *recipe.Recipe) []byte {
	fields := slices.SortedFunc(slices.Values(r.Fields), func(a, b recipe.Field) int { return strings.Compare(a.Name, b.Name) })
	return asText(recipe.Recipe{Rows: r.Rows, Fields: fields})
}

func isLocated(f recipe.Field) bool { return len(f.Locators) > 0 || len(f.Fields) > 0 }

// asText encodes plain data, which cannot fail.
func asText(value any) []byte {
	text, _ := json.Marshal(value)
	return text
}

// clone copies a value that the store keeps as JSON.
func clone[T any](value *T) *T {
	copied := new(T)
	_ = json.Unmarshal(asText(value), copied) // it has just been encoded
	return copied
}
