package openai

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

type request struct {
	Model         string    `json:"model"`
	Messages      []message `json:"messages"`
	Stream        bool      `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

// content is a message's parts. A plain string is one part of text.
type content []struct {
	Text     string `json:"text"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url"`
	File struct {
		Name string `json:"filename"`
		Data string `json:"file_data"`
	} `json:"file"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"text":%s}]`, data)
	}
	type parts content
	return json.Unmarshal(data, (*parts)(c))
}

func (c content) text() string {
	var texts []string
	for _, part := range c {
		texts = append(texts, part.Text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// input turns a request into a turn. Clients send their whole history each time:
// if it ends with an answer of ours, that conversation goes on, with its sources and its cache.
func (g gateway) input(ctx context.Context, by people.Person, req request) (turn.Input, error) {
	last := len(req.Messages) - 1
	if last < 0 || req.Messages[last].Role != "user" {
		return turn.Input{}, fault.Invalid("The last of the messages must have the role user.")
	}
	a, err := g.Agents.Get(cmp.Or(req.Model, g.s.Settings().DefaultAgent))
	if errors.Is(err, fault.ErrNotFound) {
		err = fault.NotFound("There is no such model. Use an agent's id, such as executive; GET /v1/models lists them.")
	}
	if err != nil {
		return turn.Input{}, err
	}
	in := turn.Input{
		To:   conversation.Conversation{Kind: conversation.Chat, Agent: a.ID, PersonID: by.ID},
		Text: req.Messages[last].Content.text(), PersonID: by.ID, Options: conversation.Options{Channel: "api", SentBy: by.ActedBy},
	}
	// The key lets the next request find this turn. Asking the same again is a new question, not a duplicate.
	in.Key = fmt.Sprintf("%s:%d", keyPrefix(by, a.ID, req.Messages), rand.Uint64())
	if in.To.ID, err = g.continued(ctx, by, a.ID, req.Messages[:last]); err != nil {
		return in, err
	}
	if in.To.ID == "" {
		brief(&in, req.Messages[:last])
	}
	return in, g.attach(ctx, by, &in, req.Messages[last].Content)
}

func keyPrefix(by people.Person, agentID string, messages []message) string {
	sum := sha256.New()
	for _, m := range messages {
		fmt.Fprintf(sum, "%q%q", m.Role, m.Content.text())
	}
	return fmt.Sprintf("openai:%d:%s:%x", by.ID, agentID, sum.Sum(nil)[:16])
}

// continued returns the conversation whose latest answer ends the history, or nothing.
func (g gateway) continued(ctx context.Context, by people.Person, agentID string, history []message) (string, error) {
	last := len(history) - 1
	if last < 1 || history[last].Role != "assistant" {
		return "", nil
	}
	turns, err := g.Conversations.LatestByKey(ctx, by.Clearance(), keyPrefix(by, agentID, history[:last])+":")
	for _, t := range turns {
		answers, err := g.Engine.Answers(ctx, by.Clearance(), t)
		if err != nil {
			return "", err
		}
		if said := history[last].Content.text(); said == strings.TrimSpace(whole(answers[0])) {
			return t.ConversationID, nil
		}
	}
	return "", err
}

// brief hands the model a history that Cabinet does not know. Where its answers came from cannot be told, so they taint the turn.
func brief(in *turn.Input, history []message) {
	var lines []string
	for _, m := range history {
		lines = append(lines, m.Role+": "+strings.ReplaceAll(m.Content.text(), "</client_history", "&lt;/client_history"))
		in.Options.Label.Tainted = in.Options.Label.Tainted || !slices.Contains([]string{"system", "developer", "user"}, m.Role)
	}
	if len(lines) > 0 {
		in.Options.Context = "<client_history>\n" + strings.Join(lines, "\n\n") + "\n</client_history>"
	}
}

func (g gateway) attach(ctx context.Context, by people.Person, in *turn.Input, parts content) error {
	for _, part := range parts {
		address := cmp.Or(part.ImageURL.URL, part.File.Data)
		if address == "" {
			continue
		}
		kind, encoded, inline := strings.Cut(address, ";base64,")
		data, err := base64.StdEncoding.DecodeString(encoded)
		if !inline || err != nil {
			return fault.Invalid("Send pictures and files as base64 data URLs. Cabinet fetches no address from a request.")
		}
		name := cmp.Or(part.File.Name, "picture."+strings.TrimPrefix(kind, "data:image/"))
		if err := g.Engine.AddFile(ctx, in, by.Clearance(), name, data); err != nil {
			return err
		}
	}
	return nil
}
