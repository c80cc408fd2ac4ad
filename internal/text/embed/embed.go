// Package embed turns text into vectors, with the model that the settings name:
// a small one that runs in this process, or a provider's.
package embed

import (
	"context"
	"log/slog"
	"net/http"
	"sync"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/text/search"
)

// Options are what a Service is made of.
type Options struct {
	Settings func() *config.Settings
	CacheDir string    // where the built-in model is kept
	Meter    llm.Meter // charges for a provider's embeddings
	Clock    clockwork.Clock
	Log      *slog.Logger
}

// A Service chooses the embedder. It loads nothing until that is used.
type Service struct {
	Options
	http *http.Client

	mu      sync.Mutex
	local   *local
	remotes map[remoteKey]*remote
}

// New returns the process's Service.
func New(opts Options) *Service {
	return &Service{Options: opts, remotes: map[remoteKey]*remote{}, http: &http.Client{
		// A redirect would carry the key to another address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Current returns the embedder that the settings name, or nil if it is off.
func (s *Service) Current() search.Embedder {
	settings := s.Settings()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch settings.Knowledge.Embedder {
	case "off":
		return nil
	case "builtin":
		if s.local == nil || s.local.folder != settings.Knowledge.ModelDir {
			s.local = newLocal(s.Options, settings.Knowledge.ModelDir)
		}
		return s.local
	}
	key := remoteOf(settings)
	if s.remotes[key] == nil {
		s.remotes[key] = &remote{remoteKey: key, service: s}
	}
	return s.remotes[key]
}

// A memo keeps the vectors of recent questions, since one question searches several kinds of passage.
type memo struct {
	mu      sync.Mutex
	vectors map[string][]float32
}

func (m *memo) get(ctx context.Context, text string, embed func(context.Context, []string) ([][]float32, error)) ([]float32, error) {
	m.mu.Lock()
	vector := m.vectors[text]
	m.mu.Unlock()
	if vector != nil {
		return vector, nil
	}
	vectors, err := embed(ctx, []string{text})
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.vectors == nil || len(m.vectors) >= 32 {
		m.vectors = map[string][]float32{}
	}
	m.vectors[text] = vectors[0]
	return vectors[0], nil
}
