package email_test

import (
	"context"
	"fmt"
	"mime"
	"net/mail"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	"github.com/cabinet/cabinet/internal/app"
	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
)

type said = channeltest.Said

func connect(t *testing.T, opts apptest.Options) (*channeltest.Chat, *channeltest.Mail) {
	f := channeltest.NewMail(t, nil)
	return channeltest.Connect(t, f, opts), f
}

// letter is the owner's mail with this number, after replacements in pairs.
func letter(n int, replacements ...string) string {
	return strings.NewReplacer(replacements...).Replace(channeltest.Letter(said{N: n, From: channeltest.MailOwner, Text: fmt.Sprint("ping", n)}))
}

func headerOf(t *testing.T, m channeltest.Sent) mail.Header {
	parsed, err := mail.ReadMessage(strings.NewReader(m.Raw))
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Header
}

func problem(c *channeltest.Chat) string {
	all, err := c.App.Channels.Statuses(context.Background())
	if err != nil || len(all) != 1 {
		c.T.Fatalf("statuses = %v, %v", all, err)
	}
	return all[0].Problem
}

func awaitProblem(c *channeltest.Chat, want string) {
	c.T.Helper()
	apptest.Until(c.T, "a status with "+want, func() bool { return strings.Contains(problem(c), want) })
}

func TestEachThreadIsAConversationAndRepliesStayInIt(t *testing.T) {
	for _, postgres := range []bool{false, true} {
		t.Run(fmt.Sprint("postgres ", postgres), func(t *testing.T) {
			c, f := connect(t, apptest.Options{Postgres: postgres})
			f.Deliver(letter(1, "References: <first@acme.example>\n", "", "Re: Plans", "RE: re: =?iso-8859-1?q?Pl=E4ne=00=0D=0ABcc:_x@other.example?="))
			h := headerOf(t, c.Await("Heard ping1"))
			subject, _ := new(mime.WordDecoder).DecodeHeader(h.Get("Subject"))
			if subject != "Re: Pläne Bcc: x@other.example" || h.Get("Bcc") != "" || h.Get("In-Reply-To") != "<m1@acme.example>" || h.Get("Auto-Submitted") != "auto-replied" {
				t.Errorf("the reply's header is %v", h)
			}
			f.Deliver(letter(2, "References: <first@acme.example>", "Reply-To: x@other.example\nCc: y@other.example\nIn-Reply-To: "+h.Get("Message-Id")))
			second := c.Await("Heard ping2")
			if got := headerOf(t, second).Get("References"); got != "<m1@acme.example> "+h.Get("Message-Id")+" <m2@acme.example>" || second.To != channeltest.MailOwner {
				t.Errorf("it went to %s, with the references %s", second.To, got)
			}
			c.Say(said{N: 3, Text: "ping3", Thread: "other"})
			c.Await("Heard ping3")
			if turns := c.Turns(); !strings.Contains(turns[1].Prompt(), "Heard ping1") || strings.Contains(turns[2].Prompt(), "Heard ping1") {
				t.Error("a thread does not have a history of its own")
			}
		})
	}
}

func TestUnansweredMailIsKeptForTriageOrPassedOver(t *testing.T) {
	heard := make(chan channel.Heard, 20)
	c, f := connect(t, apptest.Options{Prepare: func(a *app.App) {
		a.Channels.OnMessage(func(_ context.Context, _ *db.Tx, m channel.Heard) error { heard <- m; return nil })
	}})
	for _, tt := range [][2]string{
		{channeltest.Letter(said{N: 1, From: c.Facts.Stranger, Text: "ping1", FileName: "bill.txt", FileData: []byte("Pay.")}), "not on the roster"},
		{letter(2, "dmarc=pass", "dmarc=fail"), "may be forged"},
		{letter(3, "From: Sam", "From: sam@acme.example\nFrom: Sam"), "may be forged"},
		{letter(4, "To: ", "List-Id: <all.acme.example>\nTo: "), "a list or a program"},
	} {
		f.AwaitSign(f.Deliver(tt[0]))
		c.Quiet()
		m := <-heard
		if !strings.HasPrefix(m.Text, "[POLICY]") || !strings.Contains(m.Text, tt[1]) || m.Turn.ID != 0 || len(m.Files) > 0 ||
			m.Sender == c.Facts.Stranger && !strings.Contains(m.Text, "bill.txt") {
			t.Errorf("heard %+v, want %q", m, tt[1])
		}
	}
	f.Deliver(letter(5, "To: ", "Auto-Submitted: auto-replied\nTo: "))
	f.Deliver("not a header\n\nat all")
	c.Say(said{N: 2, Text: "ping9"}) // the forgery had this id
	c.Await("Heard ping9")
	c.Quiet()
	if len(f.Sent()) != 1 || len(c.Turns()) != 1 {
		t.Errorf("%d turns sent %+v", len(c.Turns()), f.Sent())
	}
	for len(heard) > 0 {
		if m := <-heard; strings.Contains(m.Text, "ping5") {
			t.Error("an automatic reply went to triage, where it could start a loop")
		}
	}
	if log := c.Get("/audit/logs?event_type=integration_inbound").Body; !strings.Contains(log, `"outcome":"accepted_non_roster"`) {
		t.Errorf("the audit log has no stranger's mail: %s", log)
	}
}

