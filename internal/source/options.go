package source

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/andybalholm/cascadia"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reweave/reweave/page"
)

// Options say how to get from a source to the pages that hold its records. The zero value reads the source's one
// page. The tags are the keys of a targets file.
type Options struct {
	// Driver is one of page.DriverNames, a registered driver, or api, document, multi_document or listing_detail.
	Driver string `json:"driver_backend,omitempty" yaml:"driver_backend,omitempty"`
	// TimeoutSeconds limits each page.
	TimeoutSeconds float64 `json:"timeout_seconds,omitempty" yaml:"timeout_seconds,omitempty"`
	// Steps, WaitFor, Scroll and LoadMore are as in page.Render, for the source's own page.
	Steps    []page.Step `json:"nav_steps,omitempty" yaml:"nav_steps,omitempty"`
	WaitFor  string      `json:"wait_for,omitempty"  yaml:"wait_for,omitempty"`
	Scroll   bool        `json:"scroll,omitempty"    yaml:"scroll,omitempty"`
	LoadMore string      `json:"load_more,omitempty" yaml:"load_more,omitempty"`

	// Strategy is PerDocument or MultiRowVision to have a model read each page. Empty, css and regex leave it to recipes.
	Strategy string `json:"extraction_strategy_type,omitempty" yaml:"extraction_strategy_type,omitempty"`

	// Method is GET, or POST where there is a Body.
	Method string `json:"method,omitempty" yaml:"method,omitempty"`
	// Body is sent as JSON if it is JSON, and else as a form, unless Headers name a Content-Type.
	Body string `json:"body,omitempty" yaml:"body,omitempty"`
	// Headers go to the source's own origin alone.
	Headers map[string]string `json:"headers,omitempty" yaml:"headers,omitempty"`
	// ResultsPath is dotted keys to the JSON array of records. Without it the learner finds the array.
	ResultsPath string `json:"api_results_path,omitempty" yaml:"api_results_path,omitempty"`
	// FragmentField is the key under which each result holds its HTML; for multi_document, its URL.
	FragmentField string `json:"api_fragment_field,omitempty" yaml:"api_fragment_field,omitempty"`

	// Form fills in the page's form and sends it. Each entry is NAME=VALUE.
	Form []string `json:"form,omitempty" yaml:"form,omitempty"`
	// Follow goes to the link with these words, the newest where several fit. Each entry is one more hop.
	Follow []string `json:"follow,omitempty" yaml:"follow,omitempty"`
	// FollowAll reads every link with these words.
	FollowAll string `json:"follow_all,omitempty" yaml:"follow_all,omitempty"`
	// LinkSelector reads every link that this CSS selector matches.
	LinkSelector string `json:"link_selector,omitempty" yaml:"link_selector,omitempty"`
	// Pages is how many pages of a listing to read.
	Pages Pages `json:"pages,omitempty" yaml:"pages,omitempty"`

	// Detail names the url field that leads from each row to a page with more of its fields.
	Detail string `json:"detail,omitempty" yaml:"detail,omitempty"`
	// DetailFields are read from the detail pages. Without them, those that the listing lacks are.
	DetailFields []string `json:"detail_fields,omitempty" yaml:"detail_fields,omitempty"`
	// DetailLabels are DetailFields with the label that each has on the detail page.
	DetailLabels map[string]string `json:"detail_field_labels,omitempty" yaml:"detail_field_labels,omitempty"`
	// DetailLinkColumn stands for Detail: the table column with the link, counted from 0.
	DetailLinkColumn *int `json:"detail_link_column,omitempty" yaml:"detail_link_column,omitempty"`
	// ListingColumns names the field in each table column, counted from 0.
	ListingColumns map[string]string `json:"listing_field_columns,omitempty" yaml:"listing_field_columns,omitempty"`
	// PaceSeconds is a pause before each detail page, where the host's own delay is not enough.
	PaceSeconds float64 `json:"pace_delay_seconds,omitempty" yaml:"pace_delay_seconds,omitempty"`
	// RowSelector keeps only these elements of the page.
	RowSelector string `json:"row_selector,omitempty" yaml:"row_selector,omitempty"`
	// MaxRows keeps only the first rows of each listing page, and fetches only their details.
	MaxRows int `json:"max_rows,omitempty" yaml:"max_rows,omitempty"`
}

// The drivers that name a way through a source rather than a way to fetch.
const (
	apiDriver      = "api"
	documentDriver = "document"
	multiDocument  = "multi_document"
	listingDetail  = "listing_detail"
)

// DriverNames lists those drivers.
func DriverNames() []string { return []string{apiDriver, documentDriver, multiDocument, listingDetail} }

// The strategies that use no recipe.
const (
	PerDocument    = "per_document"
	MultiRowVision = "multi_row_vision"
)

// Pages is a number of pages, or AllPages. Zero is one page.
type Pages int

// AllPages reads a listing to its end.
const AllPages Pages = -1

