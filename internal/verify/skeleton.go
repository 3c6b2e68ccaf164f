package verify

import (
	"hash/crc32"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
)

const (
	sketchSize = 96
	// SameTemplate is the resemblance from which two pages are taken to be of one template.
	SameTemplate = 0.5
	// Below redesigned they are taken to be of two.
	redesigned = 0.35
)

// skeleton sketches a page's markup: the smallest hashes of its tags with their classes.
func skeleton(doc *tree.Doc) []uint32 {
	doc.Unfold()
	seen := map[uint32]struct{}{}
	var name []byte
	add := func(tag, detail string) {
		name = append(append(append(name[:0], tag...), '.'), detail...)
		seen[crc32.ChecksumIEEE(name)] = struct{}{}
	}
	tree.Walk(doc.Root, func(n *html.Node) bool {
		if n.Type == html.ElementNode {
			add(n.Data, n.Parent.Data)
			for class := range strings.FieldsSeq(tree.Attr(n, "class")) {
				if !strings.ContainsAny(class, "0123456789") {
					add(n.Data, class)
				}
			}
		}
		return !tree.IsCode(n)
	})
	sketch := make([]uint32, 0, len(seen))
	for hash := range seen {
		sketch = append(sketch, hash)
	}
	slices.Sort(sketch)
	return slices.Clone(sketch[:min(len(sketch), sketchSize)])
}

// Resemblance estimates, from 0 to 1, how much of its markup a page shares with the template that the profile knows.
func Resemblance(doc *tree.Doc, profile *recipe.Profile) float64 {
	if profile == nil || len(profile.Skeleton) == 0 {
		return 1
	}
	now := skeleton(doc)
	union := slices.Compact(slices.Sorted(slices.Values(slices.Concat(now, profile.Skeleton))))
	union = union[:min(len(union), sketchSize)]
	shared := 0
	for _, hash := range union {
		if slices.Contains(now, hash) && slices.Contains(profile.Skeleton, hash) {
			shared++
		}
	}
	return float64(shared) / float64(len(union))
}
