package schema

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func matched(text string, matches []Match) string {
	var parts []string
	for _, m := range matches {
		parts = append(parts, text[m.Start:m.End])
	}
	return strings.Join(parts, "|")
}

func TestFindNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"none": "", "62/90": "62|90", "60-80": "60|80", "60 - 80": "60|80", "4 of 5": "4|5", "top-10": "10",
		"$10-$20": "10|20", "10€-20€": "10|20", "10%-20%": "10|20", "40.7, -74.0": "40.7|-74.0", "down -$5": "-$5",
		"1,234 1.234 1'234": "1,234|1.234|1'234", "12 345,60 €": "12 345,60", "2020 100": "2020|100", "12,34,567.5": "12,34,567.5",
		"1,2,3": "1|2|3", "1.5,2.5": "1.5|2.5", "v1.2.3": "1|2|3", "02.07.2020": "02|07|2020", "No.5 at $.99": "5|.99",
		"1.2M, 300k and 2 million": "1.2M|300k|2 million", "3 beds, 5 m, 12 km, 10 Kč, 8 MB, 12 B": "3|5|12|10|8|12",
		"1.5万人": "1.5万", "5千米": "5", "4 M&Ms": "4", "ends in 5.": "5",
	} {
		if got := matched(text, FindNumbers(text)); got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestParseNumber(t *testing.T) {
	const no = "no"
	for _, test := range []struct {
		text         string
		mark         Decimal
		float, whole string
	}{
		{"$1,200", "", "1200", "1200"},
		{"5 (Remote)", "", "5", "5"},
		{"R$ 39,90", "", "39.9", no},
		{"1.299,- €", "", "1299", "1299"},
		{"1.299 €", Comma, "1299", "1299"},
		{"1.234", "", "1.234", "1234"},
		{"1.234", Point, "1.234", no},
		{"1,234", Comma, "1.234", no},
		{"0,123", "", "0.123", no},
		{"39.90", Comma, "39.9", no},
		{"1.234.567,8", "", "1234567.8", no},
		{"CHF 1’234.50", "", "1234.5", no},
		{"1\u202f234", "", "1234", "1234"},
		{"12.0", "", "12", "12"},
		{"0.00", "", "0", "0"},
		{"1.2K", "", "1200", "1200"},
		{"1.234M", "", "1234000", "1234000"},
		{"£5m", "", "5000000", "5000000"},
		{"₹2.5 Cr", "", "25000000", "25000000"},
		{"₹45 L", "", "4500000", "4500000"},
		{"45 L", "", "45", "45"},
		{"£120.50 Cr", "", "120.5", no},
		{"12 MDs", "", "12", "12"},
		{"1,2 Mds€", "", "1200000000", "1200000000"},
		{"▼ 1.5%", "", "-1.5", no},
		{"▼ 5,151", "", "5151", "5151"},
		{"5m", "", "5", "5"},
		{"1,5 Mio. €", "", "1500000", "1500000"},
		{"1.5e-3", "", "0.0015", no},
		{"−7", "", "-7", "-7"},
		{"$-7", "", "-7", "-7"},
		{"-R$ 7", "", "-7", "-7"},
		{"- 7 rooms", "", "7", "7"},
		{"($1,200)", "", "-1200", "-1200"},
		{"(12.50)", "", "-12.5", no},
		{"(0.2%)", "", "0.2", no},
		{"Suite 1300B", "", "1300", "1300"},
		{"Ep1080k", "", no, no},
		{"(12)", "", "12", "12"},
		{"(1,200)", "", "1200", "1200"},
		{"Rating (4.5)", "", "4.5", no},
		{"１，２３４円", "", "1234", "1234"},
		{"120 m2", "", "120", "120"},
		{"USD12", "", "12", "12"},
		{"Views12", "", "12", "12"},
		{"9007199254740993", "", "9007199254740992", "9007199254740993"},
		{"9223372036854775808", "", "9223372036854776000", no},
		{"1e999", "", no, no},
		{"60-80", "", no, no},
		{"7/2/2020", "", no, no},
		{"A-12B7", "", no, no},
		{"SKU-12", "", no, no},
		{"1½", "", no, no},
		{"12.50-", "", no, no},
		{"NaN", "", no, no},
	} {
		float, whole := no, no
		if value, ok := ParseFloat(test.text, test.mark); ok {
			float = strconv.FormatFloat(value, 'f', -1, 64)
		}
		if value, ok := ParseInt(test.text, test.mark); ok {
			whole = fmt.Sprint(value)
		}
		if float != test.float || whole != test.whole {
			t.Errorf("%q with mark %q: float %s, int %s; want %s, %s", test.text, test.mark, float, whole, test.float, test.whole)
		}
	}
}

func TestEveryIntSurvivesGrouping(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.OneOf(rapid.Int64(), rapid.Just[int64](math.MinInt64)).Draw(t, "value")
		separator := rapid.SampledFrom([]string{"", ",", ".", "'", " ", "\u00a0"}).Draw(t, "separator")
		text := fmt.Sprint(want)
		for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
			text = text[:i] + separator + text[i:]
		}
		if got, ok := ParseInt("about "+text+" people", ""); !ok || got != want {
			t.Fatalf("%q is %d, %v", text, got, ok)
		}
	})
}

