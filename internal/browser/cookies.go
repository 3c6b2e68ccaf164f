package browser

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// startingCookies are the user's cookies for a site. A Domain with a leading dot includes subdomains.
func startingCookies(ctx context.Context, client *web.Client, req page.Request, target *url.URL) (cookies []*http.Cookie) {
	for _, cookie := range client.ImportedCookies() {
		if sameSite(&url.URL{Host: strings.TrimPrefix(cookie.Domain, ".")}, target) {
			cookies = append(cookies, cookie)
		}
	}
	var siteless []*http.Cookie
	for pair := range strings.SplitSeq(strings.Join(client.Header(req).Values("Cookie"), ";"), ";") {
		if name, value, ok := strings.Cut(strings.TrimSpace(pair), "="); ok {
			siteless = append(siteless, &http.Cookie{Name: name, Value: value})
		}
	}
	if len(req.Body) > 0 { // a form's post belongs to the session in which the form was fetched
		siteless = append(siteless, client.Session(ctx).Jar().Cookies(target)...)
	}
	for _, cookie := range siteless {
		cookie.Domain, cookie.Path, cookie.Secure = target.Hostname(), "/", target.Scheme == "https"
	}
	return append(cookies, siteless...)
}

// shareCookies hands the session that steps have opened to plain HTTP, for the pages that follow.
func (v *visit) shareCookies() error {
	cookies, err := v.tab.cookies(v.ctx)
	for _, cookie := range cookies {
		host, subdomains := strings.CutPrefix(cookie.Domain, ".")
		if home := (&url.URL{Scheme: "https", Host: host, Path: cmp.Or(cookie.Path, "/")}); sameSite(home, v.target) {
			if !subdomains {
				cookie.Domain = ""
			}
			v.options.Web.Session(v.ctx).Jar().SetCookies(home, []*http.Cookie{cookie})
		}
	}
	return err
}
