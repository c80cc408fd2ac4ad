// Package team gives managers the tools with which they build a run's graph, and
// workers those with which they report. The settings say who may delegate to whom.
package team

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/workflow"
)

// Teams gives managers and their members their tools.
type Teams struct {
	Engine   *turn.Engine
	Settings func() *config.Settings
	Agents   *agent.Catalog
	Runs     *workflow.Service
	Home     string // the workspace
}

// Tools returns the tools of managers, and of members who are doing a task.
func (t Teams) Tools() []tool.Tool {
	inTask := func(c tool.Caller) bool { return workflow.TaskOf(c) != 0 }
	tools := []tool.Tool{
		t.create().For(func(c tool.Caller) bool { return t.manages(c) && !inTask(c) }),
		t.delegate().For(t.manages),
		t.query().For(t.manages),
		t.logProgress().For(inTask),
		completeTask().For(inTask),
	}
	for i := range tools {
		tools[i].ByRole = true
	}
	return tools
}

// managed returns the ids of the teams that an agent manages, in order.
func (t Teams) managed(agent string) []string {
	all := t.Settings().Teams
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(id string) bool { return all[id].Manager != agent })
}

// manages reports whether the caller may delegate. A step of a workflow file may not, since its graph is fixed.
func (t Teams) manages(c tool.Caller) bool {
	return tool.Staff(c) && (c.Cause != workflow.Cause || workflow.TaskOf(c) != 0) && len(t.managed(c.Agent)) > 0
}

// members returns the agents to whom an agent may delegate.
func (t Teams) members(agent string) (members []string) {
	for _, id := range t.managed(agent) {
		members = append(members, t.Settings().Teams[id].Members...)
	}
	slices.Sort(members)
	return slices.DeleteFunc(slices.Compact(members), func(member string) bool { return member == agent })
}

// Roster tells a manager who works for it.
func (t Teams) Roster(s *turn.Situation) string {
	if _, offered := s.Tools["delegate_task"]; !offered {
		return ""
	}
	lines := []string{"## Your teams"}
	for _, id := range t.managed(s.Agent.ID) {
		team := t.Settings().Teams[id]
		lines = append(lines, cmp.Or(team.Name, id)+":")
		for _, member := range team.Members {
			if who, err := t.Agents.Get(member); err == nil && member != s.Agent.ID {
				line := fmt.Sprintf("- %s (%s): %s", member, who.Name, who.Description)
				if below := t.members(member); len(below) > 0 {
					line += " Manages " + strings.Join(below, ", ") + "."
				}
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "\n")
}
