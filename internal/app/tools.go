package app

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/skill"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/disclosure"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/files"
	"github.com/cabinet/cabinet/internal/tool/mcp"
	"github.com/cabinet/cabinet/internal/tool/shell"
	"github.com/cabinet/cabinet/internal/tool/web"
	"github.com/cabinet/cabinet/library"
)

func (a *App) wireTools() {
	home := a.Config.Home()
	a.Skills = skill.New(home, library.FS, a.Settings, a.Clock, a.Log)
	a.MCP = mcp.New(a.Settings, a.DB, a.onRoster, a.Clock, a.Log)
	a.onClose(func() error { a.MCP.Close(); return nil })

	api.Agents(a.API, api.AgentDeps{Catalog: a.Agents, Config: a.Config, Models: a.Models, Company: a.Company, EditFiles: a.editFiles})
	api.Skills(a.API, a.Skills, a.skillSituations, a.editFiles)
	api.Connections(a.API, a.MCP)
}

// workspaceTools returns the tools for skills, files, commands, the web and MCP servers.
func (a *App) workspaceTools() []tool.Tool {
	home := a.Config.Home()
	situation := func(c tool.Caller) skill.Situation { return skillSituation(c, a.Engine.Offered(c)) }
	return slices.Concat(
		[]tool.Tool{a.Skills.Tool(situation)},
		files.New(home, a.Settings).Trace(a.DB, a.Lineage).Tools(),
		shell.New(home, a.Settings, a.Clock).Tools(),
		a.webTools(),
		a.MCP.Tools(),
	)
}

func (a *App) webTools() []tool.Tool {
	tools := web.New(a.Settings, a.readPDF, a.Clock)
	tools.Ordinary = sync.OnceValue(func() disclosure.Vocabulary { return disclosure.VocabularyOf(library.Prose()) })
	return tools.Tools()
}

func (a *App) skillsPrompt(s *turn.Situation) string {
	return a.Skills.Prompt(skillSituation(s.Caller, s.ToolNames()))
}

// procedure gives an agent its workflow.md. That is the company's own text, so outsiders' prompts go without.
func (a *App) procedure(s *turn.Situation) string {
	if !tool.Staff(s.Caller) {
		return ""
	}
	return a.Agents.Procedure(s.Agent.ID)
}

func skillSituation(c tool.Caller, tools []string) skill.Situation {
	return skill.Situation{Agent: c.Agent, Tools: tools, Delegated: c.Owner.Kind == owner.Task, Outsider: !tool.Staff(c)}
}

// skillSituations returns each agent's situation in a conversation with the person.
func (a *App) skillSituations(by people.Person) []skill.Situation {
	agents, _ := a.Agents.All() // one that cannot be read uses no skills
	return api.List(agents, func(who agent.Agent) skill.Situation {
		c := tool.Caller{Agent: who.ID, PersonID: by.ID, Role: by.Role, Clearance: by.Clearance()}
		return skillSituation(c, a.Engine.Offered(c))
	})
}

// editFiles implements api.FileEditor.
func (a *App) editFiles(ctx context.Context, by people.Person, summary string, edit func() error, settings ...string) error {
	event := audit.Event{Type: "workspace_settings_changed", Actor: by.Name, Summary: summary}
	if len(settings) > 0 {
		event.Details = map[string]any{"settings": settings}
	}
	return a.DB.WriteLocked(ctx, "workspace-files", func(tx *db.Tx) error {
		a.Audit.RecordTx(ctx, tx, event)
		return edit()
	})
}

func (a *App) onRoster(ctx context.Context, address string) (bool, error) {
	_, err := a.People.ByEmail(ctx, address)
	return err == nil, fault.UnlessGone(err)
}

func (a *App) readPDF(ctx context.Context, data []byte) (string, error) {
	doc, err := a.Reader.Read(ctx, "download.pdf", data)
	if err != nil {
		return "", err
	}
	return strings.Join(append(slices.Clone(doc.Notices), doc.Text()), "\n"), nil
}
