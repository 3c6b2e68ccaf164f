package detect

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/reweave/reweave/page"
)

// emptyListing is the section of wording.txt that speaks against a wall.
const emptyListing page.Cause = "empty"

// maxGap is how many bytes a * may stand for.
const maxGap = 48

//go:embed wording.txt
var wordingText string

// phrase is one entry of wording.txt.
type phrase struct {
	cause       page.Cause
	whole, hint bool
	// steps holds, for each place in the phrase, the runs of words that may stand there. A nil step is a gap.
	steps [][]words
}

// words is a text in the form in which phrases are written. Each Chinese, Japanese, Korean or Thai character is a word.
type words []string

// wording has the phrases under each word that may start them, in the order of the file.
var wording = sync.OnceValue(func() map[string][]*phrase {
	index := map[string][]*phrase{}
	var section phrase
	for line := range strings.Lines(wordingText) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			cause, kind, _ := strings.Cut(strings.Trim(line, "[]"), " ")
			section = phrase{cause: page.Cause(cause), whole: kind != "says", hint: kind == "hints"}
		default:
			for written := range strings.SplitSeq(line, ",") {
				p := section
				p.steps = parseSteps(written)
				for _, word := range p.firstWords() {
					index[word] = append(index[word], &p)
				}
			}
		}
	}
	return index
})

func parseSteps(written string) (steps [][]words) {
	for written != "" {
		var piece string
		switch at := strings.IndexAny(written, "(*"); {
		case at < 0:
			piece, written = written, ""
		case at > 0:
			piece, written = written[:at], written[at:]
		case written[0] == '*':
			steps, written = append(steps, nil), written[1:]
		default:
			piece, written, _ = strings.Cut(written[1:], ")")
		}
		if strings.TrimSpace(piece) != "" {
			var choices []words
			for choice := range strings.SplitSeq(piece, "|") {
				choices = append(choices, wordsOf(choice))
			}
			steps = append(steps, choices)
		}
	}
	return steps
}

func (p *phrase) firstWords() (first []string) {
	for _, choices := range p.steps {
		optional := false
		for _, choice := range choices {
			if len(choice) == 0 {
				optional = true
			} else if !slices.Contains(first, choice[0]) {
				first = append(first, choice[0])
			}
		}
		if !optional {
			break
		}
	}
	return first
}

// consume returns how many words at the start of text the steps match, or -1.
func consume(steps [][]words, text words) int {
	switch {
	case len(steps) == 0:
		return 0
	case steps[0] == nil && len(steps) == 1:
		return min(len(text), 4)
	case steps[0] == nil:
		for skip, size := 0, 0; skip < len(text) && size <= maxGap; skip++ {
			if rest := consume(steps[1:], text[skip:]); rest >= 0 {
				return skip + rest
			}
			size += len(text[skip]) + 1
		}
		return -1
	}
	longest := -1
	for _, choice := range steps[0] {
		if len(choice) <= len(text) && slices.Equal(choice, text[:len(choice)]) {
			if rest := consume(steps[1:], text[len(choice):]); rest >= 0 {
				longest = max(longest, len(choice)+rest)
			}
		}
	}
	return longest
}

func wordsOf(text string) (out words) {
	text = strings.ToLower(text)
	if strings.ContainsAny(text, "'’") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "'", ""), "’", "")
	}
	start := -1
	flush := func(end int) {
		if start < 0 {
			return
		}
		word := text[start:end]
		if len(word) == 3 && strings.Contains("400 401 403 405 408 410 429 500 502 503 504 520 521 522 523 524", word) {
			word = "404"
		}
		out, start = append(out, word), -1
	}
	for i, r := range text {
		switch {
		case r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
			flush(i)
			out = append(out, string(r))
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			flush(i)
		case start < 0:
			start = i
		}
	}
	flush(len(text))
	return out
}

// reading is what one title, heading or line says.
type reading struct {
	text string
	// said has the causes that a phrase of the text names; titled, those that a whole part of it is the title of.
	// hinted has those of the titles that a real page may have too.
	said, titled, hinted []page.Cause
	// share is how much of the text is such wording, and partShare the most that a said phrase takes of one part.
	share, partShare float64
}

// read splits a text into parts at its punctuation, as "Sorry! Page not found | Acme" has three.
func read(text string) reading {
	r := reading{text: text}
	var all words
	var ends []int
	for part := range strings.FieldsFuncSeq(strings.ReplaceAll(text, " - ", "|"), func(c rune) bool { return strings.ContainsRune("|–—·•»:!?.,…。！，：｜", c) }) {
		all = append(all, wordsOf(part)...)
		ends = append(ends, len(all))
	}
	covered, reach, start := 0, 0, 0
	for _, end := range ends {
		for at := start; at < end; at++ {
			for _, p := range wording()[all[at]] {
				var n int
				if !p.whole {
					if n = consume(p.steps, all[at:]); n > 0 {
						r.said = append(r.said, p.cause)
						r.partShare = max(r.partShare, float64(n)/float64(end-start))
					}
				} else if at == start && consume(p.steps, all[at:end]) == end-start {
					n = end - start
					if p.hint {
						r.hinted = append(r.hinted, p.cause)
					} else {
						r.titled = append(r.titled, p.cause)
					}
				}
				reach = max(reach, at+n)
			}
			if at < reach {
				covered++
			}
		}
		start = end
	}
	r.share = float64(covered) / float64(max(len(all), 1))
	return r
}

func (r reading) names(cause page.Cause) bool {
	return slices.Contains(r.said, cause) || slices.Contains(r.titled, cause)
}
