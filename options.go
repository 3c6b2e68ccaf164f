package reweave

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// DefaultConcurrency is how many hosts are fetched from at once.
const DefaultConcurrency = 16

// Options configure an Engine. The zero value is polite and safe.
type Options struct {
	// DB is a SQLite path or a postgres:// URL. Empty is a file in the user's data folder. It is opened on first use.
	DB string
	// HTTP says how pages are asked for.
	HTTP HTTPOptions
	// Concurrency is how many hosts ExtractAll works on at once.
	Concurrency int
	// Browser says which browsers render the pages that need one.
	Browser BrowserOptions
	// Model is asked where the built-in learner is unsure.
	Model ModelOptions
	// SearXNG is the address of the search service that Find uses.
	SearXNG string
	// NoRender never starts a browser.
	NoRender bool
	// MaxPDFPages and MaxUnpacked limit a PDF's pages and a zipped document's bytes. Zero is 2,000 and 512 MiB.
	MaxPDFPages int
	MaxUnpacked int64
	// KeepPages is how long the pages that targets archive are kept, unless a target says. Zero is for ever.
	KeepPages Duration
	// Drivers fetch the sources that name them. One named page.HTTP takes the place of the built-in one.
	Drivers map[string]page.Driver
	// Readers read the pages of their hosts as text, in place of the general reading.
	Readers Readers
}

// NoDelay is the HTTPOptions.Delay that sets no pause between pages.
const NoDelay time.Duration = -1

// HTTPOptions say how pages are asked for. Each zero field is its default.
type HTTPOptions struct {
	// UserAgent replaces the one that names reweave.
	UserAgent string
	// Header goes only to the hosts of the sources themselves, never to one that a page names.
	Header http.Header
	// CookieFile is a cookies.txt, a browser's JSON export, or one Cookie header line.
	CookieFile string
	// Proxy is an http, https or socks5 URL. Without it HTTP_PROXY, HTTPS_PROXY and NO_PROXY hold.
	Proxy string
	// CAFile holds PEM certificates to trust besides the system's.
	CAFile string
	// AllowHosts lists the private hosts that any request may reach: name, name:port, *.domain, address or CIDR range.
	AllowHosts []string
	// Delay is the pause between two pages of a host, 500 ms by default. PerHost is its requests at once, 1 by default.
	Delay   time.Duration
	PerHost int
	// Retries is how often a page is tried again after a passing failure; nil is 2. Backoff is the first pause, 250 ms
	// by default, which doubles.
	Retries *int
	Backoff time.Duration
	// IgnoreRobots fetches pages that robots.txt forbids, and says so in each result.
	IgnoreRobots bool
	// Timeout, MaxBody and MaxRedirects limit one page. The defaults are 60 s, 64 MiB and 10.
	Timeout      time.Duration
	MaxBody      int64
	MaxRedirects int
}

func (o HTTPOptions) forClient() web.Options {
	delay := cmp.Or(o.Delay, web.DefaultDelay)
	if delay == NoDelay {
		delay = 0
	}
	return web.Options{
		Version: Version(), UserAgent: o.UserAgent, Header: o.Header, CookieFile: o.CookieFile, Proxy: o.Proxy, CAFile: o.CAFile,
		AllowHosts: o.AllowHosts, Delay: delay, PerHost: o.PerHost, IgnoreRobots: o.IgnoreRobots,
		Timeout: o.Timeout, MaxBody: o.MaxBody, MaxRedirects: o.MaxRedirects, Retries: o.Retries, Backoff: o.Backoff,
	}
}

func (o Options) validate() error {
	if o.Concurrency < 0 || o.Browser.Tabs < 0 || o.MaxPDFPages < 0 || o.MaxUnpacked < 0 {
		return errors.New("concurrency and limits cannot be negative")
	}
	return nil
}

// DefaultDB returns the path of the database that is used where none is named.
func DefaultDB() (string, error) {
	folder, err := dataFolder()
	if err != nil {
		return "", fmt.Errorf("find a folder for the database: %w; name one with --db or REWEAVE_DB", err)
	}
	return filepath.Join(folder, "reweave", "reweave.db"), nil
}

func dataFolder() (string, error) {
	if folder := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(folder) {
		return folder, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
