package web

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/reweave/reweave/page"
)

var errPretend = errors.New("pretend connection")

// pretendNetwork gives a client a resolver with fixed answers and a dialer that only takes notes.
func pretendNetwork(c *Client, answers map[string]string) (dialled *[]string) {
	dialled = new([]string)
	c.network.guard.lookup = func(_ context.Context, _, host string) (addrs []netip.Addr, err error) {
		for answer := range strings.FieldsSeq(answers[host]) {
			addrs = append(addrs, netip.MustParseAddr(answer))
		}
		if addrs == nil {
			err = &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
		}
		return addrs, err
	}
	c.network.guard.connect = func(_ context.Context, _, address string) (net.Conn, error) {
		*dialled = append(*dialled, address)
		return nil, errPretend
	}
	return dialled
}

func TestGuardDecisions(t *testing.T) {
	answers := map[string]string{
		"public.test": "93.184.216.34", "inside.test": "10.0.0.5", "mixed.test": "10.0.0.5 93.184.216.34",
		"both.test": "2606:4700::1 93.184.216.34", "mapped.test": "::ffff:192.168.0.1", "wiki.corp.test": "10.0.0.6", "evilcorp.test": "10.0.0.7",
	}
	tests := []struct{ address, trusted, allow, dialled string }{
		{"public.test:8443", "", "", "93.184.216.34:8443"},
		{"both.test:80", "", "", "93.184.216.34:80 [2606:4700::1]:80"},
		{"mixed.test:80", "", "", "93.184.216.34:80"},
		{"mixed.test:80", "mixed.test", "", "93.184.216.34:80"},
		{"[64:ff9b::5db8:d822]:80", "", "", "[64:ff9b::5db8:d822]:80"},
		{"inside.test:80", "", "", ""},
		{"inside.test:80", "public.test", "", ""},
		{"inside.test:443", "Inside.test.", "", "10.0.0.5:443"},
		{"inside.test:6379", "inside.test", "", ""},
		{"inside.test:80", "inside.test:8080", "", ""},
		{"inside.test:81", "", "other.test, inside.test", "10.0.0.5:81"},
		{"inside.test:81", "", "inside.test:80", ""},
		{"inside.test:81", "", "http://inside.test:81/", "10.0.0.5:81"},
		{"inside.test:81", "", "10.0.0.0/24", "10.0.0.5:81"},
		{"wiki.corp.test:80", "", "*.corp.test", "10.0.0.6:80"},
		{"evilcorp.test:80", "", "*.corp.test", ""},
		{"[fd00::1]:80", "[fd00::1]", "", "[fd00::1]:80"},
		{"[fd00::1]:80", "", "fd00::1", "[fd00::1]:80"},
	}
	for _, private := range []string{
		"mapped.test", "0.0.0.0", "127.0.0.2", "169.254.169.254", "100.64.0.1", "172.16.0.1", "224.0.0.1", "255.255.255.255",
		"[::]", "[::1]", "[::ffff:127.0.0.1]", "[::127.0.0.1]", "[fe80::1%eth0]", "[fd00:ec2::254]", "[64:ff9b::a00:1]", "[2002:7f00:1::]", "[2001::1]",
	} {
		tests = append(tests, struct{ address, trusted, allow, dialled string }{address: private + ":80"})
	}
	for _, test := range tests {
		c := newClient(t, Options{AllowHosts: []string{test.allow}})
		dialled := pretendNetwork(c, answers)
		to := parseEndpoint(test.address)
		_, err := c.network.guard.dial(t.Context(), to, c.network.guard.accessTo(to, test.trusted))
		if got := strings.Join(*dialled, " "); got != test.dialled || isBlocked(err) != (got == "") {
			t.Errorf("%+v: dialled %q, %v", test, got, err)
		}
	}
}

func TestTypedNameThatTurnsPrivate(t *testing.T) {
	c := newClient(t, Options{})
	answers := map[string]string{"shifty.test": "93.184.216.34"}
	dialled := pretendNetwork(c, answers)
	_, _ = c.network.guard.dial(t.Context(), endpoint{"shifty.test", "80"}, typed)
	answers["shifty.test"] = "10.0.0.5"
	_, err := c.network.guard.dial(t.Context(), endpoint{"shifty.test", "80"}, typed)
	wantBlocked(t, err, page.PrivateAddress, "shifty.test")
	if !slices.Equal(*dialled, []string{"93.184.216.34:80"}) {
		t.Errorf("dialled %v", *dialled)
	}
}

func TestTrustIsNotInheritedWithAConnection(t *testing.T) {
	s := newSite(t)
	for _, opts := range []Options{{}, {IgnoreRobots: true}} {
		c := newClient(t, opts)
		mustFetch(t, c, s.typed("/mine"))
		_, err := c.Fetch(t.Context(), page.Request{URL: s.URL + "/theirs"})
		wantBlocked(t, err, page.PrivateAddress, "REWEAVE_ALLOW_HOSTS")
	}
	if len(s.got("/theirs")) > 0 {
		t.Error("the untrusted request arrived")
	}
}

func TestBadAllowList(t *testing.T) {
	for _, entry := range []string{"*", "10.0.0.0/99", "a*b.test", "host:port"} {
		if _, err := New(Options{AllowHosts: []string{entry}}); err == nil {
			t.Errorf("%q was accepted", entry)
		}
	}
}

func TestGuardHoldsBehindAProxy(t *testing.T) {
	// The proxy answers everything itself, and connects nowhere.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusProxyAuthRequired)
		} else if r.Method != http.MethodConnect {
			_, _ = io.WriteString(w, "proxied "+r.URL.String())
		}
	}))
	defer proxy.Close()
	c := newClient(t, Options{Proxy: "ann:pw@" + proxy.Listener.Addr().String()})
	dialled := pretendNetwork(c, map[string]string{"public.test": "93.184.216.34", "inside.test": "10.0.0.5"})

	for _, host := range []string{"public.test", "known-only-to-the-proxy.test"} {
		if p := mustFetch(t, c, page.Request{URL: "http://" + host + "/a"}); string(p.Body) != "proxied http://"+host+"/a" {
			t.Errorf("got %q", p.Body)
		}
	}
	conn, err := c.Dial(t.Context(), "public.test:443", "")
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Close()
	for _, host := range []string{"inside.test", "10.0.0.5", "[::1]", "localhost", "wiki", "db.internal", "0x7f.1", "2130706433"} {
		_, err := c.Fetch(t.Context(), page.Request{URL: "http://" + host + "/"})
		wantBlocked(t, err, page.PrivateAddress, "")
		_, err = c.Dial(t.Context(), host+":443", "")
		wantBlocked(t, err, page.PrivateAddress, "")
	}
	if len(*dialled) > 0 {
		t.Errorf("dialled %v past the proxy", *dialled)
	}
}
