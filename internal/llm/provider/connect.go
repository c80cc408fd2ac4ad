package provider

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// An Editor changes the settings that Models reads, as config.Store does.
type Editor interface {
	Edit(set map[string]any, remove []string) error
	SetSecret(name, value string) error
}

// Connect checks a connection and, only if it works, saves it: the key in .env and
// the rest in the settings. The model becomes the default one, or a fallback if c
// says so. With no model named, one already in use just gets its new key or address.
// It returns the model's full name.
func (m *Models) Connect(ctx context.Context, editor Editor, c Connection, account llm.Account) (string, error) {
	c, err := c.tidy()
	if err != nil {
		return "", err
	}
	found, running := m.Look(ctx, c.Provider, c.BaseURL)
	inUse := false
	if c.Model == "" {
		if c.Model, inUse = m.suggest(c.Provider, found, running); c.Model == "" {
			return "", noModelNamed(c.Provider, running)
		}
	}
	if err := m.Check(ctx, c, account); err != nil {
		return "", err
	}
	name, prefix := c.Provider+"/"+c.Model, "providers."+c.Provider
	set := map[string]any{}
	if c.APIKey != "" {
		variable, err := saveKey(editor, c)
		if err != nil {
			return "", err
		}
		set[prefix+".apiKey"] = "${env:" + variable + "}"
	}
	if c.BaseURL != "" {
		set[prefix+".baseUrl"] = c.BaseURL
	}
	if found.Window > 0 {
		set[prefix+".contextWindow"] = found.Window
	}
	var remove []string
	if c.WorkspaceID != "" {
		set[prefix+".workspaceId"] = c.WorkspaceID
	} else if c.APIKey != "" {
		remove = append(remove, prefix+".workspaceId")
	}
	switch s := m.settings(); {
	case c.Fallback && !slices.Contains(s.DefaultFallback, name):
		set["defaultFallback"] = append(slices.Clone(s.DefaultFallback), name)
	case !c.Fallback && (!inUse || !m.Connected()):
		remove = append(remove, makeDefault(s, name, set)...)
	}
	return name, editor.Edit(set, remove)
}

func (c Connection) tidy() (Connection, error) {
	c.Provider, c.Model = strings.ToLower(strings.TrimSpace(c.Provider)), strings.TrimSpace(c.Model)
	c.APIKey, c.BaseURL = strings.Trim(c.APIKey, " \t\r\n\"'"), strings.TrimRight(strings.TrimSpace(c.BaseURL), "/")
	c.WorkspaceID = strings.TrimSpace(c.WorkspaceID)
	switch c.Provider {
	case "llama.cpp":
		c.Provider = "llamacpp"
	case "gemini":
		c.Provider = "google"
	}
	if c.Provider != "openrouter" && c.Provider != "groq" { // some of whose ids begin with their own name
		c.Model = strings.TrimPrefix(c.Model, c.Provider+"/")
	}
	if config.IsMask(c.APIKey) {
		c.APIKey = ""
	}
	if c.BaseURL != "" && !strings.Contains(c.BaseURL, "://") {
		if serviceOf(c.Provider).Local {
			c.BaseURL = "http://" + c.BaseURL
		} else {
			c.BaseURL = "https://" + c.BaseURL
		}
	}
	if !regexp.MustCompile(`^[a-z][a-z0-9_-]{0,39}$`).MatchString(c.Provider) {
		return c, fault.Invalid("Name a provider, such as anthropic, openai or ollama. A server of your own may have any name of letters and digits.")
	}
	if strings.ContainsAny(c.Model, " ,") || strings.Contains(c.Model+c.BaseURL+c.WorkspaceID, "${") {
		return c, fault.Invalid("Give one model by the provider's id for it, such as claude-sonnet-5-5, and a plain address.")
	}
	return c, checkAddress(c.BaseURL)
}

// suggest picks a model for a user who named none.
func (m *Models) suggest(provider string, found Found, running bool) (id string, inUse bool) {
	for _, status := range m.Statuses() {
		if id, ok := strings.CutPrefix(status.Name, provider+"/"); ok && (!running || slices.Contains(found.Models, id)) {
			return id, true
		}
	}
	if id, ok := strings.CutPrefix(config.Defaults().DefaultModel, provider+"/"); ok {
		return id, false
	}
	if i := slices.IndexFunc(found.Models, func(id string) bool { return !strings.Contains(id, "embed") }); i >= 0 {
		return found.Models[i], false
	}
	return "", false
}

func noModelNamed(provider string, running bool) error {
	switch {
	case running:
		return fault.Invalid("The %s server has no chat model. Download one, then connect again.", provider)
	case serviceOf(provider).Local:
		return fault.Invalid("No %s server answers at that address. Start it, or correct the address.", provider)
	default:
		return fault.Invalid("Name the model to use, by the id that %s gives it.", provider)
	}
}

// saveKey writes the key to .env, and returns its variable.
func saveKey(editor Editor, c Connection) (string, error) {
	own := "CABINET_" + strings.ToUpper(strings.ReplaceAll(c.Provider, "-", "_")) + "_API_KEY"
	if usual := serviceOf(c.Provider).KeyEnv; usual != "" {
		// The process environment may hold an old key, which would outrank this one.
		if err := editor.SetSecret(usual, c.APIKey); !errors.Is(err, fault.ErrConflict) {
			return usual, err
		}
	}
	return own, editor.SetSecret(own, c.APIKey)
}

// makeDefault takes the other tiers along, unless the owner chose them, so that
// someone who connects a local model sends nothing to the former provider.
func makeDefault(s *config.Settings, name string, set map[string]any) (remove []string) {
	set["defaultModel"] = name
	for key, model := range map[string]string{"deepModel": s.DeepModel, "fastModel": s.FastModel} {
		switch {
		case s.Given(key) && model != s.DefaultModel:
		case !strings.HasPrefix(name, "anthropic/"):
			set[key] = name
		case s.Given(key):
			remove = append(remove, key)
		}
	}
	return remove
}
