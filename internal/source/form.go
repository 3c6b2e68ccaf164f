package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/form"
	"github.com/reweave/reweave/page"
)

// The entries that name an ASP.NET postback in place of a button.
const (
	eventTarget   = "__EVENTTARGET"
	eventArgument = "__EVENTARGUMENT"
)

// errNoForm says that a page has no form for the entries, so the form may be a link further on.
var errNoForm = errors.New("cannot fill in the form")

// submit fills in the page's form and returns the request that sends it. Where a choice posts back to bring up the
// next control or its choices, as in chained selects, it returns that postback and the entries that are left.
func submit(v *visit, key string, entries []string) (next stop, left []string, err error) {
	var names []string
	values := map[string][]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if name = strings.TrimSpace(name); values[name] == nil && name != eventTarget && name != eventArgument {
			names = append(names, name)
		}
		values[name] = append(values[name], value)
	}
	forms, err := form.Parse(v.page)
	if err != nil {
		return stop{}, nil, fmt.Errorf("%w: %w", errNoForm, err)
	}
	f, err := form.Find(forms, names...)
	if err != nil {
		if f, _ = form.Find(forms, names[:min(1, len(names))]...); f == nil { // the first control may bring up the others
			return stop{}, nil, fmt.Errorf("%w: %w", errNoForm, err)
		}
	}
	var changed *form.Postback
	send := f.Submit
	for i, name := range names {
		before := f.Postbacks()
		held := heldBy(f, before)
		if err := f.Set(name, values[name]...); err != nil {
			return stop{}, nil, err
		}
		for j, now := range heldBy(f, before) {
			if now != held[j] {
				changed = &before[j]
			}
		}
		if changed != nil && (i < len(names)-1 || !hasButtonAfter(f, changed.Node)) {
			send = func() (page.Request, error) { return f.Post(*changed) }
			left = slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
				done, _, _ := strings.Cut(entry, "=")
				return slices.Contains(names[:i+1], strings.TrimSpace(done))
			})
			break
		}
	}
	if target := values[eventTarget]; target != nil && len(left) == 0 {
		send = func() (page.Request, error) {
			return f.Post(postbackNamed(f, target[0], strings.Join(values[eventArgument], "")))
		}
	}
	req, err := send()
	if err == nil {
		req, err = v.formRequest(req)
	}
	return stop{req: req, key: key + "\n" + strings.Join(entries, "\n")}, left, err
}

// heldBy returns, for each postback, what its control holds now.
func heldBy(f *form.Form, postbacks []form.Postback) []string {
	held := make([]string, len(postbacks))
	for i, postback := range postbacks {
		if j := slices.IndexFunc(f.Controls, func(c *form.Control) bool { return c.Node == postback.Node }); j >= 0 {
			held[i] = strings.Join(f.Controls[j].Values(), "\n")
		}
	}
	return held
}

// hasButtonAfter reports whether a submit button follows a control. One before it is the site's own search.
func hasButtonAfter(f *form.Form, control *html.Node) bool {
	at := slices.IndexFunc(f.Controls, func(c *form.Control) bool { return c.Node == control })
	return slices.ContainsFunc(f.Controls[at+1:], func(c *form.Control) bool { return c.Type == "submit" || c.Type == "image" })
}

// postbackNamed returns the page's postback with that target or label, or else one to the target as it is given.
func postbackNamed(f *form.Form, target, argument string) form.Postback {
	for _, postback := range f.Postbacks() {
		if postback.Target == target || strings.EqualFold(postback.Label, target) {
			postback.Argument = cmp.Or(argument, postback.Argument)
			return postback
		}
	}
	return form.Postback{Target: target, Argument: argument}
}

// formRequest holds a form's request to the rules for links, since the page chose its address.
func (v *visit) formRequest(sent page.Request) (page.Request, error) {
	req, err := v.linkRequest(sent.URL)
	header := http.Header{}
	maps.Copy(header, req.Header)
	maps.Copy(header, sent.Header)
	req.Method, req.Header, req.Body = sent.Method, header, sent.Body
	if req.Method == http.MethodPost && page.IsBrowser(req.Driver) {
		req.Driver = page.HTTP
	}
	return req, err
}

// nextByForm returns the postback or the button press that turns to the page after current, or nil.
func nextByForm(v *visit, current int) *step {
	forms, _ := form.Parse(v.page) // what cannot be parsed has no forms
	for _, f := range forms {
		if req, err := f.NextPage(current); !errors.Is(err, form.ErrLastPage) {
			if err == nil {
				req, err = v.formRequest(req)
			}
			return &step{req: req, unable: err}
		}
	}
	return nil
}
