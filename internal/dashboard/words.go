package dashboard

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/learn"
	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

func templateFuncs() template.FuncMap {
	return template.FuncMap{
		"address": address, "choice": choice, "colour": colour, "count": count, "doubt": plainDoubt,
		"fields": fieldNames, "join": strings.Join, "number": number, "sentence": sentence, "standing": standing,
		"target": targetPath, "condition": condition, "chart": chartOf,
		"ago":   func(t time.Time) string { return ago(t, time.Now()) },
		"past":  func(t time.Time) bool { return t.Before(time.Now()) },
		"iso":   func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"stamp": func(t time.Time) string { return t.Local().Format("2 Jan 2006, 15:04 MST") },
		"short": func(text string) string { return tree.Shorten(text, 80) },
	}
}

// label is a state in a word or two. Tone is a class of the style sheet.
type label struct{ Text, Tone string }

// number writes a count with its thousands apart.
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// ago says how far a time is from now, either way.
func ago(t, now time.Time) string {
	const day = 24 * time.Hour
	var span string
	switch distance := now.Sub(t).Abs().Round(time.Minute); {
	case distance == 0:
		return "just now"
	case distance < time.Hour:
		span = fmt.Sprintf("%d min", distance/time.Minute)
	case distance < 2*day:
		span = fmt.Sprintf("%d h", distance.Round(time.Hour)/time.Hour)
	case distance < 30*day:
		span = fmt.Sprintf("%d days", distance.Round(day)/day)
	default:
		return t.Local().Format("2 Jan 2006")
	}
	if t.After(now) {
		return "in " + span
	}
	return span + " ago"
}

// address writes a URL for reading: no scheme, and no password.
func address(link string) string {
	parsed, err := url.Parse(link)
	if err != nil || parsed.Host == "" {
		return strings.TrimPrefix(link, "file://")
	}
	return parsed.Host + strings.TrimSuffix(parsed.RequestURI(), "/")
}

// sentence gives one of the engine's messages a capital and a full stop, and says what a wall's cause means.
func sentence(message string) string {
	if cause, detail, _ := strings.Cut(message, ": "); plainCause(page.Cause(cause)) != "" {
		if message = plainCause(page.Cause(cause)); detail != "" {
			message += " (" + detail + ")"
		}
	}
	first, size := utf8.DecodeRuneInString(message)
	if size == 0 {
		return ""
	}
	if !strings.HasSuffix(message, ".") && !strings.HasSuffix(message, "?") {
		message += "."
	}
	return string(unicode.ToUpper(first)) + message[size:]
}

func plainCause(cause page.Cause) string {
	return map[page.Cause]string{
		page.Challenge:      "the site asks visitors to prove that they are human",
		page.Login:          "the site asks for a login",
		page.RateLimit:      "the site asks for fewer requests",
		page.Consent:        "the site shows a consent page instead",
		page.ErrorPage:      "the site answered with an error",
		page.Shell:          "the page came without its content",
		page.Robots:         "the site's robots.txt forbids this page",
		page.Unreachable:    "the site could not be reached",
		page.PrivateAddress: "that address is on a private network",
		page.TooLarge:       "the page is too large",
		page.CircuitOpen:    "the site keeps failing, and is left alone for a while",
	}[cause]
}

// plainDoubt words a doubt by its values where the engine's message would name a selector.
func plainDoubt(doubt record.Doubt) string {
	switch {
	case doubt.Kind == learn.RivalColumn:
		return fmt.Sprintf("Two parts of the page could be “%s”.", doubt.Field)
	case doubt.Kind == learn.ThinEvidence && len(doubt.Options) > 0:
		return fmt.Sprintf("Little on the page says that values such as “%s” are “%s”.",
			strings.Join(doubt.Options[0].Samples, "”, “"), doubt.Field)
	}
	if rest, found := strings.CutPrefix(doubt.Message, doubt.Field+" "); found {
		return "“" + doubt.Field + "” " + rest + "."
	}
	return sentence(doubt.Message)
}

// choice is the text of the button that chooses a reading.
func choice(option record.Option) string {
	switch option.Setting {
	case record.SetDateOrder:
		return map[schema.DateOrder]string{schema.DayFirst: "Day first", schema.MonthFirst: "Month first"}[schema.DateOrder(option.Value)]
	case record.SetDecimal:
		return "Decimal " + option.Value
	}
	return "Use this"
}

func fieldNames(fields []schema.Field) string {
	return strings.Join(schema.Names(fields), ", ")
}
