package detect

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// notice finds the wall on a page that has little to show but its message.
func (s *suspect) notice() *page.Blocked {
	if !s.failed && (s.records || s.isTopic() || s.prose+s.framed > tooLong) {
		return nil
	}
	for _, cause := range wallCauses() {
		if s.saysEmpty && (cause == page.ErrorPage || cause == page.Login) {
			continue
		}
		for i, r := range s.headlines {
			said := slices.Contains(r.said, cause) && (r.partShare >= 0.5 && i <= 1 || s.prose <= aNotice)
			// A word such as "Login" or "Maintenance" also heads a box, or names a page. It has to head this one.
			named := slices.Contains(r.titled, cause) || slices.Contains(r.hinted, cause) && s.links < fewLinks
			titled := named && cause != page.Login && s.prose <= aNotice+aNotice/2 &&
				(i == 0 && s.titleStands() || i == 1 && r.share >= 0.5)
			if said || titled {
				return saying(cause, r.text)
			}
		}
		for _, r := range s.sentences {
			if slices.Contains(r.said, cause) && s.isMessage(r, cause) {
				return saying(cause, r.text)
			}
		}
	}
	return s.nothingByThatName()
}

// titleStands reports whether no heading sets another subject against the title's, as "Lift repairs" does under "Maintenance | Acme".
func (s *suspect) titleStands() bool {
	return s.headlines[0].share >= 0.6 || len(s.headlines) == 1 || s.headlines[1].share > 0 || s.prose < aNotice/4
}

// isMessage reports whether a line is what the page is there to say, and not a remark beside its content.
func (s *suspect) isMessage(r reading, cause page.Cause) bool {
	rest := s.prose - len(r.text)
	switch {
	case s.failed:
		return true
	case s.links < fewLinks && (cause == page.Challenge || cause == page.RateLimit):
		return rest <= aScreen
	case cause == page.Challenge: // unless it guards a form of the site's own
		return rest <= aNotice && s.inputs-s.passwords <= 2
	case s.hasSubject():
		return rest <= aNotice/7
	}
	return rest <= aNotice
}

// hasSubject reports whether the title and a heading agree on a subject that is no wall's, as those of a product's page do.
func (s *suspect) hasSubject() bool {
	return slices.ContainsFunc(s.headlines[1:], func(r reading) bool {
		return r.share == 0 && strings.HasPrefix(s.title, r.text) && len(s.title) > len(r.text)
	})
}

// nothingByThatName finds a short line that says a thing of any kind does not exist.
func (s *suspect) nothingByThatName() *page.Blocked {
	if s.saysEmpty || s.prose > aNotice || s.hasSubject() {
		return nil
	}
	for _, r := range s.sentences {
		text := strings.ToLower(strings.TrimRight(r.text, ".! "))
		if len(text) < 80 && (strings.HasSuffix(text, " does not exist") || strings.HasSuffix(text, " not found")) {
			return saying(page.ErrorPage, r.text)
		}
	}
	return nil
}

// wallInTemplate finds the wall whose message a site has set among teasers and suggestions. Only the page's own headline counts.
func (s *suspect) wallInTemplate() *page.Blocked {
	if s.isTopic() {
		return nil
	}
	title, headings := readAll([]string{s.title})[0], readAll(s.headings(1, 3))
	if len(headings) == 0 && len(s.lines) > 0 && s.lines[0].heading > 0 {
		headings = readAll([]string{s.lines[0].text})
	}
	for _, cause := range wallCauses() {
		titled := slices.Contains(title.said, cause) && title.partShare >= 0.7 ||
			// A bare number other than 404 may be the name of a thing.
			cause == page.ErrorPage && slices.Contains(title.titled, cause) && (strings.Contains(s.title, "404") || !strings.ContainsAny(s.title, "45"))
		for _, h := range headings {
			if h.share >= 0.7 && (titled && h.names(cause) || slices.Contains(h.said, cause) && len(headings) == 1) {
				return saying(cause, h.text)
			}
		}
		// A long heading that is no wall's means that the title only mentions one.
		if titled && !slices.ContainsFunc(headings, func(h reading) bool { return len(h.text) > 25 && strings.Contains(s.title, h.text) }) {
			return saying(cause, s.title)
		}
	}
	return nil
}

// wallInMain finds the wall in a page that marks its main part, however much stands around that.
func (s *suspect) wallInMain() *page.Blocked {
	main := tree.Find(s.doc.Root, atom.Main)
	if main == nil {
		return nil
	}
	inner := &suspect{page: s.page, outline: outlineOf(&tree.Doc{Root: main, Kind: tree.HTML})}
	if inner.records || inner.prose > aNotice/2 || inner.linked > aNotice/2 {
		return nil
	}
	inner.title = s.title
	inner.readLines()
	for _, cause := range wallCauses() {
		for _, r := range inner.sentences {
			if slices.Contains(r.said, cause) && 2*len(r.text) >= inner.prose && !inner.saysEmpty {
				return saying(cause, r.text)
			}
		}
	}
	if inner.passwords == 0 {
		return nil
	}
	return inner.loginForm()
}

// isTopic reports whether the page is about what its headline names, as a film called "Access Denied" or a manual's page on 404 is.
func (s *suspect) isTopic() bool {
	return s.entity && s.prose > aNotice/4 || s.code >= 2 && s.prose > aNotice && s.links >= fewLinks && len(s.headings(3, 3)) == 3
}

// Trouble returns a short line of a page that tells of an error or of maintenance, or "".
func Trouble(doc *tree.Doc) string {
	const longest = 200
	doc.Unfold()
	for _, l := range outlineOf(doc).lines {
		if len(l.text) < longest && !l.linked && slices.ContainsFunc(read(l.text).said, func(cause page.Cause) bool { return cause == page.ErrorPage || cause == page.RateLimit }) {
			return l.text
		}
	}
	return ""
}
