package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/work/onboard"
)

// Setup adds the owner's first run: a model, the company, documents.
func Setup(s *Site, models *provider.Models, interviews *onboard.Service) {
	step := func(path string, render func(*Visit) (View, error)) {
		s.Page("/app/setup"+path, access.LevelLeadership, func(v *Visit) (View, error) {
			if !v.Owns() {
				return View{}, fault.Forbidden("Setting Cabinet up is for the owner.")
			}
			view, err := render(v)
			view.Layout = Alone
			return view, err
		})
	}
	step("", func(v *Visit) (View, error) {
		return View{Title: "Connect a model", Body: setupModel(s.connecting(v, models, "/app/setup", "/app/setup/company"))}, nil
	})
	step("/company", func(v *Visit) (View, error) {
		if !models.Connected() {
			return View{Redirect: "/app/setup/form"}, nil
		}
		return View{Title: "Your company", Body: setupCompany()}, nil
	})
	step("/company/{id}", func(v *Visit) (View, error) {
		interview, err := interviews.Interview(v.Ctx, v.By, v.Request.PathValue("id"))
		if interview.Saved {
			return View{Redirect: "/app/setup/documents"}, nil
		}
		return View{Title: "Your company", Body: setupInterview(v, interview)}, err
	})
	step("/form", func(v *Visit) (View, error) {
		profile, err := s.e.Company.Profile(v.Clearance)
		return View{Title: "Your company", Body: setupForm(profile)}, err
	})
	step("/documents", func(*Visit) (View, error) { return View{Title: "Add documents", Body: setupDocuments()}, nil })
}

// firstRunStep returns where an owner who has not yet asked anything should go, or nothing.
func (s *Site) firstRunStep(v *Visit, connected bool) string {
	if !v.Owns() {
		return ""
	}
	asked, _ := s.e.Conversations.List(v.Ctx, v.Clearance, 1, 0) // the next page reports a failure
	switch profile, _ := s.e.Company.Profile(v.Clearance); {
	case len(asked) > 0:
		return ""
	case !connected:
		return "/app/setup"
	case profile.Name == "":
		return "/app/setup/company"
	}
	return ""
}

// connecting is the state of the form that connects a model.
type connecting struct {
	way, page, then string
	connected       bool
	settings        *config.Settings
	prices          []provider.Status
	found           []provider.Found
}

func (s *Site) connecting(v *Visit, models *provider.Models, page, then string) connecting {
	c := connecting{way: v.Query("way"), page: page, then: then, connected: models.Connected(), settings: s.api.Settings(), prices: models.Statuses()}
	if c.way == "local" {
		c.found = models.Detect(v.Ctx)
	}
	return c
}

func (c connecting) call(body ui.Values, blame string) ui.Call {
	return ui.Call{API: "POST /models/connect", Body: body, Then: c.then, Blame: blame, Done: "The model answered, and is connected"}
}

// link leads to one of the ways to connect. In the settings, the form is far down the page.
func (c connecting) link(way string) string {
	address := strings.TrimSuffix(c.page+"?way="+way, "?way=")
	if c.then == "" {
		address += "#connect"
	}
	return address
}

func (c connecting) tab() string {
	return cmp.Or(map[string]string{"other": "Another provider", "local": "On this computer"}[c.way], "Anthropic")
}

// cost says what the default model charges, by way of an example question.
func (c connecting) cost() string {
	const read, written = 15_000, 1_000
	text := fmt.Sprintf("Cabinet stops at %s a day and %s a month unless you change that.", ui.Dollars(c.settings.Budget.DailyUSD), ui.Dollars(c.settings.Budget.MonthlyUSD))
	at := slices.IndexFunc(c.prices, func(p provider.Status) bool { return p.Name == config.Defaults().DefaultModel })
	if at < 0 || c.tab() != "Anthropic" {
		return "You pay the provider for what you use. " + text
	}
	usd := (read*c.prices[at].InputUSD + written*c.prices[at].OutputUSD) / 1e6
	return fmt.Sprintf("You pay Anthropic for what you use. A question with 20 pages to read and a page to write costs about %s, and several times that when specialists are consulted. %s", ui.Dollars(usd), text)
}

func providerOptions(local bool) (options []ui.Option) {
	for _, known := range config.KnownProviders() {
		if known.Local == local && known.Name != "anthropic" {
			options = append(options, ui.Option{Value: known.Name, Label: plain.Provider(known.Name)})
		}
	}
	return options
}

// commitCall saves a draft. The form's fields are laid over it.
func commitCall(in onboard.Interview) ui.Call {
	profile, _ := json.Marshal(in.Draft) // it was decoded from JSON
	return ui.Call{API: "POST /onboard/interview/commit", Then: "/app/setup/documents", Body: ui.Values{
		"session_id": in.SessionID, "profile": json.RawMessage(profile),
		"people": append([]onboard.Person{}, in.People...), "departments": append([]onboard.Department{}, in.Departments...), "goals": append([]onboard.Goal{}, in.Goals...),
	}}
}

func nth(list string, i int, field string) string { return list + "." + strconv.Itoa(i) + "." + field }
