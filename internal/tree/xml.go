package tree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

var firstTag = regexp.MustCompile(`(?s)^(?:\x{feff}|\s|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?>|(<\?.*?\?>))*<([A-Za-z_][\w:.-]*)`)

func looksLikeXML(body []byte, contentType string) bool {
	match := firstTag.FindSubmatch(body[:min(len(body), 2048)])
	if match == nil {
		return false
	}
	switch tag := atom.Lookup(bytes.ToLower(match[2])); tag {
	case atom.Html, atom.Head, atom.Body, atom.Meta, atom.Div, atom.Script, atom.Title, atom.Link:
		return false
	default:
		declared := match[1] != nil || strings.Contains(contentType, "/xml") || strings.Contains(contentType, "+xml")
		return declared || tag == 0 && bytes.HasSuffix(bytes.TrimSpace(body), []byte("</"+string(match[2])+">"))
	}
}

func parseXML(body []byte, contentType string) (*html.Node, error) {
	convert := charset.NewReaderLabel
	if declaration, _, _ := bytes.Cut(body[:min(len(body), 200)], []byte("?>")); !bytes.Contains(declaration, []byte("encoding=")) || bytes.HasPrefix(body, byteOrderMark) {
		text, err := Decode(body, contentType)
		if err != nil {
			return nil, err
		}
		body, convert = text, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.Strict, decoder.Entity, decoder.CharsetReader = false, xml.HTMLEntity, convert
	root := &html.Node{Type: html.DocumentNode}
	current, depth := root, 0
	var text strings.Builder
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, fmt.Errorf("parse XML: %w", err)
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if depth++; depth > maxDataDepth {
				return nil, fmt.Errorf("parse XML: nested deeper than %d", maxDataDepth)
			}
			flushText(current, &text)
			child := dataElement(token.Name.Local)
			for _, a := range token.Attr {
				if a.Name.Space != "xmlns" && a.Name.Local != "xmlns" {
					child.Attr = append(child.Attr, html.Attribute{Key: a.Name.Local, Val: a.Value})
				}
			}
			current.AppendChild(child)
			current = child
		case xml.EndElement:
			flushText(current, &text)
			current, depth = current.Parent, depth-1
		}
	}
}

func flushText(n *html.Node, text *strings.Builder) {
	if strings.TrimSpace(text.String()) != "" {
		fillString(n, text.String())
	}
	text.Reset()
}
