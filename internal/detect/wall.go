// Package detect tells a wall from a page, and names the anti-bot vendors that show in a reply. It does no I/O.
package detect

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// Wall returns what stands in place of the page that was asked for, or nil for a page of content.
// doc is nil for a body that did not parse. A wall of cause page.Shell may give way to a browser.
//
// Wording alone never makes a wall, since an article may quote it: the page must also have little else to show.
func Wall(p *page.Page, doc *tree.Doc) *page.Blocked {
	failed := p.Status >= http.StatusMultipleChoices
	var wall *page.Blocked
	switch {
	case len(bytes.TrimSpace(p.Body)) == 0 && (doc == nil || doc.Root.FirstChild == nil || tree.IsBlank(doc.Root.LastChild)):
		wall = cmp.Or(vendorWall(Builtin().Match(p, nil)), &page.Blocked{Cause: page.ErrorPage, Detail: "the reply is empty"})
	case doc == nil || doc.Kind == tree.Document:
		if failed {
			wall = vendorWall(Builtin().Match(p, nil))
		}
	case doc.Kind == tree.HTML:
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
		titled := slices.Contains(title.said, cause) && title.partShare >= 0.7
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

// loginForm finds a page that is there to be logged in on, unlike one with a login box beside its content.
func (s *suspect) loginForm() *page.Blocked {
	if s.passwords+s.inputs == 0 || s.entity {
		return nil
	}
	headlines := readAll(append([]string{s.title}, s.headings(3, 1)...))
	titled := headlines[0].names(page.Login)
	headed := len(headlines) > 1 && headlines[1].names(page.Login)
	var found bool
	switch {
	case s.passwords == 0: // the kind that asks for a name first
		found = (titled || headed && len(s.headings(3, 2)) == 1) && !s.hasContent() && !s.records && !s.saysEmpty && s.prose <= aNotice
	case titled || s.redirectedTo(loginSegments()...):
		found = true
	case s.records || s.saysEmpty:
	case headed && s.prose <= aNotice, s.prose-s.formText <= aNotice/7 && s.linked <= aNotice:
		found = true
	default:
		found = s.links < fewLinks && s.linesOnLoggingIn()*3 >= s.prose
	}
	if !found {
		return nil
	}
	return &page.Blocked{Cause: page.Login, Detail: "the page is a login form"}
}

// linesOnLoggingIn measures the text that explains the form.
func (s *suspect) linesOnLoggingIn() (size int) {
	for _, l := range s.lines {
		if containsAny(strings.ToLower(l.text), "login", "log in", "sign in", "passwor", "authoriz", "authentic", "contraseña", "mot de passe", "senha", "пароль") {
			size += len(l.text)
		}
	}
	return size
}

// bareCaptcha finds a captcha that guards no form of the site's own, whatever language it speaks.
func (s *suspect) bareCaptcha(sightings []Sighting) *page.Blocked {
	widget := s.captcha || slices.ContainsFunc(sightings, func(v Sighting) bool { return v.Claim == ChallengePresent && v.Source == Selector })
	if !widget || s.records || s.entity || s.saysEmpty || s.inputs > 1 || s.prose > aNotice || s.linked > aNotice/2 || s.hasSubject() {
		return nil
	}
	return &page.Blocked{Cause: page.Challenge, Detail: "the page shows little but a captcha"}
}

func loginSegments() []string {
	return []string{"login", "signin", "sign-in", "sign_in", "log-in", "logon", "sso", "authorize", "authwall", "servicelogin", "wp-login"}
}

// detour finds a short page by where a redirect has led, or where the page's script leads.
func (s *suspect) detour() *page.Blocked {
	if s.records || s.prose > aScreen {
		return nil
	}
	for cause, segments := range map[page.Cause][]string{
		page.Login:     loginSegments(),
		page.Consent:   {"consent", "collectconsent", "cookiewall", "agecheck", "age-gate", "agegate"},
		page.Challenge: {"captcha", "showcaptcha", "sorry", "blocked", "splashui"},
		page.ErrorPage: {"404", "500", "error", "errors", "errorpage", "notfound", "not-found", "pagenotfound", "page-not-found", "maintenance"},
	} {
		if s.redirectedTo(segments...) {
			return &page.Blocked{Cause: cause, Detail: "the site redirects to " + withoutQuery(s.page.FinalURL)}
		}
	}
	forwards := s.refresh != "" || strings.Contains(s.inline, "location") && len(s.inline) < aNotice
	toLogin := s.signOn || forwards && containsAny(strings.ToLower(s.refresh+s.inline), "login", "signin", "sign_in")
	if toLogin && s.prose+s.linked < aNotice/7 {
		return &page.Blocked{Cause: page.Login, Detail: "the page only leads on to a login"}
	}
	return nil
}

// redirectedTo reports whether a redirect brought one of the names into the address, as a part of its host or path.
func (s *suspect) redirectedTo(names ...string) bool {
	has := func(address string) bool {
		parts := strings.FieldsFunc(strings.ToLower(withoutQuery(address)), func(r rune) bool { return r == '/' || r == '.' })
		return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(names, part) })
	}
	return has(s.page.FinalURL) && !has(s.page.URL)
}

func withoutQuery(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Host + u.EscapedPath()
}

// blank finds the page that shows nothing until a script has run or a dialog is answered.
func (s *suspect) blank(sightings []Sighting) *page.Blocked {
	if s.records || s.saysEmpty || s.images > 3 || s.inputs > 1 {
		return nil
	}
	rest, waiting := s.prose+s.linked, false
	onCookies := 0
	for _, r := range s.sentences {
		if r.names(page.Shell) || strings.Contains(r.text, "{{") {
			rest, waiting = rest-len(r.text), true
		} else if strings.Contains(strings.ToLower(r.text), "cookie") {
			onCookies += len(r.text)
		}
	}
	const aFewWords = 120
	scripted := s.scripted || s.refresh != "" || s.noscript != ""
	// The frame is told by its names, which may mislead: much text there may be the content.
	nothing := rest <= 0 && s.framed-len(s.consent) <= aNotice && (s.links < fewLinks || s.hidden < aNotice)
	switch {
	case !s.emptyMount && s.links < fewLinks && (nothing && s.consent != "" || onCookies*2 > s.prose && s.prose > aFewWords && s.buttons > 0):
		return &page.Blocked{Cause: page.Consent, Detail: "the page shows nothing but a request for consent"}
	case nothing && !s.emptyMount && scripted && len(sightings) > 0 && sightings[len(sightings)-1].Source == Script:
		return &page.Blocked{Cause: page.Challenge, Detail: "the page is blank but for " + sightings[len(sightings)-1].String()}
	case scripted && (nothing || rest <= aFewWords && (waiting || s.emptyMount || s.prose == 0 && read(s.noscript).names(page.Shell))),
		waiting && rest <= 0:
		return &page.Blocked{Cause: page.Shell, Detail: "the page is empty until its scripts run"}
	}
	return nil
}
