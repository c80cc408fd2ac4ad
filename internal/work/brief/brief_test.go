package brief_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
)

const (
	day       = 24 * time.Hour
	checklist = "agents/executive/heartbeat.md"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC // the zone of a workspace that names none
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func setUp(c *apptest.Cabinet) {
	must(c.T, c.App.Config.Set("briefs.enabled", true))
	_, err := c.App.Company.UpdateProfile(c.T.Context(), access.Clearance{}, func(p *company.Profile) error { p.Name = "Acme"; return nil })
	must(c.T, err)
}

// remember stores a memory of the owner's that is due in so many days, or with 0 never.
func remember(c *apptest.Cabinet, kind memory.Kind, text string, days int) {
	m := memory.Memory{Kind: kind, Summary: text, Label: access.PrivateTo(c.Owner.ID)}
	if days != 0 {
		m.Due = deadline.DayOf(c.Clock.Now().AddDate(0, 0, days))
	}
	if kind == memory.Initiative {
		m.Title = text
	}
	_, err := c.App.Memory.Save(c.T.Context(), c.Owner.Clearance(), m)
	must(c.T, err)
}

// during lets time pass, and returns the model calls made and the messages sent meanwhile.
func during(c *apptest.Cabinet, d time.Duration) (calls []llmtest.Request, told []string) {
	asked, sent := len(c.Model.Requests()), len(c.Told())
	c.Pass(d)
	for _, m := range c.Told()[sent:] {
		told = append(told, m.Text)
	}
	return c.Model.Requests()[asked:], told
}

func TestAQuietWeekCostsNothingAfterItsFirstDay(t *testing.T) {
	c := apptest.Start(t, apptest.Options{
		Background: llmtest.Sequence(llmtest.Text("HEARTBEAT_OK")), Settings: map[string]any{"heartbeat.enabled": true, "briefs.enabled": true},
		Files: map[string]string{checklist: "- Is anything at risk?"},
	})
	must(t, c.App.LoadDemo(t.Context()))
	remember(c, memory.Decision, "Raise prices", 0)
	remember(c, memory.Commitment, "Send the deck", -3)
	if calls, told := during(c, day); len(calls) != 4 || len(told) != 3 {
		t.Errorf("the first day made %d calls, want three briefs and a heartbeat, and sent %q", len(calls), told)
	}
	c.Restart()
	if calls, told := during(c, 7*day); len(calls)+len(told) != 0 {
		t.Errorf("the week made %d calls and sent %q", len(calls), told)
	}
}

func TestBriefsStartWithACompanyAtTheirTimes(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Env: []string{"USER_TIMEZONE=Europe/Berlin", "PRINCIPAL_BRIEF_EOD_TIME=16:15", "PRINCIPAL_BRIEF_MORNING_TIME=soon"}})
	must(t, c.App.Config.Set("briefs.enabled", true))
	if calls, _ := during(c, day); len(calls) != 0 {
		t.Error("a brief was written without a company")
	}
	times := func() (got string) {
		for _, a := range c.Get("/scheduled").List() {
			got += a["kind"].(string) + " " + a["run_at"].(string)[11:16] + ", "
		}
		return got
	}
	setUp(c)
	if times() != "principal_brief_eod 16:15, principal_reflection 06:30, principal_brief_morning 07:00, " {
		t.Errorf("pending: %s", times())
	}
	c.Do("DELETE", "/api/schedules/brief-morning", nil).Want(409)
	c.Do("POST", "/api/schedules/brief-morning/disable", nil).Want(200)
	must(t, c.App.Config.Set("briefs.reflection", "off"))
	must(t, c.App.Config.Set("briefs.endOfDay", "17:00"))
	if times() != "principal_brief_eod 16:00, " {
		t.Errorf("pending: %s", times())
	}
}

