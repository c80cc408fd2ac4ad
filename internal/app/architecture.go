package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/gateway/web/plain"
	"github.com/cabinet/cabinet/internal/gateway/web/ui"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/phrase"
	"github.com/cabinet/cabinet/internal/text/search"
	"github.com/cabinet/cabinet/internal/tool"
)

// architecture lists the parts of the product, each described from its present state and with no model call.
func (a *App) architecture() []api.Section {
	return []api.Section{
		{
			ID: "overview", Title: "Overview", Sub: "One path for every piece of work", Write: a.describeOverview,
			Flow: []string{"A question or a schedule", "Stored", "The Executive", "Specialists and tools", "Figure check", "Answer"},
		},
		{ID: "agents", Title: "Agents", Sub: "One voice, and whom it consults", Write: a.describeAgents, Flow: []string{"The Executive", "Specialists, side by side", "One answer"}},
		{
			ID: "knowledge", Title: "Knowledge and memory", Sub: "What an answer can rest on", Write: a.describeKnowledge,
			Flow: []string{"File", "Read by page or sheet", "Passages", "Search within the asker's clearance", "Citation"},
		},
		{ID: "caching", Title: "Models and caching", Sub: "Who thinks, and at what price", Write: a.describeModels, Flow: []string{"Reserve the worst case", "Model", "Fallback if it fails", "Record the cost"}},
		{ID: "tools", Title: "Tools and approvals", Sub: "What it can do, and when it asks", Write: a.describeTools, Flow: []string{"Call", "Held if it needs leave", "Run once", "Ledger"}},
		{ID: "scheduler", Title: "Schedules and alerts", Sub: "What happens between conversations", Write: a.describeUnattended, Flow: []string{"Time comes or news arrives", "Stored", "Worked on once", "Today, or your channel"}},
		{ID: "workflows", Title: "Workflows", Sub: "How a document is written", Write: a.describeWorkflows, Flow: []string{"Inputs", "Steps, side by side", "One document", "Figure check", "Download"}},
		{ID: "integrations", Title: "Channels", Sub: "Where it can be reached", Write: a.describeChannels, Flow: []string{"Message", "Who sent it", "Who can read the answer", "Answer", "Delivered, or reported"}},
		{ID: "api", Title: "API", Sub: "What other programs can call", Write: a.describeAPI},
	}
}

// markdownTable writes rows whose first is the head.
func markdownTable(rows ...[]string) string {
	var b strings.Builder
	plain := strings.NewReplacer("|", `\|`, "\n", " ", "[", `\[`, "*", `\*`)
	for i, row := range rows {
		b.WriteString("\n| " + phrase.List(row, " | ", plain.Replace) + " |")
		if i == 0 {
			b.WriteString("\n|" + strings.Repeat("---|", len(row)))
		}
	}
	return "\n" + b.String() + "\n"
}

func (a *App) describeOverview(ctx context.Context, _ people.Person) (string, error) {
	backlog, err := a.Queue.Backlog(ctx)
	paused, pauseErr := a.Conversations.Paused(ctx, a.DB)
	return "Whatever starts a piece of work, it is stored before it is acknowledged, and each step is written down as it ends. " +
		"After a crash the work goes on from the last step." + markdownTable(
		[]string{"Part", "Now"}, []string{"Version", a.Version}, []string{"Address", a.API.URL()},
		[]string{"Database", map[bool]string{true: "PostgreSQL", false: "SQLite, in the workspace"}[a.DB.Postgres()]},
		[]string{"Jobs waiting or running", phrase.Number(backlog)}, []string{"Unattended work", map[bool]string{true: "Paused", false: "On"}[paused]},
	), errors.Join(err, pauseErr)
}

func (a *App) describeAgents(context.Context, people.Person) (string, error) {
	agents, _ := a.Agents.All() // one that cannot be read is not running
	rows := [][]string{{"Agent", "Consulted on", "Model"}}
	for _, who := range agents {
		models := a.modelsFor(who)
		rows = append(rows, []string{who.Name, cmp.Or(phrase.List(who.Domains, ", ", ui.Words), "–"), phrase.List(models, ", then ", plain.Model)})
	}
	return fmt.Sprintf("The Executive may consult %s. Each gets the passages of its own subject, and the audit log keeps what it said.",
		phrase.Count(len(a.Agents.Specialists()), "specialist")) + markdownTable(rows...), nil
}

