package turn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// answered has the model give an answer, and returns the conversation, the path of the answer's confirmations and its statuses.
func answered(c *apptest.Cabinet, session, text string) (id, path, statuses string) {
	c.SetScript(func(llmtest.Request) llmtest.Reply { return llmtest.Text(text) })
	stream := c.Ask(session, "What did we spend?")
	path = fmt.Sprintf("/sessions/%s/messages/%v/confirmations", stream.SessionID, stream.Of("done")[0]["message_id"])
	var all []string
	for _, f := range stream.Of("sources")[0]["figures"].([]any) {
		all = append(all, fmt.Sprint(f.(apptest.Object)["status"]))
	}
	return stream.SessionID, path, strings.Join(all, " ")
}

func TestAConfirmationIsRecordedAndCountsInItsConversation(t *testing.T) {
	apptest.Each(t, apptest.Options{Background: apptest.NothingToKeep}, func(t *testing.T, c *apptest.Cabinet) {
		const claim = "Catering was $7,310 in October 2026."
		session, path, _ := answered(c, "", claim)
		var got api.Evidence
		c.Do("POST", path+"/figure/0", nil).Want(200).Into(&got)
		f := got.Figures[0]
		if f.Status != "stated" || f.Confirmed == nil || f.Confirmed.By != c.Owner.Name {
			t.Fatalf("the figure is %+v", f)
		}
		c.Do("POST", path+"/figure/0", nil).Want(200) // a second press
		c.Do("POST", path+"/figure/1", nil).Want(404)
		c.Do("POST", path+"/assumption/0", nil).Want(404)
		_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
		sam.Do("DELETE", path+"/figure/0", nil).Want(404)

		c.Restart()
		note := "Confirmed by " + c.Owner.Name
		apptest.Holds(t, c.Get("/sessions/"+session+"/messages").Body, note)
		apptest.Holds(t, c.Get(fmt.Sprint("/app/turns/", strings.Split(path, "/")[4], "/copy")).Body, note, "!(untraced)")
		if log := c.Get("/audit/logs?event_type=figure_confirmation").Body; strings.Count(log, "confirmed $7,310") != 1 {
			t.Errorf("the audit log has %s", log)
		}
		want := func(session, want string) {
			t.Helper()
			if _, _, status := answered(c, session, "In October 2026, catering cost $7,310."); status != want {
				t.Errorf("the figure is then %s, want %s", status, want)
			}
		}
		want(session, "stated")
		want("", "untraced")
		c.Do("DELETE", path+"/figure/0", nil).Want(200)
		want(session, "untraced")
	})
}

func TestNoConfirmationOverrulesACurrentFile(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Background: apptest.NothingToKeep})
	const claim = "Hosting was $19,400 in October 2026."
	_, early, _ := answered(c, "", claim)
	session, confirmed, _ := answered(c, "", claim)
	c.Do("POST", confirmed+"/figure/0", nil).Want(200)

	c.Upload("costs.csv", "Line,Sep 2026,Oct 2026\nHosting,9400,12960\nTravel,1150,1730\n").Want(200)
	apptest.Holds(t, c.Do("POST", early+"/figure/0", nil).Want(409).Body, "$12,960")
	_, late, status := answered(c, session, claim)
	if status != "conflict" {
		t.Errorf("a confirmed figure with which a new file disagrees is %s", status)
	}
	c.Do("POST", late+"/figure/0", nil).Want(409)
}
