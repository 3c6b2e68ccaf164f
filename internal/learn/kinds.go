package learn

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/reweave/reweave/internal/verify"
	"github.com/reweave/reweave/schema"
)

// kind is what a field's name implies about its values, as "phone" does.
type kind string

const (
	anyKind     kind = ""
	titleKind   kind = "title" // what the record itself is called
	namedKind   kind = "named" // what something else is called
	personKind  kind = "person"
	placeKind   kind = "place"
	addressKind kind = "address"
	classKind   kind = "class"
	proseKind   kind = "prose"
	codeKind    kind = "code"
	barcodeKind kind = "barcode"
	dateKind    kind = "date"
	timeKind    kind = "time"
	yearKind    kind = "year"
	lastingKind kind = "duration"
	phoneKind   kind = "phone"
	emailKind   kind = "email"
	linkKind    kind = "link"
	imageKind   kind = "image"
	moneyKind   kind = "money"
	countKind   kind = "count"
	ratingKind  kind = "rating"
	rankKind    kind = "rank"
	percentKind kind = "percent"
	latKind     kind = "latitude"
	lonKind     kind = "longitude"
	itemsKind   kind = "items"
	stepsKind   kind = "steps"
)

// habit is how the values of a kind look. A column gains points for the share of its values that fit, by how
// telling that is, and loses points for the share that do not.
type habit struct {
	fits       func(value string) float64
	gain, loss float64
	// pattern cuts such a value out of a longer text.
	pattern string
}

const (
	timePattern    = `(?i)\b(\d{1,2}(?::\d\d){1,2}(?: ?[ap]\.? ?m\b\.?)?|\d{1,2} ?[ap]\.?m\b\.?)`
	phonePattern   = `(\+?\(?\d{2,4}\)?[ ./-]{0,2}\d{2,4}[ ./-]\d{3,4}(?:[ -]\d{2,4})?)\b`
	emailPattern   = `([\w.+-]+@[\w-]+(?:\.[\w-]+)+)`
	websitePattern = `((?:https?://|www\.)\S+)`
	moneyPattern   = `((?:[A-Z]{1,2})?\p{Sc} ?\d(?:[\d.,]*\d)?|\d(?:[\d., ]*\d)? ?\p{Sc})`
	barcodePattern = `\b(\d{12,14}|97[89](?:-?\d){10}|\d{9}[\dX]|\d{8})\b`
	yearPattern    = `\b(1[89]\d\d|20\d\d)\b`
	codePattern    = `([\pL\d]*\d[\pL\d]*(?:[-/][\pL\d]+)+|\pL*\d{4,}[\pL\d]*)`
	bylinePattern  = `(?i)^(?:(?:written|posted|recipe|words|story) )?(?:by|von|par|por|door|di|af|av|przez):? (.+)`
)

var habits = sync.OnceValue(func() map[kind]habit {
	covers := func(pattern string, slack int) func(string) float64 {
		re := regexp.MustCompile(pattern)
		return func(value string) float64 {
			if len(value) > 200 || !strings.ContainsAny(value, "0123456789@.") {
				return 0
			}
			match := re.FindString(value)
			switch rest := len(value) - len(match); {
			case match == "":
				return 0
			case rest <= slack:
				return 1
			default:
				return max(0.3, 0.8-float64(rest)/80)
			}
		}
	}
	website := regexp.MustCompile(`^(?:https?://|www\.|/)\S+$|^[\w-]+(?:\.[\w-]+)*\.[a-z]{2,6}(?:/\S*)?$`)
	dayish := regexp.MustCompile(`(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun|today|yesterday|ago\b|1[89]\d\d\b|20\d\d\b|\d\d?[:/]\d\d?)`)
	lasting := regexp.MustCompile(`(?i)\d ?(?:h|hrs?|hours?|min|m\b|sec|std|days?|weeks?|分)|^\d\d?:\d\d|^PT\d`)
	street := regexp.MustCompile(`(?i)^\d+\S* .*\pL{2}|\pL{3}.* \d+\w?(?:,|$)|\b\d{5}\b|\b(?:st|street|ave|avenue|rd|road|blvd|drive|box|rue|via|calle)\b|stra(?:ss|ß)e`)
	town := regexp.MustCompile(`^\p{Lu}[\pL .'-]+, ?\p{Lu}[\pL .]+(?: \d{5})?$`)
	scoreline := regexp.MustCompile(`^\d{1,3} ?[-–:] ?\d{1,3}$`)
	return map[kind]habit{
		titleKind: {wordy(2, 220), 0.4, 3, ""},
		namedKind: {func(v string) float64 {
			return wordy(2, 90)(v) * (1 - 0.7*is(strings.Contains(v, " / ") || strings.Contains(v, " | ")))
		}, 0.3, 2.5, ""},
		classKind:   {wordy(1, 60), 0.3, 2, ""},
		personKind:  {fitsPerson, 0.6, 2.5, bylinePattern},
		placeKind:   {func(v string) float64 { return max(0.7*wordy(2, 120)(v), matches(town, v), 0.8*matches(street, v)) }, 1, 1.5, ""},
		addressKind: {func(v string) float64 { return wordy(6, 200)(v) * max(0.4, matches(street, v)) }, 1.4, 2, ""},
		proseKind:   {func(v string) float64 { return wordy(8, maxValueText)(v) * min(1, float64(len(v))/55) }, 1.2, 2, ""},
		stepsKind:   {func(v string) float64 { return wordy(8, 3000)(v) * min(1, float64(len(v))/50) }, 1, 2.5, ""},
		itemsKind:   {fitsItem, 1, 2.5, ""},
		codeKind:    {fitsCode, 1, 2.5, codePattern},
		barcodeKind: {covers(barcodePattern, 0), 1.5, 4, barcodePattern},
		dateKind:    {func(v string) float64 { return fitsDate(v, dayish) }, 1.4, 3, ""},
		timeKind:    {covers(timePattern+`(?: ?(?:-|–|to) ?\d[\d:]*(?: ?[ap]\.?m\.?)?)?`, 4), 2, 3, timePattern},
		yearKind:    {covers(yearPattern, 7), 1.2, 3, yearPattern},
		lastingKind: {func(v string) float64 { return matches(lasting, v) * brevity(v, 40) }, 1.2, 1.5, ""},
		phoneKind:   {covers(phonePattern, 4), 2.2, 4, phonePattern},
		emailKind:   {covers(emailPattern, 0), 2.5, 4, emailPattern},
		linkKind:    {func(v string) float64 { return matches(website, v) }, 1.5, 3, websitePattern},
		moneyKind:   {fitsMoney, 1.6, 1.6, moneyPattern},
		percentKind: {covers(`\d[\d.,]* ?%`, 2), 1.5, 0, ""},
		countKind:   {within(0, 1e13), 0.2, 2, ""},
		rankKind:    {within(1, 1e7), 0.2, 2, ""},
		ratingKind: {func(v string) float64 {
			return max(within(0, 10)(v), matches(scoreline, v), 0.7*within(0, 100)(v), 0.4*wordy(1, 120)(v))
		}, 0.6, 2.5, ""},
		latKind: {within(-90, 90), 0.5, 4, ""},
		lonKind: {within(-180, 180), 0.5, 4, ""},
	}
})

