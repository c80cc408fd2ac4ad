package brief_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/deadline"
	"github.com/cabinet/cabinet/internal/work/brief"
)

// Tests begin on Monday 2 March 2026 at 10:00 UTC, so the first morning brief is Tuesday's.
const ownersWeek = `BEGIN:VCALENDAR
BEGIN:VEVENT
UID:renewal
SUMMARY:Renewal call
DTSTART;TZID=America/New_York:20260203T090000
DTEND;TZID=America/New_York:20260203T093000
RRULE:FREQ=WEEKLY
ATTENDEE;CN=Dana Reyes:mailto:dana@northwind.example
END:VEVENT
BEGIN:VEVENT
UID:webinar
SUMMARY:Webinar
DTSTART:20260303T160000Z
ATTENDEE;PARTSTAT=DECLINED:mailto:sam@acme.example
END:VEVENT
END:VCALENDAR
`

const secretPath = "/private-4f9a/basic.ics"

// serveCalendar returns the settings for the owner's calendar, and a switch that revokes its address.
func serveCalendar(t *testing.T) (map[string]any, *atomic.Bool) {
	revoked := new(atomic.Bool)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if revoked.Load() || r.URL.Path != secretPath {
			http.NotFound(w, r)
			return
		}
		_, _ = fmt.Fprint(w, ownersWeek)
	}))
	t.Cleanup(server.Close)
	return map[string]any{
		"sync.work.calendar":  server.URL + secretPath,
		"sync.work.every":     "6h",
		"security.allowHosts": []string{server.Listener.Addr().String()},
		"briefs.reflection":   "off",
		"briefs.endOfDay":     "off",
	}, revoked
}

// nextBrief passes a day, and returns the prompt of its morning brief and what was sent.
func nextBrief(c *apptest.Cabinet) (prompt, text string) {
	c.T.Helper()
	calls, _ := during(c, day)
	for _, call := range calls {
		if strings.Contains(call.Prompt(), "Write the morning brief") {
			prompt = call.Prompt()
		}
	}
	briefs := today(c).Briefs
	if len(briefs) == 0 || c.Clock.Since(briefs[0].At) > day {
		c.T.Fatal("no brief was written")
	}
	return prompt, briefs[0].Text
}

func today(c *apptest.Cabinet) (report api.TodayReport) {
	c.Get("/today").Into(&report)
	return report
}

func lastLine(text string) string { return text[strings.LastIndex(text, "\n")+1:] }

func TestAMeetingComesWithWhatIsKnownOfItsCustomer(t *testing.T) {
	settings, _ := serveCalendar(t)
	mail := channeltest.NewMail(t, nil)
	c := channeltest.Connect(t, mail, apptest.Options{Settings: settings})
	setUp(c.Cabinet)
	remember(c.Cabinet, memory.Commitment, "Send Northwind the outage report", 20)
	remember(c.Cabinet, memory.Commitment, "Send Globex the quote", 20)
	const clause = "Either party may end this agreement with 60 days' notice."
	c.Upload("northwind-msa.md", clause).Want(200)
	c.Do("POST", "/obligations", apptest.Object{
		"document": "northwind-msa.md", "quote": clause, "ends": "2026-12-31", "notice": "60 days",
	})
	c.Say(channeltest.Said{From: "legal@northwind.example", Text: "We want the credit by Wednesday."})
	c.Quiet()
	c.Do("POST", "/sync/work", nil).Want(200)

	prompt, text := nextBrief(c.Cabinet)
	apptest.Holds(t, prompt, "New: Renewal call (14:00–14:30, with Dana Reyes of northwind.example)", "outage report",
		"(obligation, due in", "We want the credit by Wednesday", "Mail that waits", "Their calendar was read")
	if strings.Contains(prompt, "Webinar") || lastLine(text) != "Could not be checked: nothing." {
		t.Errorf("the prompt:\n%s\nthe brief:\n%s", prompt, text)
	}
	facts := today(c.Cabinet)
	if len(facts.Meetings) != 1 || len(facts.Meetings[0].Known) != 3 || len(facts.Mail) != 1 {
		t.Errorf("meetings %+v, mail %+v", facts.Meetings, facts.Mail)
	}
	_, lee := c.Join("Lee", access.RoleLeadership, people.Details{})
	if seen := lee.Get("/today").Body + lee.Get("/sync").Body; strings.Contains(seen, "Renewal") || strings.Contains(seen, secretPath) {
		t.Errorf("a colleague sees the owner's calendar: %s", seen)
	}
}