// UnmarshalText reads a number above 0, or "all".
func (p *Pages) UnmarshalText(text []byte) error {
	word := strings.Trim(strings.ToLower(string(text)), ` "`)
	count, err := strconv.Atoi(word)
	switch {
	case word == "all":
		count = int(AllPages)
	case err != nil || count < 1:
		return fmt.Errorf("pages is a number from 1 up, or all, not %q", word)
	}
	*p = Pages(count)
	return nil
}

// UnmarshalJSON reads a number, or a string for UnmarshalText.
func (p *Pages) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	return p.UnmarshalText(text)
}

// MarshalText is the reverse of UnmarshalText.
func (p Pages) MarshalText() ([]byte, error) {
	if p == AllPages {
		return []byte("all"), nil
	}
	return strconv.AppendInt(nil, int64(max(p, 1)), 10), nil
}

// Validate names the first option that cannot work.
func (o *Options) Validate() error {
	ways := 0
	for _, set := range []bool{o.FollowAll != "", o.LinkSelector != "", o.Driver == multiDocument && o.FragmentField != ""} {
		if set {
			ways++
		}
	}
	switch method := strings.ToUpper(o.Method); {
	case !slices.Contains([]string{"", "css", "regex", PerDocument, MultiRowVision}, o.Strategy):
		return fmt.Errorf("the strategy is css, regex, %s or %s, not %q", PerDocument, MultiRowVision, o.Strategy)
	case ways > 1:
		return errors.New("follow_all, link_selector and api_fragment_field each pick the documents: give one of them")
	case ways == 0 && o.Driver == multiDocument:
		return errors.New("multi_document needs link_selector, follow_all or api_fragment_field")
	case method != "" && method != http.MethodGet && method != http.MethodPost:
		return fmt.Errorf("the method is GET or POST, not %q", o.Method)
	case method == http.MethodGet && o.Body != "":
		return errors.New("a body needs the method POST")
	case !o.HasDetails() && (len(o.DetailFields) > 0 || len(o.DetailLabels) > 0):
		return errors.New("detail fields need detail, the url field that leads to the detail pages")
	case o.Pages < AllPages || o.MaxRows < 0 || o.TimeoutSeconds < 0 || o.DetailLinkColumn != nil && *o.DetailLinkColumn < 0:
		return errors.New("pages, max_rows, timeout_seconds and detail_link_column cannot be negative")
	case slices.ContainsFunc(o.Follow, func(text string) bool { return strings.TrimSpace(text) == "" }):
		return errors.New("follow needs the words of a link")
	}
	for _, entry := range o.Form {
		if name, _, found := strings.Cut(entry, "="); !found || strings.TrimSpace(name) == "" {
			return fmt.Errorf("form entry %q: want NAME=VALUE", entry)
		}
	}
	for column := range o.ListingColumns {
		if number, err := strconv.Atoi(column); err != nil || number < 0 {
			return fmt.Errorf("listing_field_columns maps a column's number, from 0, to a field; %q is no such number", column)
		}
	}
	for _, selector := range []string{o.LinkSelector, o.RowSelector} {
		if _, err := cascadia.Compile(selector); selector != "" && err != nil {
			return fmt.Errorf("selector %q: %w", selector, err)
		}
	}
	return o.render().Validate()
}

// HasDetails reports whether the rows lead to detail pages.
func (o *Options) HasDetails() bool {
	return o.Detail != "" || o.DetailLinkColumn != nil || o.Driver == listingDetail
}

func (o *Options) listsDocuments() bool {
	return o.FollowAll != "" || o.LinkSelector != "" || o.Driver == multiDocument
}

func (o *Options) render() page.Render {
	return page.Render{Steps: o.Steps, WaitFor: o.WaitFor, Scroll: o.Scroll, LoadMore: o.LoadMore}
}

// Apply returns req with the driver, render, timeout, method, body and headers that the options name.
func (o *Options) Apply(req page.Request) page.Request {
	switch o.Driver {
	case apiDriver, documentDriver:
		req.Driver = page.HTTP
	case "", multiDocument, listingDetail:
	default:
		req.Driver = o.Driver
	}
	if render := o.render(); render.NeedsBrowser() {
		req.Render = render
	}
	req.Timeout = cmp.Or(seconds(o.TimeoutSeconds), req.Timeout)
	req.Method = cmp.Or(strings.ToUpper(o.Method), req.Method)
	if o.Body == "" && len(o.Headers) == 0 {
		return req
	}
	header := http.Header{}
	maps.Copy(header, req.Header)
	if req.Header = header; o.Body != "" {
		req.Method, req.Body = http.MethodPost, []byte(o.Body)
		header.Set("Content-Type", contentTypeOf(req.Body))
	}
	for name, value := range o.Headers {
		header.Set(name, value)
	}
	return req
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

const formEncoded = "application/x-www-form-urlencoded"

func contentTypeOf(body []byte) string {
	switch text := strings.TrimSpace(string(body)); {
	case jsontext.Value(body).IsValid() || strings.HasPrefix(text, "{"):
		return "application/json"
	case strings.HasPrefix(text, "<"):
		return "application/xml"
	}
	return formEncoded
}
