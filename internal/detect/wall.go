// Package detect tells a wall from a page, and names the anti-bot vendors that show in a reply. It does no I/O.
package detect

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// Wall returns what stands in place of the page that was asked for, or nil for a page of content.
// doc is nil for a body that did not parse. A wall of cause page.Shell may give way to a browser.
//
// Wording alone never makes a wall, since an article may quote it: the page must also have little else to show.
func Wall(p *page.Page, doc *tree.Doc) *page.Blocked {
	if doc != nil && doc.Root == nil {
		doc = nil
	}
	failed := p.Status >= http.StatusMultipleChoices
	var wall *page.Blocked
	switch {
	case len(bytes.TrimSpace(p.Body)) == 0 && (doc == nil || doc.Root.FirstChild == nil || tree.IsBlank(doc.Root.LastChild)):
		wall = cmp.Or(vendorWall(Builtin().Match(p, nil)), &page.Blocked{Cause: page.ErrorPage, Detail: "the reply is empty"})
	case doc == nil || doc.Kind == tree.Document:
		if failed {
			wall = vendorWall(Builtin().Match(p, nil))
		}
	case doc.Ending == tree.Broken && !failed:
		wall = &page.Blocked{Cause: page.ErrorPage, Detail: "the page is half received: it ends in the middle of a row or a tag"}
	case doc.Kind == tree.HTML:
		doc.Unfold()
		wall = (&suspect{page: p, doc: doc, outline: outlineOf(doc), failed: failed}).wall()
	default:
		wall = dataWall(p, doc)
	}
	if failed {
		return statusWall(p.Status, wall)
	}
	return wall
}

// statusWall is the wall of an error status. What the page says may tell the cause better than the number.
func statusWall(status int, said *page.Blocked) *page.Blocked {
	wall := &page.Blocked{Cause: page.ErrorPage, Detail: strings.TrimSpace(fmt.Sprintf("HTTP %d %s", status, http.StatusText(status)))}
	switch status {
	case http.StatusNotFound, http.StatusGone:
		if said == nil || said.Cause != page.Challenge {
			return wall
		}
	case http.StatusTooManyRequests:
		wall.Cause = page.RateLimit
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusProxyAuthRequired, http.StatusNetworkAuthenticationRequired:
		wall.Cause = page.Login
	}
	if said != nil && said.Cause != page.ErrorPage && said.Cause != page.Shell {
		wall.Cause = said.Cause
		wall.Detail += ", and " + said.Detail
	}
	return wall
}

func vendorWall(sightings []Sighting) *page.Blocked {
	for _, s := range sightings {
		if s.Claim == RequestBlocked {
			return &page.Blocked{Cause: page.Challenge, Detail: "the reply is a challenge or block by " + s.String()}
		}
	}
	return nil
}

func saying(cause page.Cause, text string) *page.Blocked {
	return &page.Blocked{Cause: cause, Detail: fmt.Sprintf("the page says %.120q", text)}
}

// wallCauses are the causes that wording can name, the most telling first: a challenge often words itself as an error too.
func wallCauses() []page.Cause {
	return []page.Cause{page.RateLimit, page.Challenge, page.Login, page.Consent, page.ErrorPage}
}

// fewLinks is less than any site's navigation has.
const fewLinks = 12

// suspect is an HTML page under examination.
type suspect struct {
	*outline
	page   *page.Page
	doc    *tree.Doc
	failed bool // by its status

	// headlines are the title and the first headings; sentences, the lines, if the page is short enough to be a notice.
	headlines, sentences []reading
	saysEmpty            bool
}

func (s *suspect) wall() *page.Blocked {
	if s.prose > tooLong && !s.failed {
		if s.code > 0 && s.links < fewLinks { // a crash, with its stack trace
			return s.wallInTemplate()
		}
		return nil
	}
	if s.hasContent() && !s.failed {
		return cmp.Or(s.wallInTemplate(), s.wallInMain(), s.loginForm())
	}

	s.readLines()
	sightings := Builtin().match(s.page, s.doc, s.outline)
	worded, vendor := s.notice(), vendorWall(sightings)
	if vendor != nil && (worded == nil || worded.Cause != page.RateLimit) {
		return vendor
	}
	return cmp.Or(worded, s.wallInTemplate(), s.wallInMain(), s.loginForm(), s.bareCaptcha(sightings), s.detour(), s.blank(sightings))
}

func (s *suspect) readLines() {
	s.headlines = readAll(append([]string{s.title}, s.headings(3, 3)...))
	for _, l := range s.lines {
		if !l.linked && len(s.sentences) < 100 {
			r := read(l.text)
			s.sentences = append(s.sentences, r)
			s.saysEmpty = s.saysEmpty || r.names(emptyListing) && r.partShare >= 0.2 && len(l.text) < 200
		}
	}
}

func readAll(texts []string) []reading {
	readings := make([]reading, len(texts))
	for i, text := range texts {
		readings[i] = read(text[:min(len(text), lineSize)])
	}
	return readings
}
