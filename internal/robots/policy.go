package robots

import (
	"math"
	"strings"
	"time"
)

// MaxWait is the longest Crawl-delay that is waited for.
const MaxWait = 300 * time.Second

// Policy is what a robots.txt asks of one crawler.
type Policy struct {
	// Agent names the groups that answered, in lower case.
	Agent string
	Rules []Rule
	// CrawlDelay is in seconds, as declared. It may be infinite.
	CrawlDelay *float64
}

// Rule is one Allow or Disallow line.
type Rule struct {
	Allow bool
	// Pattern is spelled as in the file.
	Pattern string
	encoded string
}

// Forbids returns the rule that keeps the crawler from a path, which includes its query.
func (p Policy) Forbids(path string) (Rule, bool) {
	if path == "/robots.txt" {
		return Rule{}, false
	}
	path = encode(path)
	best := Rule{Allow: true}
	for _, rule := range p.Rules {
		stronger := len(rule.encoded) > len(best.encoded) || len(rule.encoded) == len(best.encoded) && rule.Allow
		if stronger && matches(rule.encoded, path) {
			best = rule
		}
	}
	return best, !best.Allow
}

// Disallowed lists the patterns of the Disallow rules.
func (p Policy) Disallowed() []string {
	patterns := []string{}
	for _, rule := range p.Rules {
		if !rule.Allow {
			patterns = append(patterns, rule.Pattern)
		}
	}
	return patterns
}

// Wait is the pause that the Crawl-delay asks for. An infinite one cannot be kept, and counts as none.
func (p Policy) Wait() time.Duration {
	if p.CrawlDelay == nil || math.IsInf(*p.CrawlDelay, 0) {
		return 0
	}
	return time.Duration(min(*p.CrawlDelay, MaxWait.Seconds()) * float64(time.Second))
}

// matches takes each piece between stars at its first place, so no pattern can make it backtrack.
func matches(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	piece, pattern, starred := strings.Cut(pattern, "*")
	path, found := strings.CutPrefix(path, piece)
	for found && starred {
		piece, pattern, starred = strings.Cut(pattern, "*")
		if anchored && !starred {
			return strings.HasSuffix(path, piece)
		}
		_, path, found = strings.Cut(path, piece)
	}
	return found && (!anchored || path == "")
}

// encode gives rules and paths one spelling: spaces and bytes beyond ASCII escaped, and escapes in upper case.
func encode(path string) string {
	if !strings.ContainsFunc(path, func(r rune) bool { return r == '%' || r == ' ' || r >= 0x80 }) {
		return path
	}
	const digits = "0123456789ABCDEF"
	var out strings.Builder
	for i := 0; i < len(path); i++ {
		switch c := path[i]; {
		case c == ' ' || c >= 0x80:
			out.Write([]byte{'%', digits[c>>4], digits[c&15]})
		case c == '%' && i+2 < len(path) && strings.Trim(path[i+1:i+3], digits+"abcdef") == "":
			out.WriteString(strings.ToUpper(path[i : i+3]))
			i += 2
		default:
			out.WriteByte(c)
		}
	}
	return out.String()
}
