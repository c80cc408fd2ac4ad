package llm

import (
	"encoding/json"
	"slices"
	"strings"
)

// mayBeMarkup reports whether a reply that opens with text may turn out to be
// thinking or a tool call, and so should not be shown yet.
func mayBeMarkup(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return slices.ContainsFunc([]string{"<think>", "<tool_call>", "<function", "<invoke", "{", "[{", "[TOOL_CALLS]", "```json"}, func(opening string) bool {
		return strings.HasPrefix(text, opening) || strings.HasPrefix(opening, text)
	})
}

// readText takes out the thinking and the tool calls that a model wrote as text.
// Calls count only when they are the whole reply: beside prose they may be examples.
func readText(blocks []Block, tools []ToolSpec) ([]Block, error) {
	i := slices.IndexFunc(blocks, func(b Block) bool { return b.Type == TextBlock })
	if i < 0 {
		return blocks, nil
	}
	if thought, ok := strings.CutPrefix(strings.TrimSpace(blocks[i].Text), "<think>"); ok {
		_, answer, _ := strings.Cut(thought, "</think>")
		blocks[i].Text = strings.TrimSpace(answer)
	}
	if len(tools) == 0 || len((Message{Blocks: blocks}).Calls()) > 0 {
		return blocks, nil
	}
	calls, meant := parseCalls(strings.TrimSpace(blocks[i].Text), tools)
	if !meant {
		return blocks, nil
	}
	if len(calls) == 0 || slices.ContainsFunc(calls, func(call Block) bool { return !schemaOf(call.Name, tools).accepts(call.Input) }) {
		return nil, &Failure{Kind: Broken}
	}
	return slices.Replace(blocks, i, i+1, calls...), nil
}

// parseCalls reports whether the text is meant as tool calls, and returns them
// if all can be read.
func parseCalls(text string, tools []ToolSpec) (calls []Block, meant bool) {
	if fenced, ok := strings.CutPrefix(text, "```json"); ok {
		return jsonCalls(strings.TrimSuffix(fenced, "```"))
	}
	if inner, ok := strings.CutPrefix(text, "<function_calls>"); ok {
		text = strings.TrimSpace(strings.TrimSuffix(inner, "</function_calls>"))
	}
	if !strings.HasPrefix(text, "<") {
		return jsonCalls(strings.TrimPrefix(text, "[TOOL_CALLS]"))
	}
	for text != "" {
		tag := text
		_, inner, rest, wrapped := element(text, "tool_call")
		if wrapped {
			tag = strings.TrimSpace(inner)
		}
		call, after, ok := xmlCall(tag, tools)
		switch {
		case ok && wrapped && after == "":
			calls, text = append(calls, call), rest
		case ok && !wrapped:
			calls, text = append(calls, call), after
		case wrapped:
			found, _ := jsonCalls(inner)
			if len(found) == 0 {
				return nil, rest == ""
			}
			calls, text = append(calls, found...), rest
		default:
			return nil, strings.HasPrefix(text, "<tool_call>") || strings.HasPrefix(text, "<function=")
		}
	}
	return calls, true
}

// jsonCalls reads {"name", "arguments"} objects, alone, in a row or in a list.
func jsonCalls(text string) (calls []Block, meant bool) {
	type written struct {
		Name                         string
		Arguments, Parameters, Input json.RawMessage
		Function                     *written
	}
	var all []written
	if json.Unmarshal([]byte(text), &all) != nil {
		for decoder := json.NewDecoder(strings.NewReader(text)); strings.TrimSpace(text[decoder.InputOffset():]) != ""; {
			var one written
			if decoder.Decode(&one) != nil {
				return nil, false
			}
			all = append(all, one)
		}
	}
	for _, one := range all {
		if one.Function != nil {
			one = *one.Function
		}
		input := slices.Concat(one.Arguments, one.Parameters, one.Input)
		if one.Name == "" || len(input) == 0 {
			return nil, false
		}
		var quoted string
		if json.Unmarshal(input, &quoted) == nil {
			input = json.RawMessage(quoted)
		}
		calls = append(calls, Block{Type: CallBlock, Name: one.Name, Input: input})
	}
	return calls, len(calls) > 0
}

// xmlCall reads <function=f><parameter=p>…, or <invoke name="f"><parameter name="p">….
func xmlCall(text string, tools []ToolSpec) (call Block, rest string, ok bool) {
	name, body, rest, ok := element(text, "function")
	if !ok {
		if name, body, rest, ok = element(text, "invoke"); !ok {
			return Block{}, "", false
		}
	}
	call = Block{Type: CallBlock, Name: name, Input: json.RawMessage(body)}
	if body = strings.TrimSpace(body); strings.HasPrefix(body, "{") {
		return call, rest, true
	}
	schema, args := schemaOf(name, tools), map[string]any{}
	for body != "" {
		var key, value string
		if key, value, body, ok = element(body, "parameter"); !ok {
			return Block{}, "", false
		}
		value = strings.Trim(value, "\r\n")
		args[key] = value
		if schema != nil && schema.Properties[key].Type != "string" && json.Valid([]byte(value)) {
			args[key] = json.RawMessage(value)
		}
	}
	input, err := json.Marshal(args)
	call.Input = input
	return call, rest, err == nil
}

// element cuts a leading <tag=name>body</tag>, which no XML parser takes.
func element(text, tag string) (name, body, rest string, ok bool) {
	text, opened := strings.CutPrefix(text, "<"+tag)
	head, text, _ := strings.Cut(text, ">")
	body, rest, closed := strings.Cut(text, "</"+tag+">")
	_, name, _ = strings.Cut(head, "=")
	return strings.Trim(name, `"' `), body, strings.TrimSpace(rest), opened && closed
}

// An outline is the top level of a tool's schema. The tool itself checks the rest.
type outline struct {
	Required   []string
	Properties map[string]struct{ Type any }
}

// schemaOf returns nil for a tool that was not offered.
func schemaOf(name string, tools []ToolSpec) *outline {
	i := slices.IndexFunc(tools, func(spec ToolSpec) bool { return spec.Name == name })
	var schema outline
	if i < 0 || json.Unmarshal(tools[i].Schema, &schema) != nil {
		return nil
	}
	return &schema
}

func (o *outline) accepts(input json.RawMessage) bool {
	var args map[string]any
	if o == nil || json.Unmarshal(input, &args) != nil {
		return false
	}
	for key, value := range args {
		property, known := o.Properties[key]
		_, isText := value.(string)
		if kind, single := property.Type.(string); !known || single && value != nil && isText != (kind == "string") {
			return false
		}
	}
	return !slices.ContainsFunc(o.Required, func(key string) bool { return args[key] == nil })
}
