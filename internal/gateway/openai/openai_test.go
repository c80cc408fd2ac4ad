package openai_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

type chatCompletion struct {
	Choices []struct{ Message struct{ Content string } }
	Usage   struct {
		TotalTokens int `json:"total_tokens"`
	}
	Cabinet struct {
		SessionID string `json:"session_id"`
	}
}

func completion(c apptest.Client, texts ...string) (got chatCompletion) {
	var messages []apptest.Object
	for i, text := range texts {
		messages = append(messages, apptest.Object{"role": []string{"user", "assistant"}[i%2], "content": text})
	}
	c.Do(http.MethodPost, "/v1/chat/completions", apptest.Object{"model": "executive", "messages": messages}).Want(http.StatusOK).Into(&got)
	return got
}

func TestOpenAIClientsContinueTheirConversation(t *testing.T) {
	script := func(llmtest.Request) llmtest.Reply { return llmtest.Text("Burn is $91,500.") }
	apptest.Each(t, apptest.Options{Script: script, Background: apptest.NothingToKeep}, func(t *testing.T, c *apptest.Cabinet) {
		first := completion(c.Client, "What is our burn?")
		said := first.Choices[0].Message.Content
		if said != "Burn is $91,500 (untraced)." || first.Usage.TotalTokens == 0 {
			t.Fatalf("completion = %+v", first)
		}
		if next := completion(c.Client, "What is our burn?", said, "Why?"); next.Cabinet.SessionID != first.Cabinet.SessionID {
			t.Error("a history that ends with our answer did not continue its conversation")
		}
		edited := completion(c.Client, "What is our burn?", "It is marmalade.", "Why?")
		if edited.Cabinet.SessionID == first.Cabinet.SessionID || !strings.Contains(c.Turns()[2].UserText(), "marmalade") {
			t.Error("an edited history must reach the model, in a conversation of its own")
		}
	})
}

func TestOpenAIStreamsAndErrorsHaveTheirShapes(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: func(llmtest.Request) llmtest.Reply { return llmtest.Text("Burn is $91,500.") }})
	body := apptest.Object{"model": "atlas", "stream": true, "messages": []apptest.Object{{"role": "user", "content": []apptest.Object{{"type": "text", "text": "Burn?"}}}}}
	stream := c.Do(http.MethodPost, "/v1/chat/completions", body).Want(http.StatusOK).Body
	if !strings.HasSuffix(stream, "data: [DONE]\n\n") || !strings.Contains(stream, "$91,500 (untraced)") || !strings.Contains(stream, `"finish_reason":"stop"`) {
		t.Errorf("stream = %s", stream)
	}
	body["model"] = "gpt-4"
	if refusal := c.Do(http.MethodPost, "/v1/chat/completions", body).Want(http.StatusNotFound).Body; !strings.Contains(refusal, "model_not_found") {
		t.Errorf("refusal = %s", refusal)
	}
	apptest.Client{T: t, URL: c.URL}.Do(http.MethodGet, "/v1/models", nil).Want(http.StatusUnauthorized)
	if models := c.Get("/v1/models").Object()["data"].([]any); models[0].(apptest.Object)["id"] != "executive" {
		t.Errorf("models = %v, want the Executive first", models)
	}
}
