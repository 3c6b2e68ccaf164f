package main

import (
	"fmt"
	"math/rand/v2"
)

// generatedFrames are in the proportions of saved pages: about 170 kB and 1,100 elements, with 60% of the bytes in
// scripts, styles, drawings and comments.
func generatedFrames() []frame {
	frames := make([]frame, 50)
	for i := range frames {
		random := rand.New(rand.NewPCG(uint64(i), 1))
		var page []byte
		repeat := func(times int, format string) {
			for range times {
				page = fmt.Appendf(page, format, random.IntN(1e6), phrase(random, 1), phrase(random, 5))
			}
		}
		repeat(1, `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>%d %s %s</title>`)
		repeat(30, "<meta name=\"m%d\" data-kind=\"%s\" content=\"%s\">\n")
		page = append(page, "<style>"...)
		repeat(300, ".c%d > .%s::after { margin: 0 auto; content: %q }\n")
		page = append(page, "</style></head>\n<body><nav><ul class=\"menu\">"...)
		repeat(130, "\n  <li class=\"menu-item\"><a class=\"menu-link\" href=\"/section/%d?from=menu&amp;tag=%s\">%s</a></li>")
		page = append(page, "</ul></nav>\n<main><div class=\"page\"><div class=\"column\">"...)
		frames[i].before, page = page, nil
		repeat(40, "\n<p id=\"p%d\">A <em>%s</em> note on %[3]s, and after it %[3]s &amp; some more about %[3]s.</p>")
		page = append(page, "</div><aside>"...)
		repeat(80, `
  <!-- teaser %d: %s -->
  <div class="teaser teaser-%[2]s" data-id="%[1]d"><div class="teaser-body">
    <a href="/story/%[1]d"><img src="/media/%[1]d.jpg" alt="%[3]s" width="320" height="180" loading="lazy"></a>
    <h3 class="teaser-title"><span>%[3]s</span></h3>
    <svg class="icon" viewBox="0 0 24 24"><path d="M12 2C6.48 2 2 6.48 2 12s4.48 10 10 10 10-4.48 10-10S17.52 2 12 2z"/></svg>
  </div></div>`)
		page = append(page, "</aside></div></main>"...)
		for range 20 {
			page = append(page, "\n<script>"...)
			repeat(32, "for (let i = 0; i < %d; i++) { queue.push({kind: %q, label: %q}) }\n")
			page = append(page, "</script>"...)
		}
		frames[i].after = append(page, "</body></html>"...)
	}
	return frames
}