func TestABriefIsWrittenForWhatIsNewAndEndsWithItsGaps(t *testing.T) {
	apptest.Each(t, apptest.Options{Settings: map[string]any{"briefs.reflection": "off"}}, func(t *testing.T, c *apptest.Cabinet) {
		setUp(c)
		remember(c, memory.Initiative, "Open in Lisbon", 0)
		remember(c, memory.Decision, "Freeze hiring", 5)
		c.Pass(day)
		for _, step := range []struct {
			days       int
			want, news string
		}{{4, "Freeze hiring", "New: Decision 2 (review set for Sat 7 Mar)"}, {10, "Open in Lisbon", "New: Initiative 1 (no news since Mon 2 Mar)"}} {
			calls, told := during(c, time.Duration(step.days)*day)
			if len(calls) != 1 || !strings.Contains(calls[0].Prompt(), step.want) || !strings.Contains(calls[0].Prompt(), step.news) || len(calls[0].Tools) > 0 {
				t.Fatalf("%d calls for %q, and sent %q", len(calls), step.news, told)
			}
		}
		c.Write("agents/scout/soul.md", "You scout.")
		c.Do("POST", "/api/schedules", apptest.Object{"name": "Scout", "agent": "scout", "prompt": "x", "schedule": apptest.Object{"every": "1h"}}).Want(201)
		c.Write("agents/scout/soul.md", "---\ntier: odd\n---\n")
		calls, told := during(c, 8*time.Hour)
		_, gaps, _ := strings.Cut(told[len(told)-1], "**Could not be checked**")
		if len(calls) != 0 || !strings.Contains(gaps, `"Scout" failed`) {
			t.Errorf("%d calls, and sent %q", len(calls), told)
		}
		var today api.TodayReport
		c.Get("/today").Into(&today)
		if len(today.Briefs) != 2 || !strings.Contains(today.Briefs[0].Text, gaps) || !strings.HasPrefix(today.Briefs[1].Text, "Noted.") {
			t.Errorf("on the web: %+v", today.Briefs)
		}
	})
}

func TestWithoutAModelTheFactsAreStillSentAndShown(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true})
	setUp(c)
	remember(c, memory.Commitment, "Sign [the lease](http://example.test)", 1)
	remember(c, memory.Commitment, "File the return", 30)
	if _, told := during(c, 8*time.Hour); len(told) != 1 || !strings.Contains(told[0], `Sign \[the lease\]`) || !strings.Contains(told[0], "No model wrote this") {
		t.Errorf("sent %q", told)
	}
	var today api.TodayReport
	c.Get("/today").Into(&today)
	if len(today.Due) != 1 || today.Due[0].Note != "due tomorrow" {
		t.Errorf("due: %+v", today.Due)
	}
	if _, lee := c.Join("Lee", access.RoleLeadership, people.Details{}); strings.Contains(lee.Get("/today").Body, "lease") {
		t.Error("a colleague sees the owner's commitment")
	}
}

func TestTheHeartbeatRunsOnlyWhenSomethingHasChanged(t *testing.T) {
	c := apptest.Start(t, apptest.Options{
		Background: llmtest.Sequence(llmtest.Text("All is well. HEARTBEAT_OK")), Settings: map[string]any{"heartbeat.enabled": true, "heartbeat.every": "2h"},
	})
	c.Do("POST", "/api/schedules", apptest.Object{"name": "chat", "prompt": "A long talk", "isolated": false, "schedule": apptest.Object{"at": "10:01"}}).Want(201)
	c.Pass(time.Minute)
	write := func(text string) func() { return func() { c.Write(checklist, text) } }
	for i, step := range []struct {
		change func()
		span   time.Duration
		calls  int
	}{
		{func() {}, day, 0},
		{write("\uFEFF---\r\nalways: true\r\n---\r\n# Checks\r\n<!-- Add\r\ntasks -->\r\n- [ ]\r\n"), day, 0},
		{write("- Watch the cash"), 12 * day, 1},
		{write("- Watch the cash and the churn"), day, 1},
		{func() { c.Upload("plan.md", "Grow.").Want(200) }, day, 1},
		{func() { remember(c, memory.Commitment, "Pay", 3) }, day, 1},
		{func() {}, day, 1}, // it is due tomorrow
		{write("\xff\xfe-\x00-\x00-\x00\n\x00a\x00l\x00w\x00a\x00y\x00s\x00:\x00 \x00y\x00e\x00s\x00\n\x00-\x00-\x00-\x00\n\x00G\x00o\x00"), 6 * time.Hour, 3},
	} {
		step.change()
		calls, told := during(c, step.span)
		if len(calls) != step.calls || len(told) != 0 {
			t.Errorf("step %d made %d calls, want %d, and sent %q", i, len(calls), step.calls, told)
		}
		if slices.ContainsFunc(calls, func(r llmtest.Request) bool { return !apptest.Fast(r) || strings.Contains(r.Prompt(), "A long talk") }) {
			t.Errorf("step %d used another model than the fast one, or the transcript", i)
		}
	}
	if got := c.Get("/api/schedules/heartbeat-executive/history?limit=1").Body; !strings.Contains(got, `"suppressed":"HEARTBEAT_OK"`) {
		t.Errorf("history: %s", got)
	}
}

