package rest

import (
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/reweave/reweave/internal/store/storetest"
)

func TestEveryRouteNeedsTheKey(t *testing.T) {
	f := start(t, "", Options{})
	routes := []string{"POST /mcp", "GET /metrics", "GET /targets", "POST /teach"}
	for _, operation := range f.service.Operations() {
		routes = append(routes, strings.NewReplacer("{", "", "}", "").Replace(operation.Route))
	}
	for _, route := range routes {
		f.send(route, "").is(t, 401, `"success":false`)
	}
	for _, route := range []string{"GET /", "GET /health", "GET /docs", "GET /docs/docs.js", "GET /openapi.json", "GET /login", "GET /assets/a.css"} {
		f.send(route, "").is(t, 200)
	}
	f.send("GET /", "").is(t, 200, `"docs":"/docs"`)
	f.send("GET /v1/recipes", "", "X-API-Key: "+testKey+"x").is(t, 401)
	f.send("GET /v1/recipes?key="+testKey, "").is(t, 401)
	f.send("GET /v1/recipes", "", "Authorization: bearer "+testKey).is(t, 200)
}

func TestSession(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		f := start(t, db, Options{})
		if got := f.send("GET /targets?a=1", "", "Accept: text/html"); got.header.Get("Location") != "/login?next=%2Ftargets%3Fa%3D1" {
			t.Errorf("a person is sent to %q", got.header.Get("Location"))
		}
		f.send("GET /login?key=guess", "").is(t, 401, "not the key")
		for next, want := range map[string]string{"/targets": "/targets", "//a.test": "/", "/%5Ca.test": "/", "/%09/a.test": "/", "https://a.test": "/"} {
			if got := f.send("POST /login", "key="+testKey+"&next="+next, "Content-Type: application/x-www-form-urlencoded"); got.header.Get("Location") != want {
				t.Errorf("next=%s leads to %q", next, got.header.Get("Location"))
			}
		}
		set := f.send("GET /login?key="+testKey, "").header.Get("Set-Cookie")
		if !strings.Contains(set, "HttpOnly") || strings.Contains(set, testKey) {
			t.Errorf("the cookie is %s", set)
		}
		cookie := "Cookie: " + strings.Split(set, ";")[0]
		f.send("GET /", "", cookie).is(t, 200, "the dashboard")
		f.send("POST /teach", "", cookie, "Sec-Fetch-Site: same-origin").is(t, 200)
		f.send("POST /teach", "", cookie, "Sec-Fetch-Site: same-site").is(t, 403)
		f.send("POST /v1/extract", "{}", cookie, "Origin: http://a.test").is(t, 403)
		f.send("POST /logout", "", cookie).is(t, 303)
		f.send("GET /targets", "", cookie).is(t, 401)
		if strings.Contains(f.log.String(), testKey) {
			t.Errorf("the key is in the log: %s", f.log)
		}
	})
}

func TestRateHoldsForEachKeyAcrossReplicas(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		for i, limit := range []int{7, 3000} { // the larger is drawn in batches
			options := Options{Keys: []string{"other"}, RateLimit: limit, RateWindow: time.Duration(100_000+i) * time.Hour}
			replicas := []*fixture{start(t, db, options), start(t, db, options)}
			const left = 7
			r, allowed := replicas[0].rates, 0
			if _, err := r.store.Count(t.Context(), r.allowances[testKey].name, windowEnd(time.Now(), r.window), int64(limit-left)); err != nil {
				t.Fatal(err)
			}
			for n := range 3 * left {
				if wait, err := replicas[n%2].rates.take(t.Context(), testKey); err != nil {
					t.Fatal(err)
				} else if wait == 0 {
					allowed++
				}
			}
			if allowed != left {
				t.Errorf("%d requests were allowed, want %d", allowed, left)
			}
			if got := replicas[0].want(429, "GET /v1/recipes", "", "RATE_LIMIT_REQUESTS"); got.header.Get("Retry-After") == "" {
				t.Error("no Retry-After")
			}
			replicas[0].want(200, "GET /metrics", "")
			replicas[1].send("GET /v1/recipes", "", "X-API-Key: other").is(t, 200)
		}
	})
}

func TestWrongKeysCountByAddress(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db string) {
		if left := time.Until(windowEnd(time.Now(), failureWindow)); left < 5*time.Second {
			time.Sleep(left)
		}
		options := Options{Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}}
		first, second := start(t, db, options), start(t, db, options)
		const guesser = "X-Forwarded-For: 192.0.2.9, 192.0.2.1"
		for range mostFailures {
			first.send("GET /v1/recipes", "", guesser, "X-API-Key: guess").is(t, 401)
		}
		for _, f := range []*fixture{first, second} {
			f.send("GET /login?key=guess", "", guesser).is(t, 429)
			f.send("GET /v1/recipes", "", guesser, "X-API-Key: "+testKey).is(t, 429)
			f.send("GET /v1/recipes", "", "X-Forwarded-For: 192.0.2.1, 192.0.2.2", "X-API-Key: "+testKey).is(t, 200)
		}
	})
}

