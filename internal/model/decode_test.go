package model

import (
	"errors"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func FuzzDecode(f *testing.F) {
	f.Add(`{"reasoning":"fits","winner":1,"uncertain_fields":[]}`)
	f.Add("<think>{</think>```json\n{\"winner\":1e99}```")
	shape, _ := jsonschema.For[Verdict](nil)
	f.Fuzz(func(t *testing.T, reply string) {
		if err := decode(reply, shape, &Verdict{}); err != nil && !errors.Is(err, ErrNonsense) {
			t.Error(err)
		}
	})
}
