package rest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// A client has this long to send its body, and to take each piece of a reply, so that a slow one holds no worker for good.
const (
	longestRead  = time.Minute
	longestWrite = 2 * time.Minute
)

// exchange is a reply that notes its status.
type exchange struct {
	http.ResponseWriter
	status int
}

func (e *exchange) WriteHeader(status int) {
	e.status = cmp.Or(e.status, status)
	e.ResponseWriter.WriteHeader(status)
}

func (e *exchange) Write(data []byte) (int, error) {
	_ = http.NewResponseController(e.ResponseWriter).SetWriteDeadline(time.Now().Add(longestWrite)) // a test's writer has none
	return e.ResponseWriter.Write(data)
}

func (e *exchange) Unwrap() http.ResponseWriter { return e.ResponseWriter }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start, reply := time.Now(), &exchange{ResponseWriter: w}
	w.Header().Set("X-Content-Type-Options", "nosniff")
	r.Body = http.MaxBytesReader(w, r.Body, s.options.MaxRequest)
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(start.Add(longestRead))
	}
	if err := s.sameOrigin.Check(r); err != nil {
		refuse(reply, http.StatusForbidden, "a page of another origin may not send this request")
	} else {
		s.mux.ServeHTTP(reply, r)
	}

	status, took, level := cmp.Or(reply.status, http.StatusOK), time.Since(start), slog.LevelInfo
	route := r.Pattern
	if route == "" || status == http.StatusTemporaryRedirect { // the pattern of a path that was cleaned is the client's own
		route = "other"
	}
	if route == healthRoute || route == metricsRoute {
		level = slog.LevelDebug
	}
	s.metrics.observeRequest(route, status, took)
	// The route and not the path or query, which may hold a key or the id of a file.
	s.options.Log.LogAttrs(r.Context(), level, "request", slog.String("method", r.Method), slog.String("route", route),
		slog.Int("status", status), slog.Float64("ms", float64(took.Microseconds())/1000), slog.String("client", s.client(r)))
}

// receive takes in a request's body, so that the request has it all when its turn comes, and reports whether it came.
func (s *Server) receive(w http.ResponseWriter, r *http.Request) bool {
	if r.ContentLength == 0 {
		return true
	}
	var body bytes.Buffer
	if r.ContentLength <= s.options.MaxRequest {
		_, err := body.ReadFrom(r.Body)
		if err == nil {
			r.Body = io.NopCloser(&body)
			_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
			return true
		}
		if int64(body.Len()) < s.options.MaxRequest {
			refuse(w, http.StatusBadRequest, "the request's body did not arrive whole")
			return false
		}
	}
	refuse(w, http.StatusRequestEntityTooLarge,
		fmt.Sprintf("a request may have at most %d bytes; REWEAVE_MAX_REQUEST_SIZE sets the limit", s.options.MaxRequest))
	return false
}
