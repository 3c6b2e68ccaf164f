package tree

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Decode turns a body into UTF-8, by its byte-order mark, its Content-Type, its own declaration or else its bytes.
func Decode(body []byte, contentType string) ([]byte, error) {
	declared, name, certain := charset.DetermineEncoding(body, contentType)
	// The library guesses from the first 1,024 bytes, and text that is valid UTF-8 throughout is no accident.
	if (name == "utf-8" || name == "windows-1252" || !certain) && utf8.Valid(body) {
		return bytes.TrimPrefix(body, byteOrderMark), nil
	}
	// It gives this very value when nothing is declared. And servers say UTF-8 of whatever they send.
	if declared == charmap.Windows1252 || name == "utf-8" {
		declared = detect(body)
	}
	text, err := declared.NewDecoder().Bytes(body)
	if err != nil {
		return nil, fmt.Errorf("decode %s text: %w", name, err)
	}
	return bytes.TrimPrefix(text, byteOrderMark), nil
}

// detect returns the encoding that the bytes speak for, or the web's default where they hardly do.
func detect(body []byte) encoding.Encoding {
	const sampleBytes, convincing, plausible = 32 << 10, 40, 20
	if valid := bytes.ToValidUTF8(body, nil); len(valid)-utf8.RuneCount(valid) > len(body)-len(valid) {
		return unicode.UTF8 // with a few stray bytes
	}
	start := max(0, bytes.IndexFunc(body, func(r rune) bool { return r >= utf8.RuneSelf })-100)
	guesses, err := chardet.NewHtmlDetector().DetectAll(body[start:min(len(body), start+sampleBytes)])
	if err != nil {
		return charmap.Windows1252
	}
	best, western := guesses[0], 0
	for _, guess := range guesses {
		if guess.Charset == "ISO-8859-1" || guess.Charset == "windows-1252" {
			western = max(western, guess.Confidence)
		}
	}
	if found, _ := charset.Lookup(best.Charset); found != nil && best.Confidence >= min(convincing, max(plausible, 2*western)) && best.Confidence > western {
		return found
	}
	return charmap.Windows1252
}

var byteOrderMark = []byte("\ufeff")
