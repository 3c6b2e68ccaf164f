package tree

import (
	"slices"

	"golang.org/x/net/html/atom"
)

const (
	// deepestFold and the depth at which a fold may stand add up to less than the parser's limit.
	deepestFold, deepestHolder = 100, 400
	smallestFold               = 64
)

// nesting follows which elements are open, for as long as that is plain from the tags. Where it would take the parser's
// rules for mending markup, it forgets the elements that these may touch, so that none of them is folded.
type nesting struct {
	// open starts with an element that stands for all that is not known. The first kept of them hold a cue.
	open  []openElement
	kept  int
	folds []fold
	// lastTable and lastForm are where the latest of each started.
	lastTable, lastForm int
	outlook
}

type openElement struct {
	name string
	role role
	// within has the roles of the element and those around it, as far as its frame.
	within role
	// frame is the index of the nearest seal or scaffold, which may be its own.
	frame int
	// depth is the most elements that the parser may have open by now.
	depth int
	// cued says that the element is a cue or stands in one, so that all of it is likely to be read.
	cued bool
	// content is where its content starts, and folds how many there were by then.
	content, folds int
}

func (n *nesting) reset() {
	*n = nesting{open: append(n.open[:0], openElement{}), folds: n.folds[:0], outlook: outlook{outer: n.outer[:0]}}
}

func (n *nesting) top() *openElement   { return &n.open[len(n.open)-1] }
func (n *nesting) frame() *openElement { return &n.open[n.top().frame] }

func (n *nesting) keep()        { n.kept = len(n.open) }
func (n *nesting) isKept() bool { return n.kept == len(n.open) }

func (n *nesting) cutTo(length int) { n.open, n.kept = n.open[:length], min(n.kept, length) }

// abandon forgets every open element.
func (n *nesting) abandon() { n.cutTo(1) }

// disorder forgets the elements within the nearest seal.
func (n *nesting) disorder() {
	top := n.top()
	if top.within&brittle != 0 || top.frame == 0 || n.frame().role&scaffold != 0 {
		n.abandon()
		return
	}
	n.frame().depth = top.depth + 1
	n.cutTo(top.frame + 1)
}

// close ends an open element and those in it, at a tag that starts at end. It folds the content if it can.
func (n *nesting) close(index, end int) {
	e := &n.open[index]
	for _, inner := range n.open[index+1:] {
		if inner.role&brittle != 0 || inner.role&lasting != 0 && e.role&seal == 0 {
			n.disorder()
			return
		}
	}
	if e.role&holder != 0 && n.kept <= index && !e.cued && end-e.content >= smallestFold {
		hasForm := n.lastForm >= e.content
		n.folds = append(n.folds[:e.folds], fold{
			start: e.content, end: end, holder: atom.Lookup([]byte(e.name)), role: e.role,
			triesForm: hasForm, triesTable: e.role&(cell|scaffold) == 0 && (hasForm || n.lastTable >= e.content),
		})
	}
	n.cutTo(index)
}

// seek returns the index of the innermost open element that is wanted, has a role among stops, or is the frame.
func (n *nesting) seek(name string, wanted, stops role) (index int, found bool) {
	for index = len(n.open) - 1; index > n.top().frame; index-- {
		if e := &n.open[index]; e.role&wanted != 0 || e.name == name {
			return index, true
		} else if e.role&stops != 0 {
			break
		}
	}
	return index, false
}

// enter takes a start tag that starts at start.
func (n *nesting) enter(t *tag, r role, start int, isCue bool) {
	written := r
	if top := n.top(); top.role&drawing != 0 && (r&raw != 0 || isShape(t.name)) {
		r = r&void | drawing
	} else if top.role&menu != 0 && r&option != 0 {
		if r = void; t.name == "optgroup" {
			top.depth++ // they nest where the parser has not taken the select
		}
	} else {
		r = n.makeRoom(t, r, start)
	}
	if r&drawing != 0 && t.selfClosing {
		r, written = void, 0
	}
	if r&holder != 0 && !n.lets(r) {
		r &^= holder
	}
	n.note(written, 1)
	if n.top().depth >= deepestFold {
		n.abandon()
	}
	if r&void == 0 {
		n.push(t, r, isCue)
	}
	if isCue {
		n.keep()
	}
}

func (n *nesting) push(t *tag, r role, isCue bool) {
	parent := n.top()
	e := openElement{
		name: t.name, role: r, within: parent.within | r, frame: parent.frame, depth: parent.depth + 1,
		cued: parent.cued || isCue, content: t.end, folds: len(n.folds),
	}
	if r&(seal|scaffold) != 0 {
		e.within, e.frame = r, len(n.open)
	}
	if r&table != 0 {
		e.depth += 2 // for the parts that need no tags
	}
	n.open = append(n.open, e)
}

