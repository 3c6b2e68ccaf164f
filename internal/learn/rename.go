package learn

import (
	"slices"
	"strings"

	"github.com/reweave/reweave/schema"
)

const maxName = 40

// Unnamed returns the discovered fields that the page gave no name, and that are called "text" or "column_2".
func (p *Proposal) Unnamed() (names []string) {
	for _, f := range p.Fields {
		word := strings.TrimRight(f.Name, "_0123456789")
		if word == "text" || word == "number" || word == "column" || word == "title" && word != f.Name {
			names = append(names, f.Name)
		}
	}
	return names
}

// Rename gives one of the unnamed fields a name, in snake case. It leaves the field as it is where that name is
// empty, long or taken.
func (p *Proposal) Rename(old, name string) {
	name = snakeCase(name)
	if name == "" || len(name) > maxName || !slices.Contains(p.Unnamed(), old) ||
		slices.ContainsFunc(p.Fields, func(f schema.Field) bool { return f.Name == name }) {
		return
	}
	// The reading's columns point at the recipe's fields, and so follow.
	at := slices.IndexFunc(p.Fields, func(f schema.Field) bool { return f.Name == old })
	p.Fields[at].Name, p.Recipe.Fields[at].Name = name, name
	for i := range p.Doubts {
		if p.Doubts[i].Field == old {
			p.Doubts[i].Field = name
		}
	}
	p.Evidence = append(p.Evidence, name+": named by a model, in place of "+old)
}