func TestFiveAttachmentsAreRead(t *testing.T) {
	c, f := connect(t, apptest.Options{})
	var files string
	for i := range 7 {
		files += fmt.Sprintf("--b\nContent-Disposition: attachment; filename=f%d.txt\n\ncontents%[1]d\n", i)
	}
	f.Deliver(letter(1, "text/plain; charset=utf-8\n\nping1\n",
		"multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html; charset=iso-8859-1\n\n<p>ping1 caf\xe9</p><p>Begin forwarded message:</p><p>The quote.</p>\n"+files+"--b--\n"))
	c.Await("five attachments: f5.txt, f6.txt")
	prompt := c.Turns()[0].Prompt()
	for text, want := range map[string]bool{"café": true, "The quote.": true, "Plans": true, "contents4": true, "contents5": false} {
		if strings.Contains(prompt, text) != want {
			t.Errorf("%q in the prompt: %t", text, !want)
		}
	}
}

func TestOldMailIsNotAnsweredAgain(t *testing.T) {
	f := channeltest.NewMail(t, nil)
	old := letter(1, "Date: ", "Date: Mon, 05 Jan 2026 10:00:00 +0000\nX-Copied: ")
	f.Deliver(old)
	f.Deliver(letter(2), imap.FlagSeen)
	f.Deliver(letter(3))
	c := channeltest.Connect(t, f, apptest.Options{})
	c.Await("Heard ping3")
	c.Say(said{N: 3, Text: "ping3"})
	c.Quiet()
	c.Stop()
	f.Deliver(letter(4), imap.FlagSeen) // someone looked while Cabinet was down
	c.Resume()
	c.Await("Heard ping4")
	c.Quiet()
	c.Stop()
	f.Renumber()
	for _, raw := range []string{letter(5), old, letter(3), letter(4)} {
		f.Deliver(raw)
	}
	c.Resume()
	c.Say(said{N: 6, Text: "ping6"})
	c.Await("ping6")
	c.Quiet()
	if channeltest.Count(f, "ping") != 4 || channeltest.Count(f, "ping5") != 1 {
		t.Errorf("%d mails were answered, want 3, 4, 5 and 6", channeltest.Count(f, "ping"))
	}
}

func TestAMailboxThatGivesNoAnswersShowsInTheStatus(t *testing.T) {
	c, f := connect(t, apptest.Options{})
	f.Deliver(letter(1, "mx.acme.example", "mx.renamed.example"))
	awaitProblem(c, "authServId")
	f.Deliver(letter(2, "dmarc=pass", "dmarc=none"))
	awaitProblem(c, "DKIM")
	f.Deliver("From: mailer-daemon@acme.example\nContent-Type: multipart/report; boundary=b\n\n--b\n\nAction: failed\nMessage-ID: <cabinet.1@acme.example>\n--b--\n")
	awaitProblem(c, "undelivered")
	c.Say(said{N: 3, Text: "ping3"})
	c.Await("Heard ping3")
	apptest.Until(t, "the warning to go", func() bool { return problem(c) == "" })

	if status := c.Get("/channels").Body; !strings.Contains(status, `"last_heard":"2026-03-02T10:00:00Z"`) {
		t.Errorf("status = %s", status)
	}

	f.Silent.Store(true)
	c.PassTime("the silence to show", func() bool { return strings.Contains(problem(c), "silent") })
	f.Deliver(letter(4))
	f.Silent.Store(false)
	c.PassTime("the mailbox to recover", func() bool { return problem(c) == "" })
	c.Await("Heard ping4")

	if err := c.App.Config.Set("channels.email.password", "a-wrong-password"); err != nil {
		t.Fatal(err)
	}
	awaitProblem(c, "app password")
}

func TestAResponderWithoutHeadersIsCutOff(t *testing.T) {
	c, f := connect(t, apptest.Options{Settings: map[string]any{"channels.rateLimit.maxMessages": 100}})
	for n := 1; n <= 31; n++ {
		f.Deliver(letter(n, fmt.Sprint("ping", n), "/help"))
	}
	awaitProblem(c, "may be a loop")
	c.Quiet()
	if len(f.Sent()) != 30 {
		t.Errorf("%d answers", len(f.Sent()))
	}
}

func TestAResponderCannotLoopThroughAlertsOrSilenceItsPerson(t *testing.T) {
	c, f := connect(t, apptest.Options{})
	for n := 1; n <= 31; n++ {
		f.Deliver(letter(n, "To: ", "Auto-Submitted: auto-generated\nTo: "))
	}
	awaitProblem(c, "may be a loop")
	c.Say(said{N: 32, Text: "ping32"})
	c.Await("Heard ping32")
}

