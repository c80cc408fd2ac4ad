package llmtest

import (
	"encoding/json"

	"github.com/cabinet/cabinet/internal/llm"
)

// Guesses returns arguments for a tool that a test does not know: what its schema
// requires, once for each action that it offers. The address is for a field named url.
func Guesses(tool llm.ToolSpec, address string) (all []Args) {
	var schema struct {
		Required   []string
		Properties map[string]struct{ Enum []any }
	}
	_ = json.Unmarshal(tool.Schema, &schema) // what cannot be read is called without arguments
	for i := range max(1, len(schema.Properties["action"].Enum)) {
		args := Args{}
		for _, name := range schema.Required {
			args[name] = "about"
			if name == "url" {
				args[name] = address
			} else if choices := schema.Properties[name].Enum; len(choices) > 0 {
				args[name] = choices[i%len(choices)]
			}
		}
		all = append(all, args)
	}
	return all
}
