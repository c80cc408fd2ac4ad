package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/anthropic"
	"github.com/cabinet/cabinet/internal/llm/ollama"
	"github.com/cabinet/cabinet/internal/llm/openai"
	"github.com/cabinet/cabinet/internal/llm/wire"
	"github.com/cabinet/cabinet/internal/platform/config"
)

// A service is a provider and its traits.
type service struct {
	config.KnownProvider
	dialect        openai.Dialect
	window, output int  // of a model that the catalogue lacks
	images         bool // likewise
}

// serviceOf takes a name that is not known for a server that speaks Chat Completions.
func serviceOf(name string) service {
	var s service
	switch name {
	case "anthropic":
		s = service{window: 200_000, output: 64_000, images: true}
	case "openai":
		s = service{dialect: openai.OpenAI, window: 272_000, output: 64_000, images: true}
	case "google":
		s = service{dialect: openai.Gemini, window: 1_000_000, output: 64_000, images: true}
	case "mistral":
		s = service{dialect: openai.Mistral}
	case "deepseek":
		s = service{dialect: openai.DeepSeek}
	case "groq":
		s = service{output: 8192}
	}
	// vLLM is not among the known ones, because its usual port is Cabinet's.
	s.Name, s.Local = name, name == "vllm"
	for _, known := range config.KnownProviders() {
		if known.Name == name {
			s.KnownProvider = known
		}
	}
	if s.Local {
		s.window = 32_768
	}
	return s
}

// api returns the protocol that the settings choose, or else the service's own.
func (s service) api(account config.Provider) string {
	return cmp.Or(account.API, map[string]string{"anthropic": "anthropic", "openai": "responses", "ollama": "ollama"}[s.Name], "chat")
}

// address mends the two usual slips: a final slash, and /v1 missing or in excess.
func (s service) address(account config.Provider) string {
	url := strings.TrimRight(cmp.Or(account.BaseURL, s.BaseURL), "/")
	if api := s.api(account); api == "ollama" || api == "anthropic" {
		return strings.TrimSuffix(url, "/v1")
	}
	if strings.Count(url, "/") == 2 {
		return url + "/v1"
	}
	return url
}

func (s service) protocol(account config.Provider, e wire.Endpoint) llm.Provider {
	chat := openai.Chat{Endpoint: e, Dialect: s.dialect}
	switch api := s.api(account); {
	case api == "anthropic":
		return anthropic.Provider{Endpoint: e, WorkspaceID: strings.TrimSpace(account.WorkspaceID)}
	case api == "ollama":
		return ollama.Provider{Endpoint: e}
	case api == "chat":
		return chat
	case account.API == "" && e.URL != s.BaseURL:
		return lookalike{chat}
	default:
		return openai.Responses{Endpoint: e}
	}
}

// idle returns how long the service may be silent. A hosted model may think or
// write a long tool call without a word, and a local server may take minutes to load
// a model and read the prompt.
func (s service) idle(account config.Provider) time.Duration {
	switch {
	case account.IdleSeconds > 0:
		return time.Duration(min(account.IdleSeconds, 3600)) * time.Second
	case s.Local:
		return 10 * time.Minute
	default:
		return 5 * time.Minute
	}
}

// A lookalike is a server in OpenAI's place, which may lack the Responses API.
type lookalike struct{ chat openai.Chat }

func (l lookalike) Stream(ctx context.Context, call llm.Call) (llm.Outcome, error) {
	out, err := openai.Responses{Endpoint: l.chat.Endpoint}.Stream(ctx, call)
	if failure, failed := errors.AsType[*llm.Failure](err); failed && failure.Kind == llm.NoSuchModel {
		return l.chat.Stream(ctx, call)
	}
	return out, err
}
