package browser_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/internal/browser/browsertest"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

func guardStories(ca *authority) []story {
	return []story{
		{"a page cannot reach another private host", false, privateHostStaysShut},
		{"robots.txt holds for every part of a page", false, robotsHold},
		{"a page cannot open a file", false, filesStayShut},
		{"a websocket to the page's own host works", false, ownSocket},
		{"another site's frame obeys robots.txt", false, foreignFrame},
		{"headers stay with their origin", false, headersStayHome},
		{"https with the user's authority", false, ca.isTrusted},
	}
}

// reachFor is a page that asks for addresses under a prefix in every way that it can, and waits for the outcome.
func reachFor(prefix string) string {
	return strings.ReplaceAll(`<h1>Page</h1><script src="PREFIX/script"></script><link rel=stylesheet href="PREFIX/style">
		<link rel=prefetch href="PREFIX/prefetch"><img src="PREFIX/image"><iframe src="PREFIX/frame"></iframe><script>
		navigator.sendBeacon("PREFIX/beacon");
		const worker = new Worker(URL.createObjectURL(new Blob(['fetch("PREFIX/worker").catch(() => {}).then(() => postMessage(1))'])));
		Promise.allSettled([
			fetch("PREFIX/call"), fetch("/bounce?to=PREFIX/bounced"),
			new Promise(done => worker.onmessage = worker.onerror = done),
			new Promise(done => new WebSocket("PREFIX/socket".replace("http", "ws")).onclose = done),
		]).then(() => document.body.id = "tried");
		</script>`, "PREFIX", prefix)
}

func bounce(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
}

func privateHostStaysShut(t *testing.T, r rig, site *browsertest.Site) {
	other := browsertest.NewSite(t)
	site.Handle("/bounce", bounce)
	r.render(t, site.Page("/reach", reachFor(other.URL)), page.Render{WaitFor: "#tried", Screenshot: true})
	for _, address := range []string{
		site.URL + "/bounce?to=" + other.URL + "/list",
		site.Page("/leave", `<script>location = "`+other.URL+`/list"</script>`),
	} {
		_, err := r.try(page.Request{URL: address})
		wantBlocked(t, err, page.PrivateAddress)
	}
	_, err := r.Fetch(context.Background(), page.Request{URL: other.URL + "/list", Driver: r.name})
	wantBlocked(t, err, page.PrivateAddress)
	for _, request := range other.Requests("") {
		t.Errorf("the other host got a request for %s", request.URL)
	}
}

// With robots.txt ignored nothing is refused early, so only the proxy stands in the way.
func TestGuardHoldsAtDialTime(t *testing.T) {
	site := browsertest.NewSite(t)
	r := newRig(t, page.Chromium, web.Options{IgnoreRobots: true}, browser.Options{})
	privateHostStaysShut(t, r, site)

	stun, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer stun.Close()
	r.render(t, site.Page("/call", fmt.Sprintf(`<script>const peer = new RTCPeerConnection({iceServers: [{urls: "stun:%s"}]});
		peer.createDataChannel(""); peer.setLocalDescription(); setTimeout(() => document.body.append("Done"), 500)</script>`, stun.LocalAddr())), page.Render{})
	_ = stun.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
	if _, _, err := stun.ReadFrom(make([]byte, 1500)); err == nil {
		t.Error("WebRTC got past the proxy")
	}
}

func robotsHold(t *testing.T, r rig, _ *browsertest.Site) {
	site := browsertest.NewSite(t)
	site.Serve("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed")
	site.Handle("/bounce", bounce)
	p := r.render(t, site.Page("/reach", reachFor(site.URL+"/closed")), page.Render{WaitFor: "#tried", Screenshot: true})
	if p.Missed == nil || p.Missed.Cause != page.Robots {
		t.Errorf("the refused call was reported as %v", p.Missed)
	}
	for _, path := range []string{"/closed", "/bounce?to=/closed"} {
		_, err := r.try(page.Request{URL: site.URL + path})
		wantBlocked(t, err, page.Robots)
	}
	for _, request := range site.Requests("") {
		if strings.HasPrefix(request.URL.Path, "/closed") {
			t.Errorf("the site got a request for %s", request.URL)
		}
	}
}

