package find

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/web"
)

const (
	searchTimeout  = 20 * time.Second
	maxSearchReply = 4 << 20
)

// hit is one result of a search.
type hit struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Content string `json:"content"`
}

// SearXNG is a search service. Its address is the user's own setting, so it may be private.
type SearXNG struct{ address *url.URL }

// NewSearXNG takes an instance's address, with or without /search.
func NewSearXNG(address string) (*SearXNG, error) {
	if address = strings.TrimSpace(address); address == "" {
		return nil, errors.New("find needs the address of a SearXNG instance; give --searxng-url")
	}
	parsed, err := web.ParseURL(address)
	if err != nil {
		return nil, fmt.Errorf("--searxng-url: %w", err)
	}
	parsed.Path = strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/search") + "/search"
	return &SearXNG{parsed}, nil
}

func (s *SearXNG) search(ctx context.Context, query string) ([]hit, error) {
	ctx, stop := context.WithTimeout(ctx, searchTimeout)
	defer stop()
	address, parameters := *s.address, s.address.Query()
	parameters.Set("q", query)
	parameters.Set("format", "json")
	address.RawQuery = parameters.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("SearXNG was not reached: %w", errors.Unwrap(err)) // the outer error has the address
	}
	defer response.Body.Close()
	var reply struct {
		Results []hit      `json:"results"`
		Silent  [][]string `json:"unresponsive_engines"`
	}
	switch err := json.NewDecoder(io.LimitReader(response.Body, maxSearchReply)).Decode(&reply); {
	case response.StatusCode == http.StatusForbidden:
		return nil, errors.New("SearXNG answers 403; add json to search.formats in its settings.yml")
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("SearXNG answers HTTP %d", response.StatusCode)
	case err != nil:
		return nil, errors.New("the reply is not SearXNG's JSON; check --searxng-url")
	case len(reply.Results) == 0 && len(reply.Silent) > 0:
		return nil, fmt.Errorf("SearXNG's engines did not answer: %.200s", fmt.Sprint(reply.Silent))
	}
	return reply.Results, nil
}
