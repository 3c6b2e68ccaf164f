package source

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/reweave/reweave/internal/tree"
)

// largestList returns the items of the JSON array of objects, arrays or markup that holds the most values.
func largestList(doc *tree.Doc) []*html.Node {
	if doc.Kind != tree.JSON {
		return nil
	}
	var best []*html.Node
	most := 0
	tree.Walk(doc.Root, func(parent *html.Node) bool {
		if tree.InList(parent) {
			return false
		}
		for n := parent.FirstChild; n != nil; {
			var items []*html.Node
			values, key := 0, n.Data
			for ; n != nil && n.Data == key; n = n.NextSibling {
				if tree.InList(n) && n.FirstChild != nil && scalarOf(n) == "" {
					items = append(items, n)
					for range n.Descendants() {
						values++
					}
				}
			}
			if values > most && !isOneOf(key, "links fields columns facets filters errors aggregations included fieldaliases") {
				best, most = items, values
			}
		}
		return !isOneOf(parent.Data, "facets aggregations meta")
	})
	return best
}

// hasEmptyList reports whether a reply has an empty array outside its items.
func hasEmptyList(root *html.Node) bool {
	found := false
	tree.Walk(root, func(n *html.Node) bool {
		found = found || slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Val != "errors" && tree.HasEmptyList(n, a.Val) })
		return !tree.InList(n)
	})
	return found
}

// itemsOf returns the items of an API's reply.
func (p *pager) itemsOf(v *visit) []*html.Node {
	if path := p.run.Options.ResultsPath; path != "" {
		if results, err := resultsAt(v, path); errors.Is(err, errNoResults) {
			return nil
		} else if root, err := tree.ParseJSON(results); err == nil {
			return largestList(&tree.Doc{Root: root, Kind: tree.JSON})
		}
	}
	return largestList(v.doc)
}

// isOneOf reports whether a name, however it is spelt, is among the words of a list.
func isOneOf(name, list string) bool {
	name = tree.Fold(name)
	if name == "" || !strings.Contains(list, name) {
		return false
	}
	return slices.Contains(strings.Fields(list), name)
}

// envelope is the values of a reply that stand outside its arrays.
type envelope []*html.Node

func envelopeOf(doc *tree.Doc) envelope {
	var members envelope
	if doc.Kind != tree.JSON && doc.Kind != tree.XML {
		return nil
	}
	tree.Walk(doc.Root, func(n *html.Node) bool {
		if tree.InList(n) && !isOneOf(n.Data, "links link") || doc.Kind == tree.XML && isXMLRecord(n) {
			return false
		}
		if tree.IsData(n) {
			members = append(members, n)
		}
		return true
	})
	return members
}

// isXMLRecord reports what JSON would have in an array.
func isXMLRecord(n *html.Node) bool {
	isTwin := func(other *html.Node) bool { return other != nil && other.Data == n.Data }
	return isOneOf(n.Data, "item entry") ||
		tree.IsObject(n) && (isTwin(n.PrevSibling) || isTwin(n.NextSibling)) && !isOneOf(n.Data, "links link")
}

// get returns the member with the earliest of the names, or nil.
func (e envelope) get(names string) *html.Node {
	for name := range strings.FieldsSeq(names) {
		if i := slices.IndexFunc(e, func(n *html.Node) bool { return tree.FoldsTo(n.Data, name) }); i >= 0 {
			return e[i]
		}
	}
	return nil
}

func (e envelope) number(names string) (*html.Node, int) {
	for name := range strings.FieldsSeq(names) {
		if n := e.get(name); n != nil {
			if number, err := strconv.Atoi(strings.TrimSpace(tree.Text(n))); err == nil {
				return n, number
			}
		}
	}
	return nil, 0
}

