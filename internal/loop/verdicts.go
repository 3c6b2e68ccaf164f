package loop

import (
	"bytes"
	"math/bits"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

const (
	// So many pages of a kind all go to the learner, and after them every power of two. A page that the user has
	// named gets more benefit of the doubt than one that a crawl came upon.
	eagerStrangers, eagerFailures = 2, 16
	// A key has at most so many kinds of page, and a site so many keys.
	maxKinds, maxKeys = 32, 4096
)

// verdicts remembers what the learner made of a site's pages that gave no recipe, so that it need not see each of them.
type verdicts struct {
	mu    sync.Mutex
	since time.Time
	kinds map[string][]*kind
}

// kind is the pages that have one key and are akin.
type kind struct {
	shape   shape
	verdict string
	pages   int
}

func (vs *verdicts) find(key string, s shape) *kind {
	if time.Since(vs.since) > seekAgainAfter || len(vs.kinds) > maxKeys {
		vs.since, vs.kinds = time.Now(), map[string][]*kind{}
	}
	var best *kind
	bestLikeness := alike
	if len(vs.kinds[key]) == maxKinds {
		bestLikeness = 0
	}
	for _, k := range vs.kinds[key] {
		if likeness := s.likeness(k.shape); likeness >= bestLikeness {
			best, bestLikeness = k, likeness
		}
	}
	return best
}

// recall counts a page, and returns the verdict on its kind unless the learner is due to have a look.
func (vs *verdicts) recall(key string, s shape, eager int) (verdict string, due bool) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	k := vs.find(key, s)
	if k == nil {
		return "", true
	}
	k.pages++
	return k.verdict, k.pages <= eager || bits.OnesCount(uint(k.pages)) == 1
}

func (vs *verdicts) keep(key string, s shape, verdict string) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if k := vs.find(key, s); k != nil {
		k.verdict = verdict
		return
	}
	vs.kinds[key] = append(vs.kinds[key], &kind{shape: s, verdict: verdict, pages: 1})
}

// failureKey is empty for a page that has a claim on the learner, however others have fared. Documents have
// one, since their markup is all the same.
func (v *visit) failureKey() string {
	if v.Doc.Kind != tree.HTML || v.suspect != nil || v.lacking != nil || len(v.histories) > 0 || v.anyFits() || v.wall() != nil || hasExample(v.Page, v.Schema) {
		return ""
	}
	return strconv.FormatInt(v.revision, 10) + hintsOf(v.Schema) + v.modelsName() + sectionOf(v.path)
}

// knownFailure returns the result for a page like many on which the learner has found nothing, or nil.
func (v *visit) knownFailure() *record.Result {
	key, eager := v.failureKey(), eagerFailures
	if key == "" {
		return nil
	}
	if v.Mixed {
		eager = eagerStrangers
	}
	if reason, due := v.site.verdicts.recall(key, v.shape(), eager); !due {
		return Failed(v.Page.URL, reason+" (judged by earlier pages like it)")
	}
	return nil
}

func (v *visit) failed(cause error) *record.Result {
	if key := v.failureKey(); key != "" {
		v.site.verdicts.keep(key, v.shape(), cause.Error())
	}
	return Failed(v.Page.URL, cause.Error())
}

// ExampleText returns the wordiest value of a schema's first example, by which its page can be known, or "".
func ExampleText(s schema.Schema) (text string) {
	if len(s.Examples) == 0 {
		return ""
	}
	for _, field := range s.Typed().Fields {
		if own := s.Examples[0][field.Name].Text; field.Type == schema.String && len(own) > len(text) {
			text = own
		}
	}
	return text
}

// hasExample is a quick guess at whether the example stands on a page.
func hasExample(p *page.Page, s schema.Schema) bool {
	text := ExampleText(s)
	return text != "" && (bytes.Contains(p.Body, []byte(text)) || bytes.Contains(p.Body, []byte(html.EscapeString(text))))
}
