package rest

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/reweave/reweave"
)

// guarded lets a request through that has a key or a session, is within the key's rate, and finds room.
func (s *Server) guarded(next http.Handler) http.Handler {
	return s.keyed(func(w http.ResponseWriter, r *http.Request, key string) {
		wait, err := s.rates.take(r.Context(), key)
		switch {
		case err != nil:
			s.unavailable(w, r, err)
		case wait > 0:
			postpone(w, http.StatusTooManyRequests, wait, fmt.Sprintf(
				"this key has made its %d requests for %s; RATE_LIMIT_REQUESTS sets the limit", s.rates.limit, s.rates.window))
		case !s.capacity.hold():
			postpone(w, http.StatusServiceUnavailable, time.Second, full)
		default:
			defer s.capacity.release()
			if s.receive(w, r) && !s.capacity.work(r.Context(), func() { next.ServeHTTP(w, r) }) {
				postpone(w, http.StatusServiceUnavailable, time.Second, full)
			}
		}
	})
}

// keyed lets a request through that has a key or a session.
func (s *Server) keyed(next func(w http.ResponseWriter, r *http.Request, key string)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var key string
		var wait time.Duration
		var err error
		offered := offeredKey(r)
		if offered != "" {
			key, wait, err = s.tryKey(r, offered)
		} else {
			key, err = s.sessionKey(r)
		}
		isPerson := r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html")
		switch {
		case err != nil:
			s.unavailable(w, r, err)
		case wait > 0:
			postpone(w, http.StatusTooManyRequests, wait, tooManyFailures)
		case key != "":
			next(w, r, key)
		case offered == "" && isPerson:
			http.Redirect(w, r, "/login?next="+url.QueryEscape(r.URL.RequestURI()), http.StatusSeeOther)
		case offered == "" && r.URL.Path == "/":
			writeJSON(w, http.StatusOK, welcome{"reweave", reweave.Version(), "/docs"})
		default:
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "the API key is missing or wrong; send it as X-API-Key or as a Bearer token")
		}
	})
}

const (
	tooManyFailures = "too many wrong keys from this address; try again in a few minutes"
	full            = "the server is full; REWEAVE_MAX_REQUESTS sets the limit"
)

// welcome is all that a program with no key is told.
type welcome struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Docs    string `json:"docs"`
}

func offeredKey(r *http.Request) string {
	if key := r.Header.Get("X-API-Key"); key != "" {
		return key
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// tryKey returns the offered key if it is right. With a wait, the caller must not show whether it was.
func (s *Server) tryKey(r *http.Request, offered string) (key string, wait time.Duration, err error) {
	digest := sha256.Sum256([]byte(offered))
	for _, known := range s.options.Keys {
		if wanted := sha256.Sum256([]byte(known)); subtle.ConstantTimeCompare(digest[:], wanted[:]) == 1 {
			key = known
		}
	}
	wait, err = s.failures.try(r.Context(), s.client(r), key != "")
	return key, wait, err
}

// client returns the address that a request came from, and for IPv6 its /64, since one machine has all of that.
func (s *Server) client(r *http.Request) string {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return r.RemoteAddr
	}
	address := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		if !slices.ContainsFunc(s.options.Proxies, func(proxy netip.Prefix) bool { return proxy.Contains(address) }) {
			break
		}
		before, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil {
			break
		}
		address = before.Unmap()
	}
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}
