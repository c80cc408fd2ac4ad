package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
)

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

// unpriced returns the connected models whose price is a guess.
func (c connecting) unpriced() []provider.Status {
	return slices.DeleteFunc(slices.Clone(c.prices), func(m provider.Status) bool { return !m.Connected || !m.Guessed })
}
