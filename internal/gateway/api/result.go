package api

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
)

// A Result is what a whole chat or workflow stream comes to, for a client that needs only its end.
type Result struct {
	Text      string     `json:"text"` // the answer, or the workflow's document
	SessionID string     `json:"session_id,omitempty"`
	RunID     string     `json:"run_id,omitempty"`
	Evidence  Evidence   `json:"-"`
	Approvals []Approval `json:"approvals,omitempty"`
	Error     string     `json:"error,omitempty"`
}

// ReadResult reads a stream to its end. A response that is no stream is returned as an error.
func ReadResult(resp *http.Response) (r Result, err error) {
	if resp.StatusCode != http.StatusOK {
		p := &Problem{Status: resp.StatusCode, Detail: resp.Status}
		_ = json.NewDecoder(resp.Body).Decode(p) // the status will do
		return r, p
	}
	lines := bufio.NewScanner(resp.Body)
	for lines.Buffer(nil, 64<<20); lines.Scan(); {
		data := bytes.TrimPrefix(lines.Bytes(), []byte("data: "))
		var f struct {
			Type, Content, Message, Question string
			SessionID                        string `json:"session_id"`
			RunID                            string `json:"run_id"`
		}
		if json.Unmarshal(data, &f) != nil {
			continue
		}
		r.SessionID, r.RunID = cmp.Or(f.SessionID, r.SessionID), cmp.Or(f.RunID, r.RunID)
		switch f.Type {
		case "chunk":
			r.Text += f.Content
		case "restart", "artifact":
			r.Text = f.Content
		case "sources":
			err = errors.Join(err, json.Unmarshal(data, &r.Evidence))
		case "approval":
			r.Approvals = append(r.Approvals, Approval{Status: "held"})
			err = errors.Join(err, json.Unmarshal(data, &r.Approvals[len(r.Approvals)-1]))
		case "awaiting_human":
			r.Error = "The run waits for a person: " + f.Question
		case "error":
			r.Error = f.Message
		}
	}
	return r, errors.Join(err, lines.Err())
}
