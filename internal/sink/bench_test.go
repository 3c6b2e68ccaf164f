package sink

import (
	"fmt"
	"io"
	"runtime"
	"testing"

	"github.com/reweave/reweave/record"
)

// BenchmarkMillion writes 1,000 pages of 1,000 records, and reports the most heap that was live between pages.
func BenchmarkMillion(b *testing.B) {
	var rows [][]any
	for i := range 1000 {
		rows = append(rows, []any{fmt.Sprint("Akron Tool Works ", i), "Summit", int64(i), float64(i) / 8, "2020-07-02"})
	}
	result := page("employer:string county:string workers:int share:float day:date", rows...)
	for _, format := range Formats() {
		b.Run(string(format), func(b *testing.B) { writeMillion(b, format, Options{Fields: result.Fields}, result) })
	}
	b.Run("csv-discovered", func(b *testing.B) { writeMillion(b, CSV, Options{}, result) })
}

func writeMillion(b *testing.B, format Format, options Options, result *record.Result) {
	b.Helper()
	var peak uint64
	for b.Loop() {
		w, _ := New(io.Discard, format, options)
		for i := range 1000 {
			if err := w.Write(result); err != nil {
				b.Fatal(err)
			}
			if i%100 == 99 {
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				peak = max(peak, memory.HeapAlloc)
			}
		}
		if err := w.Close(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(peak)/(1<<20), "live-MiB")
}
