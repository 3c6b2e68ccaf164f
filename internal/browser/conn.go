package browser

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// errCrashed is the error of every call to a browser, or to a tab, that has gone away.
var errCrashed = errors.New("the browser crashed")

// wire carries whole messages.
type wire interface {
	read() ([]byte, error)
	write(message []byte) error
	close()
}

// pipeWire is Chromium's debugging pipe, on which a zero byte ends a message.
type pipeWire struct {
	in      *bufio.Reader
	out     io.Writer
	closers []io.Closer
}

func (p pipeWire) read() ([]byte, error) {
	message, err := p.in.ReadBytes(0)
	if err != nil {
		return nil, err
	}
	return message[:len(message)-1], nil
}

func (p pipeWire) write(message []byte) error {
	_, err := p.out.Write(append(message, 0))
	return err
}

func (p pipeWire) close() {
	for _, end := range p.closers {
		_ = end.Close()
	}
}

type socketWire struct{ socket *websocket.Conn }

func dialSocket(ctx context.Context, url string) (wire, error) {
	socket, _, err := websocket.Dial(ctx, url, nil) //nolint:bodyclose // the library owns the body
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	return socketWire{socket}, nil
}

func (s socketWire) read() ([]byte, error) {
	_, message, err := s.socket.Read(context.Background())
	return message, err
}

func (s socketWire) write(message []byte) error {
	return s.socket.Write(context.Background(), websocket.MessageText, message)
}

func (s socketWire) close() { _ = s.socket.CloseNow() }

// message is a command, a reply or an event. The DevTools protocol and WebDriver BiDi frame them alike.
type message struct {
	ID      int64          `json:"id,omitzero"`
	Session string         `json:"sessionId,omitzero"`
	Method  string         `json:"method,omitzero"`
	Params  jsontext.Value `json:"params,omitzero"`
	Result  jsontext.Value `json:"result,omitzero"`
	Error   jsontext.Value `json:"error,omitzero"`
	Message string         `json:"message,omitzero"`
}

// conn matches replies to commands. Events are handled one at a time and in order, so that when a command returns,
// every event that the browser sent before its reply has been seen. A handler must not wait for a reply.
type conn struct {
	wire    wire
	life    context.Context
	die     context.CancelFunc
	writing sync.Mutex

	mu      sync.Mutex
	lastID  int64
	waiting map[int64]chan message
}

func newConn(w wire) *conn {
	life, die := context.WithCancel(context.Background())
	return &conn{wire: w, life: life, die: die, waiting: map[int64]chan message{}}
}

func (c *conn) listen(handle func(event message)) {
	defer c.die()
	for {
		raw, err := c.wire.read()
		if err != nil {
			return
		}
		var m message
		if decode(raw, &m) != nil {
			continue
		}
		if m.Method != "" {
			handle(m)
			continue
		}
		c.mu.Lock()
		if reply, ok := c.waiting[m.ID]; ok {
			delete(c.waiting, m.ID)
			reply <- m
		}
		c.mu.Unlock()
	}
}

// call sends a command and decodes its result, unless result is nil.
func (c *conn) call(ctx context.Context, session, method string, params, result any) error {
	encoded, err := json.Marshal(params, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	reply := make(chan message, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.waiting[id] = reply
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		delete(c.waiting, id)
		c.mu.Unlock()
	}()

	raw, err := json.Marshal(message{ID: id, Session: session, Method: method, Params: encoded})
	if err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	c.writing.Lock()
	err = c.wire.write(raw)
	c.writing.Unlock()
	if err != nil {
		return errCrashed
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-c.life.Done():
		return errCrashed
	case m := <-reply:
		if m.Error != nil {
			// DevTools puts the text inside the error, and BiDi beside it.
			_ = decode(m.Error, &m)
			return fmt.Errorf("%s: %s", method, m.Message)
		}
		if result == nil {
			return nil
		}
		return decode(m.Result, result)
	}
}

// decode is lenient, since a page's strings may hold halves of surrogate pairs.
func decode(raw []byte, into any) error {
	return json.Unmarshal(raw, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// on decodes an event for its handler.
func on[E any](event message, handle func(E)) {
	var params E
	if decode(event.Params, &params) == nil {
		handle(params)
	}
}
