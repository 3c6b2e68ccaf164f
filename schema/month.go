package schema

import (
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/goodsign/monday"
	"golang.org/x/text/unicode/norm"
)

// monthsByName maps folded month names, genitives and abbreviations to 1 to 12.
var monthsByName = sync.OnceValue(func() map[string]int {
	months := map[string]int{
		"sept": 9, "janner": 1, "jaenner": 1, "feber": 2, "febr": 2, "maerz": 3, "mrz": 3, "mrt": 3, "fev": 2,
		"setiembre": 9, "juill": 7, "aou": 8, "noi": 11, "сент": 9, "нояб": 11, "февр": 2,
	}
	// Where two languages give a name to different months, the earlier one holds.
	for _, locale := range []monday.Locale{
		monday.LocaleEnUS, monday.LocaleDeDE, monday.LocaleFrFR, monday.LocaleEsES, monday.LocaleItIT,
		monday.LocalePtPT, monday.LocalePtBR, monday.LocaleNlNL, monday.LocalePlPL, monday.LocaleRuRU,
		monday.LocaleUkUA, monday.LocaleSvSE, monday.LocaleDaDK, monday.LocaleNbNO, monday.LocaleFiFI,
		monday.LocaleCsCZ, monday.LocaleSkSK, monday.LocaleHuHU, monday.LocaleRoRO, monday.LocaleBgBG,
		monday.LocaleElGR, monday.LocaleTrTR, monday.LocaleCaES, monday.LocaleSlSI, monday.LocaleHrHR,
		monday.LocaleEtEE, monday.LocaleLtLT, monday.LocaleLvLV, monday.LocaleIdID,
	} {
		for month := 1; month <= 12; month++ {
			day := time.Date(2000, time.Month(month), 1, 0, 0, 0, 0, time.UTC)
			for _, layout := range []string{"January", "2 January", "Jan", "2 Jan"} {
				for _, name := range strings.FieldsFunc(monday.Format(day, layout, locale), func(r rune) bool { return !isWordRune(r) }) {
					if key := string(appendFolded(nil, name)); utf8.RuneCountInString(key) >= 3 && months[key] == 0 {
						months[key] = month
					}
				}
			}
		}
	}
	// The library lacks these genitives.
	for _, names := range []string{
		"stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia",
		"ledna února března dubna května června července srpna září října listopadu prosince",
		"januára februára marca apríla mája júna júla augusta septembra októbra novembra decembra",
		"siječnja veljače ožujka travnja svibnja lipnja srpnja kolovoza rujna listopada studenoga prosinca",
		"tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta",
	} {
		for i, name := range strings.Fields(names) {
			if key := string(appendFolded(nil, name)); months[key] == 0 {
				months[key] = i + 1
			}
		}
	}
	return months
})

// appendFolded appends word in lower case and without accents, which capitals and typists often drop.
func appendFolded(buffer []byte, word string) []byte {
	for i, r := range word {
		if r >= utf8.RuneSelf {
			if unicode.Is(unicode.Mn, r) {
				continue
			}
			if parts := norm.NFD.PropertiesString(word[i:]).Decomposition(); len(parts) > 0 {
				r, _ = utf8.DecodeRune(parts)
			}
		}
		// By way of upper case, so that final sigma and dotless i meet their plain forms.
		buffer = utf8.AppendRune(buffer, unicode.ToLower(unicode.ToUpper(r)))
	}
	return buffer
}

// monthNamed returns the month that word names, or 0.
func monthNamed(word string) int {
	if len(word) < 3 || len(word) > longestWord {
		return 0
	}
	var buffer [longestWord]byte
	return monthsByName()[string(appendFolded(buffer[:0], word))]
}

// monthEnding returns the month that word names or, as in "PostedJuly", ends with, and the length of its name.
func monthEnding(word string) (month, length int) {
	if month := monthNamed(word); month > 0 {
		return month, len(word)
	}
	if capital := strings.LastIndexFunc(word, unicode.IsUpper); capital > 0 {
		return monthNamed(word[capital:]), len(word) - capital
	}
	return 0, 0
}
