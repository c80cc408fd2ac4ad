package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/wire"
)

// Responses is an llm.Provider for the Responses API. It has OpenAI store
// nothing: each request carries the whole history, with reasoning encrypted.
type Responses struct{ wire.Endpoint }

// Stream implements llm.Provider.
func (p Responses) Stream(ctx context.Context, call llm.Call) (llm.Outcome, error) {
	resp, err := p.Post(ctx, "/responses", responsesRequest(call))
	if err != nil {
		return llm.Outcome{}, err
	}
	defer resp.Body.Close()
	out := llm.Outcome{Began: true}
	var unfinished strings.Builder // of the item in progress, to charge for if the stream breaks
	refused := false
	for data := range wire.Events(resp, call.OnData) {
		var e responseEvent
		if json.Unmarshal(data, &e) != nil {
			break
		}
		unfinished.WriteString(e.Delta)
		switch e.Type {
		case "response.output_text.delta":
			call.OnText(e.Delta)
		case "response.refusal.delta", "response.refusal.done":
			refused = true
		case "response.output_item.done":
			out.Blocks = append(out.Blocks, e.Item.blocks()...)
			unfinished.Reset()
		case "response.completed", "response.incomplete":
			out.Usage, out.Stop = e.Response.usage(), e.stop(refused)
			return out, nil
		case "response.failed":
			out.Usage, data = e.Response.usage(), e.Response.Error
			fallthrough
		case "error":
			err = wire.Classify(http.StatusOK, resp.Header, data)
		}
		if err != nil {
			break
		}
	}
	out.Blocks = append(out.Blocks, llm.Block{Type: llm.TextBlock, Text: unfinished.String()})
	return out, err
}

func responsesRequest(call llm.Call) object {
	const leastOutput = 16
	req := object{"model": call.Model.ID, "stream": true, "store": false, "max_output_tokens": max(call.MaxTokens, leastOutput)}
	if system := call.SystemText(); system != "" {
		req["instructions"] = system
	}
	if call.Model.Effort {
		req["include"] = []string{"reasoning.encrypted_content"}
		if call.Effort != "" {
			req["reasoning"] = object{"effort": call.Effort}
		}
	}
	var tools, input []object
	for _, spec := range call.Tools {
		// Left to itself, the API makes schemas strict, and so every argument required.
		tools = append(tools, object{"type": "function", "name": spec.Name, "description": spec.Description, "parameters": spec.Schema, "strict": false})
	}
	if len(tools) > 0 {
		req["tools"] = tools
		if call.NoTools {
			req["tool_choice"] = "none"
		}
	}
	for _, m := range call.Messages {
		for _, b := range m.Blocks {
			if item := inputItem(m.Role, b); item != nil {
				input = append(input, item)
			}
		}
	}
	req["input"] = input
	return req
}

// inputItem leaves out item ids, which the API would look up among stored items.
func inputItem(role llm.Role, b llm.Block) object {
	var kept string
	_ = json.Unmarshal(b.Opaque, &kept) // most blocks have none
	switch {
	case b.Type == llm.ThinkingBlock && kept == "":
		return nil
	case b.Type == llm.ThinkingBlock:
		return object{"type": "reasoning", "summary": []string{}, "encrypted_content": kept}
	case b.Type == llm.CallBlock:
		return object{"type": "function_call", "call_id": b.ID, "name": b.Name, "arguments": string(b.Input)}
	case b.Type == llm.ResultBlock:
		return object{"type": "function_call_output", "call_id": b.ID, "output": b.ResultText()}
	case b.Type == llm.ImageBlock:
		return object{"role": role, "content": []object{{"type": "input_image", "image_url": dataURL(b), "detail": "auto"}}}
	case role == llm.User:
		return object{"role": role, "content": []object{{"type": "input_text", "text": b.Text}}}
	}
	item := object{"role": role, "content": []object{{"type": "output_text", "text": b.Text}}}
	if kept != "" {
		item["phase"] = kept
	}
	return item
}

type responseEvent struct {
	Type, Delta string
	Item        outputItem
	Response    response
}

type outputItem struct {
	Type, Name, Arguments string
	Phase                 string // tells a remark before a tool call from the final answer
	CallID                string `json:"call_id"`
	Encrypted             string `json:"encrypted_content"`
	Content               []struct{ Text string }
}

type response struct {
	Error      json.RawMessage
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int          `json:"input_tokens"`
		Output  int          `json:"output_tokens"`
		Details cacheDetails `json:"input_tokens_details"`
	}
}

func (r response) usage() llm.Usage { return r.Usage.Details.usage(r.Usage.Input, r.Usage.Output) }

func (e responseEvent) stop(refused bool) llm.Stop {
	switch reason := e.Response.Incomplete.Reason; {
	case refused, reason == "content_filter":
		return llm.StopRefused
	case reason == "max_output_tokens":
		return llm.StopLength
	case e.Type == "response.completed":
		return llm.StopDone
	default:
		return llm.StopIncomplete
	}
}

func (item outputItem) blocks() []llm.Block {
	keep := func(s string) (opaque json.RawMessage) {
		if s != "" {
			opaque, _ = json.Marshal(s) // a string always encodes
		}
		return opaque
	}
	var blocks []llm.Block
	switch item.Type {
	case "reasoning":
		blocks = append(blocks, llm.Block{Type: llm.ThinkingBlock, Opaque: keep(item.Encrypted)})
	case "function_call":
		blocks = append(blocks, llm.Block{Type: llm.CallBlock, ID: item.CallID, Name: item.Name, Input: json.RawMessage(item.Arguments)})
	case "message":
		for _, part := range item.Content {
			blocks = append(blocks, llm.Block{Type: llm.TextBlock, Text: part.Text, Opaque: keep(item.Phase)})
		}
	}
	return blocks
}
