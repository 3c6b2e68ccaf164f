package read

import (
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
)

// Reader reads the pages of one host. It must leave root unchanged. It returns nil to have a page read in the
// general way, and an error for a layout that it does not know.
type Reader func(address *url.URL, root *html.Node) (*Content, error)

// Content is what a Reader found. The page's own metadata fills the gaps.
type Content struct {
	// Metadata's Date may be spelt in any way that is not ambiguous.
	Metadata
	// Body is the content: nodes of the page, or new ones. Every format is made from it.
	Body []*html.Node
}

// Readers has a Reader for each host, in lower case and with its port if it has one.
type Readers map[string]Reader

// For returns the reader of an address's host: one of these, or a built-in one, or nil.
func (r Readers) For(address string) Reader {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	host := strings.ToLower(parsed.Host)
	if reader, found := r[host]; found || host != weChatHost {
		return reader
	}
	return readWeChat
}

func readByHost(doc *tree.Doc, address string, reader Reader) (*Content, error) {
	if reader == nil || doc.Kind != tree.HTML {
		return nil, nil
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return nil, fmt.Errorf("read page: %w", err)
	}
	content, err := reader(parsed, doc.Root)
	if err != nil {
		return nil, fmt.Errorf("the reader for %s: %w", parsed.Host, err)
	}
	return content, nil
}
