package replay

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
)

// Every is the position of a path step that takes all children of its name.
const Every = 0

type pathStep struct {
	name     string
	position int
	any, up  bool
}

type path []pathStep

var pathEscapes = strings.NewReplacer(`\`, `\\`, "/", `\/`, "[", `\[`, "*", `\*`)

// PathStep spells the step to the child with this name and position.
func PathStep(name string, position int) string {
	if name == ".." || name == "" {
		name = `\` + name
	} else if strings.ContainsAny(name, `\/[*`) {
		name = pathEscapes.Replace(name)
	}
	switch position {
	case 1:
		return name
	case Every:
		return name + "[*]"
	}
	return name + "[" + strconv.Itoa(position) + "]"
}

func parsePath(text string) (path, error) {
	var steps path
	for rest := text; rest != ""; rest = strings.TrimPrefix(rest, "/") {
		var name strings.Builder
		end := 0
		for ; end < len(rest) && rest[end] != '/' && rest[end] != '['; end++ {
			if rest[end] == '\\' {
				if end++; end == len(rest) {
					break
				}
			}
			name.WriteByte(rest[end])
		}
		step := pathStep{name: name.String(), position: 1, any: rest[:end] == "*", up: rest[:end] == ".."}
		if step.any {
			step.position = Every
		}
		if rest = rest[end:]; strings.HasPrefix(rest, "[") {
			index, after, closed := strings.Cut(rest[1:], "]")
			position, err := strconv.Atoi(index)
			if !closed || index != "*" && (err != nil || position == 0) {
				return nil, fmt.Errorf("path %q: a position is [*] or a number other than 0", text)
			}
			step.position, rest = position, after
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// root names the embedded JSON that the path starts in, or is empty where it could start in any.
func (p path) root() string {
	if len(p) == 0 || p[0].any {
		return ""
	}
	return p[0].name
}

// each visits the path's matches in page order, until visit returns false. It reports whether it ran to the end.
func (p path) each(from Scope, visit func(Scope) bool) bool {
	if len(p) == 0 {
		return visit(from)
	}
	step, rest := p[0], p[1:]
	if step.up {
		return from.First.Parent == nil || rest.each(At(from.First.Parent), visit)
	}
	members := from.Members()
	wanted := step.position
	if wanted < 0 {
		for n := members.First; n != nil; n = members.Next(n) {
			if step.matches(n) {
				wanted++
			}
		}
		if wanted++; wanted < 1 {
			return true
		}
	}
	position := 0
	for n := members.First; n != nil; n = members.Next(n) {
		if !step.matches(n) {
			continue
		}
		if position++; position == wanted {
			return rest.each(At(n), visit)
		}
		if wanted == Every && !rest.each(At(n), visit) {
			return false
		}
	}
	return true
}

func (s pathStep) matches(n *html.Node) bool {
	return n.Type == html.ElementNode && (s.any || n.Data == s.name || n.Data == tree.ItemTag && s.name != "" && tree.ColumnOf(n) == s.name)
}

// Scope is a part of a page: one element, or a loose run of siblings.
type Scope struct {
	tree.Span
	Loose bool
	// afterColon says that the first node also holds the label, up to a colon.
	afterColon bool
	labelled   bool
}

// At is the scope of one element.
func At(n *html.Node) Scope { return Scope{Span: tree.Whole(n)} }

// Members returns the nodes that a step down from the scope leads to.
func (s Scope) Members() tree.Span {
	if s.Loose {
		return s.Span
	}
	return s.Inside()
}

// Text returns the scope's visible text on one line, without a former figure that stands beside the present one.
func (s Scope) Text() string { return s.trim(s.withoutFormer(s.Span.Text())) }

func (s Scope) trim(text string) string {
	if s.afterColon {
		_, text, _ = cutColon(text)
	}
	if s.labelled {
		text = strings.TrimRight(strings.TrimLeft(text, ":： \n"), " |,;·•/")
	}
	return text
}
