package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/check"
	"github.com/reweave/reweave/internal/web"
)

// The tools keep the names that scrape-le gave them.
const (
	robotsTool = "analyze_robots_txt"
	checkTool  = "scrape_le_check"
	doctorTool = "scrape_le_doctor"
)

const (
	usualResults, mostResults = 500, 5000
	// mostURLs bounds the reports that one answer holds.
	mostURLs = 1000
)

// envelope is the answer of the check tools. OK says that the check ran, whatever its verdict.
type envelope struct {
	OK          bool         `json:"ok"`
	Data        any          `json:"data"`
	Diagnostics []diagnostic `json:"diagnostics"`
	Meta        struct {
		Tool      string `json:"tool"`
		Count     int    `json:"count"`
		Truncated bool   `json:"truncated"`
	} `json:"meta"`
}

type diagnostic struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
}

func newEnvelope(tool string) *envelope {
	e := &envelope{OK: true, Diagnostics: []diagnostic{}}
	e.Meta.Tool = tool
	return e
}

func (e *envelope) note(severity, code, message string) {
	if d := (diagnostic{severity, code, message}); !slices.Contains(e.Diagnostics, d) {
		e.Diagnostics = append(e.Diagnostics, d)
	}
}

func addCheckTools(server *sdk.Server, engine *reweave.Engine) {
	offline := &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	addTool(server, &sdk.Tool{
		Name: robotsTool, Annotations: offline,
		Description: "Tell whether the text of a robots.txt lets any crawler (User-agent: *) fetch a path. Makes no request.",
		InputSchema: json.RawMessage(`{"type": "object", "required": ["content", "path"], "additionalProperties": false, "properties": {
			"content": {"type": "string", "description": "The text of the robots.txt."},
			"path": {"type": "string", "description": "A path such as /admin?page=2, or a full URL."},
			"maxResults": {"type": "integer", "minimum": 1, "maximum": 5000, "default": 500, "description": "The most disallowed paths to list."}}}`),
	}, analyzeRobots)
	addTool(server, &sdk.Tool{
		Name: checkTool, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
		Description: "Tell whether a URL can be scraped, from robots.txt and one page load: anti-bot vendors, rate limits, logins, and whether " +
			"JavaScript is needed. The verdict is clear, restricted, blocked or inconclusive. Clear describes one load at one moment, and is not permission.",
		InputSchema: json.RawMessage(`{"type": "object", "additionalProperties": false, "properties": {
			"url": {"type": "string", "description": "The URL to check. It wins over urls."},
			"urls": {"type": "array", "items": {"type": "string"}, "maxItems": 1000, "description": "Several URLs to check."},
			"render": {"type": "boolean", "default": true, "description": "Load the page in a browser. Without that the verdict cannot be clear."},
			"agent": {"type": "string", "description": "Answer by this crawler's robots.txt group."}}}`),
	}, func(ctx context.Context, input checkInput) (*envelope, error) { return checkURLs(ctx, engine, input) })
	addTool(server, &sdk.Tool{
		Name: doctorTool, Annotations: offline,
		Description: "Tell whether this machine has a browser, and so whether every check can run.",
		InputSchema: json.RawMessage(`{"type": "object", "additionalProperties": false, "properties": {}}`),
	}, func(context.Context, struct{}) (*envelope, error) { return doctor(engine), nil })
}

// robotsInput is loosely typed, because a missing argument and one of the wrong type have the same fixed message.
type robotsInput struct{ Content, Path, MaxResults any }

type robotsAnswer struct {
	Path            string         `json:"path"`
	AllowsCrawling  bool           `json:"allowsCrawling"`
	CrawlDelay      *check.Seconds `json:"crawlDelay,omitempty"`
	DisallowedPaths []string       `json:"disallowedPaths"`
	Sitemaps        []string       `json:"sitemaps"`
}

