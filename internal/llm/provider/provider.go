// Package provider turns the settings into a working model: it knows the services
// and their models, and joins them to the fallback chain and the budget. Settings
// are read at each call, and nothing is contacted before a call or a user's request.
package provider

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/llm/wire"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// widestWindow is the most context that is filled unless the settings ask for more.
const widestWindow = 200_000

// Options are what Models is made of.
type Options struct {
	Settings func() *config.Settings
	DB       *db.DB
	Clock    clockwork.Clock
	Log      *slog.Logger
	Notify   func(ctx context.Context, notice fault.Notice) // optional; see llm.ChainOptions
}

// Models is an llm.Completer over every model that the settings connect.
type Models struct {
	*llm.Chain
	Spend    *budget.Meter
	settings func() *config.Settings
	http     *http.Client
	db       *db.DB
	clock    clockwork.Clock
}

// New returns the process's Models.
func New(opts Options) *Models {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	// After an outage a kept connection may be dead without a sign, and every retry would use it.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second}
	m := &Models{settings: opts.Settings, db: opts.DB, clock: opts.Clock, http: &http.Client{
		Transport: wire.Forgetful{Transport: transport},
		// A redirect would carry the key to another address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	m.Spend = budget.New(opts.DB, m.limits, opts.Clock, opts.Log)
	m.Chain = llm.NewChain(llm.ChainOptions{
		Resolve: m.resolve, Local: m.Local, Meter: m.Spend, Clock: opts.Clock, Log: opts.Log, Notify: opts.Notify,
	})
	return m
}

// Close drops idle connections.
func (m *Models) Close() { m.http.CloseIdleConnections() }

func (m *Models) limits() budget.Limits {
	s := m.settings()
	return budget.Limits{TurnUSD: s.Budget.TurnUSD, DailyUSD: s.Budget.DailyUSD, MonthlyUSD: s.Budget.MonthlyUSD, Zone: s.Zone()}
}

// A Wish is what an agent's own definition says about models. Any part may be empty.
type Wish struct {
	Tier     string // "fast", "default" or "deep"
	Model    string
	Fallback []string
}

// For returns an agent's models, the preferred one first. The settings outrank the
// wish. An agent with both a model and fallbacks uses only those; any other falls
// back on defaultFallback. A tier whose model is not connected uses defaultModel.
func (m *Models) For(agent string, wish Wish) []string {
	s := m.settings()
	own := s.Agents[agent]
	model, fallback := cmp.Or(own.Model, wish.Model), own.Fallback
	if len(fallback) == 0 {
		fallback = wish.Fallback
	}
	if model == "" || len(fallback) == 0 {
		fallback = s.DefaultFallback
	}
	if model == "" {
		model = map[string]string{"fast": s.FastModel, "deep": s.DeepModel}[wish.Tier]
		if model == "" || m.Ready([]string{model}) != nil {
			model = s.DefaultModel
		}
	}
	var names []string
	for name := range strings.SplitSeq(model+","+strings.Join(fallback, ","), ",") {
		if name = fullName(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Connected reports whether the default agent has a model to call.
func (m *Models) Connected() bool { return m.Ready(m.For(m.settings().DefaultAgent, Wish{})) == nil }

// Ready returns nil if one of the models is connected, and otherwise a fault that
// wraps llm.ErrNoModel and says how to connect one. It makes no call.
func (m *Models) Ready(names []string) error {
	_, err := m.Lookup(names)
	return err
}

// Window returns how many tokens of context a conversation with these models may fill.
func (m *Models) Window(names []string) int {
	window := cmp.Or(m.settings().Agent.Compaction.ContextWindowTokens, widestWindow)
	if models, err := m.Lookup(names); err == nil {
		return min(window, models[0].Window)
	}
	return window
}

// Images reports whether the first connected model reads images.
func (m *Models) Images(names []string) bool {
	models, err := m.Lookup(names)
	return err == nil && models[0].Images
}

func fullName(name string) string {
	service, id, found := strings.Cut(config.QualifyModel(strings.TrimSpace(name)), "/")
	if !found {
		return ""
	}
	return strings.ToLower(service) + "/" + id
}

func (m *Models) resolve(name string) (llm.Model, error) {
	service, id, _ := strings.Cut(fullName(name), "/")
	return m.build(serviceOf(service), id, m.settings().Providers[service])
}

// build returns a model as it would be with this account.
func (m *Models) build(service service, id string, account config.Provider) (llm.Model, error) {
	model, s := m.known(service, id, account), m.settings()
	model.KeyEnv = service.KeyEnv
	endpoint := m.endpoint(service, account)
	if service.KeyEnv != "" && endpoint.Key == "" {
		return llm.Model{}, llm.NoModel(model.Name, "providers."+service.Name+".apiKey", service.KeyEnv)
	}
	if endpoint.URL == "" {
		return llm.Model{}, llm.NoModel(model.Name, "providers."+service.Name+".baseUrl", "")
	}
	model.Key, model.Caching = endpoint.Key, model.Caching && s.Agent.Caching
	model.Provider, model.Idle = service.protocol(account, endpoint), service.idle(account)
	return model, nil
}

// known returns what the catalogue and the settings say of a model, connected or not.
func (m *Models) known(service service, id string, account config.Provider) llm.Model {
	model := describe(service, id)
	model.Window = cmp.Or(account.ContextWindow, model.Window)
	for name, stated := range m.settings().Models {
		if fullName(name) == model.Name {
			correct(&model, stated)
		}
	}
	// Some servers refuse a call unless its longest reply fits beside the prompt.
	model.MaxOutput = max(min(model.MaxOutput, model.Window/5), 1)
	return model
}

func (m *Models) endpoint(service service, account config.Provider) wire.Endpoint {
	return wire.Endpoint{URL: service.address(account), Key: strings.TrimSpace(account.APIKey), HTTP: m.http}
}

// correct applies what the settings say about a model.
func correct(model *llm.Model, stated config.Model) {
	model.Window, model.MaxOutput = cmp.Or(stated.ContextWindow, model.Window), cmp.Or(stated.MaxOutput, model.MaxOutput)
	if stated.Images != nil {
		model.Images = *stated.Images
	}
	price := &model.Price
	if stated.InputUSD != nil {
		price.Input, price.CacheRead, price.LongPrompt = *stated.InputUSD, *stated.InputUSD, 0
	}
	if stated.OutputUSD != nil {
		price.Output, price.LongPrompt = *stated.OutputUSD, 0
	}
	if stated.CacheReadUSD != nil {
		price.CacheRead = *stated.CacheReadUSD
	}
	price.Guessed = price.Guessed && (stated.InputUSD == nil || stated.OutputUSD == nil)
}
