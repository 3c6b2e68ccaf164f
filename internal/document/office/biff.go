package office

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf16"

	"github.com/reweave/reweave/internal/tree"
)

// record is one record of an XLS stream, with the CONTINUE records after it. Reading past its end gives zeros and sets short.
type record struct {
	kind  uint16
	data  []byte
	more  [][]byte
	short bool
}

// nextRecord cuts the first record from a stream. It reports false when no whole one is left.
func nextRecord(stream []byte) (r record, rest []byte, ok bool) {
	for len(stream) >= 4 {
		kind, end := binary.LittleEndian.Uint16(stream), 4+int(binary.LittleEndian.Uint16(stream[2:]))
		if end > len(stream) || ok && kind != recordContinue {
			break
		}
		if ok {
			r.more = append(r.more, stream[4:end])
		} else {
			r.kind, r.data, ok = kind, stream[4:end], true
		}
		stream = stream[end:]
	}
	return r, stream, ok
}

// advance moves on to the next CONTINUE record when the current one is used up.
func (r *record) advance() bool {
	if len(r.data) > 0 || len(r.more) == 0 {
		return false
	}
	r.data, r.more = r.more[0], r.more[1:]
	return true
}

func (r *record) skip(n int) {
	for n > 0 {
		if !r.advance() && len(r.data) == 0 {
			r.short = true
			return
		}
		step := min(n, len(r.data))
		r.data, n = r.data[step:], n-step
	}
}

// bits reads a little-endian number of the given size in bytes.
func (r *record) bits(size int) uint64 {
	r.advance()
	if len(r.data) < size {
		r.short = true
		return 0
	}
	var value uint64
	for i, b := range r.data[:size] {
		value |= uint64(b) << (8 * i)
	}
	r.data = r.data[size:]
	return value
}

func (r *record) int(size int) int { return int(r.bits(size) & math.MaxInt32) }

// packedNumber reads an RK value: 30 bits of an integer or of a float, perhaps in hundredths.
func (r *record) packedNumber() float64 {
	packed := r.bits(4)
	value := math.Float64frombits(packed &^ 3 << 32)
	if packed&2 != 0 {
		value = float64(int32(packed) >> 2)
	}
	if packed&1 != 0 {
		value /= 100
	}
	return value
}

// font is what a typeface says of a text's meaning.
type font struct{ bold, raised bool }

// text reads a string whose length takes the given size ([MS-XLS] 2.5.293).
func (r *record) text(lengthSize int) string { return r.textIn(nil, lengthSize) }

// textIn is text for a string whose runs may each name one of the workbook's fonts.
func (r *record) textIn(fonts []font, lengthSize int) string {
	const wide, extended, rich = 1, 4, 8
	length, flags := r.int(lengthSize), r.int(1)
	var runs, trailing int
	if flags&rich != 0 {
		runs = r.int(2)
	}
	if flags&extended != 0 {
		trailing = r.int(4)
	}
	units := make([]uint16, 0, min(length, len(r.data)))
	for len(units) < length && !r.short {
		if r.advance() { // each part says anew how wide its characters are
			flags = r.int(1)
		}
		units = append(units, uint16(r.bits(1+flags&wide)))
	}
	var text strings.Builder
	start, raised := 0, false
	writeUpTo := func(end int) {
		run := string(utf16.Decode(units[start:end]))
		if start = end; raised {
			run = tree.Raised(run)
		}
		text.WriteString(run)
	}
	for ; runs > 0 && !r.short; runs-- {
		from, index := r.int(2), r.int(2)
		if isRaised := index < len(fonts) && fonts[index].raised; isRaised != raised {
			writeUpTo(min(max(from, start), len(units)))
			raised = isRaised
		}
	}
	writeUpTo(len(units))
	r.skip(trailing)
	return text.String()
}
