package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/reweave/reweave"
	"github.com/reweave/reweave/internal/api"
	"github.com/reweave/reweave/internal/check"
	"github.com/reweave/reweave/internal/web"
	"github.com/reweave/reweave/page"
)

// The tools keep the names that scrape-le gave them.
const (
	robotsTool = "analyze_robots_txt"
	checkTool  = "scrape_le_check"
	doctorTool = "scrape_le_doctor"
)

const usualResults, mostResults = 500, 5000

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

func (s server) addCheckTools() {
	s.add(api.Define(api.Operation{
		Name:        robotsTool,
		Description: "Tell whether the text of a robots.txt lets any crawler (User-agent: *) fetch a path. Makes no request.",
	}, analyzeRobots), json.RawMessage(`{"type": "object", "required": ["content", "path"], "additionalProperties": false, "properties": {
		"content": {"type": "string", "description": "The text of the robots.txt."},
		"path": {"type": "string", "description": "A path such as /admin?page=2, or a full URL."},
		"maxResults": {"type": "integer", "minimum": 1, "maximum": 5000, "default": 500, "description": "The most disallowed paths to list."}}}`))
	for _, operation := range []*api.Operation{
		api.Define(api.Operation{
			Name: checkTool, Fetches: true,
			Description: "Tell whether a URL can be scraped, from robots.txt and one page load: anti-bot vendors, rate limits, logins, and whether " +
				"JavaScript is needed. The verdict is clear, restricted, blocked or inconclusive. Clear describes one load at one moment, and is not permission.",
		}, s.checkURLs),
		api.Define(api.Operation{Name: doctorTool, Description: "Tell whether this machine has a browser, and so whether every check can run."},
			func(context.Context, struct{}) (*envelope, error) { return doctor(s.service.Engine()), nil }),
	} {
		s.add(operation, operation.InputSchema())
	}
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

func (s server) checkURLs(ctx context.Context, input api.CheckInput) (*envelope, error) {
	reply, err := s.service.Check(ctx, input)
	if err != nil {
		return nil, err
	}
	answer := newEnvelope(checkTool)
	answer.OK, answer.Meta.Count, answer.Data = len(reply.Reports) > 0, len(reply.Reports), &api.CheckReply{Reports: reply.Reports}
	if input.URL != "" || len(input.URLs) == 1 {
		answer.Data = reply.Reports[0]
	}
	for _, warning := range reply.Warnings {
		answer.note("warning", "render", warning)
	}
	for _, entry := range reply.Errors {
		answer.note("error", "url", entry.Message)
	}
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
	path, err := engine.BrowserPath(page.Browser)
	if err != nil {
		detail := err.Error() + ". The antibot and auth checks are partial, so no verdict can be clear."
		answer.Data = &doctorAnswer{Render: "unavailable", Detail: detail}
		answer.note("warning", "render", detail)
		return answer
	}
	answer.Data = doctorAnswer{&path, "available", true, "All four checks can run."}
	return answer
}
