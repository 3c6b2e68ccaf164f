package tree

import (
	"regexp"
	"sync"
)

// jsonSlips matches a string, so that it is passed over, or something that JSON forbids and has one meaning all the same:
// a comment, a comma before a closing bracket, or the NaN and Infinity that Python writes.
var jsonSlips = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//.*|/\*(?s:.*?)\*/|,\s*[\]}]|NaN|-?Infinity`)
})

// mendJSON returns JSON without the slips of files that were typed or exported loosely.
func mendJSON(text []byte) []byte {
	return jsonSlips().ReplaceAllFunc(text, func(match []byte) []byte {
		switch match[0] {
		case '"':
			return match
		case '/':
			return nil
		case ',':
			return match[1:]
		}
		return []byte("null")
	})
}
