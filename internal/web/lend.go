package web

import (
	"context"
	"net/url"
	"strings"
)

// Options returns the client's settings, with the defaults filled in.
func (c *Client) Options() Options { return c.opts }

// UserAgent returns the User-Agent that the user chose, if any.
func (c *Client) UserAgent() string {
	if strings.HasPrefix(c.opts.UserAgent, Agent+"/") {
		return ""
	}
	return c.opts.UserAgent
}

// Allows puts a URL to robots.txt without taking a turn, as suits the parts of a page. It may have to fetch the
// file, so the caller must hold no Turn. A refusal is a *page.Blocked.
func (c *Client) Allows(ctx context.Context, u *url.URL, trusted string) error {
	if c.opts.IgnoreRobots {
		return nil
	}
	file, err := c.Robots(ctx, u, trusted)
	if err != nil {
		return err
	}
	if rule, forbidden := file.Policy.Forbids(u.RequestURI()); forbidden {
		return forbiddenBy(rule, file.Policy.Agent, u)
	}
	return nil
}