func TestARejectedKeyPausesTheHeartbeatWithOneNotice(t *testing.T) {
	c := apptest.Start(t, apptest.Options{
		Script: llmtest.Sequence(llmtest.Fail(401, "invalid x-api-key")), Settings: map[string]any{"heartbeat.enabled": true},
		Files: map[string]string{checklist: "---\nalways: true\n---\nLook around."},
	})
	if calls, told := during(c, 12*day); len(calls) != 1 || len(told) != 1 || !strings.Contains(told[0], "ANTHROPIC_API_KEY") {
		t.Errorf("%d calls, and sent %q", len(calls), told)
	}
	c.SetScript(nil)
	c.Do("POST", "/api/schedules/heartbeat-executive/enable", nil).Want(200)
	if _, told := during(c, 30*time.Minute); !slices.Equal(told, []string{"[Heartbeat: Executive] Noted."}) {
		t.Errorf("sent %q", told)
	}
}

func TestTheHeartbeatKeepsItsHoursAndReachesOnlyTheOwner(t *testing.T) {
	telegram := channeltest.NewTelegram(t, "")
	c := channeltest.Connect(t, telegram, apptest.Options{
		Background: llmtest.Sequence(llmtest.Text("Cash is short.")), Files: map[string]string{checklist: "---\nalways: true\n---\nWatch the cash."},
		Settings: map[string]any{"heartbeat.enabled": true, "heartbeat.every": "7h", "heartbeat.activeHours.start": "22:00", "heartbeat.activeHours.end": "06:00"},
	})
	c.Say(channeltest.Said{Text: "ping1", Room: "-100"})
	c.Await("ping1")
	c.Say(channeltest.Said{Text: "ping2", From: c.Facts.Stranger})
	c.Quiet()
	c.Pass(day)
	c.Quiet()
	beats := slices.DeleteFunc(telegram.Sent(), func(m channeltest.Sent) bool { return !strings.Contains(m.Text, "Cash is short") })
	if len(beats) != 2 || beats[0].To != c.Facts.Owner || beats[1].To != c.Facts.Owner {
		t.Errorf("want one at 22:00 and one at 05:00, to the owner: %+v", beats)
	}
}

func TestASilentMailboxAndUnreadPagesAreNotPassedOver(t *testing.T) {
	c := channeltest.Connect(t, channeltest.NewMail(t, nil), apptest.Options{})
	c.Say(channeltest.Said{Text: "ping1"})
	c.Await("ping1")
	c.Upload("lease.md", "The first page.").Want(200)
	_, err := c.App.DB.Exec(t.Context(), `UPDATE document_versions SET omissions = '["Not read: pages 5-9."]'`)
	must(t, err)
	c.Clock.Advance(5 * day)
	apptest.Until(t, "both gaps to be listed", func() bool { // the mailbox may be connecting again
		got := c.Get("/today").Body
		return strings.Contains(got, `"note":"Not read: pages 5-9."`) && strings.Contains(got, `"The mailbox is silent","note":"no mail since Mon 2 Mar"`)
	})
}
