package browser

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/reweave/reweave/page"
)

// Paths says where the browsers are. An empty path is looked for in the usual places.
type Paths struct {
	Chromium, Firefox, Camoufox string
	// Remote is the DevTools address (http or ws) of a Chromium that runs elsewhere. It is used in place of Chromium.
	Remote string
}

// PathsFrom reads the variables CHROME, FIREFOX, CAMOUFOX and REWEAVE_BROWSER_URL.
func PathsFrom(getenv func(string) string) Paths {
	return Paths{
		Chromium: getenv("CHROME"),
		Firefox:  getenv("FIREFOX"),
		Camoufox: getenv("CAMOUFOX"),
		Remote:   getenv("REWEAVE_BROWSER_URL"),
	}
}

// Program is a browser that can be used.
type Program struct {
	// Name is page.Chromium or page.Firefox.
	Name string
	// Path is the executable, or the address of a remote browser.
	Path   string
	Remote bool
}

// Find returns the browser that a driver name stands for. With no name that is Chromium, or else Firefox. When none
// is installed the error wraps page.ErrNoBrowser, and says how to get one. A path that was given and is wrong is
// another error, and nothing is tried in its place.
func (p Paths) Find(driver string) (Program, error) {
	const getChromium, getFirefox = "install Chromium or Chrome (apt install chromium, brew install --cask google-chrome) or set CHROME to its path",
		"install Firefox (apt install firefox-esr, brew install --cask firefox) or set FIREFOX to its path"
	switch driver {
	case page.Camoufox:
		if program, err := locate(page.Firefox, "CAMOUFOX", p.Camoufox, []string{"camoufox"}); program.Path != "" || err != nil {
			return program, err
		}
		fallthrough
	case page.Firefox:
		if program, err := locate(page.Firefox, "FIREFOX", p.Firefox, firefoxPlaces()); program.Path != "" || err != nil {
			return program, err
		}
		return Program{}, fmt.Errorf("%w: %s", page.ErrNoBrowser, getFirefox)
	}
	if p.Remote != "" {
		return Program{Name: page.Chromium, Path: p.Remote, Remote: true}, nil
	}
	if program, err := locate(page.Chromium, "CHROME", p.Chromium, chromiumPlaces()); program.Path != "" || err != nil {
		return program, err
	}
	if driver != page.Chromium {
		if program, err := locate(page.Firefox, "FIREFOX", p.Firefox, firefoxPlaces()); program.Path != "" || err != nil {
			return program, err
		}
	}
	return Program{}, fmt.Errorf("%w: %s", page.ErrNoBrowser, getChromium)
}

func locate(name, variable, given string, places []string) (Program, error) {
	if given != "" {
		path, err := exec.LookPath(given)
		if err != nil {
			return Program{}, fmt.Errorf("%s is set to %q, which is not a program: %w", variable, given, err)
		}
		return Program{Name: name, Path: path}, nil
	}
	for _, place := range places {
		if path, err := exec.LookPath(place); err == nil {
			return Program{Name: name, Path: path}, nil
		}
	}
	return Program{}, nil
}

func chromiumPlaces() []string {
	switch runtime.GOOS {
	case "darwin":
		return macApps("Google Chrome", "Chromium", "Brave Browser", "Microsoft Edge")
	case "windows":
		return windowsPrograms(`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`,
			`BraveSoftware\Brave-Browser\Application\brave.exe`, `Microsoft\Edge\Application\msedge.exe`)
	}
	return []string{
		"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome",
		"brave-browser", "brave", "microsoft-edge", "microsoft-edge-stable",
	}
}

func firefoxPlaces() []string {
	switch runtime.GOOS {
	case "darwin":
		return []string{"/Applications/Firefox.app/Contents/MacOS/firefox"}
	case "windows":
		return windowsPrograms(`Mozilla Firefox\firefox.exe`)
	}
	return []string{"firefox-esr", "firefox"}
}

func macApps(names ...string) (places []string) {
	for _, name := range names {
		app := filepath.Join("Applications", name+".app", "Contents", "MacOS", name)
		places = append(places, "/"+app, filepath.Join(os.Getenv("HOME"), app))
	}
	return places
}

func windowsPrograms(paths ...string) (places []string) {
	for _, path := range paths {
		for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
			if root := os.Getenv(folder); root != "" {
				places = append(places, filepath.Join(root, path))
			}
		}
	}
	return places
}
