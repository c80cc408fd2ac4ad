// Package client speaks to a Cabinet server over HTTP. It asks for the server's
// address before each request, so a command carries on when one server gives
// way to another.
package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"time"
)

const attempts = 8

// ErrCut means that a stream ended before its last event.
var ErrCut = errors.New("the connection to the server was lost")

// A Client makes requests with one token.
type Client struct {
	// Locate returns the base URL of a server that is running.
	Locate func(context.Context) (string, error)
	Token  string

	repeatable bool
}

// Repeatable returns a client for requests that do no harm when they arrive
// twice. It makes one again if the server left before it had answered.
func (c *Client) Repeatable() *Client {
	return &Client{Locate: c.Locate, Token: c.Token, repeatable: true}
}

func (c *Client) left(ctx context.Context, base string) bool {
	now, err := c.Locate(ctx)
	return err == nil && now != base
}

// An Error is a server's refusal.
type Error struct {
	Status int
	Detail string
}

func (e *Error) Error() string { return e.Detail }

// Status returns the HTTP status behind an error, or 0.
func Status(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return 0
}

// A Form is a multipart body.
type Form struct {
	Fields map[string]string
	Files  []File
}

// A File is one upload of a Form.
type File struct {
	Field, Name string
	Data        []byte
}

// Get decodes the JSON at a path into out.
func (c *Client) Get(ctx context.Context, path string, out any) error {
	return c.Call(ctx, http.MethodGet, path, nil, out)
}

// Post sends a body and decodes the answer into out.
func (c *Client) Post(ctx context.Context, path string, body, out any) error {
	return c.Call(ctx, http.MethodPost, path, body, out)
}

// Call sends nothing, a Form or JSON, and decodes the answer into out unless that is nil.
func (c *Client) Call(ctx context.Context, method, path string, body, out any) error {
	resp, err := c.Do(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if out == nil || resp.StatusCode == http.StatusNoContent {
		return nil
	}
	if err := json.NewDecoder(resp.Body).Decode(out); err != nil {
		return fmt.Errorf("read the server's answer: %w", err)
	}
	return nil
}

// Download returns the file at a path, and the name that the server gives it.
func (c *Client) Download(ctx context.Context, path string) (data []byte, name string, err error) {
	resp, err := c.Do(ctx, http.MethodGet, path, nil)
	if err != nil {
		return nil, "", err
	}
	defer resp.Body.Close()
	_, parameters, _ := mime.ParseMediaType(resp.Header.Get("Content-Disposition"))
	data, err = io.ReadAll(resp.Body)
	return data, filepath.Base(parameters["filename"]), err
}

// Do makes a request and returns a successful response, whose body the caller closes.
func (c *Client) Do(ctx context.Context, method, path string, body any) (*http.Response, error) {
	data, kind, err := encode(body)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		base, err := c.Locate(ctx)
		if err != nil {
			return nil, err
		}
		req, err := http.NewRequestWithContext(ctx, method, base+path, bytes.NewReader(data))
		if err != nil {
			return nil, err
		}
		req.Close = true // a kept connection could belong to a server that has since left
		req.Header.Set("Authorization", "Bearer "+c.Token)
		if kind != "" {
			req.Header.Set("Content-Type", kind)
		}
		resp, err := http.DefaultClient.Do(req)
		again := c.repeatable || method == http.MethodGet
		if err == nil {
			// A server that is shutting down fails the requests that it has under way.
			if err = refusal(resp); err == nil || !again || resp.StatusCode < 499 || attempt == attempts || !c.left(ctx, base) {
				return resp, err
			}
			continue
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if failure, ok := errors.AsType[*net.OpError](err); attempt == attempts || !again && (!ok || failure.Op != "dial") {
			return nil, fmt.Errorf("cannot reach Cabinet at %s: %w", base, errors.Unwrap(err))
		}
		time.Sleep(time.Duration(attempt) * 100 * time.Millisecond)
	}
}

func encode(body any) (data []byte, contentType string, err error) {
	switch body := body.(type) {
	case nil:
		return nil, "", nil
	case Form:
		var buf bytes.Buffer
		form := multipart.NewWriter(&buf)
		for name, value := range body.Fields {
			if value != "" {
				_ = form.WriteField(name, value) // a buffer takes every write
			}
		}
		for _, file := range body.Files {
			part, _ := form.CreateFormFile(file.Field, file.Name)
			_, _ = part.Write(file.Data)
		}
		err = form.Close()
		return buf.Bytes(), form.FormDataContentType(), err
	}
	data, err = json.Marshal(body)
	return data, "application/json", err
}

func refusal(resp *http.Response) error {
	if resp.StatusCode < 400 {
		return nil
	}
	defer resp.Body.Close()
	var body struct {
		Detail json.RawMessage
		Error  string
	}
	_ = json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&body)
	var detail string
	var problems []struct {
		Loc []any
		Msg string
	}
	if json.Unmarshal(body.Detail, &detail) != nil && json.Unmarshal(body.Detail, &problems) == nil {
		var lines []string
		for _, p := range problems {
			if len(p.Loc) > 0 {
				p.Msg = fmt.Sprintf("%v: %s", p.Loc[len(p.Loc)-1], p.Msg)
			}
			lines = append(lines, p.Msg)
		}
		detail = strings.Join(lines, "; ")
	}
	if resp.StatusCode == http.StatusUnauthorized {
		detail = "The server refused the token. Set CABINET_TOKEN to the one that the server was started with."
	}
	return &Error{resp.StatusCode, cmp.Or(detail, body.Error, "The server answered "+resp.Status+".")}
}

// Stream makes a request and passes each server-sent event to each, until that
// reports the last one. A stream that ends sooner gives ErrCut.
func (c *Client) Stream(ctx context.Context, method, path string, body any, each func(data []byte) (last bool, err error)) error {
	resp, err := c.Do(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	for lines := bufio.NewReader(resp.Body); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return cmp.Or(ctx.Err(), ErrCut)
		}
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			if last, err := each(bytes.TrimSpace(data)); last || err != nil {
				return err
			}
		}
	}
}
