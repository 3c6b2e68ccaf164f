package schema

import (
	"strings"
	"unicode"
)

// ParseBool reads a text that is wholly a yes or a no: a word in one of the main languages, 1 or 0, a tick or a
// cross, or a shop's word for availability. A lone X is refused, since it means either.
func ParseBool(text string) (value, ok bool) {
	text = strings.TrimFunc(text, func(r rune) bool {
		const emojiStyle = '\ufe0f'
		return unicode.IsSpace(r) || r == '.' || r == '!' || r == '*' || r == emojiStyle
	})
	text = strings.TrimPrefix(strings.TrimPrefix(text, "https://schema.org/"), "http://schema.org/")
	if len(text) > longestWord {
		return false, false
	}
	var buffer [longestWord]byte
	switch string(appendLower(buffer[:0], text)) {
	case "true", "t", "yes", "y", "1", "on", "enabled", "checked", "ja", "wahr", "waar", "oui", "vrai", "sí", "si", "sì",
		"verdadero", "vero", "sim", "verdadeiro", "tak", "ano", "igen", "kyllä", "evet", "да", "так", "ναι", "是", "はい",
		"✓", "✔", "✅", "☑", "in stock", "instock", "available":
		return true, true
	case "false", "f", "no", "n", "0", "off", "disabled", "unchecked", "nein", "falsch", "nee", "onwaar", "non", "faux",
		"falso", "não", "nao", "nie", "ne", "nem", "nej", "nei", "ei", "hayır", "нет", "ні", "όχι", "否", "いいえ",
		"✗", "✘", "✕", "❌", "☐", "out of stock", "outofstock", "sold out", "soldout", "unavailable":
		return false, true
	}
	return false, false
}