// The names that APIs use, folded.
const (
	nextNames = "next nexturl nextpageurl nextlink odatanextlink nextpagelink nexthref nextrecordsurl nextpageuri nextpage"
	// A bare "cursor" or "after" may be an echo of the request, so these come last.
	cursorNames = "nextcursor nextpagetoken nexttoken nextcursormark endcursor continuationtoken continuation nextpage nextoffset next " +
		"scrollid cursor after"
	cursorParameters = "cursor pagetoken nextpagetoken nexttoken nextcursor startcursor cursormark after continuationtoken continuation " +
		"scrollid next token marker"
	moreNames  = "hasmore hasnextpage hasnext moreresults more exceededtransferlimit"
	totalNames = "totalcount totalresults totalitems totalrecords totalelements totalentries totalhits recordsfiltered recordstotal " +
		"numfound nbhits odatacount total count"
	pageNames   = "page pagenumber pageno pagenum pageindex currentpage paged pg pagina seite"
	offsetNames = "offset resultoffset skip startindex startrow startat start from"
	sizeNames   = "limit perpage pagesize size rows top take length count max maxresults resultrecordcount"
)

// offered returns the step to the address that a reply gives for the next page, in its Link header or its body.
func (p *pager) offered(v *visit) *step {
	address := nextInHeader(v.page.Header)
	for _, n := range envelopeOf(v.doc) {
		rel := tree.Attr(n, "rel")
		if member := tree.Child(n, "rel"); member != nil {
			rel = scalarOf(member)
		}
		if address == "" && (rel == "next" || isOneOf(n.Data, nextNames)) {
			value := cmp.Or(tree.Attr(n, "href"), scalarOf(cmp.Or(tree.Child(n, "href"), tree.Child(n, "url"), n)))
			if looksLikeAddress(value) && (!strings.HasPrefix(value, "/") || !strings.HasSuffix(value, "=")) || strings.Contains(value, "?") {
				address = value
			}
		}
	}
	address, ok := v.doc.Resolve(address)
	if !ok {
		return nil
	}
	next := stepTo(v, address, false)
	if v.req.Method == http.MethodPost && next.req.Header != nil { // the same query, at the next address
		next.req.Method, next.req.Body, next.req.Header = v.req.Method, v.req.Body, v.req.Header
	}
	return next
}

// nextInHeader reads a Link header (RFC 8288).
func nextInHeader(header http.Header) string {
	for rest := strings.Join(header.Values("Link"), ","); strings.Contains(rest, "<"); {
		_, rest, _ = strings.Cut(rest, "<")
		var address string
		address, rest, _ = strings.Cut(rest, ">")
		attributes, _, _ := strings.Cut(rest, "<")
		for attribute := range strings.SplitSeq(strings.ToLower(attributes), ";") {
			name, value, _ := strings.Cut(attribute, "=")
			if strings.TrimSpace(name) == "rel" && slices.Contains(strings.Fields(strings.Trim(value, ` ",`)), "next") {
				return address
			}
		}
	}
	return ""
}

// findInData pages an API: by the address or the cursor that it gives, or else by counting on.
func (p *pager) findInData(v *visit, count int) *step {
	reply, sent := envelopeOf(v.doc), parametersOf(v.req)
	more, known := p.hasMore(v, reply, sent, count)
	next := p.offered(v)
	switch {
	case next != nil:
	case known && !more:
		return nil
	default:
		next = nextCursor(v, reply, sent)
	}
	if next == nil && count > 0 && (more || !p.linked && !endsExplicitly(reply)) {
		next = p.advance(count, sent)
		if next == nil {
			next = p.startCounting(v, reply, sent, count, more)
		}
	}
	if next == nil && more {
		return &step{unable: errors.New("the reply does not say how to ask for it; put its page, offset or cursor parameter in the URL")}
	}
	if next != nil {
		next.promised = next.promised || more
	}
	return next
}

// endsExplicitly reports a reply that has a place for the next page, and nothing in it.
func endsExplicitly(reply envelope) bool {
	n := reply.get(nextNames + " nextcursor nextpagetoken nexttoken")
	return n != nil && (n.FirstChild == nil || scalarOf(n) == "false")
}

