package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/llm"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
)

// AgentDeps are what the agent routes work with.
type AgentDeps struct {
	Catalog   *agent.Catalog
	Config    *config.Store
	Models    *provider.Models
	Company   *company.Store
	EditFiles FileEditor
}

type agentSummary struct {
	Name          string   `json:"name" doc:"The agent's id."`
	DisplayName   string   `json:"display_name"`
	Description   string   `json:"description"`
	Role          string   `json:"role"`
	Model         string   `json:"model"`
	DeepReasoning bool     `json:"deep_reasoning"`
	Specialist    bool     `json:"specialist"`
	Domains       []string `json:"domains"`
	HasOverride   bool     `json:"has_override"`
}

type agentDetail struct {
	agentSummary
	RoleDefault          string   `json:"role_default"`
	ModelDefault         string   `json:"model_default"`
	DeepReasoningDefault bool     `json:"deep_reasoning_default"`
	Prompt               string   `json:"prompt"`
	PromptDefault        string   `json:"prompt_default"`
	Instructions         string   `json:"instructions"`
	OverriddenFields     []string `json:"overridden_fields"`
}

type agentPatch struct {
	ID      string `path:"id"`
	RawBody []byte // tells a null, which resets, from a field left out
	Body    struct {
		Prompt        *string `json:"prompt,omitempty" nullable:"true" maxLength:"32000"`
		Model         *string `json:"model,omitempty" nullable:"true" maxLength:"200"`
		DeepReasoning *bool   `json:"use_deep_reasoning,omitempty" nullable:"true"`
		Role          *string `json:"role,omitempty" nullable:"true" maxLength:"200"`
		Instructions  *string `json:"instructions,omitempty" nullable:"true" maxLength:"4000"`
	}
}

type agentTrial struct {
	ID   string `path:"id"`
	Body struct {
		Query  string `json:"query" maxLength:"32000"`
		Prompt string `json:"prompt,omitempty" nullable:"true" maxLength:"32000"`
		Model  string `json:"model,omitempty" nullable:"true" maxLength:"200"`
	}
}

type agentAnswer struct {
	Response string `json:"response"`
}

// agentSettings gives the key under agents.<id> of each field that can be overridden there.
func agentSettings() map[string]string {
	return map[string]string{"model": "model", "use_deep_reasoning": "deepReasoning", "role": "role", "instructions": "instructions"}
}

// Agents adds the routes that list, override, reset and try agents.
func Agents(s *Server, d AgentDeps) {
	Route(s, "GET /agents", "List the agents", func(context.Context, people.Person, *None) ([]agentSummary, error) {
		all, _ := d.Catalog.All() // GET /agents/{id} says why one cannot be read
		return List(all, func(a agent.Agent) agentSummary { return d.detail(a).agentSummary }), nil
	})
	Route(s, "GET /agents/models", "List the models to choose from", func(context.Context, people.Person, *None) ([]string, error) {
		return List(d.Models.Choices(), shortModel), nil
	}, ForLeadership)
	Route(s, "GET /agents/{id}", "Show an agent and its overrides", func(_ context.Context, _ people.Person, in *KeyPath) (agentDetail, error) {
		return d.show(in.ID)
	}, ForLeadership)
	Route(s, "PATCH /agents/{id}", "Override an agent", d.patch, ForLeadership)
	Action(s, "DELETE /agents/{id}/override", "Reset an agent", d.reset, ForLeadership)
	Route(s, "POST /agents/{id}/test", "Try a prompt or a model without saving it", d.try, ForLeadership)
}

// shortModel leaves out the provider that a bare name means.
func shortModel(name string) string { return strings.TrimPrefix(name, "anthropic/") }

func (d AgentDeps) modelsOf(id string, a agent.Agent) []string {
	return d.Models.For(id, provider.Wish{Tier: a.Tier, Model: a.Model, Fallback: a.Fallback})
}

func (d AgentDeps) show(id string) (agentDetail, error) {
	a, err := d.Catalog.Get(id)
	if err != nil {
		return agentDetail{}, err
	}
	return d.detail(a), nil
}

