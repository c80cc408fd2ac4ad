package web

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/brief"
	"github.com/cabinet/cabinet/internal/work/schedule"
)

// glimpsed is how many things of one kind Today shows.
const glimpsed = 5

type todayPage struct {
	*Visit
	facts   brief.Facts
	brief   brief.Brief // the latest, if it has a Title
	text    prose.Text  // and what it says
	held    []effect.Effect
	alerts  []alert.Alert
	notices []outbox.Delivery
	spend   budget.Status
}

// Today adds the page at which every sign-in ends.
func Today(s *Site, desk *brief.Desk, alerts *alert.Service, messages *outbox.Store, models *provider.Models) {
	s.Page("/app", access.LevelNone, func(v *Visit) (View, error) {
		if v.Clearance.Level < access.LevelTeam {
			return View{Redirect: "/app/chat"}, nil
		} else if step := s.firstRunStep(v, models.Connected()); step != "" {
			return View{Redirect: step}, nil
		}
		p := todayPage{Visit: v, facts: desk.Facts(v.Ctx, v.By)}
		var heldErr, alertsErr, spendErr error
		p.held, heldErr = s.e.Ledger.Approvals(v.Ctx, v.Clearance, true)
		p.alerts, alertsErr = alerts.List(v.Ctx, v.By, alert.Filter{Limit: glimpsed})
		if v.Leads() {
			p.spend, spendErr = models.Spend.Status(v.Ctx)
		}
		err := errors.Join(heldErr, alertsErr, spendErr, p.loadWritten(s.e, desk, messages))
		return View{Title: "Today", Body: p.render(), Watch: []string{alert.Topic, turn.ApprovalTopic, memory.Topic, schedule.Topic, outbox.Topic}}, err
	})
}

// loadWritten loads the latest brief, and the unseen messages that the page does not show in another way.
func (p *todayPage) loadWritten(e *turn.Engine, desk *brief.Desk, messages *outbox.Store) error {
	briefs, err := desk.Latest(p.Ctx, p.Clearance)
	if err != nil {
		return err
	}
	if len(briefs) > 0 {
		p.brief, p.text = briefs[0], prose.Text{Markdown: briefs[0].Text}
	}
	if p.brief.Turn.ID != 0 {
		answers, err := e.Answers(p.Ctx, p.Clearance, p.brief.Turn)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		} else if len(answers) > 0 {
			p.text = CheckedText(answers[0])
		}
	}
	unseen, err := messages.Notices(p.Ctx, p.Clearance, true, listedRows)
	p.notices = slices.DeleteFunc(unseen, func(d outbox.Delivery) bool {
		return len(d.Body.Approvals) > 0 || slices.ContainsFunc(briefs, func(b brief.Brief) bool { return strings.HasPrefix(d.Body.Subject, b.Title) })
	})
	return err
}

func (p todayPage) greeting() string {
	greeting := "Good evening"
	if hour := p.Now.Hour(); hour < 12 {
		greeting = "Good morning"
	} else if hour < 18 {
		greeting = "Good afternoon"
	}
	if name, _, _ := strings.Cut(p.By.Name, " "); name != "Owner" {
		return greeting + ", " + name
	}
	return greeting
}

// lists returns the facts that have no section of their own.
func (p todayPage) lists() []brief.Section {
	rest := p.facts
	rest.Due, rest.Waiting, rest.Alerts = nil, nil, nil
	return rest.Sections()
}

func (p todayPage) itemURL(item brief.Item) string {
	if kind := memory.Kind(item.Kind); slices.ContainsFunc(memoryTabs, func(t memoryTab) bool { return t.kind == kind }) {
		return "/app/decisions/" + tabOf(kind).route + "/" + item.ID
	}
	return cmp.Or(map[string]string{
		"schedule": "/app/schedules/" + url.PathEscape(item.ID), "document": "/app/documents/" + item.ID, "goal": "/app/company/departments",
		"channel": "/app/settings/channels", "message": "/app/settings/channels", "profile": "/app/company",
	}[item.Kind], "/app/settings")
}

func firstFew[T any](all []T) []T { return all[:min(len(all), glimpsed)] }

// messageText returns a message that was written for a chat channel, in plain words if they are Cabinet's own.
func messageText(body outbox.Body) string {
	if body.Notice {
		return plain.Message(body.Text)
	}
	return body.Text
}

func itemText(item brief.Item) string {
	if item.Kind == "message" {
		return plain.Message(item.Text)
	}
	return item.Text
}
