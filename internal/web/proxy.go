package web

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

func proxyChooser(setting string) (func(*url.URL) (*url.URL, error), error) {
	if setting == "" {
		return httpproxy.FromEnvironment().ProxyFunc(), nil
	}
	if !strings.Contains(setting, "://") {
		setting = "http://" + setting
	}
	u, err := url.Parse(setting)
	if err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return nil, fmt.Errorf("proxy %q is not an http, https, socks5 or socks5h URL", Redact(setting))
	}
	return func(*url.URL) (*url.URL, error) { return u, nil }, nil
}

// tunnel has a proxy open a connection. The proxy's own address is the user's choice, and passes no guard.
func (n *network) tunnel(ctx context.Context, via *url.URL, to endpoint) (net.Conn, error) {
	if strings.HasPrefix(via.Scheme, "socks5") {
		dialer, err := proxy.FromURL(via, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return dialer.(proxy.ContextDialer).DialContext(ctx, "tcp", to.String())
	}

	dial := new(net.Dialer).DialContext
	if via.Scheme == "https" {
		dial = (&tls.Dialer{Config: n.tls}).DialContext
	}
	conn, err := dial(ctx, "tcp", endpointOf(via).String())
	if err != nil {
		return nil, fmt.Errorf("proxy: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := askForTunnel(conn, via.User, to); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("proxy %s: %w", via.Host, err)
	}
	return conn, nil
}

func askForTunnel(conn net.Conn, user *url.Userinfo, to endpoint) error {
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to.String()}, Host: to.String(), Header: http.Header{}}
	if user != nil {
		req.Header.Set("Proxy-Authorization", basicAuth(user))
	}
	if err := req.Write(conn); err != nil {
		return err
	}
	// In TLS and HTTP the client speaks first, so the reader takes nothing beyond the reply.
	reply, err := http.ReadResponse(bufio.NewReader(conn), req) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return err
	}
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("answered HTTP %d", reply.StatusCode)
	}
	return nil
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}
