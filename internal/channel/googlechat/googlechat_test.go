package googlechat_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/channel/googlechat"
	"github.com/cabinet/cabinet/internal/platform/config"
)

type (
	object = apptest.Object
	said   = channeltest.Said
)

func TestOnlyChatsOwnTokensAreAccepted(t *testing.T) {
	const chat, accounts, hook, project = "chat@system.gserviceaccount.com", "https://accounts.google.com", channeltest.GoogleHook, channeltest.GoogleProject
	const addOn = "@gcp-sa-gsuiteaddons.iam.gserviceaccount.com"
	c := channeltest.Connect(t, channeltest.NewGoogleChat(t, false), apptest.Options{})
	id := func(issuer, audience, email string, verified bool) string {
		return channeltest.GoogleToken(1, object{"iss": issuer, "aud": audience, "email": email, "email_verified": verified})
	}
	post := func(token string) int {
		return apptest.Client{T: t, URL: c.URL, Token: token}.Do(http.MethodPost, googlechat.Path, "{}", "Host", "other.example").Status
	}
	for name, token := range map[string]string{
		"none":              "",
		"the owner's":       c.Token,
		"wrong key":         channeltest.GoogleToken(2, object{"iss": chat, "aud": project}),
		"ID tokens' key":    channeltest.GoogleToken(1, object{"iss": chat, "aud": project}),
		"expired":           channeltest.GoogleToken(0, object{"iss": chat, "aud": project, "exp": time.Now().Add(-time.Hour).Unix()}),
		"another project":   channeltest.GoogleToken(0, object{"iss": chat, "aud": "999"}),
		"anyone's":          id(accounts, hook, "pat@other.example", true),
		"another add-on":    id(accounts, hook, "service-999"+addOn, true),
		"unverified":        id(accounts, hook, chat, false),
		"another issuer":    id("https://other.example", hook, chat, true),
		"the Host header's": id(accounts, "https://other.example"+googlechat.Path, chat, true),
	} {
		if status := post(token); status != http.StatusUnauthorized {
			t.Errorf("%s: status %d", name, status)
		}
	}
	apptest.Until(t, "the wrong audience to show", func() bool {
		post(id(accounts, hook+"/", chat, true))
		return strings.Contains(c.Get("/channels").Body, "gateway.publicUrl")
	})
	for name, token := range map[string]string{
		"project number": channeltest.GoogleToken(0, object{"iss": chat, "aud": project}),
		"endpoint":       id("accounts.google.com", hook, chat, true),
		"add-on":         id(accounts, hook, "service-"+project+addOn, true),
	} {
		if status := post(token); status != http.StatusOK {
			t.Errorf("%s: status %d", name, status)
		}
	}
	if status := c.Get("/channels").Body; strings.Contains(status, "gateway.publicUrl") {
		t.Errorf("status = %s", status)
	}
}

func TestBeingAddedIsAnsweredInTheEventsShape(t *testing.T) {
	f := channeltest.NewGoogleChat(t, true)
	c := channeltest.Connect(t, f, apptest.Options{})
	for event, want := range map[string]string{
		`{"type":"ADDED_TO_SPACE"}`:           `{"text":"Hello`,
		`{"chat":{"addedToSpacePayload":{}}}`: `{"hostAppDataAction":{"chatDataAction":{"createMessageAction":{"message":{"text":"Hello`,
		`{"type":"REMOVED_FROM_SPACE"}`:       `{}`,
		`{"type":"MESSAGE"}`:                  `{}`,
	} {
		if got := f.Notify(c.URL, event).Want(http.StatusOK).Body; !strings.HasPrefix(got, want) {
			t.Errorf("%s is answered with %s", event, got)
		}
	}
	f.Notify(c.URL, `{"message":3}`).Want(http.StatusBadRequest)
}

