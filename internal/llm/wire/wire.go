// Package wire is the HTTP that the providers share: sending a request, reading
// a stream, and sorting what went wrong into an llm.Failure.
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/jsonvalue"
)

// maxReplyBytes is far above the longest stream that an output limit allows.
const maxReplyBytes = 128 << 20

// An Endpoint is where a provider listens.
type Endpoint struct {
	URL  string // without a final slash
	Key  string
	HTTP *http.Client
}

// Encode writes JSON without escaping HTML, so raw parts go out as they came in.
func Encode(body any) ([]byte, error) {
	text, err := jsonvalue.Encode(body)
	if err != nil {
		return nil, fmt.Errorf("encode a model request: %w", err)
	}
	return []byte(text), nil
}

// Post sends JSON with a bearer key and returns a successful response.
func (e Endpoint) Post(ctx context.Context, path string, body any) (*http.Response, error) {
	data, err := Encode(body)
	if err != nil {
		return nil, err
	}
	return e.send(ctx, http.MethodPost, path, bytes.NewReader(data))
}

// Get decodes a JSON document into v.
func (e Endpoint) Get(ctx context.Context, path string, v any) error {
	resp, err := e.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if json.NewDecoder(io.LimitReader(resp.Body, 4<<20)).Decode(v) != nil {
		return &llm.Failure{Kind: llm.Broken}
	}
	return nil
}

func (e Endpoint) send(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, e.URL+path, body)
	if err != nil {
		return nil, &llm.Failure{Kind: llm.Unreachable}
	}
	req.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		req.Header.Set("Authorization", "Bearer "+e.Key)
	}
	resp, err := e.HTTP.Do(req)
	if err != nil {
		return nil, &llm.Failure{Kind: llm.Unreachable}
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		text, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status alone will do
		return nil, Classify(resp.StatusCode, resp.Header, text)
	}
	return resp, nil
}

// Body returns the response's body, bounded, calling onData whenever bytes arrive.
func Body(resp *http.Response, onData func()) io.Reader {
	return watched{io.LimitReader(resp.Body, maxReplyBytes), onData}
}

type watched struct {
	io.Reader
	onData func()
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if n > 0 {
		w.onData()
	}
	return n, err
}

// Events yields the data of each server-sent event. A JSON response, which is
// how some servers report an error under a 200, is one event. A broken
// connection just ends the sequence: the missing last event gives it away.
func Events(resp *http.Response, onData func()) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		body := Body(resp, onData)
		if strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json") {
			if data, err := io.ReadAll(body); err == nil {
				yield(data)
			}
			return
		}
		for events := ssestream.NewDecoder(&http.Response{Body: io.NopCloser(body)}); events.Next(); {
			if data := bytes.TrimSpace(events.Event().Data); len(data) > 0 && !yield(data) {
				return
			}
		}
	}
}
