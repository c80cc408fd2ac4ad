package llm

import (
	"encoding/json"
	"testing"
)

func FuzzCallsWrittenAsText(f *testing.F) {
	f.Add(`<think>a</think><tool_call>{"name":"x","arguments":{"n":1}}</tool_call>`)
	f.Add("<tool_call><function=x><parameter=n>1</parameter></function></tool_call>")
	f.Add("```json\n[{\"name\":\"x\",\"parameters\":{\"n\":1}}]\n```")
	tools := []ToolSpec{{Name: "x", Schema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"number"}},"required":["n"]}`)}}
	f.Fuzz(func(t *testing.T, text string) {
		blocks, _ := readText([]Block{{Type: TextBlock, Text: text}}, tools)
		for _, b := range blocks {
			if b.Type == CallBlock && (b.Name != "x" || !json.Valid(b.Input)) {
				t.Fatalf("a call that no tool can take: %+v", b)
			}
		}
	})
}
