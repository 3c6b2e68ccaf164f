package storetest

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
	"time"
)

// Relay stands before PostgreSQL, so that a restart can be played without disturbing the other tests.
type Relay struct {
	mu        sync.Mutex
	downUntil time.Time
	open      []net.Conn
}

// Relayed returns a relay before the server, and the location that leads through it.
func Relayed(t *testing.T, location string) (*Relay, string) {
	address, _ := url.Parse(location)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	r, server := &Relay{}, address.Host
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			r.connect(client, server)
		}
	}()
	address.Host = listener.Addr().String()
	return r, address.String()
}

func (r *Relay) connect(client net.Conn, server string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	upstream, err := net.Dial("tcp", server)
	if err != nil {
		_ = client.Close()
		return
	}
	if r.open = append(r.open, client); time.Now().Before(r.downUntil) {
		_ = client.Close()
	}
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go pass(client, upstream)
	go pass(upstream, client)
}

// Restart drops every connection, and takes none for two seconds.
func (r *Relay) Restart() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.downUntil = time.Now().Add(2 * time.Second)
	for _, conn := range r.open {
		_ = conn.Close()
	}
}
