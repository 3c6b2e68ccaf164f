package detect

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

const (
	loginBox  = `<form action="/session"><label>Name <input name="user"></label><input type="password" name="pw"><button>Log in</button></form>`
	paragraph = `<p>The harbour board met on Tuesday to weigh the cost of dredging the north channel, and heard from pilots and anglers alike.</p>`
	twoRows   = `<table><tr><th>Ship<th>Berth<tr><td>Petrel<td>4<tr><td>Gannet<td>9</table>`
	teasers   = `<ul><li><a href="/1">Brass lamp</a> <b>$12</b><li><a href="/2">Oak stool</a> <b>$40</b><li><a href="/3">Wool rug</a> <b>$85</b></ul>`
)

// site sets content in a template with a menu, a cookie banner and a footer.
func site(title, content string) string {
	var menu strings.Builder
	for i := range 20 {
		fmt.Fprintf(&menu, `<a href="/section/%d">Section %d</a> `, i, i)
	}
	return `<title>` + title + `</title><script src="/app.js"></script><header><h1><a href="/">Harbour News</a></h1><nav>` + menu.String() + `</nav></header>` +
		`<div class="cookie-banner">We use cookies to count visits. <button>Accept</button></div><main>` + content + `</main><footer>Harbour News, 1 Quay Street</footer>`
}

func reply(status int, body string) (*page.Page, *tree.Doc) {
	p := &page.Page{URL: "https://harbour.test/ships", FinalURL: "https://harbour.test/ships", Status: status, Header: http.Header{}, Body: []byte(body)}
	doc, _ := tree.Parse(p)
	return p, doc
}

func causeOf(wall *page.Blocked) page.Cause {
	if wall == nil {
		return ""
	}
	return wall.Cause
}

