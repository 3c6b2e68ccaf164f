package sink

import "testing"

func TestPrintableJSON(t *testing.T) {
	const want = `{"é":"a\u009b2J\u202efdp.exe"}`
	if got := string(PrintableJSON([]byte("{\"é\":\"a\u009b2J\u202efdp.exe\"}"))); got != want {
		t.Errorf("got %+q, want %+q", got, want)
	}
}