func matches(re *regexp.Regexp, value string) float64 {
	return is(len(value) < 160 && re.MatchString(value))
}

// is turns a fact into a share.
func is(fact bool) float64 {
	if fact {
		return 1
	}
	return 0
}

func brevity(value string, longest int) float64 {
	return min(1, float64(longest)/float64(max(1, utf8.RuneCountInString(value))))
}

// wordy fits words of a length within the bounds, and no number, date or address.
func wordy(shortest, longest int) func(string) float64 {
	return func(value string) float64 {
		switch sort := verify.SortOf(value); {
		case utf8.RuneCountInString(value) < shortest || !strings.ContainsFunc(value, unicode.IsLetter):
			return 0
		case sort == verify.Words || sort == verify.Prose:
			return brevity(value, longest) * brevity(value, longest)
		case sort == verify.Link || sort == verify.Date && len(value) < 22:
			return 0
		}
		return 0.5
	}
}

func fitsPerson(value string) float64 {
	words := strings.Fields(value)
	capitals := 0
	for _, word := range words {
		if first, _ := utf8.DecodeRuneInString(word); !unicode.IsLower(first) {
			capitals++
		}
	}
	fit := wordy(2, 45)(value)
	switch {
	case strings.HasPrefix(value, "@") || verify.SortOf(value) == verify.Date:
		return 0.2
	case len(words) == 1:
		return max(0.85*fit, 0.7*is(!strings.ContainsAny(value, "/:") && strings.ContainsFunc(value, unicode.IsLetter) && len(value) < 30))
	case strings.ContainsAny(value, "0123456789:|") || 3*capitals < 2*len(words):
		return 0.5 * fit
	case len(words) > 4:
		return 0.7 * fit
	}
	return fit
}

func fitsItem(value string) float64 {
	if !strings.ContainsFunc(value, unicode.IsLetter) {
		return 0
	}
	return brevity(value, 120) * (0.75 + 0.25*is(strings.ContainsFunc(value, unicode.IsNumber)))
}

func fitsCode(value string) float64 {
	switch sort := verify.SortOf(value); {
	case sort == verify.Date || sort == verify.Link || sort == verify.Prose || strings.ContainsFunc(value, isCurrency):
		return 0
	case !strings.ContainsAny(value, "0123456789"):
		return 0.4 * is(!strings.Contains(value, " ") && len(value) < 30)
	case sort == verify.Words:
		return 0.5 * brevity(value, 25)
	case len(value) < 4:
		return 0.6
	}
	return brevity(value, 40)
}

func fitsDate(value string, dayish *regexp.Regexp) float64 {
	if verify.SortOf(value) == verify.Date {
		return 1
	}
	return 0.85 * matches(dayish, value) * is(strings.ContainsAny(value, "0123456789") || len(value) < 12) * brevity(value, 30)
}

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

func hasCurrency(value string) bool {
	if strings.ContainsFunc(value, isCurrency) {
		return true
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return !unicode.IsLetter(r) }) {
		switch strings.ToLower(word) {
		case "usd", "eur", "gbp", "chf", "pln", "czk", "sek", "nok", "dkk", "huf", "ron", "cad", "aud", "inr", "jpy", "brl", "rub",
			"zł", "kr", "kč", "lei", "ft", "rs", "руб", "грн", "тг", "元", "円", "원":
			return true
		}
	}
	return false
}

func fitsMoney(value string) float64 {
	if len(value) > 120 || !strings.ContainsAny(value, "0123456789") {
		return 0
	}
	if hasCurrency(value) {
		return brevity(value, 20)
	}
	return 0.6 * within(0.001, 1e13)(value)
}

func within(low, high float64) func(string) float64 {
	return func(value string) float64 {
		number, ok := schema.ParseFloat(value, "")
		return is(ok && number >= low && number <= high)
	}
}
