package form

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
	"golang.org/x/text/unicode/bidi"

	"github.com/reweave/reweave/internal/tree"
	"github.com/reweave/reweave/page"
)

// entry is one name and value that a form sends.
type entry struct {
	name, value string
	isFile      bool
}

// Submit returns the request that sends the form, and leaves its Trusted for the caller to set.
//
// It presses the button that [Form.Set] named. Failing that it presses the first one after the last control that
// was filled, since one form may hold several searches, or else the form's first.
func (f *Form) Submit() (page.Request, error) {
	if f.chosen != nil {
		return f.Press(f.chosen)
	}
	sends := func(c *Control) bool {
		_, postsBack := postbackOf(c.Node)
		return !c.Disabled && (c.submits() || c.Type == "button" && postsBack)
	}
	for _, controls := range [][]*Control{f.Controls[slices.Index(f.Controls, f.filled)+1:], f.Controls} {
		if i := slices.IndexFunc(controls, sends); i >= 0 {
			return f.Press(controls[i])
		}
	}
	return f.Press(nil)
}

// Press returns the request that pressing one of the form's buttons sends. With nil it is what a script's call of
// submit() sends.
func (f *Form) Press(button *Control) (page.Request, error) {
	if button == nil {
		return f.request(f.Action, f.Method, f.Enctype, f.entries(nil))
	}
	postback, postsBack := postbackOf(button.Node)
	switch {
	case button.Disabled:
		return page.Request{}, fmt.Errorf("button %q is disabled", button.Label)
	case postsBack && !button.submits():
		return f.Post(postback)
	case !button.submits():
		return page.Request{}, fmt.Errorf("%q does not submit the form; if it runs a script, use a browser", button.Label)
	}
	action, method, enctype := f.Action, f.Method, f.Enctype
	if link, ok := attribute(button.Node, "formaction"); ok {
		action = f.source.resolve(link)
	} else if postback.action != "" {
		action = f.source.resolve(postback.action)
	}
	if name, ok := attribute(button.Node, "formmethod"); ok {
		method = methodNamed(name)
	}
	if name, ok := attribute(button.Node, "formenctype"); ok {
		enctype = enctypeNamed(name)
	}
	return f.request(action, method, enctype, f.entries(button))
}

// entries follows the HTML standard's "constructing the entry list".
func (f *Form) entries(pressed *Control) []entry {
	var entries []entry
	add := func(name, value string) { entries = append(entries, entry{name: name, value: value}) }
	for _, c := range f.Controls {
		switch {
		case c.Disabled || c.IsButton() && c != pressed:
			continue
		case c.Type == "image":
			prefix := c.Name
			if prefix != "" {
				prefix += "."
			}
			add(prefix+"x", "0")
			add(prefix+"y", "0")
		case c.Name == "":
			continue
		case c.IsButton():
			add(c.Name, c.Value)
		case c.Type == "file":
			entries = append(entries, entry{name: c.Name, isFile: true})
		case c.Type == "hidden" && strings.EqualFold(c.Name, "_charset_"):
			add(c.Name, charsetLabel(f.charset))
		default:
			for _, value := range c.Values() {
				add(c.Name, value)
			}
		}
		if name := tree.Attr(c.Node, "dirname"); name != "" && c.hasDirection() {
			add(name, c.direction())
		}
	}
	return append(entries, f.added...)
}

func (c *Control) hasDirection() bool {
	switch c.Type {
	case "text", "textarea", "search", "tel", "url", "email", "password", "hidden", "submit":
		return c.Node.DataAtom != atom.Button
	}
	return false
}

func (c *Control) direction() string {
	for n := c.Node; n != nil; n = n.Parent {
		switch dir := strings.ToLower(tree.Attr(n, "dir")); {
		case dir == "ltr" || dir == "rtl":
			return dir
		case dir == "auto" && n == c.Node:
			return directionOf(c.Value)
		case dir == "auto":
			return directionOf(labelText(n))
		case c.Type == "tel":
			return "ltr"
		}
	}
	return "ltr"
}

// directionOf goes by the first letter that has a direction.
func directionOf(text string) string {
	for _, r := range text {
		if properties, _ := bidi.LookupRune(r); properties.Class() == bidi.L {
			break
		} else if properties.Class() == bidi.R || properties.Class() == bidi.AL {
			return "rtl"
		}
	}
	return "ltr"
}

func (f *Form) request(action, method, enctype string, entries []entry) (page.Request, error) {
	if method == "DIALOG" {
		return page.Request{}, errors.New("the form only closes a dialog, and sends nothing")
	}
	target, err := url.Parse(action)
	if err != nil || !isWeb(target) {
		return page.Request{}, fmt.Errorf("the form goes to %q, which is no http or https address", tree.Attr(f.Node, "action"))
	}
	if entries, err = inCharset(entries, f.charset); err != nil {
		return page.Request{}, err
	}
	target.Fragment, target.RawFragment = "", ""
	request := page.Request{Method: method, Header: f.source.headersFor(target, method)}
	if method == http.MethodGet {
		target.RawQuery, target.ForceQuery = encodeQuery(entries), true
	} else {
		request.Body, enctype = encodeBody(entries, enctype)
		request.Header.Set("Content-Type", enctype)
	}
	request.URL = target.String()
	return request, nil
}

func isWeb(address *url.URL) bool {
	return address != nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// headersFor says where a submission comes from, which servers check. As in a browser, another origin does not
// learn the page's path, and an insecure one learns nothing of a secure page.
func (s *source) headersFor(target *url.URL, method string) http.Header {
	header := http.Header{}
	if !isWeb(s.address) || s.address.Scheme == "https" && target.Scheme == "http" {
		return header
	}
	origin := s.address.Scheme + "://" + s.address.Host
	header.Set("Referer", origin+"/")
	if target.Scheme == s.address.Scheme && strings.EqualFold(target.Host, s.address.Host) {
		header.Set("Referer", origin+s.address.RequestURI())
	}
	if method == http.MethodPost {
		header.Set("Origin", origin)
	}
	return header
}