func TestWalls(t *testing.T) {
	walls := map[page.Cause]map[string]string{
		page.Challenge: {
			"a vendor's script":       `<title>harbour.test</title><script>window._cf_chl_opt={}</script>`,
			"typed characters":        `<title>Shop</title><h4>Enter the characters you see below</h4><form><img src="/c.jpg"><input name="answer"></form>`,
			"in the site's template":  site("Harbour News", `<h2>Hold on</h2><p>Please confirm that you are a human.</p>`),
			"an unknown language":     `<title>Gwirio</title><p>Ticiwch y blwch isod.</p><form><div class="h-captcha"></div></form>`,
			"a home-made captcha":     `<p>Tippe dies ab:</p><form><img src="/captcha.php"><input name="code"></form>`,
			"a banned address":        `<h1>Harbour News</h1><p>Your IP address 192.0.2.1 has been temporarily blocked.</p>` + strings.Repeat(paragraph, 6),
			"a queue":                 `<title>Tickets</title><h2>You are now in line</h2><p>Your wait is about 5 minutes.</p>`,
			"in Chinese":              `<title>港口</title><div>请完成下方验证后继续</div>`,
			"in Russian":              `<title>Порт</title><h1>Подтвердите, что вы не робот</h1>`,
			"with details in a table": `<title>Request blocked</title><h1>You have been blocked</h1><table><tr><td>Time<td>12:00<tr><td>Case<td>8812<tr><td>Address<td>192.0.2.1</table>`,
			"an API's":                `{"url":"https://geo.captcha-delivery.com/captcha/?c=1"}`,
		},
		page.RateLimit: {
			"plain text": `Too Many Requests`,
			"in French":  site("Harbour News", `<p>Vous avez envoyé trop de requêtes.</p>`),
			"an API's":   `{"message":"API rate limit exceeded for 192.0.2.1","documentation_url":"https://harbour.test/docs"}`,
		},
		page.Login: {
			"a bare form":            `<title>Harbour</title>` + loginBox,
			"in the site's template": site("Sign in | Harbour News", `<h1>Sign in</h1>`+loginBox+strings.Repeat(paragraph, 3)),
			"a name first":           `<title>Sign in to your account</title><form><input type="email"><button>Next</button></form>`,
			"other sites' accounts":  site("Log in | Harbour News", `<h1>Log in</h1><a href="/sso">Continue with your work account</a>`),
			"an unknown language":    site("Mewngofnodi", `<h1>Mewngofnodi</h1>`+loginBox),
			"no form":                site("Harbour News", `<p>You must be logged in to view this page.</p>`),
			"a script's redirect":    `<script>location.href = "/account/login?next=/ships"</script>`,
			"an API's":               `{"detail":"Authentication credentials were not provided."}`,
			"a single sign-on's hop": `<body onload="document.forms[0].submit()"><form action="https://id.test/"><input type="hidden" name="SAMLRequest" value="x"></form>`,
		},
		page.Consent: {
			"only a dialog": `<title>Harbour</title><div id="consent-page"><p>Rydym yn defnyddio cwcis.</p><button>Iawn</button></div>`,
			"cookies first": `<title>Harbour</title><p>We and our partners store cookies on your device to measure visits and to show you advertisements that suit you. You may withdraw at any time.</p><button>Agree</button>`,
			"an age gate":   `<title>Harbour Brewery</title><h2>Are you over 21?</h2><button>Yes</button><button>No</button>`,
			"terms":         site("Court records", `<p>You must accept the terms below before you search.</p>`+paragraph+`<button>I accept</button>`),
		},
		page.ErrorPage: {
			"nothing":              ``,
			"a soft 404":           site("Harbour News", `<h1>Oops! That page can’t be found.</h1>`),
			"among suggestions":    site("Harbour Shop", `<h1>Page not found</h1>`+teasers+strings.Repeat(paragraph, 16)),
			"amid much else":       site("Harbour Shop", `<p>The page you asked for could not be found.</p>`) + teasers + strings.Repeat(paragraph, 16),
			"a lesser heading":     site("Harbour Shop", `<h2>Sorry, we couldn't find that page</h2>`+teasers),
			"only the title tells": site("Not Found | Harbour Shop", teasers+strings.Repeat(paragraph, 16)),
			"a number":             site("Harbour News", `<h1>404</h1><p>Mae'n ddrwg gennym.</p>`),
			"in German":            site("Seite nicht gefunden – Hafen", teasers),
			"in Japanese":          site("港", `<p>お探しのページは見つかりませんでした。</p>`),
			"maintenance":          `<title>Harbour</title><h1>We’ll be back soon!</h1><p>We are moving to a new server.</p>`,
			"a crash":              `<br><b>Fatal error</b>: Uncaught PDOException in <b>/srv/db.php</b> on line <b>12</b>`,
			"a long stack trace":   `<title>Runtime Error</title><h1>Server Error in '/' Application.</h1><pre>` + strings.Repeat("at Harbour.Ships.Load(Int32 id) in Ships.cs:line 40\n", 300) + `</pre>`,
			"a parked domain":      `<title>harbour.test</title><p>This domain is for sale.</p>`,
			"an API's":             `{"error":{"code":17,"message":"Backend is resting"}}`,
			"a bucket's":           `<?xml version="1.0"?><Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>`,
		},
		page.Shell: {
			"an empty mount":    `<title>Harbour</title><noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div><script src="/app.js"></script>`,
			"a frame around it": site("Ships", ``),
			"a spinner":         site("Ships", `<h1>Ships in port</h1><div>Loading…</div>`),
			"frames":            `<frameset><frame src="/ships"></frameset>`,
			"placeholders":      `<div id="app"><h1>{{ title }}</h1><p>{{ ship.name }}</p></div><script src="/vue.js"></script>`,
		},
	}
	for want, pages := range walls {
		for name, body := range pages {
			if wall := Wall(reply(200, body)); causeOf(wall) != want {
				t.Errorf("%s, %s: got %v", want, name, wall)
			}
			if p, doc := reply(200, body); doc != nil && ShowsContent(p, doc) {
				t.Errorf("%s, %s: it passes at a glance", want, name)
			}
		}
	}
}

