package cli

import (
	"testing"

	"github.com/reweave/reweave/record"
)

func TestAnOptionsFlagCanBePastedIntoAShell(t *testing.T) {
	for want, option := range map[string]record.Option{
		`--column city=Town`:                 {Setting: record.SetColumn, Value: "Town"},
		`--column 'city=Head office'`:        {Setting: record.SetColumn, Value: "Head office"},
		`-f 'city=$(date); O'\''Fallon'`:     {Setting: record.SetExample, Value: "$(date); O'Fallon"},
		`--table 'Closures & layoffs, 2026'`: {Setting: record.SetTable, Value: "Closures & layoffs, 2026"},
		`--date-order dmy`:                   {Setting: record.SetDateOrder, Value: "dmy"},
	} {
		if got := flagFor("city", option); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
