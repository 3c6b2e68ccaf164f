package yamlfile

import (
	"cmp"
	"encoding"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Decode fills what target points to from a node that Parse returned. A struct's keys are its yaml tags, or else
// its json tags, in any letter case and with or without _ and -. An unknown or repeated key is an error. A string
// takes a scalar as it was typed, so 007 stays 007, and a list takes a single value too.
func Decode(node *yaml.Node, target any) error {
	return decode(node, reflect.ValueOf(target).Elem(), "the value")
}

// decode fills value. name is what an error calls it.
func decode(node *yaml.Node, value reflect.Value, name string) error {
	if value.Type() == reflect.TypeFor[*yaml.Node]() {
		value.Set(reflect.ValueOf(node))
		return nil
	}
	if IsNull(node) {
		return nil
	}
	switch target := value.Addr().Interface().(type) {
	case yaml.Unmarshaler:
		return target.UnmarshalYAML(node)
	case encoding.TextUnmarshaler:
		if node.Kind != yaml.ScalarNode {
			return Errorf(node, "%s must be one word", name)
		}
		if err := target.UnmarshalText([]byte(node.Value)); err != nil {
			return Errorf(node, "%w", err)
		}
		return nil
	}
	switch value.Kind() {
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		return decode(node, value.Elem(), name)
	case reflect.Slice:
		return decodeList(node, value, name)
	case reflect.Struct, reflect.Map:
		if node.Kind != yaml.MappingNode {
			return Errorf(node, "%s must be keys with values", name)
		}
		if value.Kind() == reflect.Map {
			return decodeMap(node, value)
		}
		return decodeStruct(node, value)
	default:
		return decodeScalar(node, value, name)
	}
}

func decodeScalar(node *yaml.Node, value reflect.Value, name string) error {
	if node.Kind != yaml.ScalarNode {
		return Errorf(node, "%s must be a single value; if it is text, put it in quotes", name)
	}
	if value.Kind() == reflect.String {
		value.SetString(node.Value)
		return nil
	}
	want := "a valid " + strings.ToLower(value.Type().Name())
	switch value.Interface().(type) {
	case bool:
		want = "true or false"
	case int, int64:
		want = "a whole number"
	case float64:
		want = "a number"
	}
	// Without its quotes, so that "true" and "3" count too.
	plain := yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}
	dropsFraction := value.CanInt() && plain.ShortTag() == "!!float"
	if dropsFraction || plain.Decode(value.Addr().Interface()) != nil {
		return Errorf(node, "%s must be %s, not %q", name, want, node.Value)
	}
	return nil
}

func decodeList(node *yaml.Node, list reflect.Value, name string) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	items = slices.DeleteFunc(slices.Clone(items), IsNull)
	list.Set(reflect.MakeSlice(list.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decode(item, list.Index(i), "each item of "+name); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(node *yaml.Node, table reflect.Value) error {
	table.Set(reflect.MakeMap(table.Type()))
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := reflect.New(table.Type().Key()).Elem(), reflect.New(table.Type().Elem()).Elem()
		if err := decode(pair[0], key, "a key"); err != nil {
			return err
		}
		if table.MapIndex(key).IsValid() {
			return Errorf(pair[0], "key %q is given twice", pair[0].Value)
		}
		if err := decode(pair[1], value, pair[0].Value); err != nil {
			return err
		}
		table.SetMapIndex(key, value)
	}
	return nil
}

func decodeStruct(node *yaml.Node, value reflect.Value) error {
	var keys []string
	var paths [][]int
	for _, field := range reflect.VisibleFields(value.Type()) {
		key, _, _ := strings.Cut(cmp.Or(field.Tag.Get("yaml"), field.Tag.Get("json")), ",")
		switch i := slices.Index(keys, key); {
		case key == "" || key == "-":
		case i < 0:
			keys, paths = append(keys, key), append(paths, field.Index)
		case len(field.Index) < len(paths[i]):
			paths[i] = field.Index // an outer field hides an embedded one
		}
	}
	given := make([]bool, len(keys))
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		i := slices.Index(keys, key)
		if i < 0 {
			i = slices.IndexFunc(keys, func(known string) bool { return fold(known) == fold(key) })
		}
		switch {
		case i < 0:
			return Errorf(pair[0], "unknown key %q%s", key, Hint(key, keys))
		case given[i]:
			return Errorf(pair[0], "key %q is given twice", key)
		}
		given[i] = true
		if err := decode(pair[1], value.FieldByIndex(paths[i]), keys[i]); err != nil {
			return err
		}
	}
	return nil
}
