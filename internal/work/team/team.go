// Package team gives managers the tools with which they build a run's graph, and
// workers those with which they report. The settings say who may delegate to whom.
package team

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/workflow"
)

type teams struct {
	e    *turn.Engine
	runs *workflow.Service
	home string
}

// Register adds the five tools, and each manager's roster, to the engine. Home is the workspace.
func Register(e *turn.Engine, runs *workflow.Service, home string) {
	t := teams{e, runs, home}
	inTask := func(c tool.Caller) bool { return workflow.TaskOf(c) != 0 }
	for _, one := range []tool.Tool{
		t.create().For(func(c tool.Caller) bool { return t.manages(c) && !inTask(c) }), t.delegate().For(t.manages), t.query().For(t.manages),
		t.logProgress().For(inTask), completeTask().For(inTask),
	} {
		one.ByRole = true
		e.AddTools(one)
	}
	e.AddSystem(t.roster)
}

// managed returns the ids of the teams that an agent manages, in order.
func (t teams) managed(agent string) []string {
	all := t.e.Settings().Teams
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(id string) bool { return all[id].Manager != agent })
}

// manages reports whether the caller may delegate. A step of a workflow file may not, since its graph is fixed.
func (t teams) manages(c tool.Caller) bool {
	return tool.Staff(c) && (c.Cause != workflow.Cause || workflow.TaskOf(c) != 0) && len(t.managed(c.Agent)) > 0
}

// members returns the agents to whom an agent may delegate.
func (t teams) members(agent string) (members []string) {
	for _, id := range t.managed(agent) {
		members = append(members, t.e.Settings().Teams[id].Members...)
	}
	slices.Sort(members)
	return slices.DeleteFunc(slices.Compact(members), func(member string) bool { return member == agent })
}

// roster tells a manager who works for it.
func (t teams) roster(s *turn.Situation) string {
	if _, offered := s.Tools["delegate_task"]; !offered {
		return ""
	}
	lines := []string{"## Your teams"}
	for _, id := range t.managed(s.Agent.ID) {
		team := t.e.Settings().Teams[id]
		lines = append(lines, cmp.Or(team.Name, id)+":")
		for _, member := range team.Members {
			if who, err := t.e.Agents.Get(member); err == nil && member != s.Agent.ID {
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
