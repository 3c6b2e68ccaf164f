package loop

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

const (
	// eagerPages is how many pages with one doubt all go to the learner. After them only every power of two does.
	eagerPages = 4
	// seekAgainAfter lets a source that is polled daily go to the learner every time.
	seekAgainAfter = time.Hour
)

// keyOf is equal for the same doubts, whatever page raised them.
func keyOf(doubts []record.Doubt) string {
	keys := make([]string, len(doubts))
	for i, doubt := range doubts {
		keys[i] = doubtKey(doubt)
	}
	slices.Sort(keys)
	return strings.Join(slices.Compact(keys), ",")
}

func doubtKey(doubt record.Doubt) string { return doubt.Kind + ":" + doubt.Field }

// hintsOf is equal for schemas that give the learner the same to go by.
func hintsOf(s schema.Schema) string { return store.Hash(asText(s))[:12] }

// tallyKey takes in the schema and the model, so that a caller who settles a doubt, or names a model, goes to the learner at once.
func (v *visit) tallyKey(a *attempt) string {
	return cmp.Or(keyOf(a.doubts), "missing:"+strings.Join(a.missing, ",")) + "@" + hintsOf(v.Schema) + v.modelsName()
}

// knownDoubt returns an attempt whose doubts the learner has failed to settle before, or nil. Guesses come first,
// since they were made for pages on which the trusted versions had failed.
func (v *visit) knownDoubt() *attempt {
	for _, a := range slices.Backward(v.attempts) {
		if a.fits() && a.version.hasDoubted(v.tallyKey(a)) {
			return a
		}
	}
	return nil
}

// isTimeToSeek counts this page against the attempt's doubts, and says whether the learner should have another try.
func (v *visit) isTimeToSeek(a *attempt) bool {
	if v.seeking {
		return true // decided before the wait for the lock
	}
	key := v.tallyKey(a)
	a.version.mu.Lock()
	tally := a.version.Memory.Doubted[key]
	tally.Pages++
	v.seeking = tally.Pages <= eagerPages || v.Mixed && hasExample(v.Page, v.Schema) || bits.OnesCount(uint(tally.Pages)) == 1 || time.Since(tally.SoughtAt) > seekAgainAfter
	if v.seeking {
		tally.SoughtAt = time.Now().UTC()
	}
	if a.version.Memory.Doubted == nil {
		a.version.Memory.Doubted = map[string]store.Tally{}
	}
	a.version.Memory.Doubted[key] = tally
	a.version.mu.Unlock()
	v.loop.backlog.add(a.version, "", "", nil)
	return v.seeking
}

func firstTally() store.Tally { return store.Tally{Pages: 1, SoughtAt: time.Now().UTC()} }