// makeRoom closes what a start tag closes, and returns the role in which its element is to be followed.
func (n *nesting) makeRoom(t *tag, r role, start int) role {
	switch top := n.top(); {
	case r&tablePart != 0:
		n.closeTableParts(endedBy(r), start)
		return r
	case top.role&scaffold != 0 && (t.name == "script" || t.name == "style"):
		return r
	case r&irregular != 0 || t.exotic || r&form != 0 && n.inForm:
		n.abandon()
		return void
	case top.role&(drawing|scaffold) != 0:
		n.abandon()
	case r&unruly != 0:
		n.disorder()
		return void
	case top.role&menu != 0, r&top.within&exclusive != 0, r&table != 0 && top.within&paragraph != 0:
		n.disorder()
	}
	if r&(item|entry) != 0 {
		n.closeItem(r&(item|entry), start)
	}
	if r&block != 0 && n.top().within&paragraph != 0 {
		index, _ := n.seek("p", 0, 0)
		n.close(index, start)
	}
	switch {
	case r&n.top().role&heading != 0:
		n.close(len(n.open)-1, start)
	case r&table != 0:
		n.lastTable = start
	case r&form != 0:
		n.lastForm = start
	}
	return r
}

// closeItem closes the item or entry that a new one follows.
func (n *nesting) closeItem(kind role, start int) {
	index := len(n.open) - 1
	for ; index > n.top().frame; index-- {
		if r := n.open[index].role; r&kind != 0 {
			n.close(index, start)
			return
		} else if r&block != 0 && r&transparent == 0 || r&button != 0 {
			return
		}
		n.open[index].role &^= holder // what stands around it has a say in its content
	}
	if index < len(n.open)-1 {
		n.disorder() // it may close one that has been forgotten, and all in that
	}
}

// endedBy returns the parts of a table that a new part ends.
func endedBy(r role) role {
	switch {
	case r&cell != 0:
		return cell
	case r&row != 0:
		return cell | row
	}
	return cell | row | section
}

// closeTableParts closes the innermost table's open parts that have these roles.
func (n *nesting) closeTableParts(roles role, end int) {
	for n.frame().role&roles != 0 {
		n.close(n.top().frame, end)
	}
	if n.top().role&scaffold == 0 {
		n.abandon()
	}
}

// leave takes an end tag that starts at start.
func (n *nesting) leave(t *tag, start int) {
	top := n.top()
	if top.name == t.name && top.role&drawing == 0 {
		n.note(top.role, -1)
		n.close(len(n.open)-1, start)
		return
	}
	r := roleOf(t.name)
	n.note(r, -1)
	switch {
	case top.name == t.name:
		n.close(len(n.open)-1, start)
	case top.role&drawing != 0 || r&(irregular|brittle) != 0 || t.exotic:
		n.abandon()
	case r&(table|tablePart|template) != 0:
		n.leaveFrame(t.name, r, start)
	case top.role&scaffold != 0:
		n.abandon()
	case top.role&menu != 0 && r&option != 0:
	case r&paragraph != 0 && top.within&paragraph == 0:
	case r&(block|button|menu|unruly) != 0:
		stops := menu
		if r&item != 0 {
			stops |= list
		}
		if index, found := n.seek(t.name, r&heading, stops); found {
			n.close(index, start)
		} else {
			n.disorder()
		}
	case r&lasting != 0:
		if index, found := n.seek(t.name, 0, 0); found && slices.ContainsFunc(n.open[index:], func(e openElement) bool { return e.role&block != 0 }) {
			n.disorder()
		} else if found {
			n.close(index, start)
		}
	default:
		if index, found := n.seek(t.name, 0, block|button|menu); found {
			n.close(index, start)
		}
	}
}

func (n *nesting) innermostSection() string {
	frame := n.top().frame
	for n.open[frame].role&(cell|row) != 0 {
		frame = n.open[frame-1].frame
	}
	return n.open[frame].name
}

// leaveFrame takes the end tag of a table, a part of one or a template, which closes whatever was left open in it.
func (n *nesting) leaveFrame(name string, r role, start int) {
	switch frame := n.frame(); {
	case frame.name == name:
		n.close(n.top().frame, start)
	case r&(column|cell) != 0 && frame.role&(cell|scaffold) != 0: // ignored
	case r&scaffold == 0, r&section != 0 && n.innermostSection() != name:
		n.abandon()
	default:
		if n.closeTableParts(endedBy(r)&^r, start); n.top().name == name {
			n.close(len(n.open)-1, start)
		} else if r&row == 0 {
			n.abandon()
		}
	}
}
