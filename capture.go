package reweave

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

	"github.com/reweave/reweave/page"
)

// Capture is the XHR and fetch calls that a page makes.
type Capture struct {
	PageStatus int            `json:"page_status"`
	FinalURL   string         `json:"final_url"`
	Calls      []CapturedCall `json:"calls"`
}

// CapturedCall is one call. A shape is the JSON that its body holds, or null.
type CapturedCall struct {
	URL    string `json:"url"`
	Method string `json:"method"`
	// Status is 0 for a call that got no reply.
	Status           int             `json:"status"`
	ContentType      string          `json:"content_type"`
	Body             string          `json:"body"`
	BodyShape        json.RawMessage `json:"body_shape"`
	RequestBody      string          `json:"request_body"`
	RequestBodyShape json.RawMessage `json:"request_body_shape"`
	// Omitted says why there is no Body.
	Omitted string `json:"omitted,omitempty"`
}

// Capture renders a page, runs its steps, and lists every call that it made. It picks none, and stores nothing.
func (e *Engine) Capture(ctx context.Context, source Source) (*Capture, error) {
	address, err := source.address()
	if err != nil {
		return nil, err
	}
	if source.Content != nil || address.Scheme == "file" {
		return nil, invalid(errors.New("only a page on the web makes calls; give an http:// or https:// URL"))
	}
	if source.Driver == page.HTTP {
		return nil, invalid(errors.New("the driver http runs no scripts, and so makes no calls"))
	}
	if source.Driver == "" || source.Driver == page.Auto {
		source.Driver = page.Browser
	}
	source.Render.Capture, source.Render.Patient = true, true
	p, err := e.Fetch(ctx, source)
	if err != nil {
		return nil, err
	}
	capture := &Capture{PageStatus: p.Status, FinalURL: p.FinalURL, Calls: []CapturedCall{}}
	for _, call := range p.Calls {
		capture.Calls = append(capture.Calls, CapturedCall{
			URL: call.URL, Method: call.Method, Status: call.Status, ContentType: call.ContentType, Omitted: call.Omitted,
			Body: string(call.Body), BodyShape: jsonIn(call.Body), RequestBody: string(call.RequestBody), RequestBodyShape: jsonIn(call.RequestBody),
		})
	}
	return capture, nil
}

// jsonIn returns the value at the first brace or bracket, which is past any guard prefix or JSONP call.
func jsonIn(body []byte) (value json.RawMessage) {
	start := bytes.IndexAny(body, "{[")
	if start < 0 || json.NewDecoder(bytes.NewReader(body[start:])).Decode(&value) != nil {
		return nil
	}
	return value
}
