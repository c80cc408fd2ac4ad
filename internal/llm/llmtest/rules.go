package llmtest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
)

// decodeStrictly refuses unknown fields, as the hosted services do.
func decodeStrictly(body []byte, v any) *refusal {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return invalid("Extra inputs are not permitted, or a type is wrong: %v", err)
	}
	return nil
}

func isName(s string, limit int) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return s != "" && len(s) <= limit && strings.Trim(s, allowed) == ""
}

// check applies the rules that all the services share, and names each result's tool.
func (r *Request) check(nameLimit int) *refusal {
	offered := map[string]bool{}
	for _, spec := range r.Tools {
		var schema struct {
			Type                string
			OneOf, AnyOf, AllOf []any
		}
		if !isName(spec.Name, nameLimit) || offered[spec.Name] {
			return invalid("tools: the name %q is malformed or not unique", spec.Name)
		}
		if json.Unmarshal(spec.Schema, &schema) != nil || schema.Type != "object" || len(schema.OneOf)+len(schema.AnyOf)+len(schema.AllOf) > 0 {
			return invalid("tools: the schema of %s must be an object without oneOf, anyOf or allOf at its top", spec.Name)
		}
		offered[spec.Name] = true
	}
	if len(r.Messages) == 0 || r.Messages[0].Role != llm.User {
		return invalid("messages: the first message must use the user role")
	}
	if r.Messages[len(r.Messages)-1].Role != llm.User {
		return invalid("This model does not support assistant message prefill.")
	}
	return r.checkCalls()
}

func (r *Request) checkCalls() *refusal {
	seen := map[string]bool{}
	var open []llm.Block
	for _, m := range r.Messages {
		for i, block := range m.Blocks {
			switch {
			case block.Type == llm.CallBlock:
				if m.Role != llm.Assistant || !isName(block.ID, 128) || seen[block.ID] || !bytes.HasPrefix(block.Input, []byte("{")) {
					return invalid("tool_use %q: its id must be plain and unique, and its input an object", block.ID)
				}
				seen[block.ID], open = true, append(open, block)
			case block.Type == llm.ResultBlock:
				k := slices.IndexFunc(open, func(call llm.Block) bool { return call.ID == block.ID })
				if k < 0 || m.Role != llm.User {
					return invalid("unexpected tool_use_id %q found in tool_result blocks", block.ID)
				}
				m.Blocks[i].Name = open[k].Name
				open = slices.Delete(open, k, k+1)
			case block.Type == llm.ImageBlock && len(block.Data) == 0:
				return invalid("an image has no data")
			case m.Role == llm.User && len(open) > 0:
				return invalid("tool_result blocks must come before any other content")
			}
		}
		if m.Role == llm.User && len(open) > 0 {
			return invalid("tool_use ids were found without tool_result blocks immediately after: %s", open[0].ID)
		}
	}
	return nil
}
