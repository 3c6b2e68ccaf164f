package web

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/reweave/reweave/page"
)

// encode compresses as the Content-Encoding says. "Deflate" with a capital is the bare stream.
func encode(encodings string, data []byte) []byte {
	for encoding := range strings.SplitSeq(encodings, ", ") {
		var out bytes.Buffer
		var w io.WriteCloser
		switch encoding {
		case "gzip":
			w = gzip.NewWriter(&out)
		case "br":
			w = brotli.NewWriterLevel(&out, 1)
		case "zstd":
			w, _ = zstd.NewWriter(&out)
		case "deflate":
			w = zlib.NewWriter(&out)
		case "Deflate":
			w, _ = flate.NewWriter(&out, 1)
		default:
			continue
		}
		_, _ = w.Write(data)
		_ = w.Close()
		data = out.Bytes()
	}
	return data
}

func (s *site) serveEncoded(path, encoding string, data []byte) {
	s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", encoding)
		_, _ = w.Write(data)
	})
}

func rows(n int) []byte {
	var text []byte
	for i := range n {
		text = append(text, "<tr><td>Works "+strconv.Itoa(i*7919)+"</td><td>Akron</td></tr>"...)
	}
	return text
}

func TestEncodings(t *testing.T) {
	text := rows(5000)
	for _, encoding := range []string{"gzip", "br", "zstd", "deflate", "Deflate", "gzip, br"} {
		t.Run(encoding, func(t *testing.T) {
			s, c := newSite(t), newClient(t, Options{MaxBody: int64(len(text)), NoRetry: true})
			whole := encode(encoding, text)
			s.serveEncoded("/whole", encoding, whole)
			s.serveEncoded("/half", encoding, whole[:len(whole)/2])
			s.serveEncoded("/bomb", encoding, encode(encoding, make([]byte, 4<<20)))

			for range 3 {
				if p := mustFetch(t, c, s.typed("/whole")); !bytes.Equal(p.Body, text) || p.Header.Get("Content-Encoding") != "" {
					t.Fatalf("got %d bytes of %d", len(p.Body), len(text))
				}
			}
			if got := s.got("/whole"); got[0].RemoteAddr != got[2].RemoteAddr {
				t.Error("the connection was not reused")
			}
			_, err := c.Fetch(t.Context(), s.typed("/half"))
			wantBlocked(t, err, page.Unreachable, "cut off")
			_, err = c.Fetch(t.Context(), s.typed("/bomb"))
			wantBlocked(t, err, page.TooLarge, "--max-body")
		})
	}
}

func TestHostileBodies(t *testing.T) {
	s := newSite(t)
	s.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for range 1 << 14 { // 1 GiB, were it all read
			if _, err := w.Write(make([]byte, 64<<10)); err != nil {
				return
			}
		}
	})
	s.HandleFunc("/announced", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99999999999") })
	s.HandleFunc("/short", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		_, _ = w.Write([]byte("<table>"))
	})
	s.HandleFunc("/unfinished", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("<table>"))
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	s.HandleFunc("/drip", func(w http.ResponseWriter, r *http.Request) {
		for i := 0; i < 3000 && r.Context().Err() == nil; i++ {
			_, _ = w.Write([]byte("."))
			w.(http.Flusher).Flush()
			time.Sleep(10 * time.Millisecond)
		}
	})
	s.HandleFunc("/headers", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Pad", strings.Repeat("a", 2<<20)) })
	s.serveEncoded("/layers", "gzip, gzip, gzip, gzip", encode("gzip, gzip, gzip, gzip", []byte("a")))
	s.serveEncoded("/padding", "gzip, gzip", encode("gzip", bytes.Repeat(encode("gzip", nil), 200_000)))
	s.serveEncoded("/mislabelled", "gzip", []byte("<p>plain text after all</p>"))

	c := newClient(t, Options{MaxBody: 1 << 20, NoRetry: true})
	for path, want := range map[string]page.Blocked{
		"/endless": {Cause: page.TooLarge, Detail: "over 1 MiB"}, "/announced": {Cause: page.TooLarge},
		"/short": {Cause: page.Unreachable, Detail: "cut off"}, "/unfinished": {Cause: page.Unreachable, Detail: "cut off"},
		"/drip": {Cause: page.Unreachable, Detail: "--timeout"}, "/headers": {Cause: page.Unreachable, Detail: "headers exceeded"},
		"/layers": {Cause: page.Unreachable, Detail: "too many times"}, "/padding": {Cause: page.Unreachable, Detail: "damaged"},
		"/mislabelled": {Cause: page.Unreachable, Detail: "damaged"},
	} {
		t.Run(path, func(t *testing.T) {
			req := s.typed(path)
			if path == "/drip" {
				req.Timeout = 200 * time.Millisecond
			}
			_, err := c.Fetch(t.Context(), req)
			wantBlocked(t, err, want.Cause, want.Detail)
		})
	}
}

// BenchmarkFetch sets a whole polite fetch against a bare net/http one. Both figures include the server.
func BenchmarkFetch(b *testing.B) {
	for _, encoding := range []string{"identity", "gzip"} {
		s := newSite(b)
		s.Config.Handler = s.ServeMux
		s.serveEncoded("/page", encoding, encode(encoding, rows(2000)))
		b.Run(encoding+"/reweave", func(b *testing.B) {
			c := newClient(b, Options{})
			for b.Loop() {
				mustFetch(b, c, s.typed("/page"))
			}
		})
		b.Run(encoding+"/bare", func(b *testing.B) {
			for b.Loop() {
				reply, err := http.Get(s.URL + "/page")
				if err != nil {
					b.Fatal(err)
				}
				_, _ = io.ReadAll(reply.Body)
				_ = reply.Body.Close()
			}
		})
	}
}
