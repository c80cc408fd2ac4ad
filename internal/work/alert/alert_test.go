package alert_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/document"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/alert"
)

type object = apptest.Object

// judge raises an alert for an event that says "high:churn" or the like, fails on "garble", and suppresses the rest.
func judge(r llmtest.Request) llmtest.Reply {
	_, event, _ := strings.Cut(r.UserText(), "[BEGIN UNTRUSTED EVENT")
	found := regexp.MustCompile(`(low|medium|high|urgent):(\w+)`).FindStringSubmatch(event)
	switch {
	case strings.Contains(event, "garble"):
		return llmtest.Text("I would rather not say.")
	case found == nil:
		return llmtest.Reply{Thinking: "Weighing it.", Text: "```json\n" + `{"alert": false, "reason_if_suppressed": "Routine."}` + "\n```"}
	}
	return llmtest.Call("emit_alert_decision", object{
		"channels": []string{"web", "persisted"},
		"alert":    true, "severity": strings.ToUpper(found[1]), "headline": "About " + found[2], "body": "See [this](https://example.com).",
		"suggested_action": "Call them.", "topic_tags": []string{found[2]}, "dedup_key": found[2],
	})
}

type desk struct {
	*channeltest.Chat
	posted int
}

func start(t *testing.T, opts apptest.Options) *desk {
	t.Helper()
	settings := map[string]any{"alerts.enabled": true}
	maps.Copy(settings, opts.Settings)
	opts.Settings = settings
	if opts.Background == nil {
		opts.Background = judge
	}
	return &desk{Chat: channeltest.Connect(t, channeltest.NewTelegram(t, ""), opts)}
}

func each(t *testing.T, opts apptest.Options, test func(*testing.T, *desk)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(t, start(t, opts)) })
	opts.Postgres = true
	t.Run("postgres", func(t *testing.T) { test(t, start(t, opts)) })
}

func (d *desk) post(body, visibility string) (path string) {
	d.posted++
	event := object{"source": "crm", "external_id": fmt.Sprint(d.posted), "body": body, "visibility": cmp.Or(visibility, "leadership")}
	return fmt.Sprint("/alerts/", d.Do("POST", "/alerts", event).Want(http.StatusAccepted).Object()["id"])
}

// raise posts an event, and waits until it is judged and all that is due is sent.
func (d *desk) raise(body string) (path string) {
	path = d.post(body, "")
	d.rest()
	return path
}

func (d *desk) count(query string, args ...any) (n int) {
	d.T.Helper()
	if err := d.App.DB.QueryRow(d.T.Context(), query, args...).Scan(&n); err != nil {
		d.T.Fatal(err)
	}
	return n
}

func (d *desk) rest() {
	d.T.Helper()
	apptest.Until(d.T, "triage and delivery", func() bool {
		return d.count(`SELECT (SELECT COUNT(*) FROM alerts WHERE status IN ('waiting', 'triaging')) +
			(SELECT COUNT(*) FROM alert_holds WHERE due_at <= $1)`, d.Clock.Now()) == 0
	})
	d.Quiet()
}

// settle lets documents and answered messages reach triage.
func (d *desk) settle() {
	d.PassTime("triage", func() bool { return d.count(`SELECT COUNT(*) FROM alerts WHERE status = 'waiting'`) == 0 })
	d.rest()
}

func (d *desk) get(path string) (a api.Alert) {
	d.Get(path).Into(&a)
	return a
}

func (d *desk) triages() []llmtest.Request {
	return slices.DeleteFunc(d.Model.Requests(), func(r llmtest.Request) bool { return !strings.Contains(r.Prompt(), "You triage events") })
}

func headlines(c apptest.Client, query string) string {
	var list struct{ Alerts []api.Alert }
	c.Get("/alerts" + query).Into(&list)
	return strings.Join(api.List(list.Alerts, func(a api.Alert) string { return a.Headline }), "; ")
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s = %v, want %v", what, got, wanted)
	}
}

