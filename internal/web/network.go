package web

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"
)

// network makes the connections.
type network struct {
	guard    *guard
	proxyFor func(*url.URL) (*url.URL, error)
	tls      *tls.Config
	// direct has a pool for each kind of access, so that no request inherits a private connection that another was allowed.
	direct  [listed + 1]*http.Transport
	proxied *http.Transport
}

func newNetwork(opts Options) (*network, error) {
	n := &network{tls: &tls.Config{MinVersion: tls.VersionTLS12}}
	var err error
	if n.guard, err = newGuard(opts.AllowHosts); err != nil {
		return nil, err
	}
	if n.proxyFor, err = proxyChooser(opts.Proxy); err != nil {
		return nil, err
	}
	if opts.CAFile != "" {
		if n.tls.RootCAs, err = readRoots(opts.CAFile); err != nil {
			return nil, err
		}
	}
	for claim := range n.direct {
		n.direct[claim] = n.newPool(opts.PerHost)
		n.direct[claim].DialContext = func(ctx context.Context, _, address string) (net.Conn, error) {
			return n.guard.dial(ctx, parseEndpoint(address), access(claim))
		}
	}
	n.proxied = n.newPool(opts.PerHost)
	n.proxied.Proxy = func(req *http.Request) (*url.URL, error) { return n.proxyFor(req.URL) }
	return n, nil
}

func (n *network) newPool(perHost int) *http.Transport {
	return &http.Transport{
		TLSClientConfig:        n.tls.Clone(),
		TLSHandshakeTimeout:    DefaultTimeout,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           max(256, perHost),
		MaxIdleConnsPerHost:    max(6, perHost),
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
	}
}

func readRoots(path string) (*x509.CertPool, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("CA file: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if cert, err := x509.ParseCertificate(data); err == nil {
		roots.AddCert(cert)
	} else if !roots.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("CA file %s holds no certificate in PEM or DER form", path)
	}
	return roots, nil
}

func (n *network) closeIdle() {
	for _, pool := range n.direct {
		pool.CloseIdleConnections()
	}
	n.proxied.CloseIdleConnections()
}

// route returns the proxy for a URL, once the guard has passed its host, or nil for a direct connection.
func (n *network) route(ctx context.Context, u *url.URL, claim access) (*url.URL, error) {
	proxy, err := n.proxyFor(u)
	if err != nil || proxy == nil {
		return nil, err
	}
	// Who chooses socks5h, as for Tor, wants no name looked up from here.
	return proxy, n.guard.vet(ctx, endpointOf(u), claim, proxy.Scheme != "socks5h")
}

// Dial opens a TCP connection to host:port past the guard, and through the proxy if there is one.
// trusted is as in page.Request. A refusal is a *page.Blocked.
func (c *Client) Dial(ctx context.Context, address, trusted string) (net.Conn, error) {
	to := parseEndpoint(address)
	claim := c.network.guard.accessTo(to, trusted)
	proxy, err := c.network.route(ctx, &url.URL{Scheme: "https", Host: to.String()}, claim)
	switch {
	case err != nil:
		return nil, err
	case proxy != nil:
		return c.network.tunnel(ctx, proxy, to)
	}
	return c.network.guard.dial(ctx, to, claim)
}

// Transport sends single requests past the guard, with the proxy and the CA file, and adds nothing to them.
// trusted is as in page.Request. A refusal is a *page.Blocked.
func (c *Client) Transport(trusted string) http.RoundTripper {
	return guardedTransport{c.network, trusted}
}

type guardedTransport struct {
	network *network
	trusted string
}

func (t guardedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	claim := t.network.guard.accessTo(endpointOf(req.URL), t.trusted)
	proxy, err := t.network.route(req.Context(), req.URL, claim)
	switch {
	case err != nil:
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	case proxy != nil:
		return t.network.proxied.RoundTrip(req)
	}
	return t.network.direct[claim].RoundTrip(req)
}
