package api

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"
	"time"
)

const guessTopic = "wrong-token"

// A guess is a token that an address has tried.
type guess struct {
	Address string
	Digest  [sha256.Size]byte
}

// guessers counts the different wrong tokens that each address has tried this minute.
type guessers struct {
	mu      sync.Mutex
	since   time.Time
	wrong   map[string]map[[sha256.Size]byte]bool
	trusted map[string]bool // addresses that have shown an owner token, which nobody can lock out
}

func (g *guessers) allow(tried guess, right bool, limit int, now time.Time) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.trusted == nil {
		g.trusted = map[string]bool{}
	}
	if g.wrong == nil || now.Sub(g.since) >= time.Minute {
		g.since, g.wrong = now, map[string]map[[sha256.Size]byte]bool{}
	}
	switch wrong := g.wrong[tried.Address]; {
	case len(wrong) >= limit:
		return right && g.trusted[tried.Address]
	case right:
		g.trusted[tried.Address] = true
	case wrong == nil:
		g.wrong[tried.Address] = map[[sha256.Size]byte]bool{tried.Digest: true}
	default:
		wrong[tried.Digest] = true
	}
	return true
}

// CountGuesses counts the wrong tokens that other replicas are shown, until ctx ends.
func (s *Server) CountGuesses(ctx context.Context) {
	guesses := s.Bus.Subscribe(guessTopic)
	defer guesses.Close()
	for {
		select {
		case <-ctx.Done():
			return
		case e := <-guesses.Events():
			var tried guess
			if json.Unmarshal(e.Data, &tried) == nil {
				s.guessers.allow(tried, false, s.Settings().Gateway.RateLimit.FailedSignInsPerMinute, s.Clock.Now())
			}
		}
	}
}
