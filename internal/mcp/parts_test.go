package mcp

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/reweave/reweave/internal/api"
)

// rejoin puts parts together as a client would, given the whole, which tells it the members that were repeated.
func rejoin(whole any, parts [][]byte, long int) any {
	var values []any
	var pieces strings.Builder
	for _, text := range parts {
		var keys partKeys
		_ = json.Unmarshal(text, &keys)
		value := decoded(string(text)).(map[string]any)
		delete(value, "more")
		delete(value, "fragment")
		if f := keys.Fragment; f != nil {
			if pieces.WriteString(f.JSON); f.Last && f.Of == "" {
				return decoded(pieces.String())
			} else if f.Last {
				holder, path := value, strings.Split(f.Of, ".")
				for _, key := range path[:len(path)-1] {
					holder = holder[key].(map[string]any)
				}
				holder[path[len(path)-1]] = append(holder[path[len(path)-1]].([]any), decoded(pieces.String()))
				pieces.Reset()
			}
		}
		values = append(values, value)
	}
	return merged(whole, values, long)
}

func merged(whole any, values []any, long int) any {
	if text, _ := api.Marshal(whole); len(text) <= long {
		return values[len(values)-1]
	}
	switch whole.(type) {
	case string:
		var all strings.Builder
		for _, value := range values {
			all.WriteString(value.(string))
		}
		return all.String()
	case []any:
		var all []any
		for _, value := range values {
			all = append(all, value.([]any)...)
		}
		return all
	}
	all := map[string]any{}
	for key, member := range whole.(map[string]any) {
		var ofKey []any
		for _, value := range values {
			ofKey = append(ofKey, value.(map[string]any)[key])
		}
		all[key] = merged(member, ofKey, long)
	}
	return all
}

func TestPartsFitAndLoseNothing(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) any {
		unit := rapid.StringOfN(rapid.SampledFrom([]rune("a \n\t\"\\é😀<\x01\u2028")), 0, 5, -1).Draw(t, "unit")
		return strings.Repeat(unit, rapid.SampledFrom([]int{1, 10, 100, 2000}).Draw(t, "times"))
	})
	list := rapid.SliceOfN(rapid.OneOf(text, rapid.Int().AsAny()), 0, 12).AsAny()
	key := rapid.StringMatching("[a-c]{1,3}")
	object := rapid.MapOfN(key, rapid.OneOf(text, list), 0, 25)
	rapid.Check(t, func(t *rapid.T) {
		reply := object.Draw(t, "reply")
		reply["data"] = object.Draw(t, "data")
		whole, _ := api.Marshal(reply)
		parts := split(whole, leastBudget, func(part int) string { return strings.Repeat("c", 26) + "." + strconv.Itoa(part) })
		for i, part := range parts {
			if len(part) > leastBudget || !json.Valid(part) || strings.Contains(string(part), `"more":{`) != (i+1 < len(parts)) {
				t.Fatalf("part %d of %d has %d bytes: %s", i, len(parts), len(part), part)
			}
		}
		if want := decoded(string(whole)); !reflect.DeepEqual(rejoin(want, parts, leastBudget/20), want) {
			t.Fatalf("the parts do not make the whole")
		}
	})
}
