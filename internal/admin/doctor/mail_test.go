package doctor

import (
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/platform/config"
)

func TestEmailAndGoogleChatAreSignedInTo(t *testing.T) {
	mail, chat := channeltest.NewMail(t, nil).Facts(), channeltest.NewGoogleChat(t, false).Facts()
	for _, tt := range []struct {
		facts      channeltest.Facts
		key, value string
		level      Level
		want       string
	}{
		{mail, "channels.email.mailbox", "INBOX", OK, "incoming and outgoing servers accept"},
		{mail, "channels.email.mailbox", "Elsewhere", Fail, "channels.email.mailbox"},
		{mail, "channels.email.password", badKey, Fail, "app password"},
		{mail, "channels.email.authServId", "", Fail, "authServId"},
		{mail, "channels.email.smtp.security", "tls", Fail, "channels.email.smtp"},
		{chat, "gateway.publicUrl", "https://cabinet.example", OK, "accepts"},
		{chat, "gateway.publicUrl", "http://localhost:8000", Warn, "HTTPS"},
		{chat, "channels.googlechat.projectNumber", "my-project", Fail, "all digits"},
		{chat, "channels.googlechat.serviceAccountFile", "missing.json", Fail, "cannot be read"},
	} {
		store, err := config.Open(t.TempDir(), tt.facts.Env)
		for key, value := range tt.facts.Settings {
			if err == nil {
				err = store.Set(key, value)
			}
		}
		if err != nil || store.Set(tt.key, tt.value) != nil {
			t.Fatalf("%s was not set: %v", tt.key, err)
		}
		found := exam{settings: store.Current()}.channels(t.Context())
		if !slices.ContainsFunc(found, func(f Finding) bool { return f.Level == tt.level && strings.Contains(f.Detail+f.Remedy, tt.want) }) {
			t.Errorf("with %s %q: %+v, want %s with %q", tt.key, tt.value, found, tt.level, tt.want)
		}
	}
}
