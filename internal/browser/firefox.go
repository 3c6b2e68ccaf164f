package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// firefox is a Firefox, or a browser built on it, driven over WebDriver BiDi.
type firefox struct {
	conn      *conn
	options   *Options
	process   *process
	downloads string

	mu sync.Mutex
	// A tab is found by its user context, or by the browsing context of any of its frames and pop-ups.
	byUser    map[string]*firefoxTab
	byContext map[string]*firefoxTab
}

// firefoxPreferences come on top of those that Firefox sets for automation, which turn off updates and telemetry.
func firefoxPreferences() string {
	const preferences = `
		network.proxy.type 1
		network.proxy.http "` + nowhere + `"
		network.proxy.http_port 80
		network.proxy.ssl "` + nowhere + `"
		network.proxy.ssl_port 80
		network.proxy.allow_hijacking_localhost true
		network.proxy.failover_direct false
		network.proxy.allow_bypass false
		network.dns.disabled true
		network.trr.mode 5
		network.dns.disablePrefetch true
		network.prefetch-next false
		network.preconnect false
		network.http.speculative-parallel-limit 0
		network.http.http3.enable false
		network.webtransport.enabled false
		network.captive-portal-service.enabled false
		network.connectivity-service.enabled false
		media.peerconnection.enabled false
		dom.serviceWorkers.enabled false
		dom.push.connection.enabled false
		dom.security.https_first false
		dom.ipc.processPrelaunch.enabled false
		dom.disable_open_during_load true
		security.OCSP.enabled 0
		browser.chrome.site_icons false
		browser.sessionhistory.max_total_viewers 0
		browser.sessionhistory.max_entries 2
		browser.download.alwaysOpenPanel false
		browser.startup.page 0
		devtools.jsonview.enabled false
		pdfjs.disabled true
		ui.useOverlayScrollbars 1`
	var file strings.Builder
	for line := range strings.Lines(strings.TrimSpace(preferences)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		fmt.Fprintf(&file, "user_pref(%q, %s);\n", name, value)
	}
	return file.String()
}

func startFirefox(ctx context.Context, program Program, options *Options) (engine, error) {
	folder, err := os.MkdirTemp("", "reweave-")
	if err != nil {
		return nil, err
	}
	f := &firefox{options: options, downloads: filepath.Join(folder, "downloads"), byUser: map[string]*firefoxTab{}, byContext: map[string]*firefoxTab{}}
	err = errors.Join(os.Mkdir(f.downloads, 0o700), os.WriteFile(filepath.Join(folder, "user.js"), []byte(firefoxPreferences()), 0o600))
	if err == nil {
		cmd := exec.Command(program.Path, "--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0", "about:blank")
		if options.Web.Options().CAFile != "" {
			cmd.Args = append(cmd.Args, "--remote-allow-system-access")
		}
		cmd.Env = []string{"MOZ_CRASHREPORTER_DISABLE=1"}
		f.process, err = start(cmd, folder)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	if err := f.connect(ctx); err != nil {
		return nil, f.process.failure(program.Path, err)
	}
	return f, nil
}

// address waits for Firefox to say where it listens.
func (f *firefox) address(ctx context.Context) (string, error) {
	announcement := regexp.MustCompile(`WebDriver BiDi listening on (ws://\S+)\s`)
	for {
		if match := announcement.FindStringSubmatch(f.process.output.String()); match != nil {
			return match[1], nil
		}
		select {
		case <-f.process.output.changed:
		case <-f.process.exited:
			return "", errors.New("it exited")
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

func (f *firefox) connect(ctx context.Context) error {
	address, err := f.address(ctx)
	if err != nil {
		return err
	}
	w, err := dialSocket(ctx, address+"/session")
	if err != nil {
		return err
	}
	f.conn = newConn(w)
	go f.conn.listen(f.handle)
	for _, step := range []struct{ method, params string }{
		{"session.new", `{"capabilities": {"alwaysMatch": {"unhandledPromptBehavior": {"default": "accept"}}}}`},
		{"session.subscribe", `{"events": ["network.beforeRequestSent", "network.responseStarted", "network.responseCompleted",
			"network.fetchError", "browsingContext.contextCreated", "browsingContext.contextDestroyed", "browsingContext.navigationCommitted",
			"browsingContext.downloadWillBegin", "browsingContext.downloadEnd", "log.entryAdded"]}`},
		{"network.addIntercept", `{"phases": ["beforeRequestSent"]}`},
	} {
		if err := f.conn.call(ctx, "", step.method, jsontext.Value(step.params), nil); err != nil {
			return err
		}
	}
	return f.trust(ctx)
}

// trust adds the user's authorities to the profile. Only Firefox's own window has the right to.
func (f *firefox) trust(ctx context.Context) error {
	authorities, err := certificates(f.options.Web.Options().CAFile)
	if len(authorities) == 0 {
		return err
	}
	var windows struct {
		Contexts []bidiEvent `json:"contexts"`
	}
	if err := f.bidi(ctx, "browsingContext.getTree", &windows, `{"moz:scope": "chrome"}`); err != nil || len(windows.Contexts) == 0 {
		return errors.Join(errors.New("this Firefox cannot take --ca-file"), err)
	}
	window := &firefoxTab{browser: f, context: windows.Contexts[0].Context}
	for _, authority := range authorities {
		const add = `Cc["@mozilla.org/security/x509certdb;1"].getService(Ci.nsIX509CertDB).addCertFromBase64(%q, "C,,"), ""`
		if _, err := window.eval(ctx, fmt.Sprintf(add, toBytesValue(authority).Value)); err != nil {
			return fmt.Errorf("--ca-file: %w", err)
		}
	}
	return nil
}

func (f *firefox) life() context.Context { return f.conn.life }

func (f *firefox) stop() {
	f.process.stop()
	f.conn.wire.close()
}
