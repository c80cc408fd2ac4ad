package embed

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/ollama"
	"github.com/cabinet/cabinet/internal/llm/wire"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

const (
	// maxInput keeps a text within 512 tokens, above which llama.cpp fails for good.
	maxInput = 1500
	// guessedPrice is in dollars for a million tokens, and errs high.
	guessedPrice = 0.2

	passagesTime = 5 * time.Minute
	questionTime = 5 * time.Second
	hurriedTime  = time.Second
	// restTime is how long searches go by words alone after the provider failed one.
	restTime = 30 * time.Second
)

// A remoteKey is all that the settings say about a provider's model.
type remoteKey struct {
	name, url, key string
	ollama         bool
	price          llm.Price
}

func remoteOf(s *config.Settings) remoteKey {
	name := s.Knowledge.Embedder
	service, _, _ := strings.Cut(name, "/")
	account := s.Providers[service]
	k := remoteKey{name: name, url: account.BaseURL, key: account.APIKey, ollama: service == "ollama" || account.API == "ollama"}
	if k.ollama {
		k.url = strings.TrimSuffix(k.url, "/v1")
	}
	if stated := s.Models[name].InputUSD; stated != nil {
		k.price.Input = *stated
	} else if k.key != "" {
		k.price = llm.Price{Rates: llm.Rates{Input: guessedPrice}, Guessed: true}
	}
	return k
}

// A remote embedder asks a provider, in OpenAI's protocol or Ollama's.
type remote struct {
	remoteKey
	service   *Service
	questions memo
	restUntil atomic.Int64
}

// Model implements search.Embedder.
func (r *remote) Model() string { return r.name }

// Allows implements search.Embedder.
func (r *remote) Allows(ctx context.Context, label access.Label) (bool, error) {
	if !label.LocalOnly {
		return true, nil
	}
	provider, model, _ := strings.Cut(r.name, "/")
	if local := r.service.Settings().IsLocal(provider); !local || !r.ollama {
		return local, nil
	}
	return ollama.RunsItself(ctx, wire.Endpoint{URL: r.url, Key: r.key, HTTP: r.service.http}, model)
}

// Prepare implements search.Embedder.
func (r *remote) Prepare(context.Context) error {
	switch service, _, _ := strings.Cut(r.name, "/"); {
	case service == "anthropic":
		return fault.Unavailable("Anthropic has no embedding models. Set knowledge.embedder to builtin or another provider's model")
	case r.url == "":
		return fault.Unavailable("The provider of %s has no address. Set providers.%s.baseUrl", r.name, service)
	}
	return nil
}

// Query implements search.Embedder.
func (r *remote) Query(ctx context.Context, text string, hurry bool) []float32 {
	clock, patience := r.service.Clock, questionTime
	if hurry {
		patience = hurriedTime
	}
	if r.Prepare(ctx) != nil || clock.Now().UnixMilli() < r.restUntil.Load() {
		return nil
	}
	timed, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	vector, err := r.questions.get(timed, text, r.Embed)
	if err != nil && ctx.Err() == nil {
		r.restUntil.Store(clock.Now().Add(restTime).UnixMilli())
		r.service.Log.Warn("a search went by words alone", "error", err)
	}
	return vector
}

// Embed implements search.Embedder. The call counts against the budget like any other.
func (r *remote) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, passagesTime)
	defer cancel()
	texts = slices.Clone(texts)
	call := llm.Call{Request: llm.Request{Account: llm.Account{Cause: "embedding"}}, Model: llm.Model{Name: r.name, Price: r.price}}
	for i, text := range texts {
		texts[i] = strings.ToValidUTF8(text[:min(len(text), maxInput)], "")
		call.Messages = append(call.Messages, llm.UserText(texts[i]))
	}
	settle, err := r.service.Meter.Reserve(ctx, call)
	if err != nil {
		return nil, err
	}
	vectors, outcome, err := r.post(ctx, texts)
	settle(outcome)
	if err != nil {
		return nil, fault.Unavailable("The embedding model %s failed: %w. Check knowledge.embedder and the provider's key and address", r.name, err)
	}
	return vectors, nil
}

func (r *remote) post(ctx context.Context, texts []string) ([][]float32, llm.Outcome, error) {
	path := "/embeddings"
	if r.ollama {
		path = "/api/embed"
	}
	_, model, _ := strings.Cut(r.name, "/")
	resp, err := wire.Endpoint{URL: r.url, Key: r.key, HTTP: r.service.http}.Post(ctx, path, map[string]any{"model": model, "input": texts})
	if err != nil {
		return nil, llm.Outcome{}, err
	}
	defer resp.Body.Close()
	var reply struct {
		Embeddings [][]float32
		Evaluated  int `json:"prompt_eval_count"`
		Data       []struct {
			Index     int
			Embedding []float32
		}
		Usage struct {
			Tokens int `json:"prompt_tokens"`
		}
	}
	err = json.NewDecoder(wire.Body(resp, func() {})).Decode(&reply)
	outcome := llm.Outcome{Began: true, Stop: llm.StopDone, Usage: llm.Usage{Input: reply.Usage.Tokens + reply.Evaluated}}
	vectors := reply.Embeddings
	if !r.ollama {
		vectors = make([][]float32, len(texts))
		for _, d := range reply.Data {
			if d.Index >= 0 && d.Index < len(vectors) {
				vectors[d.Index] = d.Embedding
			}
		}
	}
	if err != nil || len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) == 0 }) {
		return nil, outcome, errors.New("its reply does not hold a vector for each text")
	}
	return vectors, outcome, nil
}