func TestSpacesAreRoomsWithThreads(t *testing.T) {
	c := channeltest.Connect(t, channeltest.NewGoogleChat(t, false), apptest.Options{Settings: map[string]any{"users.owner.channelIds.googlechat": "1001"}})
	c.Say(said{Room: "team", Thread: "t1", Text: "ping1"})
	if got := c.Await("Heard ping1"); got.To != "team" || got.Thread != "t1" || !strings.Contains(got.Text, "the whole team") {
		t.Errorf("sent %+v", got)
	}
	c.Say(said{Room: "guests", Public: true, Text: "ping2"})
	if got := c.Await("Heard ping2"); !strings.Contains(got.Text, "nothing of the company's") {
		t.Errorf("sent %+v", got)
	}
}

func TestAMessageInDoubtIsSentAgainAndArrivesOnce(t *testing.T) {
	f := channeltest.NewGoogleChat(t, false)
	c := channeltest.Connect(t, f, apptest.Options{})
	f.Plan(channeltest.Dropped)
	c.Do(http.MethodPost, "/channels/googlechat/test", object{}) // it has to find the direct message's space
	c.Postponed()
	c.PassTime("the second try", func() bool {
		heads, err := c.App.Outbox.Heads(t.Context())
		return err == nil && len(heads) == 0
	})
	if sent := f.Sent(); len(sent) != 1 || sent[0].To != c.Facts.Owner || strings.Contains(c.Get("/deliveries").Body, "unknown") {
		t.Errorf("sent %+v", sent)
	}
}

// machine stands in for the application default credentials, whose real look-up would leave the test.
func machine(token, scope string) func(context.Context, ...string) (oauth2.TokenSource, error) {
	return func(_ context.Context, scopes ...string) (oauth2.TokenSource, error) {
		if len(scopes) != 1 || !strings.HasSuffix(scopes[0], scope) {
			return nil, errors.New("no credentials for that scope")
		}
		return oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}), nil
	}
}

func TestEachWayToSignIn(t *testing.T) {
	f := channeltest.NewGoogleChat(t, false)
	for _, tt := range []struct{ file, account, token, scope, want string }{
		{file: f.KeyFile},
		{file: "googlechat.go", want: "not a service account's key"},
		{account: channeltest.GoogleAccount, token: channeltest.GoogleMachine, scope: "cloud-platform"},
		{account: channeltest.GoogleAccount, token: "other", scope: "cloud-platform", want: "Token Creator"},
		{token: channeltest.GoogleApp, scope: "chat.bot"},
		{token: "other", scope: "chat.bot", want: "Chat API is enabled"},
		{scope: "none", want: "no Google credentials"},
	} {
		settings := config.GoogleChat{APIURL: f.URL, ServiceAccountFile: tt.file, ServiceAccountEmail: tt.account}
		err := googlechat.Channel{Ambient: machine(tt.token, tt.scope)}.Check(t.Context(), settings)
		if (err == nil) != (tt.want == "") || err != nil && !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%+v gives %v", tt, err)
		}
	}
}

func TestALongTurnShowsANoteUntilItEnds(t *testing.T) {
	f := channeltest.NewGoogleChat(t, false)
	settings := config.GoogleChat{APIURL: f.URL, ProjectNumber: channeltest.GoogleProject, ServiceAccountFile: f.KeyFile}
	bot, err := googlechat.Channel{Slow: time.Nanosecond}.Open(channel.Account{Settings: settings}, nil)
	if err != nil {
		t.Fatal(err)
	}
	turn, end := context.WithCancel(t.Context())
	go bot.(channel.Typist).Typing(turn, channel.Destination{Chat: "spaces/team"}, "")
	f.AwaitSign("typing team")
	end()
	f.AwaitSign("delete note")
}

func TestTextCannotPingAndPartsFitInBytes(t *testing.T) {
	parts := googlechat.Dialect().Split("<users/all> &lt;users/all> \\<us**ers/all>** `<users/1>` [<users/all>](https://x.example) [ok](https://x.example)\n\n" +
		"```\n<users/all>\n```\n\n" + strings.Repeat("語", 20_000))
	all := strings.Join(parts, "")
	if strings.Contains(all, "<us") || !strings.Contains(all, "<https://x.example|ok>") || strings.Count(all, "語") != 20_000 {
		t.Errorf("it begins %q", all[:300])
	}
	for _, part := range parts {
		if len(part) > 32_000 {
			t.Errorf("a part has %d bytes", len(part))
		}
	}
}
