package api

import (
	"bytes"
	"encoding/json"
)

// Marshal returns a reply as JSON, with no escaping for HTML.
func Marshal(reply any) ([]byte, error) {
	if own, ok := reply.(json.Marshaler); ok {
		return own.MarshalJSON() // the encoder would only scan it again
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(reply)
	return bytes.TrimSpace(text.Bytes()), err
}

// Join returns one JSON object with the members of both.
func Join(first, second any) ([]byte, error) {
	head, err := Marshal(first)
	if err != nil {
		return nil, err
	}
	tail, err := Marshal(second)
	switch {
	case err != nil || string(tail) == "{}":
		return head, err
	case string(head) == "{}":
		return tail, nil
	}
	head[len(head)-1] = ','
	return append(head, tail[1:]...), nil
}
