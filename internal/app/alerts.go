package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/cabinet/cabinet/internal/channel"
	"github.com/cabinet/cabinet/internal/channel/markup"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/brief"
)

func (a *App) wireAlerts() {
	a.Alerts = alert.New(alert.Deps{
		Lineage: a.Lineage, Engine: a.Engine, DB: a.DB, Queue: a.Queue, Bus: a.Bus, Clock: a.Clock, Audit: a.Audit,
		Settings: a.Settings, Conversations: a.Conversations, Outbox: a.Outbox, People: a.People,
		Company: a.Company, Model: a.Models,
		Memory:     a.Memory,
		FastModels: a.fastModels,
		Reach: func(p people.Person, name string) (string, string, bool) {
			to, ok := a.Channels.Reach(p, name, "")
			return to.String(), to.Channel, ok
		},
		Literal: markup.Literal,
		URL:     a.API.URL,
	})
	a.Documents.OnChange(a.Alerts.FollowDocument)
	a.Channels.OnMessage(a.triageMessage)
	a.Today.Add("the alerts", a.openAlerts)
	a.Today.Add("the mail", brief.WaitingMail(a.Alerts))
	api.Alerts(a.API, a.Alerts)
	if !a.Temporary {
		a.Alerts.Tend()
	}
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
			Ref: item.Ref(), Kind: "alert", ID: fmt.Sprint(item.ID), Text: item.Title(), Note: note + ", from " + item.Source,
			Label: item.Label.Join(access.Outside()), Minor: item.Severity == alert.Low,
		})
	}
	return err
}