func TestOnlyALongPageUnderPlainHeadlinesPassesAtAGlance(t *testing.T) {
	long := strings.Repeat(paragraph, 20)
	for body, want := range map[string]bool{
		site("Brass lamp", `<h1>Brass lamp</h1>`+long):                             true,
		site("Brass lamp", `<h1>Brass lamp</h1>`+paragraph):                        false,
		site("Shop", long+`<h1>Page not found</h1>`):                               false,
		site("Sign in", long+loginBox):                                             false,
		long + site("Shop", `<p>Something went wrong.</p>`):                        false,
		site("Shop", `<h1>Lamp</h1><div hidden>`+long+`</div><nav>`+long+`</nav>`): false,
	} {
		if ShowsContent(reply(200, body)) != want {
			t.Errorf("%.80q…%q: want %v", body, body[len(body)-100:], want)
		}
	}
}

func TestLookAlikes(t *testing.T) {
	for name, body := range map[string]string{
		"an article on captchas":        site("Why sites ask you to verify that you are human", `<h1>Why sites ask you to verify that you are human</h1>`+strings.Repeat(paragraph, 20)),
		"an article quoting a block":    site("Blocks", `<h1>Blocks</h1><p>It said: The requested URL was rejected.</p>`+strings.Repeat(paragraph, 20)),
		"a film":                        site("Access Denied (1997)", `<script type="application/ld+json">{"@type":"Movie"}</script><h1>Access Denied</h1>`+strings.Repeat(paragraph, 2)),
		"a manual on a status":          site("404 Not Found | Manual", `<h1>404 Not Found</h1>`+strings.Repeat(`<h2>Use</h2><code>GET /</code>`+paragraph+paragraph, 4)),
		"a login box by a listing":      site("Ships", loginBox+twoRows),
		"a login box by a short note":   site("Dredging | Harbour News", `<h1>Dredging</h1>`+paragraph+`<div><h3>Login</h3>`+loginBox+`</div>`),
		"a login box by an empty list":  `<title>Ships</title>` + loginBox + `<p>No records found.</p>`,
		"an empty search":               site("Search", `<p>Sorry, we couldn't find any products matching your search.</p>`),
		"an empty table":                site("Ships", `<table><tr><th>Ship<th>Berth</table>`),
		"a tiny product":                `<h1>Lamp</h1><span>$9</span><script src="/count.js"></script>`,
		"a product with a review form":  site("Brass lamp | Shop", `<h1>Brass lamp</h1><p>$12</p>`+paragraph+`<form><textarea></textarea><div class="g-recaptcha"></div></form>`),
		"a product with an error ready": site("Brass lamp | Shop", `<h1>Brass lamp</h1><p>$12</p>`+paragraph+`<div class="form-error">Oops! Something went wrong while submitting the form.</div>`),
		"a product for members":         site("Brass lamp | Shop", `<h1>Brass lamp</h1><p>Sign in to see the price</p><dl><dt>Height<dd>40 cm<dt>Weight<dd>2 kg</dl>`),
		"a contact form":                site("Contact", `<form><input name="name"><input type="email"><div class="g-recaptcha"></div></form>`),
		"a car":                         site("500 | Harbour Motors", `<h1>500</h1>`+twoRows+strings.Repeat(paragraph, 8)),
		"a department":                  site("Maintenance | Harbour", `<h1>Maintenance</h1><p>The department keeps the quays and cranes in repair.</p>`+paragraph+paragraph),
		"a notice above a listing":      site("Ships", `<p>The site will be down for maintenance on Sunday.</p>`+twoRows),
		"a log of errors":               `<title>Checks</title><table><tr><td>/a<td>404 Not Found<tr><td>/b<td>Internal Server Error</table>`,
		"a recipe for cookies":          `<title>Oat cookies</title><h1>Oat cookies</h1><p>These cookies keep for a week in a tin. Cream the butter and sugar, stir in the oats, and bake the cookies for twelve minutes.</p><a href="/">Home</a>`,
		"a list of files":               site("Minutes", strings.Repeat(`<a href="/m.pdf">Minutes of the harbour board, March</a><br>`, 3)),
		"a gallery":                     site("Photos", strings.Repeat(`<img src="/p.jpg">`, 8)),
		"a wrapper named for its menu":  `<script src="/a.js"></script><div class="menu-push">` + twoRows + strings.Repeat(paragraph, 8) + `</div>`,
		"an API's empty list":           `{"error":null,"status":"ok","items":[]}`,
		"an API's record":               `{"title":"Page not found","author":"Ann Reed","year":2019}`,
		"an API's list of failures":     `[{"status":"error","message":"Disk full"}]`,
	} {
		if wall := Wall(reply(200, body)); wall != nil {
			t.Errorf("%s: got %v", name, wall)
		}
	}
}

