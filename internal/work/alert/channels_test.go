package alert_test

import (
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func startOn(t *testing.T, service string) *desk {
	t.Helper()
	opts := apptest.Options{Settings: map[string]any{"alerts.enabled": true}, Background: judge}
	return &desk{Chat: channeltest.Connect(t, channeltest.Services()[service](t), opts)}
}

func TestAnAlertGoesToTheChosenChannel(t *testing.T) {
	for service, name := range map[string]string{"slack": "slack_dm", "discord": "discord", "email": "email"} {
		t.Run(service, func(t *testing.T) {
			t.Parallel()
			d := startOn(t, service)
			d.Do("POST", "/alerts/preferences", object{"channels_enabled": []string{service, "preferred", "telegram"}}).Want(200)
			path := d.raise("high:churn")
			want(t, "messages", channeltest.Count(d.Service, "Call them."), 1)
			want(t, "delivered", strings.Join(d.get(path).Delivered, " "), name)
		})
	}
}

func TestAStrangersMailAlertsLeadership(t *testing.T) {
	t.Parallel()
	d := startOn(t, "email")
	_, sam := d.Join("Sam", access.RoleTeam, people.Details{})
	d.Say(channeltest.Said{From: d.Facts.Stranger, Text: "urgent:recall"})
	want(t, "told", d.Await("About recall").To, d.Facts.Owner)
	want(t, "the team's list", headlines(sam, ""), "")
	want(t, "turns", len(d.Turns()), 0)
}
