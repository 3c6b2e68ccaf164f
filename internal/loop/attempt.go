package loop

import (
	"slices"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/replay"
	"github.com/reweave/reweave/internal/store"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// attempt is what one version read from the page, and what speaks against it.
type attempt struct {
	version *version
	reading *replay.Reading
	// fields are those of the result: the caller's, or the discovered ones.
	fields []schema.Field
	doubts []record.Doubt
	notes  []string
	// missing names the fields that are not where the version looks, or that it never located.
	missing []string
	// contradicted says that the caller's schema points elsewhere than the version reads.
	contradicted bool
	// partial says that the version lacks some of the caller's fields.
	partial bool

	typed    bool
	records  []record.Record
	problems []record.Problem
}

// try replays a version and verifies what it reads.
func (v *visit) try(version *version) *attempt {
	a := &attempt{version: version, reading: version.run(v.Doc), fields: v.fieldsFor(version)}
	verdict := version.check(a.reading, v.history(version))
	a.doubts, a.notes, a.missing = verdict.Doubts, verdict.Notes, verdict.Absent
	for _, field := range version.Recipe.Fields {
		if !isLocated(field) && !(schema.Field{Name: field.Name}).IsOrigin() {
			a.missing = append(a.missing, field.Name)
		}
	}
	a.contradicted = misspells(version.Recipe.Fields, v.Schema) || learn.Contradicts(v.Doc, a.reading, v.Schema)
	v.attempts = append(v.attempts, a)
	return a
}

func (job Job) fieldsFor(version *version) []schema.Field {
	if isDiscovery(job.Schema) {
		return slices.Concat(sought(version.Fields), job.Schema.Fields)
	}
	return job.Schema.Fields
}

// sought returns the fields that have to be found on a page.
func sought(fields []schema.Field) []schema.Field {
	return slices.DeleteFunc(slices.Clone(fields), schema.Field.IsOrigin)
}

func isDiscovery(s schema.Schema) bool { return len(sought(s.Fields)) == 0 }

// misspells reports whether a recipe reads dates or numbers otherwise than the schema says.
func misspells(fields []recipe.Field, s schema.Schema) bool {
	return slices.ContainsFunc(fields, func(f recipe.Field) bool {
		return s.DateOrder != "" && f.DateOrder != "" && f.DateOrder != s.DateOrder ||
			s.Decimal != "" && f.Decimal != "" && f.Decimal != s.Decimal ||
			misspells(f.Fields, s)
	})
}

// holds reports whether nothing speaks against the attempt.
func (a *attempt) holds() bool {
	return a.version.State == store.Trusted && len(a.doubts) == 0 && !a.contradicted
}

// fits reports whether the attempt is a fair guess at the page's records. A nil one is not.
func (a *attempt) fits() bool {
	return a != nil && !a.contradicted && !a.partial && len(a.doubts) > 0 && a.fit() >= minFit
}

// fit is the share of the version's located fields that have a value anywhere on the page.
func (a *attempt) fit() float64 {
	a.read()
	located, filled := 0, 0
	for _, field := range a.version.Recipe.Fields {
		if !isLocated(field) {
			continue
		}
		located++
		if slices.ContainsFunc(a.records, func(r record.Record) bool { return r.Get(field.Name) != nil }) {
			filled++
		}
	}
	return float64(filled) / float64(max(located, 1))
}

// isCompletedBy reports whether a proposal has a value for one of the attempt's missing fields.
func (a *attempt) isCompletedBy(proposal *learn.Proposal) bool {
	records, _, _ := proposal.Reading.Records(a.fields, false)
	return slices.ContainsFunc(records, func(r record.Record) bool {
		return slices.ContainsFunc(a.missing, func(name string) bool { return r.Get(name) != nil })
	})
}

func (a *attempt) rows() int {
	a.read()
	return len(a.records)
}

// values counts the values that were read, up to replay.FewValues.
func (a *attempt) values() int {
	a.read()
	count := 0
	for _, r := range a.records {
		for _, cell := range r {
			if cell.Value != nil && !(schema.Field{Name: cell.Name}).IsOrigin() {
				count++
			}
		}
		if count >= replay.FewValues {
			break
		}
	}
	return count
}

// read types the records, once.
func (a *attempt) read() {
	if !a.typed {
		a.records, a.problems, _ = a.reading.Records(a.fields, false)
		a.typed = true
	}
}

// result is validated, unless the attempt has doubts.
func (a *attempt) result(job Job, action record.Action) *record.Result {
	result := &record.Result{
		URL: job.Page.URL, Status: record.Validated, Action: action, Doubts: a.doubts, Notes: a.notes, Fields: a.fields,
	}
	if a.version.template.id != "" {
		result.Recipe = &record.RecipeRef{ID: a.version.template.id, Version: a.version.Number}
	}
	if job.Explain {
		result.Records, result.Problems, result.Places = a.reading.Records(a.fields, true)
	} else {
		a.read()
		result.Records, result.Problems = a.records, a.problems
	}
	if len(a.doubts) > 0 {
		result.Status, result.Reason = record.NeedsReview, record.ReasonOf(a.doubts)
	}
	return result
}
