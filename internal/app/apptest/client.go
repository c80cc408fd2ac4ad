package apptest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

// patience is how long a test waits before it calls something lost.
const patience = 90 * time.Second

var transport = &http.Transport{MaxIdleConnsPerHost: 64}

// A Client makes requests as one person.
type Client struct {
	T     testing.TB
	URL   string
	Token string
}

// An Object is a JSON object.
type Object = map[string]any

// A Response is a whole answer to a request.
type Response struct {
	t      testing.TB
	Status int
	Header http.Header
	Body   string
}

func (c Client) must(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// A Form is a multipart body.
type Form struct {
	Fields map[string]string
	Files  []File
}

// A File is one file of a Form.
type File struct {
	Field, Name string
	Data        []byte
}

// Open sends a request. The body is nil, a Form, a string of JSON or a value to encode; headers come in pairs.
func (c Client) Open(method, path string, body any, headers ...string) *http.Response {
	c.T.Helper()
	content, kind := new(bytes.Buffer), "application/json"
	switch body := body.(type) {
	case nil:
	case string:
		content.WriteString(body)
	case Form:
		form := multipart.NewWriter(content)
		for name, value := range body.Fields {
			c.must(form.WriteField(name, value))
		}
		for _, file := range body.Files {
			part, err := form.CreateFormFile(file.Field, file.Name)
			c.must(err)
			_, err = part.Write(file.Data)
			c.must(err)
		}
		c.must(form.Close())
		kind = form.FormDataContentType()
	default:
		c.must(json.NewEncoder(content).Encode(body))
	}
	req, err := http.NewRequest(method, c.URL+path, content)
	c.must(err)
	req.Header.Set("Content-Type", kind)
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
		if pair[0] == "Host" {
			req.Host = pair[1]
		}
	}
	client := http.Client{Transport: transport, Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	c.must(err)
	return resp
}

// Do is Open, and reads the whole response.
func (c Client) Do(method, path string, body any, headers ...string) Response {
	c.T.Helper()
	resp := c.Open(method, path, body, headers...)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	c.must(err)
	return Response{c.T, resp.StatusCode, resp.Header, string(text)}
}

// Get is Do for a request that must succeed.
func (c Client) Get(path string) Response {
	c.T.Helper()
	return c.Do(http.MethodGet, path, nil).Want(http.StatusOK)
}

// Upload stores a document; fields, such as "visibility", come in pairs.
func (c Client) Upload(name, content string, fields ...string) Response {
	c.T.Helper()
	form := Form{Fields: map[string]string{}, Files: []File{{"file", name, []byte(content)}}}
	for pair := range slices.Chunk(fields, 2) {
		form.Fields[pair[0]] = pair[1]
	}
	return c.Do(http.MethodPost, "/documents", form)
}

// Want fails the test unless the response has the status.
func (r Response) Want(status int) Response {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("status %d, want %d: %s", r.Status, status, r.Body)
	}
	return r
}

// Into decodes the body.
func (r Response) Into(v any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Body), v); err != nil {
		r.t.Fatalf("%v in %s", err, r.Body)
	}
}

// Object decodes a body that is an object.
func (r Response) Object() (o Object) {
	r.t.Helper()
	r.Into(&o)
	return o
}

// List decodes a body that is a list of objects.
func (r Response) List() (list []Object) {
	r.t.Helper()
	r.Into(&list)
	return list
}

// A Stream is a response of server-sent events, and what it has brought so far.
type Stream struct {
	Frames    []Object
	Text      string // the chunks since the last restart
	SessionID string

	t     testing.TB
	lines *bufio.Scanner
	body  io.Closer
}

// Stream opens a stream of events.
func (c Client) Stream(method, path string, body any) *Stream {
	c.T.Helper()
	resp := c.Open(method, path, body)
	if resp.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(resp.Body)
		c.T.Fatalf("%s %s: status %d: %s", method, path, resp.StatusCode, text)
	}
	s := &Stream{t: c.T, lines: bufio.NewScanner(resp.Body), body: resp.Body}
	s.lines.Buffer(nil, 16<<20)
	return s
}

// Ask sends a chat message, in a new conversation if session is empty, and reads the whole answer.
func (c Client) Ask(session, message string) *Stream {
	c.T.Helper()
	return c.Stream(http.MethodPost, "/chat", Object{"message": message, "session_id": session}).Finish()
}

// Next reads up to the next frame of the given type and returns it, or nil at the end.
func (s *Stream) Next(kind string) Object {
	s.t.Helper()
	for s.lines.Scan() {
		data, ok := strings.CutPrefix(s.lines.Text(), "data: ")
		var frame Object
		if !ok || json.Unmarshal([]byte(data), &frame) != nil {
			continue
		}
		s.Frames = append(s.Frames, frame)
		if id, ok := frame["session_id"].(string); ok {
			s.SessionID = id
		}
		switch frame["type"] {
		case "chunk":
			s.Text += frame["content"].(string)
		case "restart":
			s.Text = ""
		}
		if frame["type"] == kind {
			return frame
		}
	}
	return nil
}

// Finish reads the stream to its end.
func (s *Stream) Finish() *Stream {
	s.Next("")
	s.Close()
	return s
}

// Close leaves the stream.
func (s *Stream) Close() { _ = s.body.Close() }

// Of returns the frames of one type that have been read.
func (s *Stream) Of(kind string) []Object {
	return slices.DeleteFunc(slices.Clone(s.Frames), func(f Object) bool { return f["type"] != kind })
}

// Fast reports whether a request is for the fast model, as titles, memories, summaries and triage are.
func Fast(r llmtest.Request) bool { return strings.Contains(r.Model, "haiku") }

// Turns returns the model's requests so far, without those for the fast model.
func (c *Cabinet) Turns() []llmtest.Request {
	return slices.DeleteFunc(c.Model.Requests(), func(r llmtest.Request) bool { return Fast(r) || c.insists(r) })
}