func TestADayIsNeverCalledFreeWithoutItsCalendar(t *testing.T) {
	settings, revoked := serveCalendar(t)
	settings["sync.office.folder"] = "not-mounted"
	settings["mcp.enabled"], settings["mcp.servers.gmail.command"] = true, "no-such-program"
	c := apptest.Start(t, apptest.Options{Settings: settings, Script: llmtest.Sequence(llmtest.Text("Your day is clear."))})
	setUp(c)
	c.Do("POST", "/sync/work", nil).Want(200)
	revoked.Store(true)

	_, text := nextBrief(c)
	apptest.Holds(t, text, "Renewal call")
	apptest.Holds(t, lastLine(text), "Your calendar work (Failed, last read Mon 2 Mar", "The source office", "The service gmail")
	if strings.Contains(text, "is clear") || strings.Contains(text, "4f9a") || today(c).Calendar != brief.CalendarUnread {
		t.Errorf("sent %q", text)
	}
	_, text = nextBrief(c)
	apptest.Holds(t, text, "as far as I could check", "Your calendar work")

	revoked.Store(false)
	c.Do("POST", "/sync/work", nil).Want(200)
	remember(c, memory.Commitment, "Pay the rent", 1)
	_, text = nextBrief(c)
	if !strings.HasPrefix(text, "Your day is clear.") || strings.Contains(text, "calendar") {
		t.Errorf("with the calendar read, sent %q", text)
	}
}

func TestABriefCountsTheLocalOnlyItemsThatItLeavesOut(t *testing.T) {
	settings, _ := serveCalendar(t)
	settings["sync.work.localOnly"] = true
	c := apptest.Start(t, apptest.Options{Settings: settings})
	setUp(c)
	secret := memory.Memory{Kind: memory.Commitment, Summary: "Settle with Pat", Due: deadline.DayOf(c.Clock.Now().Add(48 * time.Hour))}
	secret.Label = access.PrivateTo(c.Owner.ID).Join(access.Label{LocalOnly: true})
	_, err := c.App.Memory.Save(t.Context(), c.Owner.Clearance(), secret)
	must(t, err)
	c.Do("POST", "/sync/work", nil).Want(200)

	prompt, text := nextBrief(c)
	apptest.Holds(t, lastLine(text), "3 local-only items") // this owner has no address, and so has declined nothing
	apptest.Holds(t, prompt, "Never call a day free")
	apptest.Holds(t, c.Get("/today").Body, "Settle with Pat", "Renewal call")
	if strings.Contains(prompt+text, "Settle") || strings.Contains(prompt+text, "Renewal") {
		t.Errorf("the prompt:\n%s\nthe brief:\n%s", prompt, text)
	}
}

