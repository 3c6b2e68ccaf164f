package page

import "net/http"

// Call is one XHR or fetch call that a page made.
type Call struct {
	URL    string
	Method string
	// RequestHeader has the headers that were sent, without cookies. It may hold a token.
	RequestHeader http.Header
	RequestBody   []byte
	WithCookies   bool
	// Status is 0 for a call that got no reply.
	Status      int
	ContentType string
	// Body is nil when the reply is not text or could not be kept; Omitted then says why.
	Body    []byte
	Omitted string
}
