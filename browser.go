package reweave

import (
	"cmp"
	"fmt"
	"net/url"
	"os"

	"github.com/reweave/reweave/internal/browser"
	"github.com/reweave/reweave/page"
)

// DefaultTabs is how many pages a browser holds at once.
const DefaultTabs = browser.DefaultTabs

// BrowserOptions say which browsers render the pages that need one.
type BrowserOptions struct {
	// Chromium, Firefox and Camoufox are the programs' paths. An empty one is taken from CHROME, FIREFOX or CAMOUFOX,
	// and failing that is looked for in the usual places.
	Chromium, Firefox, Camoufox string
	// URL is the DevTools address of a Chromium that runs elsewhere. Empty is REWEAVE_BROWSER_URL.
	URL string
	// Tabs is how many pages a browser holds at once. Zero is DefaultTabs.
	Tabs int
}

func (o BrowserOptions) paths() browser.Paths {
	set := browser.PathsFrom(os.Getenv)
	return browser.Paths{
		Chromium: cmp.Or(o.Chromium, set.Chromium), Firefox: cmp.Or(o.Firefox, set.Firefox),
		Camoufox: cmp.Or(o.Camoufox, set.Camoufox), Remote: cmp.Or(o.URL, set.Remote),
	}
}

// renderer returns the driver for a request that needs a browser.
func (e *Engine) renderer(request page.Request) (page.Driver, error) {
	custom, replaced := e.options.Drivers[page.Browser]
	switch {
	case e.options.NoRender:
		return nil, fmt.Errorf("%w: the page needs one, and --no-render is set", page.ErrNoBrowser)
	case request.Driver == page.HTTP:
		return nil, fmt.Errorf("%w: the driver http cannot run steps, wait, scroll or take pictures", page.ErrNoBrowser)
	case replaced:
		return custom, nil
	case request.Driver == page.Browser && e.options.Drivers[page.HTTP] != nil:
		// Whoever replaces HTTP does not expect a page to be fetched some other way.
		return nil, fmt.Errorf("%w: the driver http is replaced, and the driver browser is not", page.ErrNoBrowser)
	}
	return e.browser, nil
}

// BrowserPath returns the program, or the address, of the browser that a driver such as page.Browser renders with.
// Where none is installed the error matches page.ErrNoBrowser, and says how to get one.
func (e *Engine) BrowserPath(driver string) (string, error) {
	if e.options.NoRender {
		return "", fmt.Errorf("%w: rendering is switched off", page.ErrNoBrowser)
	}
	program, err := e.options.Browser.paths().Find(driver)
	if program.Remote {
		return withoutSecrets(program.Path), err
	}
	return program.Path, err
}

// withoutSecrets cuts an address down to its origin, since a browser service takes its token in the path or query.
func withoutSecrets(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return "a remote browser"
	}
	return u.Scheme + "://" + u.Host
}