func TestAMailedReportIsOfferedAndNeverEntered(t *testing.T) {
	report := func(company, month string) []byte {
		return []byte("Profit and Loss\n" + company + "\n" + month + " 2026\n\n,Total\nIncome,\nSales,100\nTotal Income,100\n" +
			"Expenses,\nRent,40\nTotal Expenses,40\nNet Income,60\n")
	}
	const bank = "Date,Description,Amount,Balance\n2026-02-02,Rent,-40.00,960.00\n2026-02-09,Salary,100.00,1060.00\n" +
		"2026-02-16,Groceries,-20.00,1040.00\n"
	mail := channeltest.NewMail(t, nil)
	c := channeltest.Connect(t, mail, apptest.Options{})
	setUp(c.Cabinet)
	c.Join("Kim", access.RoleContact, people.Details{Email: "kim@ledger.example"})
	c.Join("Ola", access.RoleTeam, people.Details{Email: "ola@acme.example"})
	for i, tt := range []struct {
		from, file string
		data       []byte
		told       string
		offers     int
	}{
		{channeltest.MailOwner, "draft.csv", report("Acme", "December"), "draft.csv looks like the next file of the books", 0},
		{"kim@ledger.example", "january.csv", report("Acme", "January"), "Kim has mailed january", 1},
		{"ola@acme.example", "february.csv", report("Acme", "February"), "Ola has mailed february.csv", 2},
		{"ola@acme.example", "bank.csv", []byte(bank), "only you see it", 2},
		{"ola@acme.example", "rival.csv", report("Globex", "February"), "", 2},
		{"kim@ledger.example", "client.csv", report("Globex", "February"), "", 2},
		{"pat@other.example", "march.csv", report("Acme", "March"), "", 2},
	} {
		before := len(mail.Sent())
		c.Say(channeltest.Said{From: tt.from, Text: "Attached.", Thread: fmt.Sprint(i), FileName: tt.file, FileData: tt.data})
		c.Quiet()
		told := fmt.Sprintf("%+v", mail.Sent()[before:])
		if !strings.Contains(told, tt.told) || tt.told == "" && strings.Contains(told, "books") {
			t.Errorf("%s: told %s", tt.file, told)
		}
		offers, err := c.App.Numbers.Offers(t.Context(), c.Owner.Clearance())
		if err != nil || len(offers) != tt.offers {
			t.Errorf("%s: %d offers, want %d; %v", tt.file, len(offers), tt.offers, err)
		}
	}
	if books, err := c.App.Numbers.Books(t.Context(), c.Owner.Clearance()); err != nil || !books.Empty() {
		t.Errorf("a mail changed the books, or %v", err)
	}
}

func TestTheBooksReachTheBriefAndAMeetingsHoursPassTheCheck(t *testing.T) {
	const written = "**14:00–14:30, Renewal call**, with Dana Reyes. Cash was $2,160,000 in November 2026."
	settings, _ := serveCalendar(t)
	c := apptest.Start(t, apptest.Options{Settings: settings, Script: llmtest.Sequence(llmtest.Text(written))})
	must(t, c.App.LoadDemo(t.Context()))
	must(t, c.App.Config.Set("briefs.enabled", true))
	c.Clock.Advance(time.Date(2026, 12, 7, 20, 0, 0, 0, time.UTC).Sub(c.Clock.Now()))
	c.Pass(time.Minute)

	prompt, _ := nextBrief(c)
	apptest.Holds(t, prompt, "**Numbers**", "Cash, Nov 2026: $2,160,000", "Renewal call")
	told := c.Told()
	apptest.Holds(t, told[len(told)-1].Text, written)
}

func TestCorrectionsAndReopenedDecisionsReachTheBriefAndToday(t *testing.T) {
	statement := func(sales int) string {
		return fmt.Sprintf("Profit and Loss\nAcme\nFebruary 2026\n\n,Total\nIncome,\nSales,%d\nTotal Income,%[1]d\n"+
			"Expenses,\nRent,400\nTotal Expenses,400\nNet Income,%d\n", sales, sales-400)
	}
	c := apptest.Start(t, apptest.Options{Script: llmtest.Sequence(llmtest.Text("Revenue was $83,250 in February 2026."))})
	setUp(c)
	c.Upload("february.csv", statement(83_250), "books", "actual").Want(200)
	c.Ask("", "What was February's revenue?")
	c.Do("POST", "/memories/decisions", apptest.Object{
		"summary": "Hire a designer", "conditions": []apptest.Object{{"number": "revenue", "op": ">", "value": 80_000}},
	})
	c.Upload("february.csv", statement(71_400)).Want(200)
	c.Settle()

	prompt, _ := nextBrief(c)
	apptest.Holds(t, prompt, "**Corrections**", "**Reopened decisions**", "Hire a designer")
	apptest.Holds(t, c.Get("/app").Body, "Corrections", "Reopened decisions", "Hire a designer")
}