func TestForwardedAddressNeedsATrustedProxy(t *testing.T) {
	request := &http.Request{RemoteAddr: "[2001:db8::1:2]:99", Header: http.Header{"X-Forwarded-For": {"192.0.2.1"}}}
	if got := (&Server{}).client(request); got != "2001:db8::/64" {
		t.Errorf("the client is %s", got)
	}
}

func TestFullServerRefuses(t *testing.T) {
	f := start(t, "", Options{MaxRequests: 1})
	_, release := f.stall()
	answers := make(chan answer)
	for range 1 + waitingPerWorker {
		go func() { answers <- f.send("POST /v1/read", `{"url": "SITE/slow"}`, "X-API-Key: "+testKey) }()
	}
	eventually(t, "the server is full", func() bool { return len(f.capacity.held) == cap(f.capacity.held) })
	f.want(503, "GET /v1/recipes", "", "full")
	f.want(200, "GET /health", "")
	release()
	for range 1 + waitingPerWorker {
		(<-answers).is(t, 200)
	}
	f.want(413, "POST /v1/extract", `{"content": "`+strings.Repeat("a", DefaultMaxRequest)+`"}`, "REWEAVE_MAX_REQUEST_SIZE")
}

func TestStopLetsRequestsEnd(t *testing.T) {
	f := start(t, "", Options{Grace: time.Minute})
	asked, release := f.stall()
	answers := make(chan answer)
	go func() { answers <- f.send("POST /v1/extract", `{"url": "SITE/slow"}`, "X-API-Key: "+testKey) }()
	<-asked
	go f.stop()
	eventually(t, "the server takes no more", func() bool { return f.send("GET /health", "").status == 0 })
	release()
	(<-answers).is(t, 200, `"validated"`)
}

func TestClientsReachNothingPrivate(t *testing.T) {
	f, private := start(t, "", Options{}), unlisted(t)
	f.site.Handle("/away", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, private, http.StatusFound) })
	for _, address := range []string{private, "SITE/away"} {
		body := `{"url": "` + address + `"}`
		f.want(200, "POST /v1/extract", body, `"reason":"private_address`)
		f.want(200, "POST /v1/discover", body, `"reason":"private_address`)
		f.want(200, "POST /v1/batch", `{"urls": ["`+address+`"]}`, `"reason":"private_address`)
		f.want(200, "POST /v1/check", `{"render": false, "url": "`+address+`"}`, "private_address")
		for _, route := range []string{"POST /v1/read", "POST /scrape", "POST /schemas/refresh"} {
			f.want(422, route, body, "private_address")
		}
		f.want(200, "PUT /v1/targets/a", body)
		f.want(200, "POST /v1/targets/a/runs", "", "private_address")
	}
	f.want(200, "POST /v1/extract", `{"content": "<a href='`+private+`'>Notices</a>", "url": "`+private+`/a", "follow": ["Notices"]}`, "private_address")
	for _, file := range []string{"pages/docs.html", "file:///notes.txt"} {
		for _, route := range []string{"POST /v1/extract", "POST /v1/read", "POST /v1/capture", "POST /scrape", "PUT /v1/targets/a"} {
			f.want(422, route, `{"url": "`+file+`"}`, "not an http")
		}
	}
	f.want(422, "PUT /v1/targets/a", `{"url": "SITE/notices?k=${ENDPOINT_API_KEY}"}`, "variables")
	f.want(422, "PUT /v1/targets/a", `{"url": "SITE/notices", "sitemap": "pages/docs.html"}`)
	f.want(422, "PUT /v1/targets/a", `{"url": "SITE/notices", "sinks": [{"file": "out.jsonl"}]}`)
	f.want(422, "POST /scrape", `{"url": "SITE/notices", "crawl_type": "structured", "model_provider": "ollama/llama3", "api_key": "mine"}`)
	f.want(422, "POST /v1/extract", `{"url": "SITE/notices", "model_url": "SITE"}`, "unknown argument")
}

func TestCookiesLastForOneCall(t *testing.T) {
	f := start(t, "", Options{})
	f.site.Handle("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "member", Value: "ada"})
		http.Redirect(w, r, "/account", http.StatusFound)
	})
	f.site.Handle("/account", func(w http.ResponseWriter, r *http.Request) {
		rows := 3
		if _, err := r.Cookie("member"); err == nil {
			rows = 5
		}
		_, _ = w.Write([]byte(fmt.Sprintf("<p>Showing %d notices</p>", rows) + table(0, rows)))
	})
	f.want(200, "POST /v1/read", `{"url": "SITE/login"}`, "Showing 5")
	f.want(200, "POST /v1/read", `{"url": "SITE/account"}`, "Showing 3")
}
