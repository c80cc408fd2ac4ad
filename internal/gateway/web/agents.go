package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/skill"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/llm/provider"
	"github.com/cabinet/cabinet/internal/platform/access"
)

type agentPages struct {
	s      *Site
	models *provider.Models
	skills *skill.Catalog
}

// Agents adds the agents with their souls and models, and the skills.
func Agents(s *Site, models *provider.Models, skills *skill.Catalog) {
	p := agentPages{s, models, skills}
	s.Page("/app/agents", access.LevelLeadership, func(*Visit) (View, error) {
		all, problems := s.Agents.All()
		return View{Title: "Agents", Body: p.list(all, problems)}, nil
	})
	s.Page("/app/agents/{id}", access.LevelLeadership, func(v *Visit) (View, error) {
		who, err := s.Agents.Get(v.Request.PathValue("id"))
		return View{Title: who.Name, Body: p.agent(who), Layout: Narrow}, err
	})
	s.Page("/app/agents/skills", access.LevelLeadership, func(*Visit) (View, error) {
		return View{Title: "Skills", Body: p.skillList(skills.All(""))}, nil
	})
	s.Page("/app/agents/skills/{name}", access.LevelLeadership, func(v *Visit) (View, error) {
		found, err := skills.Get(v.Request.PathValue("name"))
		return View{Title: ui.Words(found.Name), Body: p.skill(v, found), Layout: Narrow}, err
	})
}

func (p agentPages) model(who agent.Agent) string {
	return plain.Model(p.models.For(who.ID, provider.Wish{Tier: who.Tier, Model: who.Model, Fallback: who.Fallback})[0])
}

// modelOptions offers the known models, and the one that is chosen.
func modelOptions(models *provider.Models, chosen string) (options []ui.Option) {
	names := models.Choices()
	if chosen != "" && !slices.Contains(names, chosen) {
		names = append(names, chosen)
	}
	for _, name := range names {
		options = append(options, ui.Option{Value: name, Label: plain.Model(name)})
	}
	return options
}

func (p agentPages) modelInput(who agent.Agent) ui.Input {
	chosen := p.s.api.Settings().Agents[who.ID].Model
	return ui.Input{Name: "model", Label: "Model", Value: chosen, Options: append(ui.Options("", "The usual one for this agent"), modelOptions(p.models, chosen)...), Hint: "Now " + p.model(who) + "."}
}

func agentGroup(who agent.Agent) string {
	if who.ID == agent.Executive {
		return "The one you talk to"
	}
	if who.Specialist {
		return "Specialists it consults"
	}
	return "Other agents"
}

func skillURL(s skill.Skill) string { return "/app/agents/skills/" + url.PathEscape(s.Name) }

func skillInputs(s skill.Skill) []ui.Input {
	return []ui.Input{
		{Name: "category", Label: "Category", Value: cmp.Or(s.Category, "general"), Required: true},
		{Name: "description", Label: "What it is", Value: s.Description, Required: true, Wide: true},
		{Name: "when_to_use", Label: "When to use it", Value: cmp.Or(s.WhenToUse, s.Description), Required: true, Wide: true},
		{Name: "body", Label: "Instructions", Value: s.Body, Type: "area", Rows: 10, Required: true, Wide: true},
	}
}
