package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"github.com/gocolly/colly/v2"

	"github.com/reweave/reweave/recipe"
)

// likeRecipe returns what a Colly scraper of the recipe's template would do for each record: one look-up for each
// field. The selectors come from the recipe, roughly, since only their cost counts.
func likeRecipe(path string) (rows string, read func(*colly.HTMLElement) any, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	r, err := recipe.Parse(text)
	if err != nil {
		return "", nil, err
	}
	var headers []string
	if rows = "html"; r.Rows != nil {
		rows, headers = cmp.Or(r.Rows.CSS, r.Rows.Table+" tr"), r.Rows.Headers
	}
	var matchers []goquery.Matcher
	for _, field := range r.Fields {
		if len(field.Locators) > 0 {
			selector, err := cascadia.Compile(selectorLike(field.Locators[0], headers))
			if err != nil {
				return "", nil, err
			}
			matchers = append(matchers, goquery.SingleMatcher(selector))
		}
	}
	return rows, func(e *colly.HTMLElement) any {
		values, data := make([]string, len(matchers)), any(nil)
		for i, matcher := range matchers {
			found := e.DOM.FindMatcher(matcher)
			if !found.IsMatcher(scripts) {
				values[i] = strings.TrimSpace(found.Text())
			} else if data == nil {
				_ = json.Unmarshal([]byte(found.Text()), &data) // only the cost counts
			}
		}
		return values
	}, nil
}

var scripts = cascadia.MustCompile("script")

func selectorLike(l recipe.Locator, headers []string) string {
	switch {
	case l.Data != "":
		return `script[type*="json"]`
	case l.Column != "":
		return fmt.Sprintf("td:nth-child(%d)", max(0, slices.Index(headers, l.Column))+1)
	case l.Label != "":
		return fmt.Sprintf(`:containsOwn("%s")`, strings.NewReplacer(`"`, "", `\`, "").Replace(l.Label))
	}
	return cmp.Or(l.CSS, "*")
}
