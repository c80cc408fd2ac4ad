package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/brief"
)

type alertParts struct {
	Alerts *alert.Service
}

func (a *App) wireAlerts(context.Context) error {
	a.Alerts = alert.New(a.Engine, alert.Deps{
		Memory:     a.Memory,
		FastModels: func() []string { return a.Models.For("", provider.Wish{Tier: "fast"}) },
		Reach: func(p people.Person, name string) (string, string, bool) {
			to, ok := a.Channels.Reach(p, name, "")
			return to.String(), to.Channel, ok
		},
		Literal: markup.Literal,
		Link:    func() string { return a.API.URL() + "/app/alerts" },
	})
	a.Documents.OnChange(a.Alerts.FollowDocument)
	a.Channels.OnMessage(a.triageMessage)
	a.Today.Add("the alerts", a.openAlerts)
	api.Alerts(a.API, a.Alerts)
	if !a.Temporary {
		a.Alerts.Tend()
	}
	return nil
}

// triageMessage submits what a channel heard, unless it was a command.
func (a *App) triageMessage(ctx context.Context, tx *db.Tx, m channel.Heard) error {
	if m.Turn.Finished() {
		return nil
	}
	e := alert.Event{
		Source: m.Channel, ExternalID: m.Key, From: cmp.Or(m.Person.Name, m.Name, m.Sender), Subject: m.Subject,
		Text: m.Text, Label: m.Label, Passing: m.Turn.ID != 0, ConversationID: m.Turn.ConversationID,
	}
	if m.Person.ID == 0 && m.Name != "" {
		e.From += " <" + m.Sender + ">"
	}
	if m.Unverified {
		e.From += " (not verified)"
	}
	if m.Person.Role == access.RoleContact && m.Room == nil {
		e.Label = access.Label{Visibility: access.Leadership} // as a stranger's: it is addressed to the company
	}
	if m.Channel != people.Email { // people forward mail to hear what is in it
		e.AuthorID = m.Person.ID
	}
	for _, f := range m.Files {
		e.Text += "\n[Attached: " + f.Name + "]"
	}
	if e.Text = strings.TrimSpace(e.Text + "\n\n" + m.Options.Context); e.Text+e.Subject == "" {
		return nil
	}
	_, err := a.Alerts.SubmitTx(ctx, tx, e)
	return err
}

// openAlerts adds a person's gravest open alerts to the day's facts.
func (a *App) openAlerts(ctx context.Context, person people.Person, f *brief.Facts) error {
	open, err := a.Alerts.List(ctx, person, alert.Filter{Limit: 20})
	for _, item := range open {
		note := string(item.Severity)
		if item.Untriaged {
			note = "untriaged"
		}
		f.Alerts = append(f.Alerts, brief.Item{
			Kind: "alert", ID: fmt.Sprint(item.ID), Text: item.Title(), Note: note + ", from " + item.Source,
			Tainted: true, Minor: item.Severity == alert.Low,
		})
	}
	return err
}
