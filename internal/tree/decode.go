package tree

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// Decode turns a body into UTF-8, by its byte-order mark, its Content-Type or its own declaration.
func Decode(body []byte, contentType string) ([]byte, error) {
	encoding, name, certain := charset.DetermineEncoding(body, contentType)
	// The library guesses from the first 1,024 bytes, and text that is valid UTF-8 throughout is no accident.
	if (name == "utf-8" || !certain) && utf8.Valid(body) {
		return bytes.TrimPrefix(body, byteOrderMark), nil
	}
	text, err := encoding.NewDecoder().Bytes(body)
	if err != nil {
		return nil, fmt.Errorf("decode %s text: %w", name, err)
	}
	return bytes.TrimPrefix(text, byteOrderMark), nil
}

var byteOrderMark = []byte("\ufeff")