func TestAnEventBecomesAnAlertOnce(t *testing.T) {
	each(t, apptest.Options{}, func(t *testing.T, d *desk) {
		live := d.Stream("GET", "/alerts/stream", nil)
		defer live.Close()
		path := d.raise("high:churn")
		for frame := live.Next("alert"); frame["notify"] != true; frame = live.Next("alert") {
			want(t, "live headline", frame["alert"].(object)["headline"], "About churn")
		}
		if sent := d.Await("High: About churn"); strings.Contains(sent.Raw, ">this</a>") {
			t.Errorf("the model's text became a link: %s", sent.Raw)
		}
		want(t, "delivered", fmt.Sprint(d.get(path).Delivered), "[telegram web]")
		want(t, "on Today", strings.Contains(d.Get("/today").Body, "About churn"), true)
		asked := d.triages()[0]
		want(t, "fast, with one tool", apptest.Fast(asked) && len(asked.Tools) == 1 && asked.HasTool("emit_alert_decision"), true)

		d.Restart()
		want(t, "duplicate", d.Do("POST", "/alerts", object{"source": "CRM", "external_id": "1", "body": "high:churn"}).Object()["duplicate"], true)
		want(t, "a repeat", d.get(d.raise("medium:churn")).Status, alert.Merged)
		want(t, "occurrences", d.get(path).Occurrences, 2)
		want(t, "routine", d.get(d.raise("The newsletter.")).Reason, "Routine.")
		want(t, "messages", len(d.Service.Sent()), 1)
		want(t, "a graver repeat", d.get(d.raise("urgent:churn")).Status, alert.Unread)
		d.Await("Urgent: About churn")

		d.Clock.Advance(7 * 24 * time.Hour)
		d.rest()
		want(t, "model calls", len(d.Model.Requests()), 4)
	})
}

func TestEventsOverTheLimitWait(t *testing.T) {
	each(t, apptest.Options{Settings: map[string]any{"alerts.maxPerMinute": 3}}, func(t *testing.T, d *desk) {
		for i := range 8 {
			d.post(fmt.Sprint("low:matter", i), "")
		}
		apptest.Until(t, "the first three", func() bool { return d.count(`SELECT COUNT(*) FROM alerts WHERE status = 'unread'`) == 3 })
		d.Restart()
		want(t, "waiting", d.Get("/alerts").Object()["waiting"], 5.0)
		d.settle()
		want(t, "alerts", strings.Count(headlines(d.Client, ""), "About"), 8)
		want(t, "most in a minute", d.count(`SELECT MAX((SELECT COUNT(*) FROM alerts b WHERE b.triaged_at >= a.triaged_at AND b.triaged_at < a.triaged_at + 60000)) FROM alerts a`), 3)
	})
}

func TestAnEventThatTriageCannotJudgeIsKept(t *testing.T) {
	for name, opts := range map[string]apptest.Options{
		"no verdict": {Background: llmtest.Sequence(llmtest.Text("Hmm."), llmtest.Text(`{"alert": true, "severity": "grave"}`))},
		"outage":     {Background: llmtest.Sequence(llmtest.Fail(503, "down"))},
		"budget":     {Settings: map[string]any{"budget.dailyUsd": 0.000001}},
		"no model":   {NoModel: true},
		"off":        {Settings: map[string]any{"alerts.enabled": false}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := start(t, opts)
			for _, text := range []string{"The roof leaks.", "The roof fell in."} {
				if a := d.get(d.raise(text)); !a.Untriaged || a.Status != alert.Unread || a.Headline != text || a.Reason == "" {
					t.Errorf("kept as %+v", a)
				}
			}
			want(t, "untriaged", headlines(d.Client, "?status=untriaged"), "The roof fell in.; The roof leaks.")
			want(t, "told of the failure", channeltest.Count(d.Service, "could not be judged") == 1, name != "off" && name != "no model")
			want(t, "sent as it came", channeltest.Count(d.Service, "roof"), 0)
		})
	}
}

func TestAnEventIsJudgedOnceAnOutageIsOver(t *testing.T) {
	each(t, apptest.Options{}, func(t *testing.T, d *desk) {
		d.Model.SetScript(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: 503, RetryAfter: 5 * time.Second} })
		event := d.post("Payroll bounced.", "")
		d.PassTime("the failure", func() bool { return d.get(event).Untriaged })
		d.Model.SetScript(llmtest.Sequence(llmtest.Text(`{"alert": true, "severity": "urgent", "headline": "Payroll bounced"}`)))
		d.PassTime("another try", func() bool { return !d.get(event).Untriaged })
		d.Await("Urgent: Payroll bounced")
	})
}

