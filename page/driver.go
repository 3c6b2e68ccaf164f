package page

import (
	"fmt"
	"strings"
)

// The built-in drivers, by the names that users give.
const (
	Auto     = "auto" // plain HTTP first, and a browser for a page that needs one
	HTTP     = "http"
	Browser  = "browser" // Chromium, or else Firefox
	Chromium = "chromium"
	Firefox  = "firefox"
	Camoufox = "camoufox" // the Firefox driver on Camoufox, where that is installed
	// These three are Chromium under the names of 3tears-scrape.
	Nodriver         = "nodriver"
	NetworkCapture   = "network_capture"   // reads the records from the page's own JSON calls
	NodriverDownload = "nodriver_download" // reads the file that the page leads to
)

// DriverNames lists the built-in drivers.
func DriverNames() []string {
	return []string{Auto, HTTP, Browser, Chromium, Firefox, Camoufox, Nodriver, NetworkCapture, NodriverDownload}
}

// IsBrowser reports whether a built-in driver always renders.
func IsBrowser(driver string) bool {
	switch driver {
	case Browser, Chromium, Firefox, Camoufox, Nodriver, NetworkCapture, NodriverDownload:
		return true
	}
	return false
}

// UnknownDriver is the error for a name that no driver has.
func UnknownDriver(name string) error {
	return fmt.Errorf("unknown driver %q; use one of %s", name, strings.Join(DriverNames(), ", "))
}