func TestATurnPastItsTimeIsReported(t *testing.T) {
	c, f := connect(t, apptest.Options{Script: llmtest.Sequence(llmtest.Reply{Stall: true}), Env: []string{"EMAIL_TURN_TIMEOUT_S=1"}})
	c.Say(said{Text: "ping1"})
	c.PassTime("the notice", func() bool { return len(f.Sent()) > 0 })
	if text := f.Sent()[0].Text; !strings.Contains(text, "time") {
		t.Errorf("the sender is told %q", text)
	}
}

func send(c *channeltest.Chat, m outbox.Message) {
	if err := c.App.DB.Write(c.T.Context(), func(tx *db.Tx) error { return c.App.Outbox.Add(c.T.Context(), tx, m) }); err != nil {
		c.T.Fatal(err)
	}
	c.Quiet()
}

func TestAYesDecidesTheRequestThatItAnswers(t *testing.T) {
	opts, posted := channeltest.Held()
	c, f := connect(t, opts)
	id := int64(c.Ask("", "Please post it.").Of("approval")[0]["id"].(float64))
	for _, body := range []outbox.Body{{Text: "# A request\nIt waits.", Approvals: []int64{id}}, {Text: "Later news"}} {
		send(c, outbox.Message{Destination: outbox.ToPerson(c.Owner.ID), Body: body, Label: access.PrivateTo(c.Owner.ID)})
	}
	request, news := headerOf(t, c.Await("It waits.")), headerOf(t, c.Await("Later news"))
	if request.Get("Subject") != "A request" || request.Get("Auto-Submitted") != "auto-generated" {
		t.Errorf("the request's header is %v", request)
	}
	for i, parent := range []mail.Header{news, request} {
		f.AwaitSign(f.Deliver(letter(i, "References: <first@acme.example>", "In-Reply-To: "+parent.Get("Message-Id"),
			fmt.Sprint("ping", i), "Yes.\n\nOn 2 March, Executive wrote:\n> Reply yes or no.")))
		c.Quiet()
		if int(posted.Load()) != i {
			t.Errorf("after a yes to %q, %d are posted", parent.Get("Subject"), posted.Load())
		}
	}
}

func TestMailThatFailsIsShownAndNotRepeated(t *testing.T) {
	c, f := connect(t, apptest.Options{})
	send(c, outbox.Message{Destination: channel.Destination{Channel: "email", Agent: "executive", User: c.Facts.Stranger}.String(), Body: outbox.Body{Text: "For nobody"}})
	for i, mishap := range []channeltest.Mishap{channeltest.Refused, channeltest.Dropped} {
		f.Plan(mishap)
		c.Say(said{Text: fmt.Sprint("ping", i)})
		c.Quiet()
	}
	troubles := c.Get("/deliveries").Body
	for _, want := range []string{"only to people on the roster", "550 No such user", "unknown"} {
		if !strings.Contains(troubles, want) {
			t.Errorf("%q is not in %s", want, troubles)
		}
	}
	if channeltest.Count(f, "For nobody") != 0 || channeltest.Count(f, "Heard ping1") != 1 {
		t.Errorf("sent %+v", f.Sent())
	}
}

func TestAnAddressCanBePaired(t *testing.T) {
	c, _ := connect(t, apptest.Options{})
	pat, _ := c.Join("Pat", access.RoleTeam, people.Details{})
	code, _, err := c.App.Channels.IssueCode(t.Context(), pat.ID)
	if err != nil {
		t.Fatal(err)
	}
	c.Say(said{From: c.Facts.Stranger, Text: code + "\n\nSent from my phone"})
	if got := c.Await("as Pat"); got.To != c.Facts.Stranger {
		t.Errorf("the answer went to %s", got.To)
	}
}

func TestOAuthKeepsTheRenewedToken(t *testing.T) {
	f := channeltest.NewMail(t, nil)
	c := channeltest.Connect(t, f, apptest.Options{
		Env:      []string{"EMAIL_PASSWORD=unused-password", "EMAIL_OAUTH_REFRESH_TOKEN=" + channeltest.MailGrant},
		Settings: map[string]any{"channels.email.oauth.provider": "microsoft", "channels.email.oauth.clientId": "client", "channels.email.oauth.tokenUrl": f.TokenURL},
	})
	for _, text := range []string{"ping1", "ping2"} {
		c.Say(said{Text: text})
		c.Await("Heard " + text)
		c.Quiet()
		c.Restart()
	}
	for _, tt := range [][3]string{{"username", "other@acme.example", "refuses the sign-in"}, {"oauth.refreshToken", "a-revoked-token", "invalid_grant"}} {
		if err := c.App.Config.Set("channels.email."+tt[0], tt[1]); err != nil {
			t.Fatal(err)
		}
		awaitProblem(c, tt[2])
	}
}
