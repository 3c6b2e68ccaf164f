package browser

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	script "github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

// handle passes an event to the tab that it is about.
func (c *chromium) handle(event message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch event.Method {
	case target.AttachedToTarget.Method:
		on(event, c.attached)
	case target.DetachedFromTarget.Method:
		on(event, func(e target.EventDetachedFromTarget) {
			if t := c.bySession[string(e.SessionID)]; t != nil && t.session == string(e.SessionID) {
				t.die(errCrashed)
			}
			delete(c.bySession, string(e.SessionID))
		})
	case browser.DownloadWillBegin.Method:
		on(event, c.downloadBegan)
	case browser.DownloadProgress.Method:
		on(event, c.downloadWentOn)
	default:
		if t := c.bySession[event.Session]; t != nil {
			t.handle(event)
		}
	}
}

// attached takes charge of a new page, frame or worker, which is held until then.
func (c *chromium) attached(e target.EventAttachedToTarget) {
	session, t := string(e.SessionID), c.byContext[e.TargetInfo.BrowserContextID]
	if t != nil {
		c.bySession[session] = t
		if t.session == "" && e.TargetInfo.Type == "page" {
			t.session, t.frame = session, cdp.FrameID(e.TargetInfo.TargetID)
			close(t.attached)
			return
		}
		if e.TargetInfo.Type == "page" {
			t.popups = append(t.popups, e.TargetInfo.TargetID)
		}
	}
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), choreLimit)
		defer cancel()
		if t != nil {
			// A held target answers some commands only once it runs, and not every kind has every command.
			held, stop := context.WithTimeout(ctx, 4*lookAgain)
			defer stop()
			b := &batch{ctx: held, conn: c.conn}
			_ = c.conn.call(ctx, session, fetch.Enable.Method, fetch.EnableParams{}, nil)
			t.watch(b, session)
			_ = b.Wait()
		}
		_ = c.conn.call(ctx, session, script.RunIfWaitingForDebugger.Method, cdp.Empty{}, nil)
		if t == nil { // another client's, in a remote browser
			_ = c.conn.call(ctx, "", target.DetachFromTarget.Method, target.DetachFromTargetParams{SessionID: e.SessionID}, nil)
		}
	}()
}

// downloadBegan takes the files of a tab's own page and its pop-ups, and of its frames when a file is wanted.
func (c *chromium) downloadBegan(e browser.EventDownloadWillBegin) {
	for _, t := range c.byContext {
		v := t.owner.visit.Load()
		if v != nil && (e.FrameID == t.frame || v.awaitsFile(e.URL)) {
			c.byDownload[e.GUID] = t
			v.downloadBegan(e.URL, e.SuggestedFilename)
			return
		}
	}
	c.cancelDownload(e.GUID)
}

func (c *chromium) cancelDownload(guid string) {
	for id, t := range c.byContext {
		go c.conn.call(t.life, "", browser.CancelDownload.Method, browser.CancelDownloadParams{GUID: guid, BrowserContextID: id}, nil) //nolint:errcheck // only one context has it
	}
}

func (c *chromium) downloadWentOn(e browser.EventDownloadProgress) {
	t := c.byDownload[e.GUID]
	if t == nil {
		return
	}
	if e.State != "inProgress" {
		delete(c.byDownload, e.GUID)
	}
	t.owner.tell(func(v *visit) {
		switch {
		case int64(max(e.TotalBytes, e.ReceivedBytes)) > c.options.maxBody():
			v.end(v.tooLarge())
		case e.State == "completed":
			v.downloadEnded(filepath.Join(c.downloads, filepath.Base(e.GUID)), nil)
		case e.State == "canceled":
			v.downloadFailed()
		}
	})
}

// handle takes the events that must be answered whether or not a render is under way.
func (t *chromiumTab) handle(event message) {
	switch event.Method {
	case fetch.RequestPaused.Method:
		on(event, func(e fetch.EventRequestPaused) { go t.decide(event.Session, e) })
	case cdppage.JavascriptDialogOpening.Method:
		go command(t.life, t.browser.conn, event.Session, cdppage.HandleJavaScriptDialog, cdppage.HandleJavaScriptDialogParams{Accept: true}) //nolint:errcheck // the page may be gone
	case "Inspector.targetCrashed":
		if event.Session == t.session {
			t.die(errCrashed)
			t.owner.tell(func(v *visit) { v.end(errCrashed) })
		}
	default:
		t.owner.tell(func(v *visit) { t.report(v, event) })
	}
}

