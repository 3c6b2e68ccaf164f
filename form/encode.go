package form

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/html/charset"
)

// inCharset gives names and values CRLF line ends, and turns them into the bytes of an encoding. A character that
// it lacks becomes a character reference, as in a browser.
func inCharset(entries []entry, name string) ([]entry, error) {
	encoding, _ := charset.Lookup(name)
	encoder := encoding.NewEncoder()
	lineEnds := strings.NewReplacer("\r\n", "\r\n", "\r", "\r\n", "\n", "\r\n")
	for i := range entries {
		for _, text := range []*string{&entries[i].name, &entries[i].value} {
			var err error
			if *text, err = encoder.String(lineEnds.Replace(*text)); err != nil {
				return nil, fmt.Errorf("encode the form in %s: %w", name, err)
			}
		}
	}
	return entries, nil
}

// charsetLabel spells an encoding's name as the Encoding standard does.
func charsetLabel(name string) string {
	switch {
	case name == "shift_jis":
		return "Shift_JIS"
	case name == "big5":
		return "Big5"
	case name == "gb18030" || name == "macintosh" || strings.HasPrefix(name, "windows-") || strings.HasPrefix(name, "x-"):
		return name
	}
	return strings.ToUpper(name)
}

// encodeQuery keeps the entries in order, which url.Values would not.
func encodeQuery(entries []entry) string {
	pairs := make([]string, len(entries))
	for i, e := range entries {
		pairs[i] = url.QueryEscape(e.name) + "=" + url.QueryEscape(e.value)
	}
	// Browsers and Go differ over these two.
	return strings.NewReplacer("%2A", "*", "~", "%7E").Replace(strings.Join(pairs, "&"))
}

func encodeBody(entries []entry, enctype string) (body []byte, contentType string) {
	switch enctype {
	case multipartData:
		return encodeMultipart(entries)
	case plainText:
		for _, e := range entries {
			body = fmt.Appendf(body, "%s=%s\r\n", e.name, e.value)
		}
		return body, plainText
	}
	return []byte(encodeQuery(entries)), urlEncoded
}

// encodeMultipart escapes names as browsers do, which mime/multipart does not.
func encodeMultipart(entries []entry) (body []byte, contentType string) {
	boundary := "----FormBoundary" + rand.Text()
	escape := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A")
	var out bytes.Buffer
	for _, e := range entries {
		fmt.Fprintf(&out, "--%s\r\nContent-Disposition: form-data; name=\"%s\"", boundary, escape.Replace(e.name))
		if e.isFile {
			out.WriteString("; filename=\"\"\r\nContent-Type: application/octet-stream")
		}
		fmt.Fprintf(&out, "\r\n\r\n%s\r\n", e.value)
	}
	fmt.Fprintf(&out, "--%s--\r\n", boundary)
	return out.Bytes(), multipartData + "; boundary=" + boundary
}
