package schedule_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

// calling makes one call to manage_schedule, and answers with its result.
func calling(args object) llmtest.Script {
	return func(r llmtest.Request) llmtest.Reply {
		if results := r.Results(); len(results) > 0 {
			return llmtest.Text(results[0].Text)
		}
		return llmtest.Call("manage_schedule", args)
	}
}

func routine(name string) object {
	return object{"action": "create", "name": name, "prompt": "Check the runway.", "schedule": object{"cron": "0 9 * * *"}}
}

func TestAReminderComesAtThePersonsTimeWithoutAModelOrABudget(t *testing.T) {
	reminder := object{"action": "create", "name": "Dana", "prompt": "Remind me to call Dana", "schedule": object{"at": "15:00"}}
	c := apptest.Start(t, apptest.Options{Script: calling(reminder), Settings: map[string]any{"timezone": "Europe/Berlin"}})
	_, ann := c.Join("Ann", access.RoleTeam, people.Details{Zone: "Europe/London"})
	answer := ann.Ask("", "Remind me at 15:00 to call Dana")
	if !strings.Contains(answer.Text, "Monday 2 March 2026 at 15:00 (Europe/London)") {
		t.Errorf("the confirmation is %q", answer.Text)
	}
	must(t, c.App.Config.Set("budget.dailyUsd", 0.0001))
	calls := len(c.Model.Requests())
	c.Pass(5*time.Hour - time.Second)
	wantRuns(ann, "dana", "")
	c.Pass(time.Second)
	for _, path := range []string{"/notices", "/sessions/" + answer.SessionID + "/messages"} {
		if got := ann.Get(path).Body; !strings.Contains(got, "[Dana] Reminder: call Dana") || len(c.Model.Requests()) != calls {
			t.Errorf("%s, after %d more model calls: %s", path, len(c.Model.Requests())-calls, got)
		}
	}
}

func TestTheToolConfirmsCostAndRefusesMistakes(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	for _, step := range []struct {
		args object
		want string
	}{
		{routine("Runway"), "a month"},
		{object{"action": "create", "prompt": "x", "schedule": object{"at": "2025-03-02T09:00"}}, "has passed"},
		{object{"action": "update", "jobId": "runway", "schedule": object{"cron": "0 7 * * FRI"}}, "Friday 6 March 2026 at 07:00 (UTC)"},
		{object{"action": "disable"}, "jobId is required"},
		{object{"action": "disable", "jobId": "runway"}, "not due to run"},
		{object{"action": "list"}, `runway: "Runway", prompt, every Friday at 07:00, paused`},
		{object{"action": "delete", "jobId": "runway"}, "Deleted"},
		{object{"action": "list"}, "Nothing is scheduled"},
	} {
		c.SetScript(calling(step.args))
		if got := c.Ask("", "Go").Text; !strings.Contains(got, step.want) {
			t.Errorf("%v: %q, want %q in it", step.args, got, step.want)
		}
	}
}

func TestOutsideContentSchedulesNothingButAReminderUnasked(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	for _, args := range []object{routine("Planted"), {"action": "create", "name": "Mine", "prompt": "Stretch", "reminder": true, "schedule": object{"at": "in 2 days"}}} {
		c.SetScript(calling(args))
		_, err := c.App.Engine.Submit(t.Context(), turn.Input{
			To: conversation.Conversation{PersonID: c.Owner.ID}, PersonID: c.Owner.ID, Text: "See this mail", Options: conversation.Options{Label: access.Outside()},
		})
		must(t, err)
		c.RunDue()
	}
	job(c.Client, "mine")
	c.Do("GET", "/api/schedules/planted", nil).Want(404)
	var held struct{ Approvals []object }
	c.Get("/approvals").Into(&held)
	if len(held.Approvals) != 1 || !strings.Contains(fmt.Sprint(held.Approvals[0]["summary"]), "Check the runway.") {
		t.Fatalf("held: %v", held)
	}
	c.SetScript(nil)
	c.Do("POST", fmt.Sprint("/approvals/", held.Approvals[0]["id"]), object{"decision": "approve"}).Want(200)
	c.Settle()
	job(c.Client, "planted")
}

func TestAJobCannotBreedWithoutLeaveAndReportsWhatWasApproved(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: calling(routine("Child"))})
	create(c.Client, "parent", object{"at": "11:00"})
	c.Pass(time.Hour)
	c.Do("GET", "/api/schedules/child", nil).Want(404)
	c.SetScript(llmtest.Sequence(llmtest.Text("It is set up.")))
	c.Do("POST", "/approvals/1", object{"decision": "approve"}).Want(200)
	c.Settle()
	wantTold(c, "waits for your approval", "[parent] Held", "It is set up.")
}

func TestOutputGoesWhereItWasAskedForAtThatClearance(t *testing.T) {
	telegram := channeltest.NewTelegram(t, "")
	c := channeltest.Connect(t, telegram, apptest.Options{Script: calling(routine("Team"))})
	c.Upload("runway.md", "The runway is a secret called zebra.").Want(200)
	c.Say(channeltest.Said{Text: "Check daily", Room: "-100"})
	c.Await("jobId team")
	create(c.Client, "Runway", object{"cron": "0 9 * * *"})
	c.Quiet()
	c.SetScript(func(r llmtest.Request) llmtest.Reply {
		return llmtest.Text(fmt.Sprint("Knows: ", strings.Contains(r.Prompt(), "zebra")))
	})
	c.Pass(day)
	if room, own := c.Await("[Team] Knows: false"), c.Await("[Runway] Knows: true"); room.To != "-100" || own.To != c.Facts.Owner {
		t.Errorf("sent %+v and %+v", room, own)
	}
}

func TestAChannelThatIsNotSetUpIsReportedOnce(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	create(c.Client, "lost", object{"every": "1h"}, "channel", "discord")
	c.Pass(2 * time.Hour)
	wantTold(c, "[lost] Noted.", "discord, is not set up", "[lost] Noted.")
	if history(c.Client, "lost")[0].Delivered {
		t.Error("the run counts as delivered")
	}
}

func TestTheEstimateOfARoutineIsTraced(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		if results := r.Results(); len(results) > 0 {
			return llmtest.Text("The schedule costs " + regexp.MustCompile(`about \$[\d.]+ a month`).FindString(results[0].Text))
		}
		return llmtest.Call("manage_schedule", routine("Runway"))
	}})
	if figures := fmt.Sprint(c.Ask("", "Go").Of("sources")[0]["figures"]); !strings.Contains(figures, "traced:true") || strings.Contains(figures, "traced:false") {
		t.Errorf("figures = %s", figures)
	}
}
