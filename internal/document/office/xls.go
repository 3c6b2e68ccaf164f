package office

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/reweave/reweave/internal/document/outline"
)

// The record types of [MS-XLS] 2.3 that bear on a cell's value.
const (
	recordFormula     = 0x0006
	recordEOF         = 0x000A
	record1904        = 0x0022
	recordFilePass    = 0x002F
	recordFont        = 0x0031
	recordContinue    = 0x003C
	recordSheet       = 0x0085
	recordMulRK       = 0x00BD
	recordRichLabel   = 0x00D6
	recordXF          = 0x00E0
	recordMergedCells = 0x00E5
	recordSharedTexts = 0x00FC
	recordSharedLabel = 0x00FD
	recordNumber      = 0x0203
	recordLabel       = 0x0204
	recordBoolErr     = 0x0205
	recordString      = 0x0207
	recordRK          = 0x027E
	recordFormat      = 0x041E
	recordBOF         = 0x0809

	biff8 = 0x0600
)

var (
	errDamagedXLS = errors.New("the XLS file is damaged or cut short")
	errOldXLS     = errors.New("the file is from Excel 95 or earlier; save it as XLSX")
)

// ReadCompound reads an XLS workbook. For the other files that share its container it says what they are.
func ReadCompound(body []byte, out *outline.Outline) error {
	stream, err := workbookStream(body)
	if err != nil {
		return err
	}
	return readBIFF(stream, out)
}

func workbookStream(body []byte) (stream []byte, err error) {
	defer func() {
		if recover() != nil { // the container's reader trusts some of the file's own indexes
			err = errDamagedXLS
		}
	}()
	container, err := mscfb.New(bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamagedXLS, err)
	}
	err = errors.New("the file is an Office container without a workbook")
	for _, entry := range container.File {
		if len(entry.Path) > 0 { // part of an embedded object
			continue
		}
		switch strings.ToLower(entry.Name) {
		case "workbook":
			if entry.Size < 0 || entry.Size > int64(len(body)) {
				return nil, errDamagedXLS
			}
			stream = make([]byte, entry.Size)
			if _, err := io.ReadFull(entry, stream); err != nil {
				return nil, fmt.Errorf("%w: %w", errDamagedXLS, err)
			}
			return stream, nil
		case "book":
			err = errOldXLS
		case "encryptedpackage":
			err = errEncrypted
		case "worddocument":
			err = errors.New("cannot read Word's old DOC format; save the file as DOCX or PDF")
		}
	}
	return nil, err
}

type sheetEntry struct {
	name   string
	offset int
}

func readBIFF(stream []byte, out *outline.Outline) error {
	book := &workbook{}
	entries, err := book.readGlobals(stream)
	if err != nil {
		return err
	}
	left := len(stream) // sheets that overlap could make a small file endless
	for _, entry := range entries {
		if entry.offset >= len(stream) || left < 0 {
			return errDamagedXLS
		}
		s := &sheet{book: book}
		rest, err := s.readRecords(stream[entry.offset:])
		if err != nil {
			return err
		}
		left -= len(stream) - entry.offset - len(rest)
		if err := s.addTo(out, entry.name); err != nil {
			return err
		}
	}
	return nil
}

