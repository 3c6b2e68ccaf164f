package check

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/page"
)

// Budget is how many requests a site allows, as far as its headers say.
type Budget struct {
	Limit           *int64 `json:"limit,omitempty"`
	WindowSeconds   *int64 `json:"window_seconds,omitempty"`
	Remaining       *int64 `json:"remaining,omitempty"`
	ResetsInSeconds *int64 `json:"resets_in_seconds,omitempty"`
	// Summary reads like "100/hour, 14 remaining".
	Summary string `json:"summary"`
}

type window struct {
	name    string
	seconds int64
}

func windows() []window {
	return []window{{"second", 1}, {"minute", 60}, {"hour", 3600}, {"day", 86400}}
}

func (l *load) rateLimit() []Finding {
	evidence := RateLimitEvidence{
		Limit: orNull(l.rateHeader("Limit")), Remaining: orNull(l.rateHeader("Remaining")), Reset: orNull(l.rateHeader("Reset")),
		RetryAfter: orNull(l.Header.Get("Retry-After")), Status: l.Status, Budget: l.budget(),
	}
	switch {
	case l.Status == http.StatusTooManyRequests:
		return []Finding{{RateLimit, Blocks, "HTTP 429: rate limited right now", evidence}}
	case l.wall.Cause == page.RateLimit:
		return []Finding{{RateLimit, Blocks, "Rate limited right now: " + l.wall.Detail, evidence}}
	case evidence != RateLimitEvidence{Status: l.Status}:
		return []Finding{{RateLimit, Warns, "Rate-limit headers advertised", evidence}}
	}
	return nil
}

func orNull(value string) *string {
	if strings.TrimSpace(value) == "" {
		return nil
	}
	return &value
}

func (l *load) rateHeader(name string) string {
	return cmp.Or(l.Header.Get("X-RateLimit-"+name), l.Header.Get("RateLimit-"+name), l.Header.Get("X-Rate-Limit-"+name))
}

// budget reads the classic headers, those with the window in their name, and the IETF drafts' RateLimit and RateLimit-Policy.
func (l *load) budget() *Budget {
	limit, policy, state := l.rateHeader("Limit"), l.rateHeader("Policy"), l.Header.Get("RateLimit")
	b := Budget{
		Limit:           cmp.Or(leadingNumber(limit), parameter(state, "limit"), parameter(policy, "q"), leadingNumber(policy)),
		Remaining:       cmp.Or(leadingNumber(l.rateHeader("Remaining")), parameter(state, "remaining"), parameter(state, "r")),
		ResetsInSeconds: cmp.Or(l.secondsUntil(l.rateHeader("Reset")), parameter(state, "reset"), parameter(state, "t")),
		WindowSeconds:   windowLength(cmp.Or(l.rateHeader("Window"), l.rateHeader("Interval"), l.rateHeader("Period"))),
	}
	// Of several policies, the window is that of the one whose limit is being reported.
	for item := range strings.SplitSeq(limit+","+policy, ",") {
		if quota := cmp.Or(parameter(item, "q"), leadingNumber(item)); quota != nil && b.Limit != nil && *quota == *b.Limit {
			b.WindowSeconds = cmp.Or(b.WindowSeconds, parameter(item, "w"), parameter(item, "window"))
		}
	}
	for _, w := range windows() {
		if quota := leadingNumber(l.rateHeader("Limit-" + w.name)); quota != nil && b.WindowSeconds == nil && (b.Limit == nil || *b.Limit == *quota) {
			b.Limit, b.WindowSeconds, b.Remaining = quota, &w.seconds, cmp.Or(b.Remaining, leadingNumber(l.rateHeader("Remaining-"+w.name)))
		}
	}
	if b.Summary = b.summary(); b.Summary == "" {
		return nil
	}
	return &b
}

func (b Budget) summary() string {
	var parts []string
	if b.Limit != nil {
		per := " requests"
		if b.WindowSeconds != nil {
			per = fmt.Sprintf(" per %d s", *b.WindowSeconds)
			for _, w := range windows() {
				if w.seconds == *b.WindowSeconds {
					per = "/" + w.name
				}
			}
		}
		parts = append(parts, fmt.Sprint(*b.Limit, per))
	}
	if b.Remaining != nil {
		parts = append(parts, fmt.Sprintf("%d remaining", *b.Remaining))
	}
	if b.ResetsInSeconds != nil {
		parts = append(parts, fmt.Sprintf("resets in %d s", *b.ResetsInSeconds))
	}
	return strings.Join(parts, ", ")
}

func leadingNumber(text string) *int64 {
	text = strings.TrimSpace(text)
	number, err := strconv.ParseInt(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))], 10, 64)
	if err != nil {
		return nil
	}
	return &number
}

func parameter(header, name string) *int64 {
	for pair := range strings.FieldsFuncSeq(header, func(r rune) bool { return r == ';' || r == ',' }) {
		if value, found := strings.CutPrefix(strings.TrimSpace(pair), name+"="); found {
			return leadingNumber(value)
		}
	}
	return nil
}

// windowLength reads "3600", "1h" and "hour".
func windowLength(text string) *int64 {
	text = strings.ToLower(strings.TrimSpace(text))
	if length, err := time.ParseDuration(text); err == nil {
		return new(int64(length.Seconds()))
	}
	for _, w := range windows() {
		if strings.Contains(text, w.name) {
			return new(*cmp.Or(leadingNumber(text), new(int64(1))) * w.seconds)
		}
	}
	return leadingNumber(text)
}

// secondsUntil reads a reset, which sites give as seconds from now, as Unix time in seconds or milliseconds, or as a date.
func (l *load) secondsUntil(reset string) *int64 {
	const unixSeconds, unixMilliseconds = 1e9, 1e12
	at, err := time.Parse(time.RFC3339, reset)
	if err != nil {
		at, err = http.ParseTime(reset)
	}
	if err != nil {
		switch number := leadingNumber(reset); {
		case number == nil || *number < unixSeconds:
			return number
		case *number < unixMilliseconds:
			at = time.Unix(*number, 0)
		default:
			at = time.UnixMilli(*number)
		}
	}
	now, err := http.ParseTime(l.Header.Get("Date"))
	if err != nil {
		now = l.FetchedAt
	}
	return new(max(at.Unix()-now.Unix(), 0))
}
