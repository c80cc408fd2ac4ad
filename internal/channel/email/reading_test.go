package email

import (
	"strings"
	"testing"

	"github.com/emersion/go-message/mail"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/text/extract"
)

func header(t *testing.T, lines string) mail.Header {
	t.Helper()
	m, err := extract.ParseMail(t.Context(), []byte(lines+"\n\nHello"))
	if err != nil {
		t.Fatal(err)
	}
	return m.Header
}

func TestAFromLineCountsOnlyWhenTheProviderProvedIt(t *testing.T) {
	const results, internal = "Authentication-Results: ", "\nX-MS-Exchange-Organization-AuthAs: Internal"
	const pass = "dmarc=pass header.from=acme.example"
	for _, tt := range []struct {
		provider, lines string
		want            standing
	}{
		{google, results + "mx.google.com;\n dkim=pass header.i=@acme.example header.s=s1 header.b=\"a/b;c\";\n spf=none", authentic},
		{google, results + "MX.google.com 1; DMARC=pass (p=REJECT (nested; too)) header.from=Acme.example", authentic},
		{google, results + "mx.google.com; dkim=pass header.d=notacme.example; spf=pass smtp.mailfrom=sam@acme.example", unproven},
		{google, results + "mx.google.com; dkim=pass header.d=example; dmarc=pass header.from=other.example", unproven},
		{google, results + "mx.google.com; spf=pass (x; " + pass + " ) smtp.mailfrom=\"x; " + pass + " \"@other.example", unproven},
		{google, results + "mx.google.com; dmarc=fail header.from=acme.example\n" + results + "mx.google.com; " + pass, forged},
		{google, results + "mx.google.com.other.example; " + pass, unchecked},
		{google, results + pass + internal, unchecked},
		{google, results, unchecked},
		{"", results + "; " + pass, unchecked},
		{microsoft, results + "spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=acme.example; dkim=none header.d=none;dmarc=pass action=none header.from=acme.example;", authentic},
		{microsoft, results + "spf=pass smtp.mailfrom=acme.example;dmarc=bestguesspass action=none header.from=acme.example\n" + results + pass, unproven},
		{microsoft, results + "dkim=none (message not signed) header.d=none;dmarc=none action=none header.from=acme.example;" + internal, authentic},
		{microsoft, "X-MS-Exchange-Organization-AuthAs: Anonymous" + internal, unchecked},
	} {
		settings := config.Email{Address: "executive@acme.example"}
		settings.OAuth.Provider = tt.provider
		settings, _ = Complete(settings)
		if got := (&bot{Email: settings}).verify(header(t, tt.lines), "sam@acme.example"); got != tt.want {
			t.Errorf("%s: %q gives %d, want %d", tt.provider, tt.lines, got, tt.want)
		}
	}
}

func TestAutomaticMailIsKnownByItsHeaders(t *testing.T) {
	b := &bot{Email: config.Email{Address: "executive@acme.example"}}
	for lines, want := range map[string]origin{
		"Auto-Submitted: No (a person)":                                         human,
		"Return-Path: <sam@acme.example>":                                       human,
		"Auto-Submitted: auto-replied; owner-email=x":                           echo,
		"Return-Path: < >":                                                      echo,
		"Content-Type: multipart/report; boundary=b":                            echo,
		"Message-ID: <cabinet.1@acme.example>":                                  echo,
		"Auto-Submitted: auto-generated\nIn-Reply-To: <cabinet.1@acme.example>": echo,
		"Auto-Submitted: auto-generated":                                        machine,
		"List-Id: <all.acme.example>":                                           machine,
		"Precedence: Bulk":                                                      machine,
	} {
		if got := b.originOf(header(t, lines), "sam@acme.example"); got != want {
			t.Errorf("%q gives %d, want %d", lines, got, want)
		}
	}
	for _, from := range []string{b.Address, "no-reply@x.example", "mailer-daemon@x.example", "postmaster@x.example"} {
		if b.originOf(header(t, "Subject: Hi"), from) != echo {
			t.Errorf("%s is not passed over", from)
		}
	}
}

func TestWhatWasWrittenIsToldFromWhatWasQuoted(t *testing.T) {
	for body, want := range map[string]string{
		"Yes\r\n\r\nOn Mon, 2 Mar 2026 at 10:00, Executive <e@acme.example>\r\nwrote:\r\n\r\n> Shall I?": "Yes",
		"Yes\n\nAm 02.03.2026 um 10:00 schrieb Executive:\nShall I?":                                     "Yes",
		"Yes\n\nSent from my iPhone": "Yes",
		"Yes\n-- \nSam, CEO":         "Yes",
		"Yes\n________________________________\nFrom: Executive\nSent: Monday\n\nShall I?": "Yes",
		"On 2 March, Executive wrote:\n> First?\nOne.\n> Second?\nTwo.":                    "One.\nTwo.",
		"See below\n---------- Forwarded message ---------\nWire the money.":               "See below",
		"On pricing, here is what I wrote:\nRaise it.\nFrom: March on":                     "On pricing, here is what I wrote:\nRaise it.\nFrom: March on",
	} {
		written, rest := split(body)
		if written != want || len(strings.Fields(written+" "+rest)) != len(strings.Fields(body)) {
			t.Errorf("%q gives %q and %q, want %q and the rest", body, written, rest, want)
		}
	}
}

func TestSettingsAreCompletedOrExplained(t *testing.T) {
	gmail, err := Complete(config.Email{Address: " Exec@Gmail.com ", Password: "abcd efgh ijkl mnop"})
	if err != nil || gmail.Password != "abcdefghijklmnop" || gmail.IMAP != (config.MailServer{Host: "imap.gmail.com", Port: 993, Security: "tls"}) ||
		gmail.SMTP != (config.MailServer{Host: "smtp.gmail.com", Port: 587, Security: "starttls"}) {
		t.Errorf("Gmail = %+v, %v", gmail, err)
	}
	for want, settings := range map[string]config.Email{
		"not an address":    {Address: "executive"},
		"no way to sign in": {Address: "e@gmail.com"},
		"imap.host":         {Address: "e@acme.example", Password: "p"},
		"takes no password": {Address: "e@acme.example", Password: "p", IMAP: config.MailServer{Host: "outlook.office365.com"}},
		"to the network":    {Address: "e@gmail.com", Password: "p", SMTP: config.MailServer{Security: "none"}},
	} {
		if _, err := Complete(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want %q", settings, err, want)
		}
	}
}

func TestAModelsTextFetchesNothingWhenTheMailIsOpened(t *testing.T) {
	page, err := htmlText("![chart](https://x.example/a.png) <img src=x> [go](javascript:alert(1))\n\n<script>\nrun()\n</script>\n\n| a | b |\n|---|---|\n| 1 | 2 |")
	for _, banned := range []string{"<img", "<script", "javascript:", "a.png"} {
		if strings.Contains(page, banned) {
			t.Errorf("%q is in %s", banned, page)
		}
	}
	if err != nil || !strings.Contains(page, "<td>2</td>") || !strings.Contains(page, "run()") || !strings.Contains(page, "chart") {
		t.Errorf("page = %s, %v", page, err)
	}
}