// readGlobals reads the styles and texts, and returns the visible worksheets.
func (w *workbook) readGlobals(stream []byte) (entries []sheetEntry, err error) {
	var fonts []font
	codes := map[int]string{}
	for {
		r, rest, ok := nextRecord(stream)
		if stream = rest; !ok {
			return nil, errDamagedXLS
		}
		switch r.kind {
		case recordBOF:
			if r.int(2) != biff8 {
				return nil, errOldXLS
			}
		case recordFilePass:
			return nil, errEncrypted
		case record1904:
			w.from1904 = r.int(2) == 1
		case recordFont:
			if len(fonts) == 4 { // no font has the number 4
				fonts = append(fonts, font{})
			}
			r.skip(6)
			fonts = append(fonts, font{bold: r.int(2) >= 600, raised: r.int(2) == 1})
		case recordFormat:
			id := r.int(2)
			codes[id] = r.text(2)
		case recordXF:
			index, format := r.int(2), r.int(2)
			w.styles = append(w.styles, styleOf(format, codes[format], index < len(fonts) && fonts[index].bold))
		case recordSheet:
			if offset, hidden, kind := r.int(4), r.int(1)&3, r.int(1); hidden == 0 && kind == 0 {
				entries = append(entries, sheetEntry{r.text(1), offset})
			}
		case recordSharedTexts:
			r.skip(8)
			for len(r.data)+len(r.more) > 0 {
				text := r.textIn(fonts, 2)
				if r.short { // a cell that needs a lost text will say so
					break
				}
				w.texts = append(w.texts, text)
			}
		case recordEOF:
			return entries, nil
		}
	}
}

// readRecords reads a sheet, and returns what follows it.
func (s *sheet) readRecords(stream []byte) ([]byte, error) {
	var formula area // the cell whose text the next STRING record holds
	for depth := 0; ; {
		r, rest, ok := nextRecord(stream)
		if stream = rest; !ok {
			return nil, errDamagedXLS
		}
		var err error
		switch {
		case r.kind == recordBOF:
			depth++
		case r.kind == recordEOF:
			if depth--; depth <= 0 {
				return stream, nil
			}
		case depth > 1: // a chart
		case r.kind == recordString:
			err = s.put(formula.left, formula.top, outline.Cell{Text: r.text(2)})
		case r.kind == recordMergedCells:
			for count := r.int(2); count > 0 && !r.short; count-- {
				s.merged = append(s.merged, area{top: r.int(2) + 1, bottom: r.int(2) + 1, left: r.int(2), right: r.int(2)})
			}
		default:
			err = s.readCell(&r, &formula)
		}
		if err != nil {
			return nil, err
		}
		if r.short {
			return nil, errDamagedXLS
		}
	}
}

func (s *sheet) readCell(r *record, formula *area) error {
	switch r.kind {
	case recordSharedLabel, recordLabel, recordRichLabel, recordNumber, recordRK, recordMulRK, recordBoolErr, recordFormula:
	default:
		return nil
	}
	line, column, format := r.int(2)+1, r.int(2), s.book.style(r.int(2))
	cell := outline.Cell{Bold: format.bold}
	switch r.kind {
	case recordSharedLabel:
		index := r.int(4)
		if index >= len(s.book.texts) {
			return errDamagedXLS
		}
		cell.Text = s.book.texts[index]
	case recordLabel, recordRichLabel:
		cell.Text = r.text(2)
	case recordNumber:
		cell = s.numberCell(column, line, math.Float64frombits(r.bits(8)), format)
	case recordRK, recordMulRK:
		for ; len(r.data) >= 10; column++ { // a value, and the style and value of the next
			if err := s.put(column, line, s.numberCell(column, line, r.packedNumber(), format)); err != nil {
				return err
			}
			format = s.book.style(r.int(2))
		}
		cell = s.numberCell(column, line, r.packedNumber(), format)
	case recordBoolErr:
		value := r.int(1)
		cell.Text = truthOrError(value, r.int(1) != 0)
	case recordFormula:
		// A result that is no number is tagged in the bits of a NaN.
		const text, truth, failure = 0, 1, 2
		switch result := r.bits(8); {
		case result>>48 != 0xFFFF:
			cell = s.numberCell(column, line, math.Float64frombits(result), format)
		case byte(result) == text:
			*formula = area{left: column, top: line}
		case byte(result) == truth || byte(result) == failure:
			cell.Text = truthOrError(int(byte(result>>16)), byte(result) == failure)
		}
	}
	return s.put(column, line, cell)
}

func truthOrError(value int, isError bool) string {
	if !isError {
		return truthText(value != 0)
	}
	names := []string{"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"}
	return names[min(value/7, len(names)-1)] // the codes are 0, 7, 15, 23, 29, 36 and 42
}
