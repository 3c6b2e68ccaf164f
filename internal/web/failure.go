package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"syscall"

	"github.com/reweave/reweave/page"
)

var errTooManyRedirects = errors.New("too many redirects")

func isBlocked(err error) bool {
	_, ok := errors.AsType[*page.Blocked](err)
	return ok
}

// unreachable puts a transport's error in plain words. It names the host alone, as a path or query may hold a secret.
func unreachable(u *url.URL, err error) error {
	if blocked, ok := errors.AsType[*page.Blocked](err); ok {
		return blocked
	}
	detail := fmt.Sprintf("%s: %.200s", u.Host, err)
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		detail = fmt.Sprintf("the proxy cannot be reached: %v", op.Err)
	} else if dns, ok := errors.AsType[*net.DNSError](err); ok {
		detail = fmt.Sprintf("cannot find the host %s: %s", u.Hostname(), dns.Err)
	} else if cert, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		detail = fmt.Sprintf("the certificate of %s is not trusted (%v); --ca-file adds an authority", u.Host, cert.Err)
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		detail = u.Host + " does not speak https; try http://"
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		detail = u.Host + " refused the connection"
	} else if errors.Is(err, io.EOF) {
		detail = u.Host + " closed the connection without a reply"
	}
	return &page.Blocked{Cause: page.Unreachable, Detail: detail, Err: err}
}

func timeoutError(e *errand) error {
	return &page.Blocked{
		Cause: page.Unreachable, Err: context.DeadlineExceeded,
		Detail: fmt.Sprintf("%s sent no whole reply within %s; --timeout sets the limit", e.url.Host, e.timeout),
	}
}

func cutOff(u *url.URL, err error) error {
	return &page.Blocked{Cause: page.Unreachable, Detail: fmt.Sprintf("the reply of %s is cut off or damaged: %v", u.Host, err), Err: err}
}

func tooLarge(limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return &page.Blocked{Cause: page.TooLarge, Detail: "the body is over " + size + "; --max-body sets the limit"}
}

// isPassing reports whether a failure may be gone in a moment. A timeout has used up the page's time.
func isPassing(err error) bool {
	if _, ok := errors.AsType[*RobotsError](err); ok {
		return false // robots.txt has had its own retries
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.IsTemporary && !dns.IsTimeout
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op == "read" || op.Op == "write"
	}
	// net/http does not export the errors of HTTP/2.
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		strings.Contains(err.Error(), "GOAWAY") || strings.Contains(err.Error(), "stream error")
}

// neverConnected reports whether a failure is the host's as a whole, and not that of one reply.
func neverConnected(err error) bool {
	op, isOp := errors.AsType[*net.OpError](err)
	_, isDNS := errors.AsType[*net.DNSError](err)
	_, isCert := errors.AsType[*tls.CertificateVerificationError](err)
	_, isPlain := errors.AsType[tls.RecordHeaderError](err)
	return isDNS || isCert || isPlain || isOp && op.Op != "read" && op.Op != "write" || errors.Is(err, context.DeadlineExceeded)
}
