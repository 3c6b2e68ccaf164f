package replay

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/recipe"
	"github.com/reweave/reweave/schema"
)

// Cutter is a locator's compiled steps.
type Cutter struct {
	steps    []recipe.Step
	patterns []*regexp.Regexp // by step
}

// NewCutter compiles steps.
func NewCutter(steps []recipe.Step) (Cutter, error) {
	c := Cutter{steps, make([]*regexp.Regexp, len(steps))}
	for i, step := range steps {
		if step.Regex == "" {
			continue
		}
		pattern, err := regexp.Compile(step.Regex)
		if err != nil {
			return c, fmt.Errorf("regex %q: %w", step.Regex, err)
		}
		if step.Group != nil && (*step.Group < 0 || *step.Group > pattern.NumSubexp()) {
			return c, fmt.Errorf("regex %q has no group %d", step.Regex, *step.Group)
		}
		c.patterns[i] = pattern
	}
	return c, nil
}

// Read returns the text that the steps start from: the match's own, unless a step names another.
func (c Cutter) Read(match Scope) string {
	for _, step := range c.steps {
		switch {
		case step.Attribute != "":
			return strings.TrimSpace(tree.Attr(match.First, step.Attribute))
		case step.Key:
			return match.First.Data
		case step.HTML:
			var out strings.Builder
			for n := match.First; n != nil; n = match.Next(n) {
				tree.Unfold(n)
				_ = html.Render(&out, n) // a Builder never fails
			}
			return out.String()
		case step.Own:
			return match.trim(match.OwnText())
		case step.Line != 0:
			lines := strings.Split(match.trim(strings.Join(match.Lines(), "\n")), "\n")
			line, _ := nth(lines, step.Line)
			return line
		case step.Split == "\n" && !tree.IsObject(match.First):
			return match.trim(strings.Join(match.Lines(), "\n"))
		}
	}
	if tree.IsObject(match.First) {
		return ""
	}
	text := match.Text()
	if text == "" && !match.Loose && tree.Attr(match.First, "itemprop") != "" {
		return strings.Clone(tree.Attr(match.First, "content")) // microdata may give its value either way
	}
	return text
}

// Cut applies the steps to text that Read gave, and appends what is left of it to out.
func (c Cutter) Cut(out []string, text string) []string { return c.cutFrom(0, out, text) }

func (c Cutter) cutFrom(first int, out []string, text string) []string {
	for i := first; i < len(c.steps) && text != ""; i++ {
		switch step := &c.steps[i]; {
		case step.Regex != "":
			text = group(c.patterns[i], step.Group, text)
		case step.Number != 0:
			text = part(text, schema.FindNumbers(text), step.Number)
		case step.Date != 0:
			text = part(text, schema.FindDates(text), step.Date)
		case step.Case == "lower":
			text = strings.ToLower(text)
		case step.Case == "upper":
			text = strings.ToUpper(text)
		case step.Split != "":
			for item := range strings.SplitSeq(text, step.Split) {
				out = c.cutFrom(i+1, out, strings.TrimSpace(item))
			}
			return out
		}
	}
	if text == "" {
		return out
	}
	if len(c.steps) > 0 {
		text = strings.Clone(text) // an attribute or a script is a slice of its page, which a record must not keep in memory
	}
	return append(out, text)
}

// joiner returns what the matches are joined with, if they are.
func (c Cutter) joiner() string {
	for _, step := range c.steps {
		if step.Join != "" {
			return step.Join
		}
	}
	return ""
}

func group(pattern *regexp.Regexp, wanted *int, text string) string {
	groups := pattern.FindStringSubmatch(text)
	switch {
	case groups == nil:
		return ""
	case wanted != nil:
		return strings.TrimSpace(groups[*wanted])
	}
	return strings.TrimSpace(groups[min(1, len(groups)-1)])
}

func part(text string, matches []schema.Match, position int) string {
	match, _ := nth(matches, position)
	return text[match.Start:match.End]
}

// nth counts from 1, or from -1 at the end.
func nth[T any](items []T, position int) (item T, ok bool) {
	if position < 0 {
		position += len(items) + 1
	}
	if position < 1 || position > len(items) {
		return item, false
	}
	return items[position-1], true
}
