package learn

import (
	"strings"
	"testing"
)

func TestIsWhole(t *testing.T) {
	for marked, want := range map[string]bool{
		"about [40] jobs": true, "[40].": true, "$[1,200]": true, "[5]kg": true, "10-[20]": true, "东[京]都": true,
		"1,[200]": false, "[1],200": false, "[12].5": false, "1[40]0": false, "net -[5]": false, "[Ak]ron": false,
	} {
		start, end := strings.Index(marked, "["), strings.Index(marked, "]")-1
		if got := IsWhole(strings.NewReplacer("[", "", "]", "").Replace(marked), start, end); got != want {
			t.Errorf("%s: got %v", marked, got)
		}
	}
}
