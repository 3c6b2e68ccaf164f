package tree

// outlook guesses where the parser would take a fold's content otherwise than anywhere else. A wrong guess costs only
// time: a fold is missed, or the lifter refuses one and the page gets a plain parse.
type outlook struct {
	formatting
	// outer has the formatting around each open table, which does not reach into its cells.
	outer               []formatting
	drawings, templates int
	inForm              bool
}

// formatting counts the unclosed elements that act on later content, but for a link, which the next one closes.
type formatting struct {
	lasting int
	inLink  bool
}

// note takes a start tag with a change of 1, and an end tag with -1.
func (o *outlook) note(r role, change int) {
	switch {
	case r&(lasting|cell|table|drawing|template|form) == 0:
	case r&link != 0:
		o.inLink = change > 0
	case r&lasting != 0:
		o.lasting = max(0, o.lasting+change)
	case r&cell != 0 && len(o.outer) > 0:
		o.formatting = formatting{}
	case r&table != 0 && change > 0:
		o.outer = append(o.outer, o.formatting)
	case r&table != 0 && len(o.outer) > 0:
		o.formatting, o.outer = o.outer[len(o.outer)-1], o.outer[:len(o.outer)-1]
	case r&drawing != 0:
		o.drawings = max(0, o.drawings+change)
	case r&template != 0:
		o.templates = max(0, o.templates+change)
	case r&form != 0:
		o.inForm = change > 0
	}
}

// lets reports whether a holder that starts now is likely to keep its fold.
func (o *outlook) lets(r role) bool {
	switch {
	case o.drawings > 0 || o.templates > 0:
		return false
	case r&tablePart != 0:
		return len(o.outer) > 0
	}
	return r&table != 0 || o.formatting == formatting{}
}
