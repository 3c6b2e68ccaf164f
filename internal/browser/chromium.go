package browser

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/go-json-experiment/json"
)

// chromium is a Chromium, ours or a remote one, driven over the DevTools protocol.
type chromium struct {
	conn    *conn
	options *Options
	// process is nil, and downloads empty, for a remote browser.
	process   *process
	downloads string
	version   browser.GetVersionResult

	mu sync.Mutex
	// A tab is found by its context, by the session of any of its frames, workers and pop-ups, or by a download.
	byContext  map[cdp.BrowserContextID]*chromiumTab
	bySession  map[string]*chromiumTab
	byDownload map[string]*chromiumTab
}

// nowhere is a proxy that takes what a browser asks for outside our sessions. Its name resolves to nothing.
const nowhere = "nowhere.invalid"

func chromiumFlags(folder string) []string {
	flags := []string{
		"--headless", "--remote-debugging-pipe", "--no-startup-window", "--user-data-dir=" + folder,
		fmt.Sprintf("--window-size=%d,%d", windowWidth, windowHeight), "--screen-info={1920x1080}",
		"--disable-blink-features=AutomationControlled",
		"--enable-features=NetworkServiceInProcess2", // which saves each request two hops between processes
		// No way out but a session's proxy, which also looks up the names.
		"--proxy-server=" + nowhere, "--proxy-bypass-list=<-loopback>", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--disable-quic", "--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
		// Nothing of the browser's own.
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-domain-reliability",
		"--disable-client-side-phishing-detection", "--disable-breakpad", "--disable-default-apps", "--disable-extensions",
		"--disable-component-extensions-with-background-pages", "--disable-field-trial-config", "--metrics-recording-only",
		"--no-first-run", "--no-default-browser-check", "--no-pings", "--password-store=basic", "--use-mock-keychain",
		"--disable-features=" + strings.Join([]string{
			"Translate", "MediaRouter", "OptimizationHints", "AutofillServerCommunication", "NetworkTimeServiceQuerying",
			"HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "Prerender2", "BackForwardCache", "PaintHolding", "RenderDocument",
			"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIReloadButton", "InitialWebUI", "SpareRendererForSitePerProcess",
		}, ","),
		// Every tab runs as if it were in front.
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-hang-monitor", "--disable-ipc-flooding-protection", "--disable-dev-shm-usage", "--disable-gpu", "--hide-scrollbars", "--mute-audio",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium has no sandbox for root, and will not start without being told
	}
	return flags
}

func startChromium(ctx context.Context, program Program, options *Options) (engine, error) {
	c := &chromium{
		options:   options,
		byContext: map[cdp.BrowserContextID]*chromiumTab{}, bySession: map[string]*chromiumTab{}, byDownload: map[string]*chromiumTab{},
	}
	var w wire
	var err error
	if program.Remote {
		w, err = dialRemote(ctx, program.Path)
	} else {
		w, err = c.launch(program.Path)
	}
	if err != nil {
		return nil, err
	}
	c.conn = newConn(w)
	go c.conn.listen(c.handle)
	if c.version, err = command(ctx, c.conn, "", browser.GetVersion, cdp.Empty{}); err == nil {
		_, err = command(ctx, c.conn, "", target.SetAutoAttach, holdNewTargets())
	}
	if err == nil {
		return c, nil
	}
	w.close()
	if c.process == nil {
		return nil, fmt.Errorf("the browser at REWEAVE_BROWSER_URL does not answer as Chromium does: %v", err) //nolint:errorlint // no crash to recover from
	}
	return nil, c.process.failure(program.Path, err)
}

// launch starts Chromium on a pipe, which unlike a port is open to no other program.
func (c *chromium) launch(path string) (wire, error) {
	folder, err := os.MkdirTemp("", "reweave-")
	if err != nil {
		return nil, err
	}
	c.downloads = filepath.Join(folder, "downloads")
	theirIn, ourOut, inErr := os.Pipe()
	ourIn, theirOut, outErr := os.Pipe()
	defer pipeWire{closers: []io.Closer{theirIn, theirOut}}.close()
	w := pipeWire{in: bufio.NewReaderSize(ourIn, 64<<10), out: ourOut, closers: []io.Closer{ourIn, ourOut}}
	if err = errors.Join(inErr, outErr, writeChromiumProfile(folder, c.options.Web.Options().CAFile)); err == nil {
		cmd := exec.Command(path, chromiumFlags(folder)...)
		givePipes(cmd, theirIn, theirOut)
		c.process, err = start(cmd, folder)
	}
	if err != nil {
		w.close()
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	return w, nil
}

func writeChromiumProfile(folder, caFile string) error {
	authorities, err := certificates(caFile)
	if err != nil {
		return err
	}
	trusted, err := json.Marshal(authorities)
	if err != nil {
		return err
	}
	preferences := `{
		"plugins": {"always_open_pdf_externally": true},
		"intl": {"charset_default": "UTF-8"},
		"net": {"network_prediction_options": 2},
		"safebrowsing": {"enabled": false},
		"alternate_error_pages": {"enabled": false},
		"search": {"suggest_enabled": false},
		"certificates": {"ca_certificates": ` + string(trusted) + `}
	}`
	if err := os.Mkdir(filepath.Join(folder, "Default"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "Default", "Preferences"), []byte(preferences), 0o600)
}

// holdNewTargets stops each new page, frame and worker until its requests are being intercepted.
func holdNewTargets() target.SetAutoAttachParams {
	return target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true)}
}

// command sends a DevTools command to a session, or with no session to the browser.
func command[P, R any](ctx context.Context, c *conn, session string, cmd cdp.Command[P, R], params P) (result R, err error) {
	err = c.call(ctx, session, cmd.Method, params, &result)
	return result, err
}

func (c *chromium) life() context.Context { return c.conn.life }

// stop hangs up, at which a remote browser drops our contexts.
func (c *chromium) stop() {
	if c.process != nil {
		c.process.stop()
	}
	c.conn.wire.close()
}
