package source

import (
	"bytes"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reweave/reweave/page"
	"github.com/reweave/reweave/recipe"
)

var (
	secretName = lazily(`(?i)token|secret|passw|pwd|nonce|csrf|xsrf|session|signature|credential|api.?key|access.?key|jwt|bearer|hmac|ticket|auth(?:$|[^o]|oriz)|(?:^|[^a-z])(?:key|sig|sid|pass|hash|code|otp)$`)
	// opaque is a run of letters and digits, mixed as in no word or serial number, or too long for either.
	opaque = lazily(`[A-Za-z][0-9]+[A-Za-z]+[0-9]|[0-9][A-Za-z]+[0-9]+[A-Za-z]|[A-Za-z0-9]{24}|[0-9]{14}`)
	// moment is a date or a time, which a page most likely took from the clock.
	moment      = lazily(`20\d\d[-/]?[01]\d[-/]?[0-3]\d|\d\d?[/.-]\d\d?[/.-]20\d\d|(?:^|\D)[12]\d{9}(?:\d{3})?(?:\D|$)`)
	cacheBuster = lazily(`(?i)^(?:_|_t|_ts|_dc|t|ts|cb|r|rnd|rand|random|nocache|cache.?bust(?:er)?|timestamp)$`)
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// storable returns a call without all that may be a token, or false if it cannot be kept. What is left out may turn
// out to be needed, and the comparison with the page then fails.
func storable(made *page.Call, source page.Request) (*recipe.Call, bool) {
	address, err := url.Parse(made.URL)
	// What steps have done may live in a session, which no later run would have.
	if err != nil || made.Method != http.MethodGet && made.Method != http.MethodPost || made.WithCookies && len(source.Render.Steps) > 0 {
		return nil, false
	}
	own, err := url.Parse(source.URL)
	if err != nil {
		return nil, false
	}
	for segment := range strings.SplitSeq(address.Path, "/") {
		isPages := slices.Contains(strings.Split(own.Path, "/"), strings.TrimSuffix(segment, ".json"))
		if strings.Contains(segment, ";") || !isPages && (len(segment) >= 20 && opaque().MatchString(segment) || moment().MatchString(segment)) {
			return nil, false
		}
	}
	call := &recipe.Call{Body: string(made.RequestBody), AfterPage: made.WithCookies, Header: map[string]string{}}
	if made.Method != http.MethodGet {
		call.Method = made.Method
	}
	for _, name := range []string{"Accept", "Content-Type", "X-Requested-With"} {
		if value := made.RequestHeader.Get(name); value != "" && value != "*/*" {
			call.Header[name] = value
		}
	}
	query, queryOK := withoutSecrets(address.RawQuery, source)
	address.User, address.RawQuery = nil, query
	call.URL = address.String()
	bodyOK := len(made.RequestBody) == 0
	if jsontext.Value(made.RequestBody).IsValid() {
		bodyOK = isHarmlessJSON(made.RequestBody, source)
	} else if strings.HasPrefix(call.Header["Content-Type"], formEncoded) {
		call.Body, bodyOK = withoutSecrets(call.Body, source)
	}
	return call, queryOK && bodyOK
}

// withoutSecrets drops the parameters that may be tokens. It reports false if one ties the call to a day.
func withoutSecrets(query string, source page.Request) (string, bool) {
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		plain, err := url.QueryUnescape(pair)
		name, value, _ := strings.Cut(plain, "=")
		switch {
		case err != nil:
			return "", false
		case secretName().MatchString(name):
		case cacheBuster().MatchString(name) && len(value) >= 8 && strings.Trim(value, "0123456789.") == "":
		case isOfTheDay(plain, value, source):
			return "", false
		case opaque().MatchString(plain), jsontext.Value(value).IsValid() && !isHarmlessJSON([]byte(value), source):
		default:
			kept = append(kept, pair)
		}
	}
	return strings.Join(kept, "&"), true
}

// isOfTheDay reports a date in text that the user did not give as the value.
func isOfTheDay(text, value string, source page.Request) bool {
	typed := value != "" && (strings.Contains(source.URL, value) ||
		slices.ContainsFunc(source.Render.Steps, func(step page.Step) bool { return strings.TrimSpace(step.Value) == value }))
	return !typed && moment().MatchString(text)
}

func isHarmlessJSON(body []byte, source page.Request) bool {
	decoder := jsontext.NewDecoder(bytes.NewReader(body))
	for decoder.PeekKind() != 0 {
		token, err := decoder.ReadToken()
		if err != nil {
			return false
		}
		text := token.String()
		kind, length := decoder.StackIndex(decoder.StackDepth())
		isName := kind == '{' && length%2 == 1
		if isName && secretName().MatchString(text) || !isName && (opaque().MatchString(text) || isOfTheDay(text, text, source)) {
			return false
		}
	}
	return true
}
