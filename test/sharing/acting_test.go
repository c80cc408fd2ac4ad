// Package sharing_test checks, through the API, who gets what when things are shared, attached or kept local.
package sharing_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

var holds = apptest.Holds

func TestAColleagueSeesWhenTheOwnerActsAsThem(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		_, mia := c.Join("Mia", access.RoleTeam, people.Details{Email: "mia@acme.example"})
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		asMia := []string{"X-Caller-Email", "mia@acme.example"}
		mia.Ask("hers", "I am thinking of leaving.")
		mia.Upload("cv.txt", "Ten years in sales.").Want(200)

		for range 3 {
			c.Do("GET", "/sessions/hers/messages", nil, asMia...).Want(200)
		}
		c.Do("POST", "/chat", apptest.Object{"session_id": "hers", "message": "I resign."}, asMia...).Want(200)
		holds(t, mia.Get("/sessions/hers/messages").Body, `"sent_by":"Owner"`)
		holds(t, mia.Get("/app/chat/hers").Body, "Sent by Owner, acting as you")
		c.Do("DELETE", "/documents/cv.txt", nil, asMia...).Want(200)
		c.Do("DELETE", "/sessions/hers", nil, asMia...).Want(204)

		record := mia.Get("/audit/acted-as-me")
		holds(t, record.Body, "Owner acted as Mia: GET /sessions/{id}/messages", `"id":"hers"`, "POST /chat", "!cv.txt")
		if events := record.Object()["items"].([]any); len(events) != 4 {
			t.Errorf("%d events for a repeated read and three changes", len(events))
		}
		if notices := mia.Get("/notices").Body; strings.Count(notices, "act as you") != 1 {
			t.Errorf("notices: %s", notices)
		}
		holds(t, mia.Get("/app/settings/tokens").Body, "Read conversations", "Deleted from documents")
		holds(t, sam.Get("/audit/acted-as-me").Body+sam.Get("/notices").Body, "!Mia", "!act as you")
		holds(t, c.Get("/audit/logs?event_type=document&actor=Owner").Body, "Deleted document", `"acted_as":"Mia"`)
	})
}