func (a *App) describeKnowledge(ctx context.Context, by people.Person) (string, error) {
	rows := [][]string{{"Where it looks", "Passages that you may see"}}
	for _, kind := range search.Kinds() {
		n, err := a.Index.Count(ctx, by.Clearance(), kind)
		if err != nil {
			return "", err
		}
		rows = append(rows, []string{ui.Words(string(kind)), phrase.Number(n)})
	}
	how := "by words and by meaning"
	if a.Settings().Knowledge.Embedder == "off" {
		how = "by words alone"
	}
	return "One index holds it all, and is searched " + how + ". What the person asking may not see never reaches the model." + markdownTable(rows...), nil
}

func (a *App) describeModels(ctx context.Context, by people.Person) (string, error) {
	usage, err := a.Models.Spend.Usage(ctx, by.Clearance(), a.Clock.Now().AddDate(0, 0, -30), time.Time{})
	rows := [][]string{{"Model", "Used for", "A million tokens in", "Out"}}
	for _, m := range a.Models.Statuses() {
		rows = append(rows, []string{plain.Model(m.Name), phrase.List(m.UsedFor, "; ", plain.Use), ui.Dollars(m.InputUSD), ui.Dollars(m.OutputUSD)})
	}
	return "Text that has been sent is never rewritten, so a provider can serve it from its cache at a fraction of the price. In the last 30 days " +
		ui.Percent(usage.Totals.CacheRate()) + " of the input came from the cache, over " + phrase.Count(usage.Totals.Calls, "call") + "." + markdownTable(rows...), err
}

func (a *App) describeTools(_ context.Context, by people.Person) (string, error) {
	s := a.Settings()
	offered := a.Engine.Offered(tool.Caller{Agent: s.DefaultAgent, PersonID: by.ID, Role: by.Role, Clearance: by.Clearance()})
	return "Code decides which calls wait for approval, whatever a model or a web page says. Once outside content is in a conversation, " +
		"anything that sends data out waits too." + markdownTable(
		[]string{"Part", "Now"}, []string{"Offered when you ask", phrase.List(offered, ", ", plain.Tool)},
		[]string{"Commands it may run", map[string]string{"allowlist": "Those on the list", "deny": "None", "full": "Any"}[s.Security.Mode]},
		[]string{"Connected services", cmp.Or(strings.Join(slices.Sorted(maps.Keys(s.MCP.Servers)), ", "), "None")},
	), nil
}

func (a *App) describeUnattended(ctx context.Context, by people.Person) (string, error) {
	jobs, err := a.Schedules.Summary(ctx, by.Clearance())
	backlog, backlogErr := a.Alerts.Backlog(ctx, by.Clearance())
	state := map[bool]string{true: "On", false: "Off"}
	return "Each run is stored before it starts, so a restart neither loses nor repeats it. Between runs, nothing is spent." + markdownTable(
		[]string{"Part", "Now"}, []string{"Schedules that are on, besides the briefs", phrase.Number(jobs.Enabled)}, []string{"Schedules that are failing", phrase.Number(jobs.Failing)},
		[]string{"Briefs", state[a.Settings().Briefs.Enabled]}, []string{"Judging what arrives", state[a.Settings().Alerts.Enabled]},
		[]string{"Waiting to be judged", phrase.Number(backlog)},
	), errors.Join(err, backlogErr)
}

func (a *App) describeWorkflows(context.Context, people.Person) (string, error) {
	recipes, _ := a.Workflows.Recipes.All() // one that cannot be read cannot run
	rows := [][]string{{"Workflow", "Steps"}}
	for _, def := range recipes {
		rows = append(rows, []string{def.Title, phrase.Number(len(def.Steps))})
	}
	return "A step starts when those that it needs are done. A run pauses and asks at " + ui.Dollars(a.Settings().Budget.RunUSD) + "." + markdownTable(rows...), nil
}

func (a *App) describeChannels(ctx context.Context, _ people.Person) (string, error) {
	statuses, err := a.Channels.Statuses(ctx)
	rows := [][]string{{"Channel", "Speaks for", "Now"}, {"This app", "Every agent", "Working"}}
	for _, s := range statuses {
		who, _ := a.Agents.Get(s.Agent) // the problem says if there is none
		rows = append(rows, []string{plain.Channel(s.Name), who.Name, cmp.Or(plain.Notice(s.Notice), "Working")})
	}
	return "An answer draws only on what everyone who can read it may see." + markdownTable(rows...), err
}

func (a *App) describeAPI(context.Context, people.Person) (string, error) {
	rows := [][]string{{"Family", "Routes"}}
	for _, name := range slices.Sorted(maps.Keys(a.API.Families)) {
		rows = append(rows, []string{ui.Words(name), phrase.Number(a.API.Families[name])})
	}
	return "These pages make every change through the same routes that other programs can call with a token. " +
		"Programmers will find them in [the full description](" + a.API.URL() + "/openapi.json)." + markdownTable(rows...), nil
}
