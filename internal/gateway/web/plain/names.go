package plain

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

var settings = map[string]string{
	"defaultModel": "the main model", "deepModel": "the model for strategy and finance", "fastModel": "the model for titles and summaries",
	"defaultFallback": "the model to fall back on",
	"budget.dailyUsd": "the daily budget", "budget.monthlyUsd": "the monthly budget", "budget.turnUsd": "the budget for one answer", "budget.runUsd": "the budget for one workflow",
	"briefs.morning": "the morning brief’s time", "briefs.endOfDay": "the end-of-day brief’s time", "briefs.reflection": "the reflection’s time",
	"channels.telegram.botToken": "Telegram’s bot token", "channels.discord.botToken": "Discord’s bot token",
	"channels.slack.botToken": "Slack’s bot token", "channels.slack.appToken": "Slack’s app-level token", "channels.slack.signingSecret": "Slack’s signing secret",
	"channels.googlechat.projectNumber": "the project number", "channels.googlechat.serviceAccountFile": "where the key file is",
	"channels.email.address": "the Executive’s address", "channels.email.password": "the app password", "channels.email.authServId": "the provider’s signature",
	"channels.email.imap": "the incoming server’s settings", "channels.email.imap.host": "the incoming server",
	"channels.email.smtp": "the outgoing server’s settings", "channels.email.smtp.host": "the outgoing server",
	"channels.email.oauth.provider": "the mail provider", "channels.email.oauth.clientId": "the client ID",
	"channels.email.oauth.clientSecret": "the client secret", "channels.email.oauth.refreshToken": "the refresh token",
	"gateway.publicUrl": "Cabinet’s public address", "agent.maxIterations": "the limit on steps", "workflows.stepTimeoutMinutes": "the time limit of a step",
}

// Setting names a setting inside a sentence.
func Setting(key string) string {
	switch parts := strings.Split(key, "."); {
	case len(parts) == 3 && parts[0] == "providers" && parts[2] == "apiKey":
		return "the key for " + Provider(parts[1])
	case len(parts) == 3 && parts[0] == "providers" && parts[2] == "baseUrl":
		return "the address given for " + Provider(parts[1])
	}
	return cmp.Or(settings[key], "the setting “"+apart(key)+"”")
}

// Remedy returns the page that has a notice's setting, if one does.
func Remedy(n fault.Notice) ui.Link {
	switch group, _, _ := strings.Cut(n.Setting, "."); group {
	case "budget":
		return ui.Link{Label: "Change the budgets", URL: "/app/settings/budgets"}
	case "providers", "defaultModel", "deepModel", "fastModel", "defaultFallback":
		return ui.Link{Label: "Open the model’s settings", URL: "/app/settings/model"}
	default:
		return ui.Link{}
	}
}

var claudeID = regexp.MustCompile(`^anthropic/claude-([a-z]+)-(\d+)-(\d\d?)$`)

// Model writes a model as its maker does, where its id says how.
func Model(name string) string {
	if m := claudeID.FindStringSubmatch(name); m != nil {
		return "Claude " + ui.Words(m[1]) + " " + m[2] + "." + m[3]
	}
	maker, model, named := strings.Cut(name, "/")
	if !named {
		return name
	}
	return model + " (" + Provider(maker) + ")"
}

// Provider writes a model's provider as it spells itself.
func Provider(id string) string {
	return cmp.Or(map[string]string{
		"openai": "OpenAI", "xai": "xAI", "deepseek": "DeepSeek", "openrouter": "OpenRouter", "llmgateway": "LLM Gateway", "llamacpp": "llama.cpp",
	}[id], ui.Words(id))
}

// Use says what a model is kept for.
func Use(tier string) string {
	return cmp.Or(map[string]string{
		"default": "Most questions", "deep": "Strategy, finance, legal and the board", "fast": "Titles, summaries and memory", "fallback": "When another fails",
	}[tier], ui.Words(tier))
}

var tools = map[string]string{
	"call_mcp_tool": "Use a connected service", "find_mcp_tools": "Look through connected services", "chart": "Draw a chart",
	"complete_task": "Finish the task", "create_workflow": "Open a team’s job", "delegate_task": "Hand out a task", "log_progress": "Note progress",
	"query_workflow": "Check on the team", "post_note": "Leave the team a note", "run_workflow": "Start a workflow", "consult_specialist": "Consult a specialist",
	"read_file": "Read a file", "write_file": "Write a file", "edit_file": "Edit a file", "read_document": "Read a document",
	"fetch_url": "Read a web page", "search_web": "Search the web", "search_knowledge": "Search the documents", "query_table": "Look up a spreadsheet",
	"read_numbers": "Read the books", "update_books": "Change the books",
	"read_model": "Read the financial model", "run_scenario": "Run a scenario", "convert_round": "Work out a round",
	"watch_number": "Watch a number", "correct_figure": "Correct a figure",
	"save_memory": "Save a note", "memory_search": "Search the memory", "share_memory": "Share a memory", "forget_memory": "Forget a memory",
	"shell_exec": "Run a command", "list_shell_commands": "List the allowed commands", "manage_schedule": "Manage schedules", "load_skill": "Read a skill",
	"contract_dates":   "Work out a contract’s dates",
	"make_deliverable": "Make a document", "send_deliverable": "Send a document",
	"send_message": "Send a message", "update_company_profile": "Update the company profile", "propose_only": "Ask before every act",
}

// Tool says what a tool does.
func Tool(name string) string { return cmp.Or(tools[name], ui.Words(name)) }

// Cause says why a model was called.
func Cause(cause string) string {
	return cmp.Or(map[string]string{
		"alert": "Following up alerts", "compaction": "Shortening long conversations", "schedule": "Schedules and briefs", "workflow": "Workflows",
		"embedding": "Indexing for search", "eval": "Quality checks", "memory": "Remembering", "notify": "Reporting back", "onboarding": "Describing the company",
		"response_gate": "Deciding whether to reply", "setup": "Testing a model", "triage": "Judging what arrives", "title": "Naming conversations",
	}[cause], ui.Words(cause))
}

// Channel writes a channel as its service does.
func Channel(name string) string {
	return cmp.Or(map[string]string{"googlechat": "Google Chat", "web": "Today, in this app"}[name], ui.Words(name))
}
