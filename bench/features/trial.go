package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/record"
)

// trial is a folder that is served on loopback, with a database. After an error its steps do nothing.
type trial struct {
	program, folder string
	server          *httptest.Server
	size            int
	// inconclusive allows the exit code of a check without a browser.
	inconclusive bool
	last         cost
	err          error
}

// put saves a file and returns its address.
func (t *trial) put(name string, content []byte) string {
	t.err = errors.Join(t.err, os.WriteFile(filepath.Join(t.folder, name), content, 0o600))
	return t.server.URL + "/" + name
}

// process runs reweave while talk does, if that is set, and notes its cost.
func (t *trial) process(talk func(*exec.Cmd, io.WriteCloser, io.Reader) error, args ...string) {
	if t.err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, t.program, args...)
	var said bytes.Buffer
	cmd.Dir, cmd.Stderr = t.folder, &said
	cmd.Env = append(os.Environ(), "REWEAVE_DB=reweave.db", "REWEAVE_NO_RENDER=true", "REWEAVE_DELAY=0",
		"REWEAVE_ALLOW_HOSTS="+t.server.Listener.Addr().String(), "ENDPOINT_API_KEY="+apiKey)
	in, _ := cmd.StdinPipe() // Start reports a lack of files as well
	out, _ := cmd.StdoutPipe()
	if t.err = cmd.Start(); t.err != nil {
		return
	}
	if talk != nil {
		t.err = talk(cmd, in, out)
	}
	_, _ = io.Copy(io.Discard, out)
	if err := errors.Join(t.err, cmd.Wait()); err != nil && (!t.inconclusive || cmd.ProcessState.ExitCode() != 1) {
		t.err = fmt.Errorf("%s: %w: %s", args[0], err, &said)
		return
	}
	t.last = costOf(cmd.ProcessState.SysUsage().(*syscall.Rusage))
}

// costOf counts a peak that is no lower than this program's own, which Linux hands down.
func costOf(usage *syscall.Rusage) cost {
	return cost{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), usage.Maxrss << 10}
}

// command fails unless reweave exits with 0, which for extract means that every page was validated.
func (t *trial) command(args ...string) { t.process(nil, args...) }

const apiKey = "a-key-for-timing-on-loopback-only"

// rest times a server that answers one request.
func (t *trial) rest(operation string, arguments any) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if t.err = errors.Join(t.err, err); err != nil {
		return
	}
	address := free.Addr().String()
	_ = free.Close()
	t.process(func(server *exec.Cmd, _ io.WriteCloser, _ io.Reader) error {
		defer func() { _ = server.Process.Signal(syscall.SIGTERM) }()
		body, _ := json.Marshal(arguments)
		for tries := 0; ; tries++ {
			request, _ := http.NewRequest(http.MethodPost, "http://"+address+"/v1/"+operation, bytes.NewReader(body))
			request.Header = http.Header{"X-Api-Key": {apiKey}, "Content-Type": {"application/json"}}
			reply, err := http.DefaultClient.Do(request)
			if errors.Is(err, syscall.ECONNREFUSED) && tries < 300 {
				time.Sleep(100 * time.Millisecond)
				continue
			} else if err != nil {
				return err
			}
			defer reply.Body.Close()
			text, err := io.ReadAll(reply.Body)
			if reply.StatusCode != http.StatusOK || operation == "extract" && !bytes.Contains(text, []byte(record.Validated)) {
				return fmt.Errorf("%s: %.200s", reply.Status, text)
			}
			return err
		}
	}, "serve", "--no-worker", "--listen", address)
}

// mcp times a server on stdio that answers one call.
func (t *trial) mcp(tool string, arguments any) {
	t.process(func(_ *exec.Cmd, in io.WriteCloser, out io.Reader) error {
		defer in.Close()
		replies := bufio.NewReader(out)
		fmt.Fprintln(in, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`)
		if _, err := replies.ReadString('\n'); err != nil {
			return err
		}
		body, _ := json.Marshal(arguments)
		fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
		fmt.Fprintf(in, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", tool, body)
		reply, err := replies.ReadString('\n')
		if err == nil && (!strings.Contains(reply, `"result"`) || strings.Contains(reply, `"isError":true`)) {
			return errors.New(reply)
		}
		return err
	}, "mcp")
}

// library times a call of the Go API, in this process.
func (t *trial) library(call func(context.Context, *reweave.Engine) error) {
	if t.err != nil {
		return
	}
	var before, after syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before) // it fails only for bad arguments
	engine, err := reweave.New(reweave.Options{DB: filepath.Join(t.folder, "reweave.db"), NoRender: true, HTTP: reweave.HTTPOptions{Delay: reweave.NoDelay}})
	if t.err = err; err != nil {
		return
	}
	t.err = errors.Join(call(context.Background(), engine), engine.Close())
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
	t.last = costOf(&after)
	t.last.cpu -= costOf(&before).cpu
}
