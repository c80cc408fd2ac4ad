package api

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// someOf is a body with any of the fields of T. It keeps the JSON, because a
// field that is left out and one that is null mean different things.
type someOf[T any] struct{ raw json.RawMessage }

// UnmarshalJSON implements json.Unmarshaler.
func (b *someOf[T]) UnmarshalJSON(data []byte) error {
	b.raw = bytes.Clone(data)
	return nil
}

// Schema implements huma.SchemaProvider.
func (someOf[T]) Schema(r huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Properties: huma.SchemaFromType(r, reflect.TypeFor[T]()).Properties}
}

// onto sets the fields that were given.
func (b someOf[T]) onto(target *T) error {
	if json.Unmarshal(b.raw, target) != nil {
		return fault.Invalid("A field has a value of the wrong type. /openapi.json gives the types.")
	}
	return nil
}

// only reports whether every field given is one of these.
func (b someOf[T]) only(names ...string) bool {
	var given map[string]json.RawMessage
	err := json.Unmarshal(b.raw, &given)
	for _, name := range names {
		delete(given, name)
	}
	return err == nil && len(given) == 0
}
