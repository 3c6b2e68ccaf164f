package web

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"code.dny.dev/ssrf"

	"github.com/reweave/reweave/page"
)

// addressPatience is how long one of a host's addresses gets while others are left to try.
const addressPatience = 5 * time.Second

// access is a request's claim on a private address.
type access int

const (
	publicOnly access = iota
	typed             // the user typed this host
	listed            // the operator listed it
)

// guard decides which addresses may be dialled. It connects to the very address that it judged,
// so a name cannot change its answer in between.
type guard struct {
	lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	connect func(ctx context.Context, network, address string) (net.Conn, error)
	public  *ssrf.Guardian
	hosts   []endpoint
	ranges  []netip.Prefix
	// seenPublic has the typed names that have led to a public address. Who typed one meant no private host.
	seenPublic sync.Map
}

func newGuard(allow []string) (*guard, error) {
	g := &guard{lookup: net.DefaultResolver.LookupNetIP, connect: new(net.Dialer).DialContext, public: ssrf.New()}
	for entry := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(allow, " "), ",", " ")) {
		if u, err := ParseURL(entry); err == nil {
			g.hosts = append(g.hosts, endpointOf(u))
		} else if addr, err := netip.ParseAddr(entry); err == nil {
			g.ranges = append(g.ranges, netip.PrefixFrom(addr, addr.BitLen()))
		} else if prefix, err := netip.ParsePrefix(entry); err == nil {
			g.ranges = append(g.ranges, prefix)
		} else if _, err := ParseURL("http://" + entry); err == nil && !strings.ContainsAny(strings.TrimPrefix(entry, "*."), "/*@") {
			g.hosts = append(g.hosts, parseEndpoint(entry))
		} else {
			return nil, fmt.Errorf("allowed host %q is not a name, name:port, *.domain, address or CIDR range", Redact(entry))
		}
	}
	return g, nil
}

func (g *guard) accessTo(to endpoint, trusted string) access {
	for _, entry := range g.hosts {
		domain, wildcard := strings.CutPrefix(entry.host, "*")
		named := entry.host == to.host || wildcard && strings.HasSuffix(to.host, domain)
		if named && (entry.port == "" || entry.port == to.port) {
			return listed
		}
	}
	if to.is(trusted) {
		return typed
	}
	return publicOnly
}

// resolve returns those of a host's addresses that may be dialled.
func (g *guard) resolve(ctx context.Context, to endpoint, claim access) ([]netip.Addr, error) {
	var all []netip.Addr
	if addr, err := netip.ParseAddr(to.host); err == nil {
		all = []netip.Addr{addr}
	} else if all, err = g.lookup(ctx, "ip", to.host); err != nil {
		return nil, err
	}
	var permitted []netip.Addr
	for i := range all {
		all[i] = all[i].Unmap()
		if g.permits(all[i]) {
			permitted = append(permitted, all[i])
		}
	}
	switch {
	case claim == listed:
		return all, nil
	case len(permitted) > 0:
		if claim == typed && slices.ContainsFunc(permitted, g.isPublic) {
			g.seenPublic.Store(to.host, true)
		}
		return permitted, nil
	case claim == typed:
		if _, rebound := g.seenPublic.Load(to.host); !rebound {
			return all, nil
		}
	}
	return nil, refusal(to)
}

func (g *guard) permits(addr netip.Addr) bool {
	return g.isPublic(addr) || slices.ContainsFunc(g.ranges, func(r netip.Prefix) bool { return r.Contains(addr) })
}

func (g *guard) isPublic(addr netip.Addr) bool {
	// A network with only IPv6 reaches IPv4 hosts through addresses that end in theirs.
	if ssrf.IPv6NAT64Prefix.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	return g.public.SafeAddr(addr) == nil
}

func (g *guard) dial(ctx context.Context, to endpoint, claim access) (net.Conn, error) {
	addrs, err := g.resolve(ctx, to, claim)
	if err != nil {
		return nil, err
	}
	// IPv4 first: where it is missing that shows at once, while broken IPv6 hangs.
	slices.SortStableFunc(addrs, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	var first error
	for i, addr := range addrs {
		patience := addressPatience
		if i == len(addrs)-1 {
			patience = DefaultTimeout
		}
		attempt, cancel := context.WithTimeout(ctx, patience)
		conn, err := g.connect(attempt, "tcp", net.JoinHostPort(addr.String(), to.port))
		cancel()
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or[error](first, &net.DNSError{Err: "no address", Name: to.host, IsNotFound: true})
}

// vet judges a host that a proxy will dial. A name that is not known here is left to the proxy, unless it looks local.
func (g *guard) vet(ctx context.Context, to endpoint, claim access, lookUp bool) error {
	if claim == listed {
		return nil
	}
	if _, err := netip.ParseAddr(to.host); err == nil || lookUp {
		if _, err := g.resolve(ctx, to, claim); err == nil || isBlocked(err) {
			return err
		}
	}
	if claim == publicOnly && looksLocal(to.host) {
		return refusal(to)
	}
	return nil
}

// looksLocal knows the names that no public host has, and the spellings of an address such as 0x7f.1.
func looksLocal(host string) bool {
	dot := strings.LastIndexByte(host, '.')
	last := host[dot+1:]
	return dot < 0 || last == "" || last[0] <= '9' ||
		slices.Contains([]string{"localhost", "local", "localdomain", "internal", "intranet", "lan", "home", "corp", "arpa", "svc"}, last)
}

func refusal(to endpoint) error {
	return &page.Blocked{Cause: page.PrivateAddress, Detail: to.String() + " is not a public address; to allow it, list it in REWEAVE_ALLOW_HOSTS"}
}
