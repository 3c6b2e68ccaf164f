package sink

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// sendTimeout is how long a receiver has to take one message.
const sendTimeout = 30 * time.Second

// Webhook posts messages to a URL, with the headers and signature of Standard Webhooks.
type Webhook struct {
	URL string
	// Secret signs each request. One that starts with whsec_ is base64 after that.
	Secret  string
	Headers map[string]string
	// Batch, if it is set, posts JSON arrays of up to that many messages.
	Batch     int
	Transport http.RoundTripper
}

// Send posts the messages one request after another. Only a 2xx answer counts; a redirect is not followed.
func (w *Webhook) Send(ctx context.Context, messages []Message) (sent int, err error) {
	for batch := range slices.Chunk(messages, max(1, w.Batch)) {
		message := batch[0]
		if w.Batch > 0 {
			message = asArray(batch)
		}
		if err := w.post(ctx, message); err != nil {
			return sent, err
		}
		sent += len(batch)
	}
	return sent, nil
}

// asArray names a batch by both its ends, since one that is sent again may have grown.
func asArray(batch []Message) Message {
	bodies := make([][]byte, len(batch))
	for i, message := range batch {
		bodies[i] = message.Body
	}
	body := slices.Concat([]byte("["), bytes.Join(bodies, []byte(",")), []byte("]"))
	return Message{batch[0].ID + "_" + batch[len(batch)-1].ID, body}
}

func (w *Webhook) post(ctx context.Context, message Message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.URL, bytes.NewReader(message.Body))
	if err != nil {
		return errors.New("the webhook's URL does not parse") // the parser would quote it, and it may be a secret
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	request.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {"reweave"}, "Webhook-Id": {message.ID}, "Webhook-Timestamp": {timestamp},
	}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	for name, value := range w.Headers {
		request.Header.Set(name, value)
	}
	if w.Secret != "" {
		signature, err := sign(w.Secret, message, timestamp)
		if err != nil {
			return err
		}
		request.Header.Set("Webhook-Signature", signature)
	}
	response, err := w.Transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // so that the connection serves again
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

func sign(secret string, message Message, timestamp string) (string, error) {
	key := []byte(secret)
	if encoded, ok := strings.CutPrefix(secret, "whsec_"); ok {
		var err error
		if key, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")); err != nil {
			return "", errors.New("a secret that starts with whsec_ must go on in base64")
		}
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(message.ID + "." + timestamp + "."))
	mac.Write(message.Body)
	return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil)), nil
}
