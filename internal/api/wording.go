package api

import (
	"reflect"
	"slices"
	"strings"

	"github.com/reweave/reweave/record"
)

// reword puts, for each flag that a message names, what a client has in its place: an argument or a variable.
func reword(message string) string {
	if !strings.Contains(message, "--") {
		return message
	}
	arguments := slices.Concat(argumentsOf(reflect.TypeFor[extractInput]()), argumentsOf(reflect.TypeFor[crawlInput]()))
	words := strings.Split(message, " ")
	for i, word := range words {
		flag, isFlag := strings.CutPrefix(word, "--")
		name := strings.TrimRight(flag, ".,;:)")
		if !isFlag || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") != "" || name[0] == '-' {
			continue
		}
		setting := strings.ReplaceAll(name, "-", "_")
		if !slices.ContainsFunc(arguments, func(a argument) bool { return a.name == setting }) {
			setting = "REWEAVE_" + strings.ToUpper(setting)
		}
		words[i] = setting + flag[len(name):]
	}
	return strings.Join(words, " ")
}

type reworded struct{ error }

func (r reworded) Error() string { return reword(r.error.Error()) }

func (r reworded) Unwrap() error { return r.error }

// rewordAll rewords reweave's own messages in a reply, and leaves alone all that came from a page.
func rewordAll(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		rewordAll(value.Elem())
	case reflect.Slice:
		switch value.Type().Elem() {
		case reflect.TypeFor[byte](), reflect.TypeFor[record.Record](), reflect.TypeFor[record.Cell](), reflect.TypeFor[[]record.Place]():
			return
		}
		for i := range value.Len() {
			rewordAll(value.Index(i))
		}
	case reflect.Struct:
		for field, part := range value.Fields() {
			switch field.Name {
			case "Reason", "Message", "Detail", "Notes", "Warnings", "Error", "Failure", "SearchFailure", "Omitted":
				rewordText(part)
			default:
				if field.IsExported() || field.Anonymous {
					rewordAll(part)
				}
			}
		}
	}
}

func rewordText(value reflect.Value) {
	switch value.Kind() {
	case reflect.Slice:
		for i := range value.Len() {
			rewordText(value.Index(i))
		}
	case reflect.String:
		if text := reword(value.String()); text != value.String() && value.CanSet() {
			value.SetString(text)
		}
	}
}
