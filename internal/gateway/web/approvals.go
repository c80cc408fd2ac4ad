package web

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/store/deliverable"
	"github.com/cabinet/cabinet/internal/store/effect"
	"github.com/cabinet/cabinet/internal/text/untrusted"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/work/publish"
)

func requests(effects []effect.Effect) []effect.Effect {
	return slices.DeleteFunc(slices.Clone(effects), func(eff effect.Effect) bool { return eff.Reason == "" })
}

func anyHeld(effects []effect.Effect) bool {
	return slices.ContainsFunc(effects, func(eff effect.Effect) bool { return eff.Status == effect.Held })
}

// exactCall lays out every argument of a call.
func exactCall(eff effect.Effect) []ui.Fact {
	var input any
	if err := json.Unmarshal(eff.Input, &input); err != nil {
		input = map[string]any{"input": string(eff.Input)}
	}
	return append([]ui.Fact{{Name: "Action", Value: plain.Tool(eff.Tool)}}, ui.FactsOf(input)...)
}

func effectState(status effect.Status) (ui.Tone, string) {
	switch status {
	case effect.Held:
		return ui.Warn, "Waiting"
	case effect.Approved, effect.Running:
		return ui.Info, "Approved, running"
	case effect.Done:
		return ui.Good, "Done"
	case effect.Rejected:
		return ui.Plain, "Declined"
	case effect.Unknown:
		return ui.Bad, "Interrupted, outcome unknown"
	case effect.Failed:
		return ui.Bad, "Failed"
	}
	return ui.Plain, "Expired"
}

func decision(eff effect.Effect, choice string) ui.Call {
	return ui.Call{API: "POST /approvals/" + id(eff.ID), Body: ui.Values{"decision": choice}}
}

// act says what a call does. Summaries that hold a command, an address or a message stay exact.
func (v *Visit) act(eff effect.Effect) string {
	summary := untrusted.Excerpt(eff.Summary, 600)
	switch eff.Tool {
	case "update_company_profile", "call_mcp_tool", "save_memory":
		return plain.Names(summary)
	case "delegate_task":
		var task struct{ To, Name string }
		if json.Unmarshal(eff.Input, &task) == nil && task.To != "" {
			return "Hand to " + v.Actor(task.To) + ": " + plain.Names(untrusted.Line(task.Name, 200))
		}
	}
	if summary == tool.PlainSummary(eff.Tool) {
		return plain.Tool(eff.Tool)
	}
	return summary
}

// sendingOf returns what a call would send, if it sends a deliverable and the viewer may see the recipients.
func (v *Visit) sendingOf(eff effect.Effect) (deliverable.Sending, bool) {
	if eff.Tool != publish.SendToolName {
		return deliverable.Sending{}, false
	}
	sending, err := v.publisher.SendingOf(v.Ctx, v.Clearance, eff.CallID)
	return sending, err == nil // otherwise the card shows the call's whole summary
}

// reasonFor says why a call waits. For a workflow's sign-off it also returns the run's page.
func reasonFor(eff effect.Effect) (reason, run string) {
	var asked struct {
		RunID string `json:"run_id"`
	}
	if eff.Tool == "sign_off" && json.Unmarshal(eff.Input, &asked) == nil {
		return "The workflow goes on once you sign this off", "/app/workflows/runs/" + url.PathEscape(asked.RunID)
	}
	return strings.TrimSuffix(eff.Reason, "."), ""
}
