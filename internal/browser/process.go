package browser

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// process is a browser that we started, with all that it starts in turn.
type process struct {
	pid    int
	output *output
	exited chan struct{}
	// end kills the browser's processes and removes its folder. The same happens when this program dies.
	end func()
}

// start runs a browser whose files are all in folder.
func start(cmd *exec.Cmd, folder string) (*process, error) {
	p := &process{output: &output{changed: make(chan struct{}, 1)}, exited: make(chan struct{})}
	cmd.Stderr = p.output
	cmd.WaitDelay = time.Second // the browser's children hold its stderr too
	cmd.Env = append(browserEnvironment(folder), cmd.Env...)
	end, err := startTied(cmd, folder)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", cmd.Path, err)
	}
	p.pid, p.end = cmd.Process.Pid, end
	go func() {
		_ = cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) stop() {
	p.end()
	<-p.exited
}

// failure explains a browser that did not come up, by the last thing that it printed.
func (p *process) failure(path string, err error) error {
	p.stop()
	lines := strings.Split(strings.TrimSpace(p.output.String()), "\n")
	if last := lines[len(lines)-1]; last != "" {
		return fmt.Errorf("start %s: %v; it said %q", path, err, last) //nolint:errorlint // no crash to recover from
	}
	return fmt.Errorf("start %s: %v", path, err) //nolint:errorlint // the same
}

// browserEnvironment keeps keys, passwords and proxy settings from a program that runs strangers' code, and keeps
// what the browser writes inside its folder.
func browserEnvironment(folder string) (env []string) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		private := strings.HasPrefix(name, "REWEAVE_") || strings.HasPrefix(name, "PG")
		for _, word := range []string{"KEY", "TOKEN", "SECRET", "PASSWORD", "_PROXY", "_URL"} {
			private = private || strings.Contains(name, word)
		}
		if !private {
			env = append(env, variable)
		}
	}
	return append(env, "TMPDIR="+folder, "XDG_CONFIG_HOME="+filepath.Join(folder, "config"))
}

// output keeps the start of what a browser prints.
type output struct {
	mu      sync.Mutex
	text    bytes.Buffer
	changed chan struct{}
}

func (o *output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.text.Len() < 64<<10 {
		o.text.Write(text)
	}
	select {
	case o.changed <- struct{}{}:
	default:
	}
	return len(text), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