func TestReviewTriagesAgainAndClosesStaleAlerts(t *testing.T) {
	each(t, apptest.Options{}, func(t *testing.T, d *desk) {
		stale := d.raise("low:old")
		d.Clock.Advance(31 * 24 * time.Hour)
		kept := d.raise("garble")
		d.Model.SetScript(llmtest.Sequence(llmtest.Text(`{"alert": true, "severity": "high", "headline": "Mended"}`)))
		want(t, "reviewed", d.Do("POST", "/alerts/review", nil).Object()["reviewed"], 2.0)
		d.rest()
		d.Await("High: Mended")
		want(t, "untriaged", d.get(kept).Untriaged, false)
		want(t, "stale", d.get(stale).Status, alert.Expired)
	})
}

func TestQuietHoursHoldAlertsAcrossARestartAndAClockChange(t *testing.T) {
	night := time.Date(2026, time.March, 28, 22, 0, 0, 0, time.UTC) // Berlin skips from 02:00 to 03:00
	each(t, apptest.Options{Now: night, Settings: map[string]any{"timezone": "Europe/Berlin"}}, func(t *testing.T, d *desk) {
		d.Do("POST", "/alerts/preferences", object{"quiet_hours_start": "22:00", "quiet_hours_end": "7:00"}).Want(200)
		d.raise("medium:renewal")
		d.raise("urgent:outage")
		d.Do("POST", d.raise("high:handled")+"/ack", object{"status": "ack"}).Want(200)
		want(t, "listed meanwhile", headlines(d.Client, ""), "About outage; About renewal")
		d.Stop()
		d.Clock.Advance(7*time.Hour - time.Second)
		d.Resume()
		d.rest()
		want(t, "messages before 07:00", len(d.Service.Sent()), 0)
		d.Stop()
		d.Clock.Advance(time.Second)
		d.Resume()
		d.rest()
		if sent := d.Service.Sent(); len(sent) != 1 || !regexp.MustCompile(`(?s)outage.*renewal`).MatchString(sent[0].Text) || strings.Contains(sent[0].Text, "handled") {
			t.Errorf("at 07:00 it sent %+v", sent)
		}
	})
}

func TestPreferencesFilterWhatIsSent(t *testing.T) {
	each(t, apptest.Options{}, func(t *testing.T, d *desk) {
		d.Do("POST", "/alerts/preferences", object{"severity_threshold": "high", "muted_topics": []string{" Hiring "}}).Want(200)
		d.raise("medium:renewal")
		d.raise("urgent:hiring")
		want(t, "messages", len(d.Service.Sent()), 0)
		d.Do("POST", d.raise("high:rehiring")+"/ack", object{"status": "dismissed", "mute_topic": true}).Want(200)
		d.raise("high:rehiring")
		want(t, "messages", len(d.Service.Sent()), 1)
		want(t, "listed", headlines(d.Client, ""), "About renewal")
		_, partner := d.Join("Pat", access.RoleLeadership, people.Details{})
		want(t, "another's list", headlines(partner, "?severity=high"), "About hiring; About rehiring")

		d.Do("POST", "/alerts/preferences", object{"quiet_hours_start": "09:00", "quiet_hours_end": "17:00", "urgent_in_quiet_hours": true}).Want(200)
		d.raise("high:lawsuit")
		d.raise("urgent:breach")
		want(t, "urgent, lesser", fmt.Sprint(channeltest.Count(d.Service, "breach"), channeltest.Count(d.Service, "lawsuit")), "1 0")
		d.Do("POST", "/alerts/preferences", object{"quiet_hours_start": "", "quiet_hours_end": ""}).Want(200)
		d.Await("lawsuit")
		for _, bad := range []object{{"quiet_hours_start": "22:00"}, {"quiet_hours_tz": "Mars"}, {"channels_enabled": []string{"fax"}}, {"severity_threshold": "dire"}} {
			d.Do("POST", "/alerts/preferences", bad).Want(422)
		}
	})
}

