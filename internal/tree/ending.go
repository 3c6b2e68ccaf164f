package tree

import "bytes"

// Ending is how a page's markup ends. The parser closes whatever is open, so the tree no longer shows it.
type Ending int

// The endings. Only HTML has one.
const (
	// Closed markup has its end tag of html or body.
	Closed Ending = iota + 1
	// Open markup lacks it, as minified pages and fragments do.
	Open
	// Broken markup stops within a tag, or within a row where it closes its other rows.
	Broken
)

func endingOf(text []byte) Ending {
	const near, far = 256, 64 << 10
	var tail []byte
	for _, length := range []int{near, far} {
		tail = bytes.ToLower(text[max(0, len(text)-length):])
		if bytes.Contains(tail, []byte("</html")) || bytes.Contains(tail, []byte("</body")) {
			return Closed
		}
	}
	if open := bytes.LastIndexByte(tail, '<'); open > bytes.LastIndexByte(tail, '>') && (open+1 == len(tail) || tail[open+1] == '/' || isLetter(tail[open+1])) {
		return Broken
	}
	for _, tag := range []string{"tr", "li", "dl", "article"} {
		opened, closed := countTags(tail, "<"+tag), countTags(tail, "</"+tag)
		after := tail[bytes.LastIndex(tail, []byte("</"+tag+">"))+1:]
		parentEnds := bytes.Contains(after, []byte("</table")) || bytes.Contains(after, []byte("</ul")) || bytes.Contains(after, []byte("</ol"))
		if closed >= 2 && closed >= opened-2 && countTags(after, "<"+tag) > 0 && !parentEnds {
			return Broken
		}
	}
	return Open
}

func countTags(text []byte, start string) int {
	return bytes.Count(text, []byte(start+">")) + bytes.Count(text, []byte(start+" "))
}
