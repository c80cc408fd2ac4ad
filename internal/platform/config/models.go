package config

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// A Provider is a service that runs models. Those of KnownProviders are always
// present; any other name is an OpenAI-compatible server and needs a baseUrl.
type Provider struct {
	APIKey        string `key:"apiKey" secret:"true" doc:"The provider's key. Its default is the variable in the table of providers."`
	BaseURL       string `key:"baseUrl" check:"url" doc:"The provider's address. Any name with a baseUrl is a provider."`
	WorkspaceID   string `key:"workspaceId" doc:"The Anthropic workspace (wrkspc_…) for a key that is not scoped to one. Its default is ANTHROPIC_WORKSPACE_ID."`
	API           string `key:"api" enum:"anthropic chat responses ollama" doc:"The protocol, where it is not the provider's usual one."`
	ContextWindow int    `key:"contextWindow" min:"0" doc:"The context size in tokens of this provider's models, where Cabinet cannot know it."`
	Local         *bool  `key:"local" doc:"Whether it runs on the company's own machines, and so may be given what is local only. By default only ollama, llamacpp and vllm on loopback are."`
	IdleSeconds   int    `key:"idleTimeoutSeconds" min:"0" doc:"The longest silence to wait through in a reply. 0 leaves it to Cabinet."`
}

// A Model corrects what Cabinet knows of one model.
type Model struct {
	ContextWindow int      `key:"contextWindow" min:"0" doc:"Tokens of prompt and reply together."`
	MaxOutput     int      `key:"maxOutputTokens" min:"0" doc:"The longest reply."`
	InputUSD      *float64 `key:"inputUsd" min:"0" doc:"Dollars for a million input tokens."`
	OutputUSD     *float64 `key:"outputUsd" min:"0" doc:"Dollars for a million output tokens."`
	CacheReadUSD  *float64 `key:"cacheReadUsd" min:"0" doc:"Dollars for a million tokens read from the prompt cache."`
	Images        *bool    `key:"images" doc:"Whether it reads images."`
}

// Budget holds the ceilings on spend, in dollars.
type Budget struct {
	TurnUSD    float64 `key:"turnUsd" default:"5" min:"0" doc:"The most that one turn may cost, consultations included."`
	DailyUSD   float64 `key:"dailyUsd" default:"20" min:"0" doc:"The most to spend in a day."`
	MonthlyUSD float64 `key:"monthlyUsd" default:"200" min:"0" doc:"The most to spend in a calendar month."`
	RunUSD     float64 `key:"runUsd" default:"10" min:"0" doc:"The cost at which a workflow run pauses."`
}

// WorkspaceEnv is the variable that holds the default of providers.anthropic.workspaceId.
const WorkspaceEnv = "ANTHROPIC_WORKSPACE_ID"

// A KnownProvider is one that works with no more than a key.
type KnownProvider struct {
	Name    string
	KeyEnv  string // the variable that holds its key
	URLEnv  string // the variable that overrides its address
	BaseURL string
	Local   bool // it needs no key
}

// KnownProviders lists the providers whose address Cabinet knows.
func KnownProviders() []KnownProvider {
	return []KnownProvider{
		{"anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com", false},
		{"openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1", false},
		{"google", "GOOGLE_API_KEY", "", "https://generativelanguage.googleapis.com/v1beta/openai", false},
		{"mistral", "MISTRAL_API_KEY", "", "https://api.mistral.ai/v1", false},
		{"groq", "GROQ_API_KEY", "", "https://api.groq.com/openai/v1", false},
		{"xai", "XAI_API_KEY", "", "https://api.x.ai/v1", false},
		{"deepseek", "DEEPSEEK_API_KEY", "", "https://api.deepseek.com/v1", false},
		{"openrouter", "OPENROUTER_API_KEY", "", "https://openrouter.ai/api/v1", false},
		{"llmgateway", "LLM_GATEWAY_API_KEY", "", "https://api.llmgateway.io/v1", false},
		{"ollama", "", "", "http://localhost:11434", true},
		{"llamacpp", "", "", "http://localhost:8080/v1", true},
	}
}

// completeProviders gives each known provider whatever the file left out.
func (s *Settings) completeProviders() error {
	if s.Providers == nil {
		s.Providers = map[string]Provider{}
	}
	for _, known := range KnownProviders() {
		address, err := checkURL(s.env[known.URLEnv])
		if err != nil {
			return badVariable(known.URLEnv, err)
		}
		p := s.Providers[known.Name]
		p.APIKey = cmp.Or(p.APIKey, s.env[known.KeyEnv])
		p.BaseURL = cmp.Or(p.BaseURL, address, known.BaseURL)
		if known.Name == "anthropic" {
			p.WorkspaceID = cmp.Or(p.WorkspaceID, s.env[WorkspaceEnv])
		}
		s.Providers[known.Name] = p
	}
	return nil
}

// QualifyModel returns a model's name as provider/model.
func QualifyModel(name string) string {
	if name == "" || strings.Contains(name, "/") {
		return name
	}
	return "anthropic/" + name
}

// IsLocal reports whether a provider may be given what is local only.
func (s *Settings) IsLocal(provider string) bool {
	p := s.Providers[provider]
	if p.Local != nil {
		return *p.Local
	}
	address, err := url.Parse(p.BaseURL)
	return err == nil && IsLoopback(address.Hostname()) && slices.Contains([]string{"ollama", "llamacpp", "vllm"}, provider)
}

// IsOllama reports whether a provider is an Ollama server, whatever its name.
func (s *Settings) IsOllama(provider string) bool {
	return provider == "ollama" || s.Providers[provider].API == "ollama"
}