// report tells the visit what the page does.
func (t *chromiumTab) report(v *visit, event message) {
	switch event.Method {
	case network.RequestWillBeSent.Method:
		on(event, func(e network.EventRequestWillBeSent) {
			r := t.request(e.Request, e.Type, e.FrameID)
			r.id, r.session = string(e.RequestID), event.Session
			v.began(r)
		})
	case network.ResponseReceived.Method:
		on(event, func(e network.EventResponseReceived) {
			v.answered(string(e.RequestID), int(e.Response.Status), chromiumHeader(e.Response.Headers))
		})
	case network.DataReceived.Method:
		on(event, func(e network.EventDataReceived) { v.received(string(e.RequestID), e.DataLength) })
	case network.LoadingFinished.Method:
		on(event, func(e network.EventLoadingFinished) { v.ended(string(e.RequestID), "", false) })
	case network.LoadingFailed.Method:
		on(event, func(e network.EventLoadingFailed) { v.ended(string(e.RequestID), e.ErrorText, e.Canceled) })
	case network.WebSocketCreated.Method:
		on(event, func(e network.EventWebSocketCreated) {
			r := request{id: string(e.RequestID), kind: socketKind, url: parseURL(e.URL)}
			v.began(new(r))
			go v.judgeSocket(&r)
		})
	case cdppage.FrameNavigated.Method:
		on(event, func(e cdppage.EventFrameNavigated) {
			if e.Frame.ID == t.frame && e.Frame.URL != "about:blank" {
				v.committed()
			}
		})
	case log.EntryAdded.Method:
		on(event, func(e log.EventEntryAdded) {
			// What we blocked ourselves is no fault of the page's.
			if (e.Entry.Level == "error" || e.Entry.Level == "warning") && !strings.Contains(e.Entry.Text, "BLOCKED_BY_CLIENT") {
				v.logged(e.Entry.Text)
			}
		})
	case script.ConsoleAPICalled.Method:
		on(event, func(e script.EventConsoleAPICalled) {
			if e.Type == "error" || e.Type == "warning" {
				v.logged(describeValues(e.Args...))
			}
		})
	case script.ExceptionThrown.Method:
		on(event, func(e script.EventExceptionThrown) { v.logged(describeValues(e.ExceptionDetails.Exception)) })
	}
}

func describeValues(values ...*script.RemoteObject) string {
	var words []string
	for _, value := range values {
		if value != nil {
			word, _, _ := strings.Cut(cmp.Or(value.Description, string(value.Value)), "\n")
			if value.Type == "string" {
				_ = decode(value.Value, &word) // failing that, it stays in quotes
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func (t *chromiumTab) request(sent *network.Request, resource network.ResourceType, frame cdp.FrameID) *request {
	r := &request{url: parseURL(sent.URL), method: sent.Method, header: chromiumHeader(sent.Headers)}
	for _, part := range sent.PostDataEntries {
		r.body = append(r.body, part.Bytes...)
	}
	switch resource {
	case "Document":
		if r.kind = frameKind; frame == t.frame {
			r.kind = documentKind
		}
	case "Script", "Stylesheet":
		r.kind = codeKind
	case "XHR", "Fetch":
		r.kind = callKind
	case "Image":
		r.kind = imageKind
	case "Font":
		r.kind = fontKind
	case "Media":
		r.kind = mediaKind
	default:
		if strings.HasPrefix(r.header.Get("Accept"), "image/") {
			r.kind = iconKind
		}
	}
	return r
}

func chromiumHeader(headers network.Headers) http.Header {
	header := http.Header{}
	for name, values := range headers {
		for value := range strings.SplitSeq(fmt.Sprint(values), "\n") {
			header.Add(name, value)
		}
	}
	return header
}

func chromiumEntries(header http.Header) (entries []*fetch.HeaderEntry) {
	for name, values := range header {
		for _, value := range values {
			entries = append(entries, &fetch.HeaderEntry{Name: name, Value: value})
		}
	}
	return entries
}

// decide lets a held request go on, or answers it. An answer fails only when the page no longer waits for it.
func (t *chromiumTab) decide(session string, e fetch.EventRequestPaused) {
	r := t.request(e.Request, e.ResourceType, e.FrameID)
	verdict := t.owner.judge(r)
	var answer *reply
	switch {
	case verdict.blank:
		answer = blankPicture()
	case !verdict.refuse && t.browser.process == nil:
		t.owner.tell(func(v *visit) { answer = v.relay(r, verdict) })
		verdict.refuse = answer == nil
	}
	c := t.browser.conn
	switch {
	case verdict.refuse:
		_, _ = command(t.life, c, session, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: "BlockedByClient"})
	case answer != nil:
		_, _ = command(t.life, c, session, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID: e.RequestID, ResponseCode: int64(answer.status), ResponseHeaders: chromiumEntries(answer.header), Body: answer.body,
		})
	default:
		_, _ = command(t.life, c, session, fetch.ContinueRequest, fetch.ContinueRequestParams{
			RequestID: e.RequestID, Method: verdict.method, PostData: verdict.body, Headers: chromiumEntries(verdict.header),
		})
	}
}
