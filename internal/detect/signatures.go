package detect

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/cascadia"
	"github.com/pelletier/go-toml/v2"
)

// Claim is what a signal proves.
type Claim string

// The claims, from the weakest to the strongest.
const (
	FrontsSite       Claim = "vendor-fronts-site"    // the vendor carries the site's traffic, and may do no more
	DetectsBots      Claim = "bot-detection-present" // it watches for bots
	ChallengePresent Claim = "challenge-present"     // the page has a captcha, perhaps only on a form
	RequestBlocked   Claim = "request-blocked"       // this reply is the vendor's, in place of the page
)

// strength is 0 for a word that is no claim.
func (c Claim) strength() int {
	return slices.Index([]Claim{FrontsSite, DetectsBots, ChallengePresent, RequestBlocked}, c) + 1
}

// Source is where a signal shows.
type Source string

// The sources, in the order in which they break a tie.
const (
	Header   Source = "response-header"
	Script   Source = "script-src"
	Selector Source = "dom-element"
	Global   Source = "window-global"
	Cookie   Source = "cookie"
	Body     Source = "body-text"
)

// Signal is one sign of a vendor.
type Signal struct {
	Source Source
	// Value is a header's or cookie's name (with * and [a-z] as in a file pattern), a piece of a URL or of the body,
	// a selector, or a property of window.
	Value string
	// Contains, if set, must be in the header's value.
	Contains string
	Claim    Claim

	selector cascadia.SelectorGroup // nil, which matches nothing, when it is invalid
}

// Signature is one vendor's signals.
type Signature struct {
	Key, Label string
	Signals    []Signal
}

// Signatures is a list of vendors. It is never changed in place.
type Signatures []Signature

//go:embed signatures.toml
var builtinTOML []byte

var builtin = sync.OnceValue(func() Signatures {
	signatures, err := Signatures{}.With(builtinTOML)
	if err != nil {
		panic("detect: signatures.toml: " + err.Error())
	}
	return signatures
})

// Builtin returns the vendors that ship with reweave.
func Builtin() Signatures { return builtin() }

// writtenSignature is a vendor as a file has it. An item of a list is a string, or a table with a value and a claim.
type writtenSignature struct {
	Key, Label string
	Claim      Claim
	Headers    []struct {
		Name, Contains string
		Claim          Claim
	}
	Scripts                           []any `toml:"script_substrings"`
	Selectors, Globals, Cookies, Body []any
}

// With adds the vendors of a TOML file. One with a known key replaces that vendor in its place.
func (s Signatures) With(file []byte) (Signatures, error) {
	var written struct {
		writtenSignature
		Signature []writtenSignature
	}
	decoder := toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(file, []byte("\ufeff")))).DisallowUnknownFields()
	if err := decoder.Decode(&written); err != nil {
		return nil, placeTOMLError(err)
	}
	if len(written.Signature) == 0 || written.Key != "" || written.Label != "" {
		written.Signature = slices.Insert(written.Signature, 0, written.writtenSignature)
	}
	merged := slices.Clone(s)
	for i, w := range written.Signature {
		signature, err := w.compile()
		if err != nil {
			return nil, fmt.Errorf("signature %d: %w", i+1, err)
		}
		if at := slices.IndexFunc(merged, func(known Signature) bool { return known.Key == w.Key }); at >= 0 {
			merged[at] = signature
		} else {
			merged = append(merged, signature)
		}
	}
	return merged, nil
}

func placeTOMLError(err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := strict.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q; a signature has key, label, claim, headers, script_substrings, selectors, globals, cookies and body",
			line, strings.Join(strict.Errors[0].Key(), "."))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

func (w writtenSignature) compile() (Signature, error) {
	if w.Key == "" || w.Label == "" {
		return Signature{}, errors.New("it needs a key and a label")
	}
	var signals []Signal
	for _, h := range w.Headers {
		signals = append(signals, Signal{Source: Header, Value: strings.ToLower(h.Name), Contains: strings.ToLower(h.Contains), Claim: h.Claim})
	}
	sources := []Source{Script, Selector, Global, Cookie, Body}
	for i, list := range [][]any{w.Scripts, w.Selectors, w.Globals, w.Cookies, w.Body} {
		for _, item := range list {
			signal := Signal{Source: sources[i]}
			if table, ok := item.(map[string]any); ok {
				claim, _ := table["claim"].(string)
				item, signal.Claim = table["value"], Claim(claim)
			}
			signal.Value, _ = item.(string)
			signals = append(signals, signal)
		}
	}
	for i := range signals {
		signal := &signals[i]
		signal.Claim = cmp.Or(signal.Claim, w.Claim, DetectsBots)
		switch {
		case signal.Value == "":
			return Signature{}, fmt.Errorf("%s: a %s signal is empty, or is not text", w.Key, signal.Source)
		case signal.Claim.strength() == 0:
			return Signature{}, fmt.Errorf("%s: unknown claim %q; use %s, %s, %s or %s", w.Key, signal.Claim, FrontsSite, DetectsBots, ChallengePresent, RequestBlocked)
		case signal.Source == Selector:
			signal.selector, _ = cascadia.ParseGroup(signal.Value)
		}
	}
	return Signature{Key: w.Key, Label: w.Label, Signals: signals}, nil
}