func TestDecimalOf(t *testing.T) {
	for _, test := range []struct {
		column    string
		t         Type
		mark      Decimal
		ambiguous bool
	}{
		{"1.234|5.678|12", Float, "", true},
		{"1.234|5.678", Int, "", false},
		{"1,234|12", Float, "", false},
		{"1.234|0.123", Float, Point, false},
		{"1.234|12,5", Float, Comma, false},
		{"1.234|1.234.567", Float, Comma, false},
		{"1.234|1.299,-", Float, Comma, false},
		{"1,234|1.5|2,5", Float, "", true},
		{"1.234|02.07.2020|n/a", Float, "", true},
	} {
		if mark, ambiguous := DecimalOf(strings.Split(test.column, "|"), test.t); mark != test.mark || ambiguous != test.ambiguous {
			t.Errorf("%s as %s: %q, ambiguous %v", test.column, test.t, mark, ambiguous)
		}
	}
}

func TestParseBool(t *testing.T) {
	for text, want := range map[string]string{
		" YES ": "true true", "✔️": "true true", "https://schema.org/InStock": "true true", "Nein": "false true",
		"0": "false true", "x": "false false", "": "false false", "yes and no": "false false",
	} {
		if got := fmt.Sprint(ParseBool(text)); got != want {
			t.Errorf("%q: %s, want %s", text, got, want)
		}
	}
}

var sampleTexts = []string{
	"Akron Tool Works", "$1,299.00", "July 2nd, 2020", "2020-07-02T09:00:00Z", "7/2/20", "1.5e-3", "２０２０年７月２日",
	"/Date(1593680400000+0200)/", "Suite 200, 14 Main Street, Akron, OH 44308", "(-€1 234,5 Mio.)",
	"The company said that it would close the plant and move its work to other sites in the region over the coming year.",
}

func FuzzValues(f *testing.F) {
	for _, text := range sampleTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, matches := range [][]Match{FindNumbers(text), FindDates(text)} {
			end := 0
			for _, m := range matches {
				if m.Start < end || m.End <= m.Start || m.End > len(text) {
					t.Fatalf("matches out of order: %v", matches)
				}
				end = m.End
			}
		}
		if whole, ok := ParseInt(text, Point); ok {
			if float, _ := ParseFloat(text, Point); float != float64(whole) {
				t.Errorf("int %d, but float %v", whole, float)
			}
		}
		if day, ok := ParseDate(text, ""); ok {
			if again, _ := ParseDate(day, ""); again != day {
				t.Errorf("date %s reads back as %q", day, again)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, text := range sampleTexts {
		b.Run(fmt.Sprintf("float/%.16s", text), func(b *testing.B) {
			for b.Loop() {
				ParseFloat(text, "")
			}
		})
		b.Run(fmt.Sprintf("date/%.16s", text), func(b *testing.B) {
			for b.Loop() {
				ParseDate(text, "")
			}
		})
	}
}
