package cli

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/document"
	"github.com/reweave/reweave/internal/web"
)

// addFetchFlags gives a command the flags for getting and parsing pages. They set a.options.
func (a *app) addFetchFlags(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &a.options.HTTP
	flags.Var(durationFlag(web.DefaultDelay, func(delay time.Duration) {
		if o.Delay = delay; delay == 0 {
			o.Delay = reweave.NoDelay
		}
	}), "delay", "the pause between two pages of a host")
	flags.Var(countFlag(1, &o.PerHost), "per-host", "requests to a host at once")
	flags.Var(countFlag(reweave.DefaultConcurrency, &a.options.Concurrency), "concurrency", "hosts at once")
	flags.Var(durationFlag(web.DefaultTimeout, func(limit time.Duration) { o.Timeout = limit }), "timeout", "the limit for one page")
	flags.Var(&parsedFlag{kind: "N", shown: strconv.Itoa(web.DefaultRetries), set: func(text string) error {
		retries, err := strconv.Atoi(text)
		if o.Retries = &retries; err != nil || retries < 0 {
			return errors.New("give a whole number, 0 or more")
		}
		return nil
	}}, "retries", "further tries after a passing failure")
	flags.Var(durationFlag(web.DefaultBackoff, func(pause time.Duration) { o.Backoff = pause }), "backoff", "the pause before the first retry; it doubles")
	flags.StringVar(&o.UserAgent, "user-agent", "", "send this User-Agent in place of reweave's")
	flags.VarP(&parsedFlag{kind: "'Name: value'", set: func(line string) error {
		header, err := web.ParseHeaders([]string{line})
		if o.Header == nil {
			o.Header = http.Header{}
		}
		for name, values := range header {
			o.Header[name] = append(o.Header[name], values...)
		}
		return err
	}}, "header", "H", "send this header to the source's host (repeatable)")
	flags.StringVar(&o.CookieFile, "cookies", "", "send the cookies of this `file`: cookies.txt, a JSON export or a Cookie line")
	flags.StringVar(&o.Proxy, "proxy", "", "an http, https or socks5 proxy's `URL`")
	flags.StringVar(&o.CAFile, "ca-file", "", "also trust the certificates in this PEM `file`")
	flags.StringSliceVar(&o.AllowHosts, "allow-hosts", nil, "private `hosts` that pages may lead to")
	flags.BoolVar(&o.IgnoreRobots, "ignore-robots", false, "fetch what robots.txt forbids, and say so in the result")
	flags.Var(sizeFlag(web.DefaultMaxBody, &o.MaxBody), "max-body", "the largest page or file")
	flags.Var(countFlag(web.DefaultMaxRedirects, &o.MaxRedirects), "max-redirects", "the most redirects to follow")
	flags.Var(countFlag(document.DefaultMaxPages, &a.options.MaxPDFPages), "max-pdf-pages", "the most pages of a PDF")
	flags.Var(sizeFlag(document.DefaultMaxUnpacked, &a.options.MaxUnpacked), "max-unpacked", "the most that an XLSX or DOCX may unpack to")
}

// parsedFlag is a flag with a parser of its own. Its default is only shown, and belongs to the option that it sets.
type parsedFlag struct {
	kind, shown string
	set         func(string) error
}

func (f *parsedFlag) Type() string          { return f.kind }
func (f *parsedFlag) String() string        { return f.shown }
func (f *parsedFlag) Set(text string) error { return f.set(text) }

// durationFlag takes 500ms or 2m, and a bare number as seconds.
func durationFlag(shown time.Duration, set func(time.Duration)) *parsedFlag {
	return &parsedFlag{kind: "time", shown: shown.String(), set: func(text string) error {
		duration, err := time.ParseDuration(text)
		if err != nil {
			duration, err = time.ParseDuration(text + "s")
		}
		if err != nil || duration < 0 {
			return fmt.Errorf("%q is not a length of time, such as 500ms or 2s", text)
		}
		set(duration)
		return nil
	}}
}

func countFlag(shown int, target *int) *parsedFlag {
	return &parsedFlag{kind: "N", shown: strconv.Itoa(shown), set: func(text string) (err error) {
		if *target, err = strconv.Atoi(text); err != nil || *target < 1 {
			return errors.New("give a whole number, 1 or more")
		}
		return nil
	}}
}

func sizeFlag(shown uint64, target *int64) *parsedFlag {
	return &parsedFlag{kind: "size", shown: humanize.IBytes(shown), set: func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size == 0 || size > 1<<60 {
			return fmt.Errorf("%q is not a size, such as 500kB or 2GiB", text)
		}
		*target = int64(size)
		return nil
	}}
}
