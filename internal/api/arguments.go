package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"strings"

	"github.com/reweave/reweave/internal/yamlfile"
)

// argument is a field of an input, by its name in JSON.
type argument struct {
	name     string
	index    []int
	optional bool
}

func argumentsOf(input reflect.Type) (all []argument) {
	for _, field := range reflect.VisibleFields(input) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			all = append(all, argument{name, field.Index, options != ""})
		}
	}
	return all
}

func requiredArguments(input reflect.Type) (required []argument) {
	for _, a := range argumentsOf(input) {
		if !a.optional {
			required = append(required, a)
		}
	}
	return required
}

// lenient marks an input that may have keys besides its own.
type lenient interface{ takesAnyKey() }

func decodeArguments(arguments []json.RawMessage, input any, required []argument) error {
	value := reflect.ValueOf(input).Elem()
	for _, object := range arguments {
		if len(bytes.TrimSpace(object)) == 0 {
			continue
		}
		decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(object, []byte("\uFEFF"))))
		if _, anyKey := input.(lenient); !anyKey {
			decoder.DisallowUnknownFields()
		}
		if err := decoder.Decode(input); err != nil {
			return explainDecoding(err, value.Type())
		}
		if decoder.More() {
			return invalid("the arguments must be one JSON object, with nothing after it")
		}
	}
	for _, a := range required {
		field := value.FieldByIndex(a.index)
		if field.IsZero() {
			return invalid("%s is required", a.name)
		}
		if field.Kind() == reflect.String && strings.ContainsRune(field.String(), 0) {
			return invalid("%s has a NUL character", a.name)
		}
	}
	return nil
}

// explainDecoding words an error in the terms of JSON.
func explainDecoding(err error, input reflect.Type) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return invalid("the arguments must be an object")
		}
		kind := "a number"
		switch mismatch.Type.Kind() {
		case reflect.String:
			kind = "a string"
		case reflect.Bool:
			kind = "a boolean"
		case reflect.Slice:
			kind = "an array"
		case reflect.Struct, reflect.Map:
			kind = "an object"
		case reflect.Int, reflect.Int64:
			kind = "an integer"
		}
		// The path has the names of embedded Go types too.
		return invalid("%s must be %s, not %s", mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:], kind, mismatch.Value)
	}
	if quoted, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		var names []string
		for _, a := range argumentsOf(input) {
			names = append(names, a.name)
		}
		name, _ := strconv.Unquote(quoted)
		return invalid("unknown argument %s%s", quoted, yamlfile.Hint(name, names))
	}
	if _, malformed := errors.AsType[*json.SyntaxError](err); malformed || strings.HasSuffix(err.Error(), "EOF") {
		return invalid("the arguments are not JSON: %w", err)
	}
	return invalid("%w", err)
}

// isSet reports whether a loosely typed argument was given.
func isSet(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

// fileText returns an argument that may be JSON itself, or a string with the text of a JSON or YAML file.
func fileText(value json.RawMessage) []byte {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return []byte(text)
	}
	return value
}
