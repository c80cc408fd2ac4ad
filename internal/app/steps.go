package app

import (
	"github.com/cabinet/cabinet/internal/engine/turn"
	"github.com/cabinet/cabinet/internal/platform/owner"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/calc"
)

// wireSteps lists all that features do in a turn, in the order in which it happens.
func (a *App) wireSteps() {
	ofRuns := []owner.Kind{owner.Step, owner.SignOff, owner.Task}
	ofRevisions := []owner.Kind{owner.Revision}
	documents := a.localOnly(search.Documents)
	a.Engine.Use(
		// When a message arrives.
		turn.Step{Name: "idle reset", Lapsed: a.lapsed},
		turn.Step{Name: "held-back answers", Commands: []turn.Command{a.Channels.ShowCommand()}},

		// What the agent may call.
		turn.Step{Name: "documents", Tools: []tool.Tool{a.Documents.Tool(), a.Guides.Tool()}, LocalOnly: documents},
		turn.Step{Name: "tables", Tools: []tool.Tool{a.Tables.QueryTool(), a.Tables.ChartTool()}, LocalOnly: documents},
		turn.Step{Name: "books", Tools: a.Numbers.Tools(), LocalOnly: a.Numbers.LocalOnly},
		turn.Step{Name: "computing", Tools: []tool.Tool{calc.Tool()}},
		turn.Step{Name: "scenarios", Tools: a.scenarioTools(), LocalOnly: documents},
		turn.Step{Name: "obligations", Tools: []tool.Tool{a.Obligations.Tool()}},
		turn.Step{Name: "company", Tools: []tool.Tool{a.Company.Tool()}},
		turn.Step{Name: "workspace", Tools: a.workspaceTools()},
		turn.Step{Name: "memory", Tools: tool.KeepingLabel(a.Keeper.Tools()...), LocalOnly: a.localOnly(search.Memory)},
		turn.Step{Name: "conditions and corrections", Tools: a.Watch.Tools()},
		turn.Step{Name: "messages", Tools: []tool.Tool{a.Channels.Tool(), a.Schedules.Tool()}},
		turn.Step{Name: "workflows", Tools: a.Workflows.Tools()},
		turn.Step{Name: "deliverables", Tools: a.Publisher.Tools()},
		turn.Step{Name: "teams", Tools: a.Teams.Tools()},

		// Before the turn begins.
		turn.Step{Name: "compaction", Prepare: a.Compactor.Prepare},
		turn.Step{Name: "run still wanted", Owns: ofRuns, Prepare: a.Workflows.Admit},
		turn.Step{Name: "revision still allowed", Owns: ofRevisions, Prepare: a.Publisher.Admit},

		// The system text.
		turn.Step{Name: "procedure", System: a.procedure},
		turn.Step{Name: "skills", System: a.skillsPrompt},
		turn.Step{Name: "team roster", System: a.Teams.Roster},

		// What comes with the question.
		turn.Step{Name: "headline numbers", Brief: a.headlines},
		turn.Step{Name: "passages", Brief: a.passages},
		turn.Step{Name: "earlier conversations", Brief: a.Recall.Earlier},
		turn.Step{Name: "contract offer", Brief: a.offerContract},
		turn.Step{Name: "past decisions", Brief: a.Keeper.Brief},
		turn.Step{Name: "superseded sources", Brief: a.Shelf.Superseded},
		turn.Step{Name: "corrected values", Brief: a.Watch.Brief},

		// When an answer is checked.
		turn.Step{Name: "current books", Evidence: a.currentBooks},
		turn.Step{Name: "whole files", Evidence: a.Shelf.Complete},
		turn.Step{Name: "corrections by hand", Evidence: a.Watch.Evidence},

		// When a stored answer is read.
		turn.Step{Name: "old figures", Revise: a.Watch.ReviseAnswer},

		// In the transaction that ends the turn.
		turn.Step{Name: "archive", Finish: a.Recall.Index},
		turn.Step{Name: "remember", Finish: a.Keeper.Finished},
		turn.Step{Name: "schedule", Owns: []owner.Kind{owner.Schedule}, Finish: a.Schedules.Answered},
		turn.Step{Name: "run", Owns: ofRuns, Finish: a.Workflows.Finished},
		turn.Step{Name: "revision", Owns: ofRevisions, Finish: a.Publisher.Revised},
		turn.Step{Name: "runs opened", Finish: a.Workflows.CloseOpened},
		turn.Step{Name: "metrics", Finish: a.countTurn},
	)
}