func analyzeRobots(_ context.Context, input robotsInput) (*envelope, error) {
	content, ok := input.Content.(string)
	if !ok {
		return nil, errors.New("content is required and must be a string")
	}
	path, ok := input.Path.(string)
	if !ok {
		return nil, errors.New("path is required and must be a string")
	}
	limit := usualResults
	if input.MaxResults != nil {
		asked, _ := input.MaxResults.(float64)
		if asked < 1 || asked != math.Trunc(asked) {
			return nil, errors.New("maxResults must be a positive integer")
		}
		limit = int(min(asked, mostResults))
	}

	answer := newEnvelope(robotsTool)
	if u, err := web.ParseURL(path); err == nil {
		path = u.RequestURI()
	} else if !strings.HasPrefix(path, "/") {
		if strings.Contains(path, "://") {
			return nil, fmt.Errorf("path: %w", err)
		}
		answer.note("warning", "robots", fmt.Sprintf("`%s` has no leading slash and no scheme; it was read as the path /%[1]s.", path))
		path = "/" + path
	}
	rules := check.JudgeRobots(content, path)
	answer.Meta.Count, answer.Meta.Truncated = min(len(rules.DisallowedPaths), limit), len(rules.DisallowedPaths) > limit
	answer.Data = robotsAnswer{path, rules.AllowsCrawling, rules.CrawlDelay, rules.DisallowedPaths[:answer.Meta.Count], rules.Sitemaps}
	return answer, nil
}

type checkInput struct {
	URL    string   `json:"url"`
	URLs   []string `json:"urls"`
	Render *bool    `json:"render"`
	Agent  string   `json:"agent"`
}

func checkURLs(ctx context.Context, engine *reweave.Engine, input checkInput) (*envelope, error) {
	answer := newEnvelope(checkTool)
	options := reweave.CheckOptions{Agent: input.Agent, NoRender: input.Render != nil && !*input.Render, Untrusted: true}
	if options.NoRender {
		answer.note("warning", "render", "The page was not rendered, so the antibot and auth checks are partial and the verdict cannot be clear.")
	}
	if input.URL != "" {
		input.URLs = []string{input.URL}
	}

	var reports []*reweave.CheckReport
	switch {
	case len(input.URLs) == 0:
		return nil, errors.New("url or urls is required")
	case len(input.URLs) > mostURLs:
		return nil, fmt.Errorf("urls may have at most %d items; call again for the rest", mostURLs)
	case len(input.URLs) == 1:
		report, err := engine.Check(ctx, input.URLs[0], options)
		if err != nil {
			return nil, err
		}
		reports, answer.Data = append(reports, report), report
	default:
		reports = []*reweave.CheckReport{}
		for report, err := range engine.CheckAll(ctx, input.URLs, options) {
			if _, badEntry := errors.AsType[*check.EntryError](err); badEntry {
				answer.note("error", "url", err.Error())
			} else if err != nil {
				return nil, err
			} else {
				reports = append(reports, report)
			}
		}
		slices.SortFunc(reports, func(a, b *reweave.CheckReport) int { return *a.Index - *b.Index })
		answer.Data = struct {
			Reports []*reweave.CheckReport `json:"reports"`
		}{reports}
	}
	for _, report := range reports {
		for _, warning := range report.Warnings {
			answer.note("warning", "render", warning)
		}
	}
	answer.OK, answer.Meta.Count = len(reports) > 0, len(reports)
	return answer, nil
}

type doctorAnswer struct {
	Browser        *string `json:"browser"`
	Render         string  `json:"render"`
	ChecksComplete bool    `json:"checks_complete"`
	Detail         string  `json:"detail"`
}

func doctor(engine *reweave.Engine) *envelope {
	answer := newEnvelope(doctorTool)
	answer.Meta.Count = 1
	path, err := engine.BrowserPath()
	if err != nil {
		detail := err.Error() + ". The antibot and auth checks are partial, so no verdict can be clear."
		answer.Data = doctorAnswer{Render: "unavailable", Detail: detail}
		answer.note("warning", "render", detail)
		return answer
	}
	answer.Data = doctorAnswer{&path, "available", true, "All four checks can run."}
	return answer
}
