package app

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/engine/skill"
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/platform/audit"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/files"
	"github.com/cabinet/cabinet/internal/tool/mcp"
	"github.com/cabinet/cabinet/internal/tool/shell"
	"github.com/cabinet/cabinet/internal/tool/web"
	"github.com/cabinet/cabinet/library"
)

type toolParts struct {
	Skills *skill.Catalog
	MCP    *mcp.Client
}

func (a *App) wireTools(context.Context) error {
	home := a.Config.Home()
	a.Skills = skill.New(home, library.FS, a.Settings, a.Clock, a.Log)
	a.MCP = mcp.New(a.Settings, a.DB, a.onRoster, a.Clock, a.Log)
	a.onClose(func() error { a.MCP.Close(); return nil })

	a.Engine.AddSystem(a.procedure)
	a.Engine.AddSystem(func(s *turn.Situation) string { return a.Skills.Prompt(skillSituation(s.Caller, s.ToolNames())) })
	a.Engine.AddTools(a.Skills.Tool(func(c tool.Caller) skill.Situation { return skillSituation(c, a.Engine.Offered(c)) }))
	a.Engine.AddTools(slices.Concat(
		files.New(home, a.Settings).Tools(), shell.New(home, a.Settings, a.Clock).Tools(),
		web.New(a.Settings, a.readPDF, a.Clock).Tools(), a.MCP.Tools(),
	)...)

	api.Agents(a.API, api.AgentDeps{Catalog: a.Agents, Config: a.Config, Models: a.Models, Company: a.Company, EditFiles: a.editFiles})
	api.Skills(a.API, a.Skills, a.skillSituations, a.editFiles)
	api.Connections(a.API, a.MCP)
	return nil
}

// procedure gives an agent its workflow.md. That is the company's own text, so outsiders' prompts go without.
func (a *App) procedure(s *turn.Situation) string {
	if !tool.Staff(s.Caller) {
		return ""
	}
	return a.Agents.Procedure(s.Agent.ID)
}

func skillSituation(c tool.Caller, tools []string) skill.Situation {
	return skill.Situation{Agent: c.Agent, Tools: tools, Delegated: strings.HasPrefix(c.Ref, "task:"), Outsider: !tool.Staff(c)}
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
func (a *App) editFiles(ctx context.Context, by people.Person, summary string, edit func() error) error {
	return a.DB.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Lock(ctx, "workspace-files"); err != nil {
			return err
		}
		a.Audit.RecordTx(ctx, tx, audit.Event{Type: "workspace_settings_changed", Actor: by.Name, Summary: summary})
		return edit()
	})
}

func (a *App) onRoster(ctx context.Context, address string) (bool, error) {
	_, err := a.People.ByEmail(ctx, address)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

func (a *App) readPDF(ctx context.Context, data []byte) (string, error) {
	doc, err := a.Reader.Read(ctx, "download.pdf", data)
	if err != nil {
		return "", err
	}
	return strings.Join(append(slices.Clone(doc.Notices), doc.Text()), "\n"), nil
}
