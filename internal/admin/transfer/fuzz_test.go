package transfer

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
)

// FuzzSession mends any lines into turns in which each call has an id of its own and one result.
func FuzzSession(f *testing.F) {
	f.Add(`{"timestamp":1,"role":"user","content":"Hi"}
{"role":"assistant","content":[{"type":"tool-call","toolCallId":"a","toolName":"x","input":{}},{"type":"tool_use","id":"a"}]}
{"role":"user","isolated":true,"content":"Aside"}
{"role":"tool","content":[{"type":"tool-result","toolCallId":"a","output":{"type":"text","value":"1"}}]}
{"role":"assistant","content":"Done"}`)
	f.Fuzz(func(t *testing.T, file string) {
		var records []record
		for line := range strings.Lines(file) {
			if r := (record{}); json.Unmarshal([]byte(line), &r) == nil {
				records = append(records, r)
			}
		}
		turns, _ := exchanges(records, time.Unix(0, 0))
		seen := map[string]bool{}
		for _, turn := range turns {
			open := map[string]bool{}
			for _, entry := range turn.entries {
				for _, b := range entry.Message.Blocks {
					switch {
					case b.Type == llm.CallBlock && !seen[b.ID] && json.Valid(b.Input):
						seen[b.ID], open[b.ID] = true, true
					case b.Type == llm.ResultBlock && open[b.ID]:
						delete(open, b.ID)
					case b.Type != llm.TextBlock || len(open) > 0:
						t.Fatalf("out of place: %+v", b)
					}
				}
			}
			if _, err := json.Marshal(turn.records()); err != nil || len(open) > 0 {
				t.Fatalf("calls without results: %v; export: %v", open, err)
			}
		}
	})
}
