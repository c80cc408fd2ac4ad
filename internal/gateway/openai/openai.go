// Package openai lets clients of OpenAI's chat API talk to Cabinet's agents,
// which it lists as models. The agent uses its own tools, with the token
// holder's clearance and budget; a client's tools and sampling settings are ignored.
package openai

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/budget"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/conversation"
	"github.com/cabinet/cabinet/internal/store/people"
)

type object = map[string]any

// Deps are what the gateway works with.
type Deps struct {
	Engine        *turn.Engine
	Conversations *conversation.Store
	Agents        *agent.Catalog
	Meter         *budget.Meter
}

type gateway struct {
	Deps
	s *api.Server
}

// Mount adds /v1/models and /v1/chat/completions.
func Mount(s *api.Server, deps Deps) {
	g := gateway{deps, s}
	g.handle("GET /v1/models", func(w http.ResponseWriter, _ *http.Request, _ people.Person) error {
		agents, _ := g.Agents.All() // one that cannot be read is left out
		api.WriteJSON(w, http.StatusOK, object{"object": "list", "data": api.List(agents, model)})
		return nil
	})
	g.handle("GET /v1/models/{id}", func(w http.ResponseWriter, r *http.Request, _ people.Person) error {
		a, err := g.Agents.Get(r.PathValue("id"))
		if err == nil {
			api.WriteJSON(w, http.StatusOK, model(a))
		}
		return err
	})
	g.handle("POST /v1/chat/completions", g.complete)
}

func model(a agent.Agent) object {
	return object{"id": a.ID, "object": "model", "created": 0, "owned_by": "cabinet", "name": a.Name}
}

func (g gateway) handle(pattern string, handle func(http.ResponseWriter, *http.Request, people.Person) error) {
	g.s.Handle(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		by, err := g.s.Identify(r)
		if err == nil {
			err = handle(w, r, by)
		}
		if err != nil {
			// The SDKs would ask again, and a turn that failed may already have acted.
			w.Header().Set("X-Should-Retry", "false")
			status, body := g.failure(err)
			api.WriteJSON(w, status, body)
		}
	}))
}

// failure returns an error in OpenAI's shape.
func (g gateway) failure(err error) (status int, body object) {
	p := g.s.Problem(err)
	kind, code := "invalid_request_error", any(nil)
	switch {
	case p.Status == http.StatusUnauthorized:
		code = "invalid_api_key"
	case p.Status == http.StatusNotFound:
		code = "model_not_found"
	case p.Status == http.StatusTooManyRequests:
		kind, code = "insufficient_quota", "insufficient_quota"
	case p.Status >= http.StatusInternalServerError:
		kind = "server_error"
	}
	return p.Status, object{"error": object{"message": p.Error(), "type": kind, "param": nil, "code": code}}
}

func decode(w http.ResponseWriter, r *http.Request, into any) error {
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, api.MaxJSON)).Decode(into)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return fault.TooLarge("A JSON body may have at most 2 MiB. Upload large content as a document.")
	} else if err != nil {
		return fault.Invalid("The body is not a chat completion request. It needs a model and a list of messages.")
	}
	return nil
}
