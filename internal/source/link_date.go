package source

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/reweave/reweave/schema"
)

// date returns when a link's document is from, as YYYY, YYYY-MM or YYYY-MM-DD, or "". The label counts first, since
// an address often has the day of the upload.
func (l link) date() string {
	date := ""
	address, _ := url.PathUnescape(l.address) // a badly escaped address has no date
	if parsed, err := url.Parse(l.address); err == nil {
		address = strings.TrimPrefix(address, parsed.Scheme+"://"+parsed.Host)
	}
	for _, text := range []string{l.label, l.fileName(), l.context(), address} {
		if finer := latestDate(text); date == "" || strings.HasPrefix(finer, date) {
			date = finer
		}
	}
	return date
}

// latestDate returns the latest day in text; else the latest year, with the month or quarter that stands beside it.
func latestDate(text string) string {
	latest := ""
	text = strings.ReplaceAll(text, "_", "-")
	for _, match := range schema.FindDates(text) {
		day, _ := schema.ParseDate(text[match.Start:match.End], "")
		latest = max(latest, day)
	}
	if latest != "" {
		return latest
	}
	words := wordsOf(text)
	at := func(i int) string {
		if i < 0 || i >= len(words) {
			return ""
		}
		return words[i]
	}
	for i, word := range words {
		if !strings.HasPrefix(word, "19") && !strings.HasPrefix(word, "20") || strings.Trim(word, "0123456789") != "" {
			continue
		}
		switch len(word) {
		case len("20060102"):
			day, _ := schema.ParseDate(word, "")
			latest = max(latest, day)
		case len("200601"):
			if month := monthOf("", word[4:]); month != "" {
				latest = max(latest, word[:4]+month)
			}
		case len("2006"):
			after := monthOf("", at(i+1))
			if quarter := monthOf(at(i+1), at(i+2)); at(i+1) == "q" {
				after = quarter
			}
			latest = max(latest, word+cmp.Or(monthOf(at(i-2), at(i-1)), after))
		}
	}
	return latest
}

// monthOf reads a month's name or number, or the number of a quarter after "q", as "-MM".
func monthOf(before, word string) string {
	number, err := strconv.Atoi(word)
	switch {
	case err != nil && word != "":
		if day, ok := schema.ParseDate("1 "+word+" 2000", ""); ok {
			return day[4:7]
		}
	case before == "q" && number >= 1 && number <= 4:
		return fmt.Sprintf("-%02d", 3*number)
	case len(word) == 2 && number >= 1 && number <= 12:
		return "-" + word
	}
	return ""
}
