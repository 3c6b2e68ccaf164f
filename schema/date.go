package schema

import (
	"strings"
	"time"
)

// ParseDate reads the one date in text and returns it as YYYY-MM-DD, with no shift of time zone. Words and times
// may surround it. A text that is wholly 20200702, a Unix time in seconds or milliseconds, or /Date(…)/ is a date
// too.
//
// order settles dates such as 03/04/2020, and a date that contradicts it is refused. Without it a number over 12
// is the day; failing that, dotted dates are day first and others month first.
func ParseDate(text string, order DateOrder) (string, bool) {
	d, ok := onlyDate(text)
	if !ok {
		if d, ok = machineDate(strings.TrimSpace(text)); !ok {
			return "", false
		}
	}
	if d.numeric {
		monthFirst := d.swapped()
		if order == MonthFirst || order == "" && monthFirst.exists() && (!d.dotted || !d.exists()) {
			d = monthFirst
		}
		if !d.exists() {
			return "", false
		}
	}
	const figures = "0123456789"
	return string([]byte{
		figures[d.year/1000], figures[d.year/100%10], figures[d.year/10%10], figures[d.year%10], '-',
		figures[d.month/10], figures[d.month%10], '-', figures[d.day/10], figures[d.day%10],
	}), true
}

func onlyDate(text string) (date, bool) {
	d, ok := nextDate(text, 0)
	if !ok || endsRange(text, d.Start) {
		return d, false
	}
	_, another := nextDate(text, d.End)
	return d, !another
}

// endsRange reports whether the date at start is the end of a range that spells its year once, such as
// "2-4 July 2020" or "June 30 - July 2, 2020". Such a text holds two dates.
func endsRange(text string, start int) bool {
	afterDash := skipSpaceBack(text, start)
	dash := skipOneBack(text, afterDash, "-–—")
	if dash == afterDash {
		return false
	}
	before := strings.Fields(text[:dash])
	if len(before) == 0 {
		return false
	}
	isDay := func(word string) bool {
		day := digitsAt(word, 0)
		return day.count > 0 && day.count <= 2 && skipOne(word, skipOrdinal(word, day.end), ".") == len(word)
	}
	isMonth := func(word string) bool { return monthNamed(strings.TrimSuffix(word, ".")) > 0 }
	last := before[len(before)-1]
	if isDay(last) && dash == skipSpaceBack(text, dash) {
		return true
	}
	if len(before) == 1 {
		return isDay(last) && isDigitAt(text, start)
	}
	previous := before[len(before)-2]
	return isDay(last) && isMonth(previous) || isMonth(last) && isDay(previous)
}

// machineDate reads the spellings that are a date only when they are the whole text.
func machineDate(text string) (date, bool) {
	if inner, ok := strings.CutPrefix(text, "/Date("); ok {
		return dotNetDate(inner)
	}
	run := digitsAt(text, 0)
	switch {
	case run.count == 8 && skipISOTime(text, run.end) == len(text):
		d := date{year: run.value / 10000, month: run.value / 100 % 100, day: run.value % 100}
		return d, isYear(d.year) && d.exists()
	// Unix times from 2001 to 2033: other numbers of that length are more likely phone numbers and ids.
	case run.end != len(text) || !strings.HasPrefix(text, "1"):
		return date{}, false
	case run.count == 10:
		return dateOf(time.Unix(int64(run.value), 0))
	case run.count == 13:
		return dateOf(time.UnixMilli(int64(run.value)))
	}
	return date{}, false
}

// dotNetDate reads what follows "/Date(": milliseconds, and perhaps the offset of the writer's zone.
func dotNetDate(text string) (date, bool) {
	start := skipOne(text, 0, "-")
	run := digitsAt(text, start)
	if run.count == 0 || run.count > 14 || !strings.HasSuffix(text, ")/") {
		return date{}, false
	}
	if start > 0 {
		run.value = -run.value
	}
	moment := time.UnixMilli(int64(run.value))
	if offset := text[run.end : len(text)-len(")/")]; offset != "" {
		zone, err := time.Parse("-0700", offset)
		if err != nil {
			return date{}, false
		}
		_, seconds := zone.Zone()
		moment = moment.Add(time.Duration(seconds) * time.Second)
	}
	return dateOf(moment)
}

func dateOf(moment time.Time) (date, bool) {
	year, month, day := moment.UTC().Date()
	return date{year: year, month: int(month), day: day}, isYear(year)
}

// DateOrderOf returns the order that a column proves with a number over 12, if any. The column is ambiguous when
// it proves both orders, or proves none and has a value that the two orders read differently. Dotted dates are
// day first by custom, so they are not ambiguous.
func DateOrderOf(texts []string) (order DateOrder, ambiguous bool) {
	var dayFirst, monthFirst, open bool
	for _, text := range texts {
		d, ok := onlyDate(text)
		switch {
		case !ok || !d.numeric:
		case !d.exists():
			monthFirst = true
		case !d.swapped().exists():
			dayFirst = true
		case d.day != d.month && !d.dotted:
			open = true
		}
	}
	switch {
	case dayFirst && monthFirst:
		return "", true
	case dayFirst:
		return DayFirst, false
	case monthFirst:
		return MonthFirst, false
	}
	return "", open
}

// OrderOfLanguage returns the order that is customary for a language tag such as "en-US" or "de". It is unknown
// for plain English, for places that use both orders, and for languages that put the year first.
func OrderOfLanguage(tag string) DateOrder {
	parts := strings.FieldsFunc(strings.ToLower(tag), func(r rune) bool { return r == '-' || r == '_' || r == ' ' })
	if len(parts) == 0 {
		return ""
	}
	language, region := parts[0], ""
	for _, part := range parts[1:] {
		if len(part) == 2 {
			region = part
			break
		}
	}
	switch language {
	case "en":
		switch region {
		case "us", "ph", "pr":
			return MonthFirst
		case "gb", "uk", "ie", "au", "nz", "in", "sg", "my", "hk", "pk", "ng", "ae", "mt":
			return DayFirst
		}
	case "es":
		if region != "us" && region != "pr" && region != "pa" {
			return DayFirst
		}
	case "ar", "be", "bg", "bn", "bs", "ca", "cs", "cy", "da", "de", "el", "et", "fi", "fr", "ga", "gl", "he", "hi", "hr",
		"id", "is", "it", "lv", "mk", "ms", "nb", "nl", "nn", "no", "pl", "pt", "ro", "ru", "sk", "sl", "sq", "sr", "sv",
		"th", "tr", "uk", "vi":
		return DayFirst
	}
	return ""
}
