package crawl

import (
	"fmt"
	"net"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/reweave/reweave/internal/web"
)

// longestURL is the sitemap protocol's own limit.
const longestURL = 2048

// address is a normalised URL.
type address struct {
	url string
	// key is also equal for URLs that differ only in scheme, or in the order of their parameters.
	key        string
	host, site string
}

// normalise drops from a URL whatever does not change the page that it leads to.
func normalise(raw string) (address, error) {
	u, err := web.ParseURL(raw)
	if err != nil {
		return address{}, err
	}
	host, port := web.HostName(u), u.Port()
	if u.Scheme == "http" && port == "80" || u.Scheme == "https" && port == "443" {
		port = ""
	}
	if u.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":"); host == "" {
		return address{}, fmt.Errorf("%.100q names no host", web.Redact(raw))
	}
	own, _, _ := strings.Cut(canonicalEscapes(u.EscapedPath()), ";jsessionid=")
	if strings.Contains(own, "/.") {
		if dotted, err := url.Parse("//host" + own); err == nil {
			own = dotted.ResolveReference(&url.URL{}).EscapedPath()
		}
	}
	if own == "" {
		own = "/"
	}
	own = strings.TrimPrefix((&url.URL{Host: u.Host}).String(), "//") + own
	a := address{url: u.Scheme + "://" + own, key: own, host: host, site: siteOf(u)}
	query := strings.NewReplacer("{", "%7B", "}", "%7D").Replace(canonicalEscapes(u.RawQuery))
	if parameters := slices.DeleteFunc(strings.Split(query, "&"), IsTracking); len(parameters) > 0 {
		a.url += "?" + strings.Join(parameters, "&")
		slices.SortStableFunc(parameters, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
		a.key += "?" + strings.Join(parameters, "&")
	}
	if len(a.url) > longestURL {
		return address{}, fmt.Errorf("%.100s… is over %d bytes long", a.url, longestURL)
	}
	return a, nil
}

// canonicalEscapes spells out the escapes of letters, digits and -._~, and puts the rest in upper case.
func canonicalEscapes(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] != '%' || i+3 > len(text) {
			out.WriteByte(text[i])
			continue
		}
		switch plain, err := url.PathUnescape(text[i : i+3]); {
		case err != nil:
			return text
		case url.QueryEscape(plain) == plain:
			out.WriteString(plain)
		default:
			out.WriteString(strings.ToUpper(text[i : i+3]))
		}
		i += 2
	}
	return out.String()
}

func nameOf(parameter string) string {
	name, _, _ := strings.Cut(parameter, "=")
	return name
}

// IsTracking reports a link's parameter that carries a session or a campaign.
func IsTracking(parameter string) bool {
	switch name := strings.ToLower(nameOf(parameter)); name {
	case "gclid", "gbraid", "wbraid", "dclid", "fbclid", "msclkid", "yclid", "srsltid", "igshid", "mc_cid", "mc_eid", "_ga", "_gl",
		"phpsessid", "jsessionid":
		return true
	default:
		return parameter == "" || strings.HasPrefix(name, "utm_")
	}
}

// isAsset reports a link to something that holds no text.
func (a address) isAsset() bool {
	const assets = " .jpg .jpeg .png .gif .svg .webp .avif .ico .bmp .tif .tiff .css .js .mjs .woff .woff2 .ttf .otf .mp3 .wav .ogg " +
		".mp4 .m3u8 .avi .mov .webm .zip .gz .tgz .bz2 .7z .rar .tar .exe .msi .dmg .apk .iso "
	own, _, _ := strings.Cut(a.path(), "?")
	return strings.Contains(assets, " "+strings.ToLower(path.Ext(own))+" ")
}

// path is the key without its host.
func (a address) path() string { return a.key[strings.IndexByte(a.key, '/'):] }

// group is equal for URLs that look as if one template served them.
func (a address) group() string {
	own, query, _ := strings.Cut(a.path(), "?")
	segments := strings.Split(strings.Trim(own, "/"), "/")
	for i, segment := range segments {
		if segment != "" && (i > 0 && i == len(segments)-1 || i > 1 || len(segments) == 1 || strings.ContainsAny(segment, "0123456789")) {
			segments[i] = "*" + path.Ext(segment)
		}
	}
	return a.site + "/" + strings.Join(segments, "/") + "?" + nameOf(query)
}
