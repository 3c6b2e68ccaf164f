package form

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/reweave/reweave/internal/tree"
)

// sanitize returns what an input holds when it is given value, by the HTML standard's value sanitization.
func (c *Control) sanitize(value string) string {
	switch c.Type {
	case "text", "search", "tel", "password":
		return oneLine(value)
	case "url", "email":
		parts := []string{oneLine(value)}
		if c.Type == "email" && c.Multiple {
			parts = strings.Split(parts[0], ",")
		}
		for i, part := range parts {
			parts[i] = strings.TrimFunc(part, isHTMLSpace)
		}
		return strings.Join(parts, ",")
	case "number":
		if _, ok := htmlNumber(value); !ok {
			return ""
		}
	case "range":
		return c.sliderValue(value)
	case "color":
		return colour(value)
	case "file":
		return ""
	case "date":
		return ifSpelt(value, time.DateOnly)
	case "month":
		return ifSpelt(value, "2006-01")
	case "week":
		year, week, _ := strings.Cut(value, "-W")
		if ifSpelt(year, "2006") == "" || len(week) != 2 || week < "01" || week > "53" {
			return ""
		}
	case "time":
		return ifSpelt(value, "15:04", time.TimeOnly)
	case "datetime-local":
		value = ifSpelt(strings.Replace(value, " ", "T", 1), "2006-01-02T15:04", "2006-01-02T15:04:05")
		if strings.Count(value, ":") == 2 {
			return strings.TrimSuffix(value, ":00")
		}
	}
	return value
}

func oneLine(value string) string {
	return strings.ReplaceAll(strings.ReplaceAll(value, "\n", ""), "\r", "")
}

func ifSpelt(value string, layouts ...string) string {
	for _, layout := range layouts {
		if _, err := time.Parse(layout, value); err == nil && len(value) >= len(layout) {
			return value
		}
	}
	return ""
}

func htmlNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && text[0] != '+' && !strings.HasSuffix(text, ".") && strings.Trim(text, "0123456789.eE+-") == ""
}

// sliderValue keeps a value within the range and on a step. Without one, the slider stands in the middle.
func (c *Control) sliderValue(text string) string {
	number := func(text string, fallback float64) float64 {
		if value, ok := htmlNumber(text); ok {
			return value
		}
		return fallback
	}
	low := number(tree.Attr(c.Node, "min"), 0)
	high := max(low, number(tree.Attr(c.Node, "max"), 100))
	value := min(max(number(text, low+(high-low)/2), low), high)
	if step := number(tree.Attr(c.Node, "step"), 1); step > 0 && !strings.EqualFold(tree.Attr(c.Node, "step"), "any") {
		base := number(tree.Attr(c.Node, "min"), number(tree.Attr(c.Node, "value"), 0))
		if value = base + math.Floor((value-base)/step+0.5)*step; value > high {
			value -= step
		}
	}
	return strconv.FormatFloat(value, 'g', 15, 64) // 15 digits hide the error of adding tenths
}

func colour(value string) string {
	digits, ok := strings.CutPrefix(strings.ToLower(value), "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	if !ok || len(digits) != 6 || strings.Trim(digits, "0123456789abcdef") != "" {
		return "#000000"
	}
	return "#" + digits
}
