package office

import (
	"encoding/binary"
	"slices"
	"testing"
)

func TestARaisedRunOfASharedTextStaysRaised(t *testing.T) {
	var stream []byte
	put := func(kind uint16, data string) {
		stream = binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(stream, kind), uint16(len(data)))
		stream = append(stream, data...)
	}
	const fontStart, counts = "\xc8\x00\x00\x00\xff\x7f\x90\x01", "\x02\x00\x00\x00\x02\x00\x00\x00"
	const noted = "\x07\x00\x08\x02\x00" + "4803, 7" + "\x03\x00\x01\x00" + "\x04\x00\x00\x00" // font 1 from 3, font 0 from 4
	put(recordFont, fontStart+"\x00\x00")
	put(recordFont, fontStart+"\x01\x00")
	put(recordSharedTexts, counts+noted+"\x02\x00\x00"+"12")
	put(recordEOF, "")
	var book workbook
	if _, err := book.readGlobals(stream); err != nil || !slices.Equal(book.texts, []string{"480³, 7", "12"}) {
		t.Errorf("got %q, %v", book.texts, err)
	}
}
