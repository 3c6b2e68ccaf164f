// Package robots reads robots.txt and answers for a path, as RFC 9309 has it.
package robots

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Everyone is the agent of the groups that apply to a crawler that no group names.
const Everyone = "*"

// File is a parsed robots.txt. The zero File allows everything.
type File struct {
	Sitemaps []string
	groups   []group
}

type group struct {
	agents []string // in lower case
	rules  []Rule
	delay  *float64
}

// Parse reads a robots.txt. It never fails: a line that it cannot read is ignored.
func Parse(body []byte) *File {
	text := string(body)
	// Servers also send the first one or two bytes of a byte-order mark.
	for _, mark := range []string{"\xef", "\xbb", "\xbf"} {
		var found bool
		if text, found = strings.CutPrefix(text, mark); !found {
			break
		}
	}

	file := &File{}
	var current *group
	naming := false // only a rule ends a run of User-agent lines
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch name, value := directive(line); name {
		case "user-agent":
			if !naming {
				file.groups = append(file.groups, group{})
				current, naming = &file.groups[len(file.groups)-1], true
			}
			current.agents = append(current.agents, productToken(value))
		case "allow", "disallow":
			naming = false
			if current != nil && value != "" {
				current.rules = append(current.rules, Rule{Allow: name == "allow", Pattern: value, encoded: encode(value)})
			}
		case "crawl-delay":
			if seconds, ok := parseDelay(value); ok && current != nil {
				current.delay = &seconds
			}
		case "sitemap":
			if value != "" {
				file.Sitemaps = append(file.Sitemaps, value)
			}
		}
	}
	return file
}

// For merges the groups that name the agent, or else those for everyone. "MyBot/1.0" is MyBot.
func (f *File) For(agent string) Policy {
	agent, _, _ = strings.Cut(agent, "/")
	for _, token := range []string{strings.ToLower(strings.TrimSpace(agent)), Everyone} {
		policy, named := Policy{Agent: token}, false
		for _, g := range f.groups {
			if token == "" || !slices.Contains(g.agents, token) {
				continue
			}
			named = true
			policy.Rules = append(policy.Rules, g.rules...)
			if g.delay != nil {
				policy.CrawlDelay = g.delay
			}
		}
		if named {
			return policy
		}
	}
	return Policy{Agent: Everyone}
}

func directive(line string) (name, value string) {
	line, _, _ = strings.Cut(line, "#")
	name, value, found := strings.Cut(line, ":")
	if !found {
		// A forgotten colon leaves no doubt about what was meant.
		if words := strings.Fields(line); len(words) == 2 {
			name, value = words[0], words[1]
		}
	}
	return strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)
}

// productToken cuts an agent's name where RFC 9309 ends it.
func productToken(agent string) string {
	agent = strings.ToLower(strings.TrimSpace(agent))
	if agent == Everyone || strings.HasPrefix(agent, "* ") || strings.HasPrefix(agent, "*\t") {
		return Everyone
	}
	return agent[:len(agent)-len(strings.TrimLeft(agent, "abcdefghijklmnopqrstuvwxyz_-"))]
}

// parseDelay reads the longest number at the start of value, as JavaScript's parseFloat does.
func parseDelay(value string) (seconds float64, ok bool) {
	if strings.HasPrefix(strings.TrimPrefix(value, "+"), "Infinity") {
		return math.Inf(1), true
	}
	const longestNumber = 64
	numeric := len(value) - len(strings.TrimLeft(value, "0123456789.eE+-"))
	for end := min(numeric, longestNumber); end > 0; end-- {
		if seconds, err := strconv.ParseFloat(value[:end], 64); err == nil || math.IsInf(seconds, 0) {
			return math.Abs(seconds), seconds >= 0
		}
	}
	return 0, false
}
