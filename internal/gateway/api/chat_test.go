package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
)

func TestAnswersInOneVoiceAndKeepsTheRestInTheAuditLog(t *testing.T) {
	apptest.Each(t, apptest.Options{Script: apptest.Consulting}, func(t *testing.T, c *apptest.Cabinet) {
		answer := c.Ask("", "Should we hire?")
		if answer.Text != "Hire one engineer." {
			t.Fatalf("answer = %q, frames %v", answer.Text, answer.Frames)
		}
		if done := answer.Frames[len(answer.Frames)-1]; done["type"] != "done" || done["cost_usd"].(float64) <= 0 {
			t.Errorf("last frame = %v, want done with a cost", done)
		}
		messages := c.Get("/sessions/" + answer.SessionID + "/messages").List()
		if len(messages) != 2 || messages[0]["content"] != "Should we hire?" || messages[1]["content"] != answer.Text {
			t.Errorf("messages = %v, want the question and the answer", messages)
		}
		if sessions := c.Get("/sessions").List(); len(sessions) != 1 {
			t.Errorf("sessions = %v, want one", sessions)
		}
		if log := c.Get("/audit/logs?event_type=specialist_consult").Object(); log["total"] != 2.0 {
			t.Errorf("audit log = %v, want two consultations", log)
		}
	})
}

func TestServesItsOpenAPIDocument(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	paths := c.Get("/openapi.json").Object()["paths"].(apptest.Object)
	for _, path := range []string{"/health", "/chat", "/chat/upload", "/sessions", "/audit/logs"} {
		if paths[path] == nil {
			t.Errorf("the document lacks %s", path)
		}
	}
	long := c.Do(http.MethodPost, "/chat", apptest.Object{"message": strings.Repeat("x", 32001)}).Want(http.StatusUnprocessableEntity)
	if !strings.Contains(long.Body, "32000") || strings.Contains(long.Body, "xxx") {
		t.Errorf("refusal = %s, want the limit and no echo", long.Body)
	}
}
