// Package jsonvalue writes values as JSON, and reads those that were decoded without a type.
package jsonvalue

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Encode writes a value on one line. Unlike json.Marshal, it leaves <, > and & as they are.
func Encode(value any) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}

// Strings returns every string in a decoded value, with an object's in the order of their keys.
func Strings(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			texts = append(texts, Strings(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(texts, Strings(value[key])...)
		}
	}
	return texts
}
