package mcp

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reweave/reweave/internal/api"
)

// maxMessage is the longest request, in bytes.
const maxMessage = 1 << 20

// Serve speaks to one client, a JSON-RPC message a line, until its input has ended and every call is answered.
func Serve(ctx context.Context, service *api.Service, budget int, in io.Reader, out io.Writer) error {
	return newServer(service, budget).Run(ctx, &lines{in: in, out: out})
}

// lines is a transport. The SDK's own drops the calls under way when the input ends, which loses the
// answers to `printf … | reweave mcp`, and it ends the session at the first line that is not JSON.
type lines struct {
	in       io.Reader
	out      io.Writer
	messages chan jsonrpc.Message
	closed   context.Context
	close    context.CancelFunc

	mu      sync.Mutex
	waiting map[jsonrpc.ID]bool // the calls without an answer
	ended   bool
}

func (l *lines) Connect(ctx context.Context) (sdk.Connection, error) {
	l.messages, l.waiting = make(chan jsonrpc.Message), map[jsonrpc.ID]bool{}
	l.closed, l.close = context.WithCancel(ctx)
	go l.receive()
	return l, nil
}

func (l *lines) receive() {
	reader := bufio.NewReaderSize(l.in, maxMessage)
	for {
		line, more, err := reader.ReadLine()
		if err != nil {
			break
		}
		if more {
			for more {
				_, more, _ = reader.ReadLine()
			}
			l.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("a request may have at most %d bytes", maxMessage))
		} else if len(bytes.TrimSpace(line)) > 0 {
			l.deliver(bytes.Clone(line))
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
	l.closeWhenDone()
}

func (l *lines) deliver(line []byte) {
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		l.refuse(jsonrpc.CodeParseError, "the line is not a JSON-RPC 2.0 message")
		return
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		l.mu.Lock()
		l.waiting[request.ID] = true
		l.mu.Unlock()
	}
	select {
	case l.messages <- message:
	case <-l.closed.Done():
	}
}

// refuse answers a line whose id is not known.
func (l *lines) refuse(code int, why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = fmt.Fprintf(l.out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, why)
}

func (l *lines) closeWhenDone() {
	if l.ended && len(l.waiting) == 0 {
		l.close()
	}
}

func (l *lines) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-l.messages:
		return message, nil
	case <-l.closed.Done():
		return nil, io.EOF
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err = l.out.Write(append(data, '\n'))
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(l.waiting, response.ID)
		l.closeWhenDone()
	}
	return err
}

func (l *lines) Close() error {
	l.close()
	return nil
}

func (l *lines) SessionID() string { return "" }
