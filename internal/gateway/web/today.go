package web

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/web/prose"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/store/memory"
	"github.com/cabinet/cabinet/internal/store/number"
	"github.com/cabinet/cabinet/internal/store/outbox"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/work/alert"
	"github.com/cabinet/cabinet/internal/work/brief"
	"github.com/cabinet/cabinet/internal/work/schedule"
	"github.com/cabinet/cabinet/internal/work/workflow"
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
	notices []outbox.Delivery // the latest of the unread
	unread  int
	stalled []stalledRun
	spend   budget.Status

	needsModel  bool
	undescribed bool // no brief is written until the company has a profile
}

// Today adds the page at which every sign-in ends.
func Today(
	s *Site, today *brief.Service, alerts *alert.Service, messages *outbox.Store, runs *workflow.Service,
	models *provider.Models, books *number.Store,
) {
	s.Page("/app", access.LevelNone, func(v *Visit) (View, error) {
		if v.Clearance.Level < access.LevelTeam {
			return View{Redirect: "/app/chat"}, nil
		} else if step := s.firstRunStep(v, models.Connected(), books); step != "" {
			return View{Redirect: step}, nil
		}
		p := todayPage{Visit: v, facts: today.Facts(v.Ctx, v.By), needsModel: v.Owns() && !models.Connected()}
		profile, unreadable := s.Company.Profile(v.Clearance)
		p.undescribed = profile.Name == "" && unreadable == nil
		var heldErr, alertsErr, spendErr error
		p.held, heldErr = s.Ledger.Approvals(v.Ctx, v.Clearance, true)
		p.alerts, alertsErr = alerts.List(v.Ctx, v.By, alert.Filter{Limit: glimpsed})
		if v.Leads() {
			p.spend, spendErr = models.Spend.Status(v.Ctx)
		}
		err := errors.Join(heldErr, alertsErr, spendErr, p.loadWritten(s, today, messages), p.loadStalled(s, runs))
		watch := []string{alert.Topic, turn.ApprovalTopic, memory.Topic, schedule.Topic, outbox.Topic, workflow.Topic}
		return View{Title: "Today", Body: p.render(), Watch: watch}, err
	})
}

// loadWritten loads the latest brief, and the unseen messages that the page does not show in another way.
func (p *todayPage) loadWritten(s *Site, today *brief.Service, messages *outbox.Store) error {
	briefs, err := today.Latest(p.Ctx, p.Clearance)
	if err != nil {
		return err
	}
	if len(briefs) > 0 {
		p.brief, p.text = briefs[0], prose.Text{Markdown: briefs[0].Text}
	}
	if p.brief.Turn.ID != 0 {
		answers, err := s.Engine.Answers(p.Ctx, p.Clearance, p.brief.Turn)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		} else if len(answers) > 0 {
			p.text = CheckedText(answers[0])
		}
	}
	p.notices, p.unread, err = messages.Unread(p.Ctx, p.Clearance, brief.Titles(), glimpsed, 0)
	return err
}

// A stalledRun has a title also where the viewer may not read the run.
type stalledRun struct {
	workflow.Stalled
	title string
}

func (p *todayPage) loadStalled(s *Site, runs *workflow.Service) error {
	stalled, err := runs.Stalled(p.Ctx, p.By)
	for _, r := range stalled {
		title := r.Title
		if !r.Readable {
			starter, _ := s.api.People.Get(p.Ctx, r.StarterID) // it has a title without their name too
			title = "A private run by " + cmp.Or(starter.Name, "a colleague")
		}
		p.stalled = append(p.stalled, stalledRun{r, title})
	}
	return err
}

func (p todayPage) greeting() string {
	greeting := "Good evening"
	if hour := p.Now.Hour(); hour < 12 {
		greeting = "Good morning"
	} else if hour < 18 {
		greeting = "Good afternoon"
	}
	if name, _, _ := strings.Cut(p.By.Name, " "); name != people.UnnamedOwner {
		return greeting + ", " + name
	}
	return greeting
}

// lists returns the facts that have no section of their own.
func (p todayPage) lists() []brief.Section {
	rest := p.facts
	rest.Meetings, rest.Due, rest.Waiting, rest.Alerts = nil, nil, nil, nil
	rest.Mail = slices.DeleteFunc(slices.Clone(rest.Mail), func(item brief.Item) bool {
		return slices.ContainsFunc(p.alerts, func(shown alert.Alert) bool { return id(shown.ID) == item.ID })
	})
	rest.Unchecked = slices.DeleteFunc(slices.Clone(rest.Unchecked), func(item brief.Item) bool { return item.Kind == "run" })
	return rest.Sections()
}

// itemURL returns an item's page. A meeting has none, nor has a mail that became no alert.
func (p todayPage) itemURL(item brief.Item) string {
	if item.URL != "" || item.Kind == "meeting" || item.Kind == "alert" {
		return item.URL
	}
	if kind := memory.Kind(item.Kind); slices.ContainsFunc(memoryTabs, func(t memoryTab) bool { return t.kind == kind }) {
		return "/app/decisions/" + tabOf(kind).route + "/" + item.ID
	}
	return cmp.Or(map[string]string{
		"schedule": "/app/schedules/" + url.PathEscape(item.ID), "document": "/app/documents/" + item.ID, "goal": "/app/company/departments",
		"channel": "/app/settings/channels", "message": "/app/settings/channels", "profile": "/app/company",
	}[item.Kind], "/app/settings")
}

func firstFew[T any](all []T) []T { return all[:min(len(all), glimpsed)] }
