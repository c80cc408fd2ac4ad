package tool

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

// A schema is the part of JSON Schema that every provider keeps. General
// generators emit references and type unions, which some refuse or drop.
type schema struct {
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
}

// SchemaOf returns the JSON Schema of the argument struct A, by the rules of New.
func SchemaOf[A any]() json.RawMessage { return schemaOf[A]().encode() }

func schemaOf[A any]() *schema { return describe(reflect.TypeFor[A]()) }

func describe(t reflect.Type) *schema {
	if t == reflect.TypeFor[json.RawMessage]() {
		return &schema{Type: "string"} // a field that takes a number too, without the type union that some providers refuse
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return &schema{Type: "string"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int, reflect.Int32, reflect.Int64:
		return &schema{Type: "integer"}
	case reflect.Float32, reflect.Float64:
		return &schema{Type: "number"}
	case reflect.Slice:
		return &schema{Type: "array", Items: describe(t.Elem())}
	case reflect.Map:
		return &schema{Type: "object"}
	case reflect.Struct:
		return describeStruct(t)
	default:
		return &schema{}
	}
}

func describeStruct(t reflect.Type) *schema {
	s := &schema{Type: "object", Properties: map[string]*schema{}}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		property := describe(field.Type)
		property.Description = field.Tag.Get("doc")
		if enum := field.Tag.Get("enum"); enum != "" {
			property.Enum = strings.Split(enum, ",")
		}
		s.Properties[name] = property
		if options == "" {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

func (s *schema) encode() json.RawMessage {
	encoded, _ := json.Marshal(s) // strings, slices and maps always encode
	return encoded
}

// decode reads a model's input into args, with an error that tells it what to mend.
func (s *schema) decode(input json.RawMessage, args any) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(input, &fields); err != nil {
		return fault.Invalid("The input must be a JSON object.")
	}
	for _, name := range s.Required {
		if value, ok := fields[name]; !ok || string(value) == "null" {
			return fault.Invalid("The input lacks the required field %q.", name)
		}
	}
	err := json.Unmarshal(input, args)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.Invalid("The field %q must be of type %s, not %s.", mismatch.Field, describe(mismatch.Type).Type, mismatch.Value)
	}
	if err != nil {
		return fault.Invalid("The input cannot be read: %v.", err)
	}
	return nil
}