func filesStayShut(t *testing.T, r rig, site *browsertest.Site) {
	path := filepath.Join(t.TempDir(), "diary.html")
	if err := os.WriteFile(path, []byte("<p>Dear diary"), 0o600); err != nil {
		t.Fatal(err)
	}
	file := "file://" + filepath.ToSlash(path)
	site.Handle("/bounce", bounce)
	for _, address := range []string{
		file,
		site.URL + "/bounce?to=" + file,
		site.Page("/peek", `Text<iframe src="`+file+`"></iframe><script>location = "`+file+`"</script>`),
	} {
		if p, err := r.try(page.Request{URL: address}); err == nil && bytes.Contains(p.Body, []byte("Dear diary")) {
			t.Errorf("%s showed the file", address)
		}
	}
}

func ownSocket(t *testing.T, r rig, site *browsertest.Site) {
	site.Handle("/socket", func(w http.ResponseWriter, req *http.Request) {
		if socket, err := websocket.Accept(w, req, nil); err == nil {
			_ = socket.Write(req.Context(), websocket.MessageText, []byte(`[{"employer":"Alder Tool Works","town":"Akron","workers":40}]`))
			_ = socket.Close(websocket.StatusNormalClosure, "")
		}
	})
	address := site.Page("/live", `<div id=app></div><script>new WebSocket("/socket").onmessage = e => show(JSON.parse(e.data))</script>`)
	wantNotices(t, r.render(t, address, page.Render{WaitFor: "td"}), browsertest.Notices(0, 1))
}

// listed is a site's address under the name that the tests' driver may reach. To a browser it is another site.
func listed(site *browsertest.Site) string {
	return strings.Replace(site.URL, "127.0.0.1", "localhost", 1)
}

func foreignFrame(t *testing.T, r rig, site *browsertest.Site) {
	other := browsertest.NewSite(t)
	other.Serve("/robots.txt", "text/plain", "User-agent: *\nDisallow: /closed")
	other.Page("/frame", `<script>fetch("/closed").catch(() => fetch("/open")).then(() => parent.postMessage("", "*"))</script>`)
	r.render(t, site.Page("/framing", `Text<script>onmessage = () => document.body.id = "done"</script><iframe src="`+listed(other)+`/frame"></iframe>`), page.Render{WaitFor: "#done"})
	if closed, open := len(other.Requests("/closed")), len(other.Requests("/open")); closed != 0 || open != 1 {
		t.Errorf("the frame made %d forbidden requests and %d allowed ones", closed, open)
	}
}

func headersStayHome(t *testing.T, r rig, site *browsertest.Site) {
	other := browsertest.NewSite(t)
	site.Handle("/bounce", bounce)
	address := site.Page("/keyed", `Text<script src="`+listed(other)+`/rows.js"></script><iframe src="/bounce?to=`+listed(other)+`/list"></iframe>`)
	if _, err := r.try(page.Request{URL: address, Header: http.Header{"X-Key": {"secret"}}}); err != nil {
		t.Fatal(err)
	}
	if site.Requests("/bounce")[0].Header.Get("X-Key") != "secret" || len(other.Requests("/list")) == 0 {
		t.Error("the page's own origin did not get the header, or the frame did not load")
	}
	for _, request := range other.Requests("") {
		if request.Header.Get("X-Key") != "" {
			t.Errorf("the header went to %s", request.URL)
		}
	}
}

// authority is a CA file, and a certificate for loopback that it vouches for.
type authority struct {
	file   string
	server tls.Certificate
}

func newAuthority(t *testing.T) *authority {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	issue := func(subject, issuer *x509.Certificate, signer *ecdsa.PrivateKey) ([]byte, *ecdsa.PrivateKey) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		check(err)
		subject.NotBefore, subject.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
		der, err := x509.CreateCertificate(rand.Reader, subject, issuer, &key.PublicKey, cmp.Or(signer, key))
		check(err)
		return der, key
	}
	root := &x509.Certificate{Subject: pkix.Name{CommonName: "Test root"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	rootDER, rootKey := issue(root, root, nil)
	leafDER, leafKey := issue(&x509.Certificate{Subject: pkix.Name{CommonName: "Test site"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, root, rootKey)
	ca := &authority{filepath.Join(t.TempDir(), "ca.pem"), tls.Certificate{Certificate: [][]byte{leafDER}, PrivateKey: leafKey}}
	check(os.WriteFile(ca.file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rootDER}), 0o600))
	return ca
}

func (ca *authority) isTrusted(t *testing.T, r rig, site *browsertest.Site) {
	secure := httptest.NewUnstartedServer(site)
	secure.TLS, secure.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{ca.server}}, log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	wantNotices(t, r.render(t, secure.URL+"/list", page.Render{}), browsertest.Notices(0, 10))
}