// hasMore reports whether the reply says that more pages follow, and whether it says anything.
func (p *pager) hasMore(v *visit, reply envelope, sent parameters, count int) (more, known bool) {
	member, total := reply.number(totalNames)
	if inHeader, err := strconv.Atoi(cmp.Or(v.page.Header.Get("X-Total-Count"), v.page.Header.Get("X-WP-Total"))); err == nil {
		member, total = nil, inHeader
	}
	// "count" and "total" may be this page's alone, or a sum of something else.
	isVague := member != nil && isOneOf(member.Data, "count total")
	_, offset := sent.number(offsetNames)
	_, number := sent.number(pageNames)
	fromStart := p.pages > 1 && p.total > 0 || p.pages == 1 && offset <= 1 && number <= 1
	if counted := p.listed && fromStart && total > 0 && (!isVague || total > count); counted {
		p.total = total
	}
	if flag := reply.get(moreNames); flag != nil && isOneOf(scalarOf(flag), "true false") {
		return scalarOf(flag) == "true", true
	}
	if p.total > 0 {
		return p.items < p.total, true
	}
	if _, last := reply.number("totalpages pagecount lastpage numpages nbpages pages"); last > 0 {
		return p.pages < last && number < last, true
	}
	return false, false
}

// nextCursor returns the step that hands the reply's cursor back.
func nextCursor(v *visit, reply envelope, sent parameters) *step {
	for name := range strings.FieldsSeq(cursorNames) {
		member := reply.get(name)
		if member == nil {
			continue
		}
		cursor := scalarOf(member)
		switch {
		case member.FirstChild == nil:
			return nil
		case cursor == "" || cursor == "true" || cursor == "false":
			continue
		}
		parameter := sent.name(cursorParameters)
		switch isNumber := tree.IsNumber(member); {
		case name == "nextoffset":
			parameter = cmp.Or(sent.name(offsetNames), "offset")
		case isNumber && parameter == "" && (name == "nextpage" || name == "next"):
			parameter = cmp.Or(sent.name(pageNames), sent.name(offsetNames), "page")
		case parameter != "":
		case name == "endcursor":
			parameter = "after"
		case name == "next" || name == "nextpage":
			parameter = "cursor"
		case name == "nexttoken" || !strings.HasPrefix(name, "next"):
			parameter = member.Data
		default: // nextPageToken is sent as pageToken
			rest := strings.TrimLeft(member.Data[len("next"):], "_-")
			parameter = strings.ToLower(rest[:1]) + rest[1:]
		}
		next := &step{req: sent.with(parameter, cursor, tree.IsNumber(member))}
		// A cursor that comes back as it was sent marks the end.
		if keyOf(next.req) == keyOf(v.req) {
			return nil
		}
		// An API that ignores a parameter of our own naming repeats its page, and that must not pass for the end.
		next.promised = sent.name(tree.Fold(parameter)) == ""
		return next
	}
	return nil
}

// advance counts on a page number or an offset that the request has. It returns nil if there is none.
func (p *pager) advance(count int, sent parameters) *step {
	if name, number := sent.number(pageNames); name != "" {
		return &step{req: sent.with(name, strconv.Itoa(number+1), true), guessed: true}
	}
	name, offset := sent.number(offsetNames)
	// "start" and "from" may be a year or a time, unless they have been counted up from the start.
	if name == "" || isOneOf(name, "start from") && offset > 1 && p.pages == 1 && (offset >= 1900 || sent.name(sizeNames) == "") {
		return nil
	}
	return &step{req: sent.with(name, strconv.Itoa(offset+count), true), guessed: true}
}

// startCounting adds a page number or an offset to a request that has none, by the names that the reply or the
// request's page size suggest.
func (p *pager) startCounting(v *visit, reply envelope, sent parameters, count int, more bool) *step {
	var name string
	var value int
	size := sent.name(sizeNames)
	if member, number := reply.number(pageNames); member != nil {
		if name, value = member.Data, number+1; isOneOf(name, "currentpage") {
			name = "page"
		}
	} else if member, offset := reply.number("offset skip startindex startat start"); member != nil {
		name, value = member.Data, offset+count
	} else {
		switch {
		case reply.get("exceededtransferlimit") != nil:
			name, value = "resultOffset", count
		case size == "$top":
			name, value = "$skip", count
		case isOneOf(size, "limit"):
			name, value = strings.Replace(strings.ToLower(size), "limit", "offset", 1), count
		case isOneOf(size, "rows"):
			name, value = "start", count
		case more || size != "" || v.doc.Kind == tree.JSON && p.listed && count%10 == 0:
			name, value = "page", 2
		default:
			return nil
		}
	}
	return &step{req: sent.with(name, strconv.Itoa(value), true), guessed: true}
}
