package web

import (
	"errors"
	"strconv"

	"github.com/a-h/templ"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
)

// A settingsTab is one page of the settings.
type settingsTab struct {
	label, url string
	ownerOnly  bool
}

// SettingsTab adds a page to the settings, at /app/settings followed by the path.
func (s *Site) SettingsTab(label, path string, ownerOnly bool, render func(*Visit) (templ.Component, error)) {
	s.settings = append(s.settings, settingsTab{label, "/app/settings" + path, ownerOnly})
	s.Page("/app/settings"+path, access.LevelTeam, func(v *Visit) (View, error) {
		if ownerOnly && !v.Owns() {
			return View{}, fault.Forbidden("Only the owner may change this.")
		}
		var pages []string
		for _, tab := range s.settings {
			if !tab.ownerOnly || v.Owns() {
				pages = append(pages, tab.label, tab.url)
			}
		}
		body, err := render(v)
		return View{Title: label + " · Settings", Layout: Narrow, Body: templ.Join(ui.Header("Settings", ""), tabs("Settings", label, pages...), body)}, err
	})
}

// Settings adds the pages of the viewer's own settings, the model, the budgets, approvals and tokens.
func Settings(s *Site, models *provider.Models) {
	s.SettingsTab("General", "", false, func(v *Visit) (templ.Component, error) {
		paused, err := s.Conversations.Paused(v.Ctx, s.DB)
		return generalSettings(v, s.Company.Zone(v.Ctx, people.Person{}), paused, s.api.Version), err
	})
	s.SettingsTab("Model", "/model", true, func(v *Visit) (templ.Component, error) {
		return modelSettings(v, s.connecting(v, models, "/app/settings/model", ""), models), nil
	})
	s.SettingsTab("Budgets", "/budgets", true, func(v *Visit) (templ.Component, error) {
		status, err := models.Spend.Status(v.Ctx)
		return budgetSettings(status, s.api.Settings().Budget), err
	})
	s.SettingsTab("Approvals", "/approvals", false, func(v *Visit) (templ.Component, error) {
		grants, err := s.Ledger.Grants(v.Ctx, v.By.ID)
		held, heldErr := s.Ledger.Approvals(v.Ctx, v.Clearance, true)
		return approvalSettings(v, grants, held[:min(len(held), 2*glimpsed)], len(held)), errors.Join(err, heldErr)
	})
	s.SettingsTab("Tokens", "/tokens", false, func(v *Visit) (templ.Component, error) {
		tokens, err := s.api.People.Tokens(v.Ctx, v.By.ID)
		acts, actsErr := s.api.Audit.ActedAs(v.Ctx, v.By.ID, listedRows, 0)
		paging := ui.PagingOf(v.Request.URL, listedRows)
		page := ui.Cut(&paging, tokens)
		return templ.Join(tokenList(v, v.By, page, paging), actedAs(v, acts)), errors.Join(err, actsErr)
	})
}

func budgetInput(key, label, hint string, usd float64) ui.Input {
	return ui.Input{Name: "budget." + key, Label: label + " (USD)", Hint: hint, Type: "number", Value: strconv.FormatFloat(usd, 'f', -1, 64), Required: true}
}

func fallbackInput(models *provider.Models, chosen string) ui.Input {
	return ui.Input{Name: "defaultFallback", Label: "To fall back on, when one of these fails", Type: "lines", Value: chosen, Options: append(ui.Options("", "None"), modelOptions(models, chosen)...)}
}