func TestStatus(t *testing.T) {
	tests := []struct {
		status int
		body   string
		want   page.Cause
	}{
		{404, site("Gone", loginBox), page.ErrorPage},
		{500, twoRows, page.ErrorPage},
		{403, "", page.ErrorPage},
		{403, loginBox, page.Login},
		{403, `<div id="px-captcha"></div>`, page.Challenge},
		{401, "", page.Login},
		{429, "", page.RateLimit},
		{429, `<title>Vercel Security Checkpoint</title>`, page.Challenge},
		{429, `<span class="cf-error-code">1015</span><h2>You are being rate limited</h2>`, page.RateLimit},
	}
	for _, test := range tests {
		if wall := Wall(reply(test.status, test.body)); causeOf(wall) != test.want || !strings.Contains(wall.Detail, fmt.Sprint("HTTP ", test.status)) {
			t.Errorf("%d %q: got %v, want %s", test.status, test.body, wall, test.want)
		}
	}
}

func TestRedirectTellsTheCause(t *testing.T) {
	for final, want := range map[string]page.Cause{
		"https://id.harbour.test/sso/start?token=secret": page.Login,
		"https://consent.harbour.test/":                  page.Consent,
		"https://harbour.test/404.html":                  page.ErrorPage,
		"https://harbour.test/vessels":                   "",
	} {
		p, doc := reply(200, site("Harbwr", paragraph))
		p.FinalURL = final
		if wall := Wall(p, doc); causeOf(wall) != want || wall != nil && strings.Contains(wall.Detail, "secret") {
			t.Errorf("%s: got %v, want %q", final, wall, want)
		}
	}
}

func TestARedirectThatNamesTwoCausesAlwaysTellsTheSame(t *testing.T) {
	p, doc := reply(200, site("Harbwr", paragraph))
	p.FinalURL = "https://harbour.test/login/error"
	for range 50 {
		if wall := Wall(p, doc); causeOf(wall) != page.Login {
			t.Fatalf("got %v", wall)
		}
	}
}

func TestBodyThatDidNotParse(t *testing.T) {
	p := &page.Page{Status: 200, Body: []byte("%PDF-1.7")}
	if wall := Wall(p, nil); wall != nil {
		t.Errorf("got %v", wall)
	}
	p = &page.Page{Status: 405, Body: []byte("{"), Header: http.Header{"X-Amzn-Waf-Action": {"captcha"}}}
	if wall := Wall(p, nil); causeOf(wall) != page.Challenge {
		t.Errorf("got %v", wall)
	}
}

func FuzzWall(f *testing.F) {
	f.Add(site("Sign in", loginBox), 200)
	f.Add("{", 537)
	f.Add(`{"error":"页面不存在"}`, 503)
	f.Fuzz(func(t *testing.T, body string, status int) {
		if wall := Wall(reply(status, body)); wall == nil && status >= 400 {
			t.Error("an error status is no wall")
		}
	})
}
