package schema

import (
	"strings"
	"testing"
	"time"

	"github.com/goodsign/monday"
)

func TestSpellingsOfOneDate(t *testing.T) {
	for _, text := range []string{
		"2020-07-02", "2020-07-02T23:30:00-08:00", "2020-07-02 09:00", "2020/7/2", "2020.07.02", "2020年7月2日", "2020년 7월 2일",
		"２０２０／０７／０２", "2020-Jul-02", "2020. július 2.", "7/2/20", "7-2-2020", "02.07.2020", "2. 7. 2020", "2.7.20",
		"2-Jul-20", "02JUL2020", "2 Jul 20", "2 Jul '20", "02/Jul/2020:09:00:00", "Jul-02-2020", "July 2nd, 2020", "JULY 2,2020",
		"Jul. 2 2020", "Thursday, July 2, 2020 at 9:00 AM", "the 2nd day of July, 2020", "Thu, 02 Jul 2020 09:00:00 GMT",
		"Thu Jul 2 09:00:00 UTC 2020", "Thu Jul 02 09:00:00 +0000 2020", "Thu Jul  2 09:00:00 2020", "9:15 July 2, 2020",
		"2. Juli 2020", "2 de julio de 2020", "2 juil. 2020", "2 luglio 2020", "2 de julho de 2020", "2 lipca 2020",
		"2 июля 2020 г.", "2 Ιουλίου 2020", "2 ΙΟΥΛΙΟΥ 2020", "2. července 2020", "2. heinäkuuta 2020", "2 de juliol de 2020",
		"Posted7/2/2020", "PostedJuly 2, 2020", "July 2, 20209:00 AM", "7/2/202010:00", "2020-07-0209:00", "July\u00a02,\u00a02020",
		"12:30 - 2 July 2020", "Case 19 - July 2, 2020", "20200702", "20200702T090000Z", "1593680400", "1593680400000",
		"/Date(1593680400000)/", "/Date(1593640800000+0200)/",
	} {
		if got, ok := ParseDate(text, ""); !ok || got != "2020-07-02" {
			t.Errorf("%q: %q", text, got)
		}
	}
}

func TestParseDate(t *testing.T) {
	for _, test := range []struct {
		text  string
		order DateOrder
		want  string
	}{
		{"03/04/2020", DayFirst, "2020-04-03"},
		{"03.04.2020", MonthFirst, "2020-03-04"},
		{"25/04/2020", "", "2020-04-25"},
		{"04.25.2020", "", "2020-04-25"},
		{"25/04/2020", MonthFirst, ""},
		{"2020-03-04", DayFirst, "2020-03-04"},
		{"1/2/69", "", "1969-01-02"},
		{"Sept. 3 2020", "", "2020-09-03"},
		{"1er août 2020", "", "2020-08-01"},
		{"1 AOUT 2020", "", "2020-08-01"},
		{"2 listopada 2020", "", "2020-11-02"},
		{"2. listopada 2020.", "", "2020-10-02"},
		{"Room 5 July 12, 2020", "", "2020-07-12"},
		{"2/29/2020", "", "2020-02-29"},
	} {
		if got, _ := ParseDate(test.text, test.order); got != test.want {
			t.Errorf("%q in order %q: %q, want %q", test.text, test.order, got, test.want)
		}
	}
}

func TestNotOneDate(t *testing.T) {
	for _, text := range []string{
		"", "July 2", "July 2020", "2 July 10 am", "July 2 20:00", "July 12-14", "July 12 - 14", "2020", "2020-07", "2/29/2021", "13/13/2020",
		"0000-00-00", "v1.2.10", "1.2.10.4", "01.02.03.04.05", "3 - 2 - 10", "330-555-0142", "3305550142", "12345678", "2 apples 2020",
		"7/2/2020 to 7/5/2020", "2-4 July 2020", "July 2-4, 2020", "June 30 - July 2, 2020", "30 June – 2 July 2020",
	} {
		if got, ok := ParseDate(text, ""); ok {
			t.Errorf("%q reads as %s", text, got)
		}
	}
}

func TestEveryMonthInTheMainLanguages(t *testing.T) {
	for _, locale := range []monday.Locale{
		monday.LocaleEnUS, monday.LocaleDeDE, monday.LocaleFrFR, monday.LocaleEsES, monday.LocaleItIT, monday.LocalePtBR,
		monday.LocaleNlNL, monday.LocalePlPL, monday.LocaleRuRU, monday.LocaleUkUA, monday.LocaleSvSE, monday.LocaleDaDK,
		monday.LocaleElGR, monday.LocaleTrTR, monday.LocaleRoRO, monday.LocaleHuHU, monday.LocaleCsCZ, monday.LocaleFiFI,
	} {
		for month := time.January; month <= time.December; month++ {
			day := time.Date(2020, month, 21, 0, 0, 0, 0, time.UTC)
			for _, layout := range []string{"2 January 2006", "2 Jan 2006"} {
				text := monday.Format(day, layout, locale)
				if got, _ := ParseDate(strings.ToUpper(text), ""); got != day.Format(time.DateOnly) {
					t.Errorf("%s %q: %q", locale, text, got)
				}
			}
		}
	}
}

func TestFindDates(t *testing.T) {
	for text, want := range map[string]string{
		"from 7/2/2020-7/5/2020":            "7/2/2020|7/5/2020",
		"7/2/20207/5/2020":                  "7/2/2020|7/5/2020",
		"at 2020-07-02T09:00:00Z.":          "2020-07-02T09:00:00Z",
		"FiledJuly 2, 20209:00":             "July 2, 2020",
		"June 1, 2019 July 2, 2020":         "June 1, 2019|July 2, 2020",
		"1 June 2019 2 July 2020":           "1 June 2019|2 July 2020",
		"Class of 2019 July 2, 2020 at 9am": "July 2, 2020",
	} {
		if got := matched(text, FindDates(text)); got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestDateOrderOf(t *testing.T) {
	for _, test := range []struct {
		column    string
		order     DateOrder
		ambiguous bool
	}{
		{"03/04/2020|05/06/2020", "", true},
		{"03/04/2020|25/06/2020", DayFirst, false},
		{"03/04/2020|06/25/2020", MonthFirst, false},
		{"25/06/2020|06/25/2020", "", true},
		{"03.04.2020", "", false},
		{"04/04/2020|2020-03-04|3 April 2020|soon", "", false},
	} {
		if order, ambiguous := DateOrderOf(strings.Split(test.column, "|")); order != test.order || ambiguous != test.ambiguous {
			t.Errorf("%s: %q, ambiguous %v", test.column, order, ambiguous)
		}
	}
}

func TestOrderOfLanguage(t *testing.T) {
	for tag, want := range map[string]DateOrder{
		"en-US": MonthFirst, "en_us": MonthFirst, "en-GB": DayFirst, "de": DayFirst, "sr-Latn-RS": DayFirst,
		"en": "", "en-CA": "", "es-US": "", "ja": "", "": "",
	} {
		if got := OrderOfLanguage(tag); got != want {
			t.Errorf("%q: %q, want %q", tag, got, want)
		}
	}
}
