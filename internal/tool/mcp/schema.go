package mcp

import (
	"encoding/json"
	"slices"

	"github.com/cabinet/cabinet/internal/text/untrusted"
)

// A detail says how much of a schema is shown.
type detail struct {
	describedDepth int // arguments nested deeper lose their descriptions
	depth          int // those nested deeper still are left out
}

const longestDescription = 200

// describeSchema returns a schema within a limit. A long one loses its prose first, and
// then its deepest levels, since cutting its text would lose arguments at every level.
// whole is false if an argument had to go.
func describeSchema(schema any, limit int) (text string, whole bool) {
	const everyLevel = 100
	data, _ := json.Marshal(schema) // it was decoded from JSON
	details := []detail{{everyLevel, everyLevel}, {3, everyLevel}, {1, everyLevel}, {0, everyLevel}}
	for depth := 6; depth > 0; depth-- {
		details = append(details, detail{1, depth})
	}
	details = append(details, detail{0, 1})
	whole = true
	for _, d := range details {
		if len(data) <= limit {
			break
		}
		data, _ = json.Marshal(d.shorten(schema, 0))
		whole = d.depth == everyLevel
	}
	return untrusted.Cut(string(data), limit), whole
}

// shorten copies a schema, or a list of schemas, that lies at the given depth of arguments.
func (d detail) shorten(schema any, depth int) any {
	if list, ok := schema.([]any); ok {
		shorter := make([]any, len(list))
		for i, item := range list {
			shorter[i] = d.shorten(item, depth)
		}
		return shorter
	}
	keywords, ok := schema.(map[string]any)
	if !ok {
		return schema
	}
	shorter := map[string]any{}
	for keyword, value := range keywords {
		switch {
		case slices.Contains([]string{"pattern", "title", "examples", "$schema"}, keyword):
		case keyword == "additionalProperties" && value == true: // which is the default
		case keyword == "description":
			text, _ := value.(string)
			if depth <= d.describedDepth {
				shorter[keyword] = untrusted.Cut(text, longestDescription)
			}
		case slices.Contains([]string{"properties", "$defs", "definitions"}, keyword):
			if depth < d.depth {
				shorter[keyword] = d.shortenEach(value, depth+1)
			}
		default:
			shorter[keyword] = d.shorten(value, depth)
		}
	}
	return shorter
}

// shortenEach shortens schemas that are listed by name. A name is never a keyword.
func (d detail) shortenEach(named any, depth int) map[string]any {
	schemas, _ := named.(map[string]any)
	shorter := map[string]any{}
	for name, schema := range schemas {
		shorter[name] = d.shorten(schema, depth)
	}
	return shorter
}
