package read

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// Kind says whether a page mostly leads elsewhere or mostly says something itself.
type Kind string

// The kinds.
const (
	List    Kind = "list"
	Article Kind = "article"
)

const (
	fewestListLinks = 11
	listTextPerLink = 143 // a list has less text than this for each of its links
	areaTextPerLink = 90  // and so has a link area
	thinLength      = 420
)

var tagsAndMarkers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:<\w{1,6}>)?\[url\d+\]`) })

func lengthWithoutTags(text string) int {
	if strings.Contains(text, "[url") {
		text = tagsAndMarkers().ReplaceAllString(text, "")
	}
	return length(text)
}

func kindOf(text string, links map[string]string) (kind Kind, thin bool) {
	pages := map[string]bool{}
	for _, address := range links {
		if leadsToPage(address) {
			pages[strings.ToLower(address)] = true
		}
	}
	total := lengthWithoutTags(text)
	if len(pages) >= fewestListLinks && total < listTextPerLink*len(pages) {
		return List, total < thinLength
	}
	return Article, total < thinLength
}

// leadsToPage tells a link to a page from one to a file or to a site's front door.
func leadsToPage(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil || strings.Trim(parsed.Path, "/") == "" && parsed.RawQuery == "" {
		return false
	}
	const files = " jpg jpeg png gif svg webp avif ico pdf doc docx xls xlsx ppt pptx txt csv json xml yaml yml css js " +
		"m3u8 mp4 mp3 wav avi mov wmv flv webm zip rar 7z tar gz bz2 "
	return !strings.Contains(files, " "+extensionOf(address)+" ")
}

// linkAreas judges each section between headings by itself, since a page can be both an article and a list.
func linkAreas(text string) [][2]int {
	areas := [][2]int{}
	first, last, links, total := 1, 0, 0, 0
	closeSection := func() {
		switch {
		case links == 0 || total >= areaTextPerLink*links:
		case len(areas) > 0 && areas[len(areas)-1][1] == first-1:
			areas[len(areas)-1][1] = last
		default:
			areas = append(areas, [2]int{first, last})
		}
		first, links, total = last+1, 0, 0
	}
	for line := range strings.Lines(text) {
		if line[0] == '#' && strings.HasPrefix(strings.TrimLeft(line, "#"), " ") {
			closeSection()
		}
		last++
		links += strings.Count(line, "[url") - strings.Count(line, ">[url")
		total += lengthWithoutTags(line)
	}
	closeSection()
	return areas
}
