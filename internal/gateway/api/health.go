package api

import (
	"bytes"
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

// AddHealth adds fields to what /health tells a caller with a token.
func (s *Server) AddHealth(add func(ctx context.Context, by people.Person, fields map[string]any) error) {
	s.health = append(s.health, add)
}

func (s *Server) healthRoute() {
	Route(s, "GET /health", "Say whether the server is up and, with a token, how it is", func(ctx context.Context, by people.Person, _ *None) (map[string]any, error) {
		fields := map[string]any{"status": "ok", "version": s.Version}
		if by.Clearance().Level < access.LevelTeam {
			return fields, nil
		}
		for _, add := range s.health {
			if err := add(ctx, by, fields); err != nil {
				s.Log.Warn("a part of the health report failed", "error", err)
			}
		}
		return fields, nil
	}, Public)
}

type readiness struct {
	Status string `json:"status"`
}

type exposition struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// Monitoring serves a load balancer's probe and Prometheus's scrape.
func Monitoring(s *Server, ready func(context.Context) error, metrics func(context.Context, io.Writer) error) {
	Route(s, "GET /ready", "Say whether this replica can take work; 503 if not", func(ctx context.Context, _ people.Person, _ *None) (readiness, error) {
		return readiness{"ready"}, ready(ctx)
	}, Public)
	Raw(s, "GET /metrics", "Report metrics in Prometheus's text format", func(ctx context.Context, _ people.Person, _ *None) (*exposition, error) {
		var text bytes.Buffer
		err := metrics(ctx, &text)
		return &exposition{"text/plain; version=0.0.4; charset=utf-8", text.Bytes()}, err
	}, ForLeadership, Describe(func(op *huma.Operation) {
		op.Responses = map[string]*huma.Response{"200": {Description: "The metrics", Content: map[string]*huma.MediaType{"text/plain": {}}}}
	}))
}
