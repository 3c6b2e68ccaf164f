package detect

import (
	"net/url"
	"slices"
	"strings"

	"github.com/reweave/reweave/page"
)

// loginForm finds a page that is there to be logged in on, unlike one with a login box beside its content.
func (s *suspect) loginForm() *page.Blocked {
	if s.entity {
		return nil
	}
	headlines := readAll(append([]string{s.title}, s.headings(3, 1)...))
	titled := headlines[0].names(page.Login)
	headed := len(headlines) > 1 && headlines[1].names(page.Login)
	var found bool
	switch {
	case s.passwords == 0: // the kinds that ask for a name first, or offer other sites' accounts
		only := headed && len(s.headings(3, 2)) == 1
		found = (s.inputs > 0 && (titled || only) || titled && only) && !s.records && !s.saysEmpty && s.prose <= aNotice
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
	segments := map[page.Cause][]string{
		page.Login:     loginSegments(),
		page.Consent:   {"consent", "collectconsent", "cookiewall", "agecheck", "age-gate", "agegate"},
		page.Challenge: {"captcha", "showcaptcha", "sorry", "blocked", "splashui"},
		page.ErrorPage: {"404", "500", "error", "errors", "errorpage", "notfound", "not-found", "pagenotfound", "page-not-found", "maintenance"},
	}
	for _, cause := range wallCauses() {
		if s.redirectedTo(segments[cause]...) {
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
	if s.records || s.saysEmpty || s.inputs > 1 {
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
	if waiting = waiting || s.prose == 0 && read(s.noscript).names(page.Shell); waiting && s.emptyMount {
		rest /= 3 // two signs outweigh some words of introduction
	}
	switch {
	case s.images > 3 && !waiting:
	case !s.emptyMount && s.links < fewLinks && (nothing && s.consent != "" || onCookies*2 > s.prose && s.prose > aFewWords && s.buttons > 0):
		return &page.Blocked{Cause: page.Consent, Detail: "the page shows nothing but a request for consent"}
	case nothing && !s.emptyMount && scripted && len(sightings) > 0 && sightings[len(sightings)-1].Source == Script:
		return &page.Blocked{Cause: page.Challenge, Detail: "the page is blank but for " + sightings[len(sightings)-1].String()}
	case scripted && (nothing || rest <= aFewWords && (waiting || s.emptyMount)),
		waiting && rest <= 0:
		return &page.Blocked{Cause: page.Shell, Detail: "the page is empty until its scripts run"}
	case nothing && s.images == 0:
		return &page.Blocked{Cause: page.Shell, Detail: "the page shows nothing"}
	}
	return nil
}
