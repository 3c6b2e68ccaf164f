package sink

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/reweave/reweave/record"
	"github.com/reweave/reweave/schema"
)

// page returns a validated result. Fields are name:type with spaces between them.
func page(fields string, rows ...[]any) *record.Result {
	result := &record.Result{URL: "https://example.test/", Status: record.Validated}
	for field := range strings.FieldsSeq(fields) {
		name, t, _ := strings.Cut(field, ":")
		result.Fields = append(result.Fields, schema.Field{Name: name, Type: schema.Type(t)})
	}
	for _, values := range rows {
		row := make(record.Record, len(values))
		for i, value := range values {
			row[i] = record.Cell{Name: result.Fields[i].Name, Value: value}
		}
		result.Records = append(result.Records, row)
	}
	return result
}

func written(t *testing.T, format Format, options Options, results ...*record.Result) string {
	t.Helper()
	var out bytes.Buffer
	w, err := New(&out, format, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range results {
		if err := w.Write(result); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func everyType() *record.Result {
	return page("town:string n:int price:float open:bool day:date tags:strings seller:object",
		[]any{"=1+1", int64(0), -2.5, false, "2020-07-02", []string{"a", "b"}, record.Record{{Name: "x", Value: int64(1)}}},
		[]any{"007", int64(9007199254740993), nil, nil, "1850-01-01", []string{}, nil})
}

func TestCSV(t *testing.T) {
	expect(t, written(t, CSV, Options{}, everyType()), `town,n,price,open,day,tags,seller
'=1+1,0,-2.5,false,2020-07-02,"[""a"",""b""]","{""x"":1}"
007,9007199254740993,,,1850-01-01,[],
`)
}

func TestCSVCellsNeverBecomeFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"=A1": "'=A1", "+1-555-0142": "'+1-555-0142", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", "\t=A1": "'\t'=A1", "＝A1": "'＝A1",
		"a;=A1": "a;'=A1", "a; @SUM(A1);-B|C": "a;' @SUM(A1);'-B|C", "a\n=A1": "\"a\n'=A1\"", `a;"=A1`: `"a;'""=A1"`,
		"a\n- milk (fresh)": "\"a\n- milk (fresh)\"", "a; +1-555-0142; @ada": "a; +1-555-0142; @ada",
		"-5": "-5", "-12.5%": "-12.5%", "-": "-", "a=b": "a=b", "": `""`,
	} {
		expect(t, written(t, CSV, Options{}, page("=name:string", []any{text})), "'=name\n"+want+"\n")
	}
}

func TestXLSX(t *testing.T) {
	book, err := excelize.OpenReader(strings.NewReader(written(t, XLSX, Options{}, everyType(), page("town:string", []any{"_x0041_ <b>"}))))
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := book.GetRows("Sheet1", excelize.Options{RawCellValue: true})
	expect(t, fmt.Sprint(rows), `[[town n price open day tags seller] [=1+1 0 -2.5 0 44014 ["a","b"] {"x":1}] `+
		`[007 9007199254740993   1850-01-01 []] [_x0041_ <b>]]`)
	for cell, want := range map[string]excelize.CellType{
		"A2": excelize.CellTypeInlineString, "B3": excelize.CellTypeInlineString, "C2": excelize.CellTypeUnset, "D2": excelize.CellTypeBool,
	} {
		if got, _ := book.GetCellType("Sheet1", cell); got != want {
			t.Errorf("%s has type %v, want %v", cell, got, want)
		}
	}
}

func TestParquet(t *testing.T) {
	type row struct {
		Town  string   `parquet:"town,optional"`
		N     *int64   `parquet:"n,optional"`
		Price *float64 `parquet:"price,optional"`
		Open  *bool    `parquet:"open,optional"`
		Day   int32    `parquet:"day,optional,date"`
		Tags  []string `parquet:"tags,optional,list"`
	}
	data := strings.NewReader(written(t, Parquet, Options{}, everyType()))
	rows, err := parquet.Read[row](data, data.Size())
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(rows)
	expect(t, string(got), `[{"Town":"=1+1","N":0,"Price":-2.5,"Open":false,"Day":18445,"Tags":["a","b"]},`+
		`{"Town":"007","N":9007199254740993,"Price":null,"Open":null,"Day":-43829,"Tags":[]}]`)
	file, _ := parquet.OpenFile(data, data.Size())
	expect(t, fmt.Sprint(file.Schema().Columns()), "[[town] [n] [price] [open] [day] [tags list element] [seller]]")
}

func TestTableFitsTheTerminal(t *testing.T) {
	const fields = "employer:string n:int"
	expect(t, written(t, Table, Options{Width: 24},
		page(fields, []any{"Akron Tool Works of Ohio", int64(40)}), page(fields, []any{"東京", int64(7)})), `┌─────────────────┬────┐
│ employer        │  n │
├─────────────────┼────┤
│ Akron Tool      │ 40 │
│ Works of Ohio   │    │
│ 東京            │  7 │
└─────────────────┴────┘
`)
	for line := range strings.Lines(written(t, Table, Options{Width: 40}, everyType())) {
		if utf8.RuneCountInString(line) > 41 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestControlsNeverReachATerminal(t *testing.T) {
	const text = "a\x1b[2J\u009b1m\x7f\x07\rb"
	result := page("x"+"\x1b:string tags:strings", []any{text, []string{text}})
	result.Places = [][]record.Place{{{Field: "tags", Raw: text, Sheet: text}}}
	doubted := *result
	doubted.URL, doubted.Status, doubted.Reason, doubted.Places = text, record.NeedsReview, text, nil
	for _, format := range []Format{JSON, JSONL, Table, CSV} {
		out := written(t, format, Options{}, result, &doubted)
		if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("%s: %q", format, out)
		}
	}
	var back struct{ Tags []string }
	if err := json.Unmarshal([]byte(written(t, JSONL, Options{}, result)), &back); err != nil || back.Tags[0] != text {
		t.Errorf("JSON lost the text: %q, %v", back.Tags, err)
	}
}

func TestUnconfirmedRecordsNeedAStatus(t *testing.T) {
	doubted := page("a:string", []any{"guess"})
	doubted.Status = record.NeedsReview
	for _, format := range []Format{JSON, JSONL, Table, CSV} {
		out := written(t, format, Options{}, doubted, page("a:string", []any{"sure"}))
		if !strings.Contains(out, "sure") || strings.Contains(out, "guess") != format.ShowsStatus() ||
			strings.Contains(out, "needs_review") != format.ShowsStatus() {
			t.Errorf("%s: %s", format, out)
		}
	}
}

func TestPagesWithOtherFieldsLoseNothing(t *testing.T) {
	long := page("a:int b:int")
	for i := range spoolMemory {
		long.Records = append(long.Records, record.Record{{Name: "a", Value: int64(i)}, {Name: "b", Value: int64(1)}})
	}
	other := page("c:bool b:string a:float", []any{true, "x", 0.5})
	lines := strings.Split(written(t, CSV, Options{}, long, other), "\n")
	expect(t, fmt.Sprint(lines[:2], lines[spoolMemory:]), "[a,b,c 0,1,] [9999,1, 0.5,x,true ]")

	data := strings.NewReader(written(t, Parquet, Options{}, long, other))
	rows, err := parquet.Read[struct {
		A float64 `parquet:"a,optional"`
		B string  `parquet:"b,optional"`
	}](data, data.Size())
	if err != nil {
		t.Fatal(err)
	}
	expect(t, fmt.Sprint(rows[spoolMemory-1:]), "[{9999 1} {0.5 x}]")
}

func TestKnownFieldsStream(t *testing.T) {
	var out bytes.Buffer
	result := page("a:int", []any{int64(1)})
	w, _ := New(&out, CSV, Options{Fields: result.Fields})
	if err := w.Write(result); err != nil {
		t.Fatal(err)
	}
	expect(t, out.String(), "a\n1\n")
	if w.Write(page("b:int", []any{int64(2)})) == nil || w.Close() == nil {
		t.Error("a field was dropped in silence")
	}
}

func TestNoRecords(t *testing.T) {
	expect(t, written(t, CSV, Options{Fields: page("a b").Fields}), "a,b\n")
	if _, err := excelize.OpenReader(strings.NewReader(written(t, XLSX, Options{}))); err != nil {
		t.Error(err)
	}
	data := strings.NewReader(written(t, Parquet, Options{}))
	if _, err := parquet.OpenFile(data, data.Size()); err != nil {
		t.Error(err)
	}
}

func TestPlaces(t *testing.T) {
	result := page("n:int", []any{int64(1200)})
	result.Places = [][]record.Place{{{Field: "n", Raw: "1,200", Sheet: "Q1", Cell: "B2"}}}
	for format, want := range map[Format]string{
		JSON:  `"places":[[{"field":"n","raw":"1,200","sheet":"Q1","cell":"B2"}]]`,
		JSONL: `{"n":1200,"_places":[{"field":"n","raw":"1,200","sheet":"Q1","cell":"B2"}]}`,
		CSV:   "n,_place.n\n1200,\"sheet Q1, cell B2\"\n",
		Table: "│ n     │ 1200  │ 1,200     │ sheet Q1, cell B2 │",
	} {
		if got := written(t, format, Options{Fields: result.Fields}, result); !strings.Contains(got, want) {
			t.Errorf("%s: %s", format, got)
		}
	}
}

func TestAFileIsWholeOrUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	check := func(want string) {
		t.Helper()
		got, _ := os.ReadFile(path)
		expect(t, string(got), want)
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
			t.Errorf("the folder holds %v", left)
		}
	}
	create := func(format Format, text string) *Writer {
		w, err := Create(path, format, Options{})
		if err == nil {
			err = w.Write(page("a:string", []any{text}))
		}
		if err != nil {
			t.Fatal(err)
		}
		return w
	}

	create(JSONL, "dropped").Discard()
	check("old")
	if err := create(XLSX, strings.Repeat("x", 40_000)).Close(); !strings.Contains(fmt.Sprint(err), `field "a"`) {
		t.Errorf("a value too long for a cell: %v", err)
	}
	check("old")

	before, _ := os.Stat(path)
	w := create(CSV, "new")
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	w.Discard()
	check("a\nnew\n")
	if after, _ := os.Stat(path); after.Mode() != before.Mode() {
		t.Errorf("mode %v became %v", before.Mode(), after.Mode())
	}
}

func TestCreateNamesTheCause(t *testing.T) {
	for path, want := range map[string]string{t.TempDir(): "is a folder", filepath.Join(t.TempDir(), "no", "a.csv"): "folder does not exist"} {
		if _, err := Create(path, CSV, Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, format := range Formats() {
		w, _ := New(closed, format, Options{})
		if err := errors.Join(w.Write(everyType()), w.Close()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestFormatOfPath(t *testing.T) {
	for path, want := range map[string]Format{"a.CSV": CSV, "a.b.ndjson": JSONL, "a.txt": Table, "a.xls": "", "csv": ""} {
		if got, err := FormatOfPath(path); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
}