func (d AgentDeps) detail(a agent.Agent) agentDetail {
	base, shipped := d.Catalog.Shipped(a.ID)
	if !shipped {
		base = a
	}
	set, overridden := d.Config.Current().Agents[a.ID], []string{}
	for field, changed := range map[string]bool{
		"prompt": a.Soul != base.Soul, "model": set.Model != "", "use_deep_reasoning": set.DeepReasoning != nil,
		"role": set.Role != "", "instructions": set.Instructions != "",
	} {
		if changed {
			overridden = append(overridden, field)
		}
	}
	slices.Sort(overridden)
	return agentDetail{
		agentSummary: agentSummary{
			Name: a.ID, DisplayName: a.Name, Description: a.Description, Role: cmp.Or(set.Role, a.Name), Model: shortModel(d.modelsOf(a.ID, a)[0]),
			DeepReasoning: a.Effort == "high", Specialist: a.Specialist, Domains: append([]string{}, a.Domains...), HasOverride: len(overridden) > 0,
		},
		RoleDefault: a.Name, ModelDefault: shortModel(d.modelsOf("", a)[0]), DeepReasoningDefault: base.Effort == "high",
		Prompt: a.Soul, PromptDefault: base.Soul, Instructions: a.Instructions, OverriddenFields: overridden,
	}
}

func (d AgentDeps) patch(ctx context.Context, by people.Person, in *agentPatch) (agentDetail, error) {
	if _, err := d.Catalog.Get(in.ID); err != nil {
		return agentDetail{}, err
	}
	var fields map[string]any
	if err := json.Unmarshal(in.RawBody, &fields); err != nil {
		return agentDetail{}, fault.Invalid("The body must be a JSON object.")
	}
	if model, _ := fields["model"].(string); model != "" {
		if err := d.Models.Allows(model); err != nil {
			return agentDetail{}, err
		}
	}
	if err := d.override(ctx, by, in.ID, "Changed the agent ", fields); err != nil {
		return agentDetail{}, err
	}
	return d.show(in.ID)
}

func (d AgentDeps) reset(ctx context.Context, by people.Person, in *KeyPath) error {
	a, err := d.Catalog.Get(in.ID)
	if err != nil {
		return err
	}
	fields := map[string]any{}
	for _, field := range d.detail(a).OverriddenFields {
		fields[field] = nil
	}
	return d.override(ctx, by, in.ID, "Reset the agent ", fields)
}

// override sets the fields that have a value, and resets those that are null or empty.
func (d AgentDeps) override(ctx context.Context, by people.Person, id, verb string, fields map[string]any) error {
	set, unset := map[string]any{}, []string{}
	for field, key := range agentSettings() {
		switch value, given := fields[field]; {
		case !given:
		case value == nil || value == "":
			unset = append(unset, "agents."+id+"."+key)
		default:
			// The settings would put the variable's value, perhaps a key, in the text's place.
			if text, _ := value.(string); strings.Contains(text, "${env:") {
				return fault.Invalid("The %s may not hold ${env:...}. Write the text itself.", field)
			}
			set["agents."+id+"."+key] = value
		}
	}
	return d.EditFiles(ctx, by, verb+id, func() error {
		if err := d.Config.Edit(set, unset); err != nil {
			return err
		}
		if prompt, given := fields["prompt"]; given {
			text, _ := prompt.(string)
			return d.Catalog.SetPrompt(id, text)
		}
		return nil
	})
}

func (d AgentDeps) try(ctx context.Context, by people.Person, in *agentTrial) (agentAnswer, error) {
	a, err := d.Catalog.Get(in.ID)
	if err != nil {
		return agentAnswer{}, err
	}
	if strings.TrimSpace(in.Body.Query) == "" {
		return agentAnswer{}, fault.Invalid("The query is empty.")
	}
	models := d.modelsOf(a.ID, a)
	if in.Body.Model != "" {
		if err := d.Models.Allows(in.Body.Model); err != nil {
			return agentAnswer{}, err
		}
		models = []string{config.QualifyModel(in.Body.Model)}
	}
	a.Soul = cmp.Or(in.Body.Prompt, a.Soul)
	reply, err := d.Models.Complete(ctx, llm.Request{
		Models: models, System: []string{strings.TrimSpace(a.Prompt() + "\n\n" + d.Company.Prompt(by.Clearance()))},
		Messages: []llm.Message{llm.UserText(in.Body.Query)}, Effort: a.Effort, OneOff: true,
		Account: llm.Account{Agent: a.ID, PersonID: by.ID, Cause: "agent_test"},
	}, nil)
	if text, meant := fault.Message(err); meant && !errors.Is(err, fault.ErrLimited) {
		return agentAnswer{}, &Problem{Status: http.StatusBadGateway, Detail: text}
	}
	return agentAnswer{reply.Message.Text()}, err
}
