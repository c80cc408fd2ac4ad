package wren_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func wantLines(t *testing.T, as apptest.Client, want ...string) {
	t.Helper()
	var history struct {
		Messages []struct {
			Role, Text, Channel string
			Isolated            bool
		}
		Total int
	}
	as.Get("/api/sessions/executive/messages").Into(&history)
	var got []string
	for _, m := range history.Messages {
		got = append(got, fmt.Sprint(m))
	}
	if !slices.Equal(got, want) || history.Total != len(want) {
		t.Errorf("%d lines: %q, want %q", history.Total, got, want)
	}
}

func TestJobsAreHeardAndShownInTheMainSession(t *testing.T) {
	apptest.Each(t, apptest.Options{Background: background}, func(t *testing.T, c *apptest.Cabinet) {
		_, colleague := c.Join("Tess", access.RoleTeam, people.Details{})
		ws := dial(t, c.Client)
		run := func(name string, isolated bool) {
			c.Do(http.MethodPost, "/api/schedules", object{
				"name": name, "prompt": "Check " + name, "isolated": isolated, "schedule": object{"at": "in 1 minute"},
			}).Want(http.StatusCreated)
			c.Pass(time.Minute)
			if out := ws.until("message_out"); out["channel"] != "scheduler" || out["text"] != "Noted." {
				t.Errorf("message_out = %v", out)
			}
		}
		run("Kestrel", true)
		wantLines(t, c.Client, "{user [Kestrel] Check Kestrel scheduler true}", "{assistant [Kestrel] Noted. scheduler true}")
		wantLines(t, colleague)
		c.Do(http.MethodPost, "/api/sessions/executive/clear", nil).Want(http.StatusOK)
		wantLines(t, c.Client)

		run("Osprey", true)
		run("Wagtail", false)
		wantLines(t, c.Client, "{user [Osprey] Check Osprey scheduler true}", "{assistant [Osprey] Noted. scheduler true}",
			"{user [Wagtail] Check Wagtail scheduler false}", "{assistant [Wagtail] Noted. scheduler false}")
		if strings.Contains(c.Turns()[2].Prompt(), "Osprey") {
			t.Error("an isolated job reached the main session's prompt")
		}
	})
}