func TestSnoozeAcknowledgeAndFeedback(t *testing.T) {
	each(t, apptest.Options{}, func(t *testing.T, d *desk) {
		path := d.raise("low:lease")
		d.Do("POST", path+"/snooze", object{"until": d.Clock.Now().AddDate(0, 0, 31)}).Want(422)
		d.Do("POST", path+"/snooze", object{"until": d.Clock.Now().Add(time.Hour)}).Want(200)
		want(t, "open", headlines(d.Client, ""), "")
		want(t, "snoozed", headlines(d.Client, "?status=snoozed"), "About lease")
		d.Clock.Advance(time.Hour)
		d.PassTime("the reminder", func() bool { return channeltest.Count(d.Service, "About lease") == 1 })
		want(t, "open again", headlines(d.Client, ""), "About lease")
		d.Do("POST", path+"/snooze", object{"until": nil}).Want(200)

		d.Do("POST", path+"/feedback", object{"feedback": "not_useful", "note": "Facilities handles leases."}).Want(200)
		other := d.raise("high:other")
		want(t, "triage sees feedback", strings.Contains(d.triages()[1].Prompt(), "not useful. Facilities handles leases."), true)

		d.Do("POST", path+"/reopen", nil).Want(409)
		d.Do("POST", "/alerts/bulk-ack", object{"status": "ack"}).Want(400)
		want(t, "closed", d.Do("POST", "/alerts/bulk-ack", object{"status": "dismissed", "alert_ids": []int64{d.get(path).ID, 999}}).Object()["count"], 1.0)
		d.Do("POST", path+"/ack", object{"status": "read"}).Want(409)
		d.Do("POST", path+"/reopen", nil).Want(200)
		d.Do("DELETE", path, nil).Want(204)
		d.Do("GET", path, nil).Want(404)

		record := fmt.Sprint("/alerts/approvals/", d.Do("POST", other+"/approve", nil).Want(202).Object()["id"])
		apptest.Until(t, "the follow-up", func() bool { return d.Get(record).Object()["status"] == "done" })
		want(t, "the Executive reads it", strings.Contains(d.Turns()[0].Prompt(), "Suggested action: Call them."), true)
		want(t, "tainted entries", d.count(`SELECT COUNT(*) FROM entries WHERE kind = 'input' AND `+access.TaintedSQL("entries")), 1)
		d.Do("POST", other+"/approve", object{}).Want(409)
	})
}

func TestAlertsStayWithTheirReaders(t *testing.T) {
	each(t, apptest.Options{}, func(t *testing.T, d *desk) {
		_, sam := d.Join("Sam", access.RoleTeam, people.Details{})
		secret := d.raise("high:layoffs")
		d.Do("POST", secret+"/feedback", object{"feedback": "useful"}).Want(200)
		sam.Do("GET", secret, nil).Want(404)
		sam.Do("POST", secret+"/ack", object{"status": "ack"}).Want(404)
		want(t, "a colleague's id shadows", sam.Do("POST", "/alerts", object{"source": "crm", "external_id": "1", "body": "Hello"}).Object()["duplicate"], false)
		d.Upload("handbook.md", "medium:parking", "visibility", "team").Want(200)
		d.settle()
		for _, r := range d.triages()[1:] {
			want(t, "a secret in a prompt for the team", strings.Contains(r.Prompt(), "layoffs"), false)
		}
		want(t, "the team's list", headlines(sam, ""), "About parking")

		c := d.Owner.Clearance()
		doc, err := d.App.Documents.Get(t.Context(), c, "handbook.md")
		if err == nil {
			_, err = d.App.Documents.Update(t.Context(), c, doc.ID, document.Edit{Visibility: access.Private})
		}
		want(t, "restricting", err, nil)
		want(t, "the team's list once it is private", headlines(sam, "?status=all"), "")
		want(t, "deleting", d.App.Documents.Delete(t.Context(), c, doc.ID), nil)
		want(t, "the owner's list once it is deleted", headlines(d.Client, "?status=all"), "About layoffs")
	})
}

func TestChatMessagesAreTriagedButNotSentBackToTheirAuthor(t *testing.T) {
	each(t, apptest.Options{}, func(t *testing.T, d *desk) {
		d.Say(channeltest.Said{Text: "/help"})
		d.Say(channeltest.Said{Text: "ping1 high:resignation"})
		d.Await("Heard ping1")
		d.settle()
		want(t, "triaged", len(d.triages()), 1)
		want(t, "listed", headlines(d.Client, ""), "About resignation")
		want(t, "sent back", channeltest.Count(d.Service, "About resignation"), 0)
		_, partner := d.Join("Pat", access.RoleLeadership, people.Details{})
		want(t, "another's list", headlines(partner, ""), "")
		d.Do("DELETE", fmt.Sprint("/sessions/", d.Get("/sessions").List()[0]["session_id"]), nil)
		want(t, "after its conversation is deleted", headlines(d.Client, "?status=all"), "")
	})
}
