package watch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/lockedfile"
	"go.yaml.in/yaml/v3"

	"github.com/reweave/reweave/internal/yamlfile"
)

// CanAppend says why a target could not be added to a file, which need not exist. It writes nothing.
func CanAppend(path string, t *Target) error {
	data, err := readFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
	}
	if err == nil {
		_, _, err = appended(path, data, t)
	}
	return err
}

// AppendTo adds a target to the end of a file, and leaves every byte before it alone. The target's texts are taken
// literally, and its paths count from the working folder. Its credentials are not written: AppendTo returns the
// variables that stand for them.
func AppendTo(path string, t *Target) (variables []string, err error) {
	err = lockedfile.Transform(path, func(data []byte) (whole []byte, err error) {
		whole, variables, err = appended(path, data, t)
		return whole, err
	})
	return variables, err
}

func appended(path string, data []byte, t *Target) (whole []byte, variables []string, err error) {
	if strings.EqualFold(filepath.Ext(path), ".json") || !utf8.Valid(data) {
		return nil, nil, fmt.Errorf("%s: a target can be added only to a YAML file in UTF-8", path)
	}
	targets, err := Parse(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	if slices.ContainsFunc(targets, func(other *Target) bool { return other.ID == t.ID }) {
		return nil, nil, fmt.Errorf("%s has a target %q already; choose another id, or edit that one", path, t.ID)
	}
	if t, err = t.portable(filepath.Dir(path)); err != nil {
		return nil, nil, err
	}
	entry, err := Marshal(t)
	if err != nil {
		return nil, nil, err
	}
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		entry = append([]byte("\n"), entry...)
	}
	// A file that is indented as a whole, or in braces, can only go on in a second document.
	for _, separator := range []string{"\n", "\n---\n"} {
		addition := slices.Concat([]byte(separator), entry)
		if len(data) == 0 {
			addition = entry
		} else if bytes.Contains(data, []byte("\r\n")) {
			addition = bytes.ReplaceAll(addition, []byte("\n"), []byte("\r\n"))
		}
		whole = slices.Concat(data, addition)
		var all []*Target
		if all, err = Parse(whole); err == nil && len(all) == len(targets)+1 {
			return whole, t.variables(), nil
		}
	}
	return nil, nil, errors.Join(fmt.Errorf("%s cannot take the target at its end", path), err)
}

// portable returns the target as a file in a folder has to spell it.
func (t *Target) portable(folder string) (*Target, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	t = t.rewritten(func(text string) string {
		return variable().ReplaceAllStringFunc(text, func(use string) string { return "$" + use })
	})
	standIn := func(what string) string {
		return "${" + strings.Map(func(r rune) rune {
			if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				return '_'
			}
			return unicode.ToUpper(r)
		}, what+"_"+t.ID) + "}"
	}
	for i, location := range t.URLs {
		if address, err := url.Parse(location); err == nil && address.User != nil {
			address.User = nil
			t.URLs[i] = strings.Replace(address.String(), "://", "://"+standIn("login")+"@", 1)
		} else if isRelativePath(location) {
			if t.URLs[i], err = filepath.Abs(location); err != nil {
				return nil, err
			}
			if relative, err := filepath.Rel(folder, t.URLs[i]); err == nil {
				t.URLs[i] = filepath.ToSlash(relative)
			}
		}
	}
	for name := range t.Headers {
		if isCredential(name) {
			t.Headers[name] = standIn(name)
		}
	}
	for i, entry := range t.Form {
		if name, _, _ := strings.Cut(entry, "="); strings.Contains(strings.ToLower(name), "passw") {
			t.Form[i] = name + "=" + standIn("password")
		}
	}
	return t, t.Validate()
}

func isCredential(header string) bool {
	return slices.ContainsFunc([]string{"auth", "cookie", "key", "token", "secret"}, func(word string) bool {
		return strings.Contains(strings.ToLower(header), word)
	})
}

// Marshal writes a target as an entry of a targets file.
func Marshal(t *Target) ([]byte, error) {
	var settings yaml.Node
	if err := settings.Encode(t); err != nil {
		return nil, err
	}
	if urls := yamlfile.Lookup(&settings, "url"); len(urls.Content) == 1 {
		*urls = *urls.Content[0]
	}
	for _, key := range []string{"fields", "examples", "nav_steps"} {
		if list := yamlfile.Lookup(&settings, key); list != nil {
			for _, item := range list.Content {
				item.Style = yaml.FlowStyle
			}
		}
	}
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(map[string]*yaml.Node{t.ID: &settings}), encoder.Close())
	return text.Bytes(), err
}
