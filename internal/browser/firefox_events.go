package browser

import (
	"context"
	"net/http"
	"strings"
)

// bidiEvent has the parts that we read of every event that we subscribe to.
type bidiEvent struct {
	Context string `json:"context"`
	// Of a new browsing context.
	User   string `json:"userContext"`
	Parent string `json:"parent"`
	// Of a navigation or a download.
	URL        string `json:"url"`
	Navigation string `json:"navigation"`
	Filename   string `json:"suggestedFilename"`
	Filepath   string `json:"filepath"`
	// Of a request.
	Held     bool        `json:"isBlocked"`
	Request  bidiRequest `json:"request"`
	Response struct {
		Status  int          `json:"status"`
		Headers []bidiHeader `json:"headers"`
		Content struct {
			Size int64 `json:"size"`
		} `json:"content"`
	} `json:"response"`
	ErrorText string `json:"errorText"`
	// Of a log entry.
	Level  string `json:"level"`
	Text   string `json:"text"`
	Source struct {
		Context string `json:"context"`
	} `json:"source"`
}

type bidiRequest struct {
	ID          string       `json:"request"`
	URL         string       `json:"url"`
	Method      string       `json:"method"`
	Headers     []bidiHeader `json:"headers"`
	Destination string       `json:"destination"`
	Initiator   string       `json:"initiatorType"`
}

type bidiHeader struct {
	Name  string     `json:"name"`
	Value bytesValue `json:"value"`
}

func fromBidi(headers []bidiHeader) http.Header {
	header := http.Header{}
	for _, h := range headers {
		header.Add(h.Name, string(h.Value.bytes()))
	}
	return header
}

func toBidi(header http.Header) (headers []bidiHeader) {
	for name, values := range header {
		for _, value := range values {
			headers = append(headers, bidiHeader{name, bytesValue{"string", value}})
		}
	}
	return headers
}

// handle passes an event to the tab that it is about.
func (f *firefox) handle(event message) {
	var e bidiEvent
	if decode(event.Params, &e) != nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch t := f.byContext[e.Context+e.Source.Context]; {
	case event.Method == "browsingContext.contextCreated":
		f.contextCreated(e)
	case event.Method == "browsingContext.contextDestroyed":
		delete(f.byContext, e.Context)
		if t != nil && t.context == e.Context {
			t.owner.tell(func(v *visit) { v.end(errCrashed) })
		}
	case t != nil:
		t.owner.tell(func(v *visit) { t.report(v, event.Method, &e) })
		if e.Held {
			go func() { f.decide(e.Request.ID, t.owner.judge(t.request(&e))) }()
		}
	case e.Held:
		go f.decide(e.Request.ID, verdict{refuse: true})
	}
}

func (f *firefox) contextCreated(e bidiEvent) {
	t := f.byUser[e.User]
	switch {
	case t == nil:
		return
	case t.context == "":
		t.context = e.Context
	case e.Parent == "":
		t.popups = append(t.popups, e.Context)
	}
	f.byContext[e.Context] = t
}

// report tells the visit what the page does.
func (t *firefoxTab) report(v *visit, method string, e *bidiEvent) {
	id := e.Request.ID
	switch method {
	case "network.beforeRequestSent":
		v.began(t.request(e))
	case "network.responseStarted":
		v.answered(id, e.Response.Status, fromBidi(e.Response.Headers))
	case "network.responseCompleted":
		// The next hop of a redirect has the same id.
		if header := fromBidi(e.Response.Headers); e.Response.Status/100 != 3 || header.Get("Location") == "" {
			v.answered(id, e.Response.Status, header)
			v.received(id, e.Response.Content.Size)
			v.ended(id, "", false)
		}
	case "network.fetchError":
		v.ended(id, e.ErrorText, strings.Contains(e.ErrorText, "ABORT") || strings.Contains(e.ErrorText, "CANCELLED"))
	case "browsingContext.navigationCommitted":
		if e.Context == t.context && e.URL != "about:blank" {
			v.committed()
		}
	case "browsingContext.downloadWillBegin":
		if e.Context == t.context || v.awaitsFile(e.URL) {
			v.downloadBegan(e.URL, e.Filename)
		}
	case "browsingContext.downloadEnd":
		if e.Filepath != "" {
			v.downloadEnded(e.Filepath, nil)
		} else if e.Context == t.context {
			v.downloadFailed()
		}
	case "log.entryAdded":
		if e.Level == "error" || e.Level == "warn" {
			v.logged(e.Text)
		}
	}
}

func (t *firefoxTab) request(e *bidiEvent) *request {
	sent := e.Request
	r := &request{id: sent.ID, url: parseURL(sent.URL), method: sent.Method, header: fromBidi(sent.Headers)}
	switch sent.Destination {
	case "document", "iframe", "frame":
		if r.kind = frameKind; e.Context == t.context {
			r.kind = documentKind
		}
	case "script", "style":
		r.kind = codeKind
	case "image":
		r.kind = imageKind
	case "font":
		r.kind = fontKind
	case "audio", "video":
		r.kind = mediaKind
	default:
		if r.header.Get("Sec-WebSocket-Version") != "" {
			r.kind = socketKind
		} else if sent.Initiator == "fetch" || sent.Initiator == "xmlhttprequest" {
			r.kind = callKind
		}
	}
	return r
}

// decide lets a held request go on, or answers it. An answer fails only when the page no longer waits for it.
func (f *firefox) decide(id string, verdict verdict) {
	ctx, cancel := context.WithTimeout(context.Background(), choreLimit)
	defer cancel()
	switch {
	case verdict.refuse:
		_ = f.bidi(ctx, "network.failRequest", nil, `{"request": %s}`, id)
	case verdict.blank:
		blank := blankPicture()
		_ = f.bidi(ctx, "network.provideResponse", nil, `{"request": %s, "statusCode": %s, "headers": %s, "body": %s}`,
			id, blank.status, toBidi(blank.header), toBytesValue(blank.body))
	default:
		params := struct {
			Request string       `json:"request"`
			Method  string       `json:"method,omitzero"`
			Headers []bidiHeader `json:"headers,omitzero"`
			Body    bytesValue   `json:"body,omitzero"`
		}{Request: id, Method: verdict.method, Headers: toBidi(verdict.header)}
		if len(verdict.body) > 0 {
			params.Body = toBytesValue(verdict.body)
		}
		_ = f.conn.call(ctx, "", "network.continueRequest", params, nil)
	}
}
