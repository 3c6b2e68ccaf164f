package verify

import (
	"slices"
	"strings"
	"sync"

	"github.com/reweave/reweave/recipe"
)

// Checker checks many readings against one profile, and sums up each field's samples only when they have changed.
// Its zero value is ready, and it is safe for concurrent use.
type Checker struct{ profiles sync.Map }

// summary is what some samples look like.
type summary struct {
	samples []string
	// items is of the samples' single values and list items.
	whole, items func() *Look
}

func (k *Checker) summary(field *recipe.FieldProfile) *summary {
	if known, ok := k.profiles.Load(field.Name); ok && slices.Equal(known.(*summary).samples, field.Samples) {
		return known.(*summary)
	}
	p := summaryOf(slices.Clone(field.Samples))
	k.profiles.Store(field.Name, p)
	return p
}

func summaryOf(samples []string) *summary {
	return &summary{
		samples: samples,
		whole:   sync.OnceValue(func() *Look { return LookOf(samples) }),
		items:   sync.OnceValue(func() *Look { return LookOf(Items(samples)) }),
	}
}

func (s *summary) hasLists() bool {
	return slices.ContainsFunc(s.samples, func(sample string) bool { return strings.Contains(sample, "\n") })
}
