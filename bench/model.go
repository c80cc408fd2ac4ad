//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
)

const answer = "At the present burn the cash lasts well into next year, so the hire can go ahead."

// A model speaks Anthropic's protocol without looking at the request. The strict
// fake of the tests parses every prompt, which would cost more than a turn does.
type model struct {
	*httptest.Server
	waiting atomic.Int64
	gate    atomic.Pointer[chan struct{}] // while set, a reply ends only when it is closed
}

func newModel() *model {
	m := new(model)
	m.Server = httptest.NewServer(m)
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	size, _ := io.Copy(io.Discard, r.Body) // a broken request needs no answer
	send := func(kind, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fields) }
	w.Header().Set("Content-Type", "text/event-stream")
	send("message_start", fmt.Sprintf(`,"message":{"id":"msg_1","type":"message","role":"assistant","content":[],"usage":{"input_tokens":%d,"output_tokens":1}}`, size/4))
	send("content_block_start", `,"index":0,"content_block":{"type":"text","text":""}`)
	send("content_block_delta", fmt.Sprintf(`,"index":0,"delta":{"type":"text_delta","text":%q}`, answer))
	if gate := m.gate.Load(); gate != nil {
		_ = http.NewResponseController(w).Flush()
		m.waiting.Add(1)
		<-*gate
	}
	send("content_block_stop", `,"index":0`)
	send("message_delta", `,"delta":{"stop_reason":"end_turn"},"usage":{"output_tokens":20}`)
	send("message_stop", "")
}
