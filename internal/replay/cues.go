package replay

import (
	"slices"

	"github.com/reweave/reweave/internal/tree"
)

// FewValues is so little that a wall might supply it: every page has a title, a paragraph and a footer.
const FewValues = 4

// Cues returns what the program searches a whole page for, so that a page can be folded for it. It is nil where the
// program may need any part of a page.
func (p *Program) Cues() *tree.Cues { return p.cues }

func (p *Program) findCues() *tree.Cues {
	var cues tree.Cues
	// Searches go over the whole page, and the others stay within what was found.
	var searches, others []*selector
	add := func(cue tree.Cue) {
		if !slices.Contains(cues.Elements, cue) {
			cues.Elements = append(cues.Elements, cue)
		}
	}
	if p.rows == nil && len(p.fields) < FewValues {
		cues.Elements = tree.HeadlineCues() // such a page is looked over for a wall
	} else if p.rows != nil {
		searches, others = append(searches, p.rows.css), append(others, p.rows.table)
		if p.rows.Data != "" {
			add(tree.DataCue(p.rows.data.root()))
		} else if p.rows.readsTables() {
			searches = append(searches, anyTable)
		}
	}
	for _, f := range p.fields {
		if IsNested(f.Type) {
			return nil
		}
		for _, l := range f.locators {
			searches, others = append(searches, l.above), append(others, l.sibling, l.css)
			switch {
			case l.Data != "":
				add(tree.DataCue(l.data.root()))
			case p.rows != nil:
			case l.Label == "":
				searches = append(searches, l.css)
			case l.label == "":
				return nil
			default:
				cues.Labels = append(cues.Labels, l.label)
			}
		}
	}
	if slices.ContainsFunc(others, func(s *selector) bool { return s != nil && !s.isPlain }) {
		return nil
	}
	for _, s := range searches {
		switch {
		case s == nil:
		case s.cue == nil:
			return nil
		default:
			add(*s.cue)
		}
	}
	return &cues
}
