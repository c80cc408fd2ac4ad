package browser

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/channel/channeltest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

// internalName matches what only a programmer should meet.
var internalName = regexp.MustCompile(strings.Join([]string{
	`\{\s*"?\w+"?:|\["|map\[|<nil>|%!|</?\w+_\w+>|<\w+ \w+=|` + "`", // JSON, Go's printing, a prompt's tags, a command
	`\b[a-z]{2,}[A-Z][a-z]\w*|\w\\?_\w+|\b[a-z]{2,}(?:\.[a-z]\w+)+`, // camelCase, snake_case, dotted.keys
	`\b(?:GET|POST|PUT|PATCH|DELETE) /|\b[0-9a-f]{32}\b|\banthropic/`,
	`\b(?:[Cc](?:fo|mo|oo|po|so|hro)|[Gg]ooglechat)\b`,
}, "|"))

// outsideName matches the time zones, addresses and file names that people know from elsewhere.
var outsideName = regexp.MustCompile(`\b(?:America|Europe|Asia)/\w+|https?://[^\s/]+|\S*@\S+|[\w.-]+\.(?:example|com|md|txt|csv|xlsx|pdf|png|cpp|json|yaml)\b`)

// plainSpoken fails the test if a document has an internal name, also in what is folded away, a dialog, a tip or a label.
// Fields hold text for editing, and must be exact.
func (b *tab) plainSpoken(place, document string) {
	b.t.Helper()
	text := read[string](b, `((page) => [...page.querySelectorAll("body, body :not(textarea, output)")].flatMap((e) => [
		...[...e.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data),
		...["title", "aria-label", "placeholder"].map((name) => e.getAttribute(name) ?? ""),
	]).join("\n") + "\n" + page.title)(`+document+`)`)
	for line := range strings.Lines(text) {
		if name := internalName.FindString(outsideName.ReplaceAllString(line, "")); name != "" {
			b.t.Errorf("%s shows %q in: %.300s", place, name, line)
		}
	}
}

// troubledDemo is the demo company after much has gone wrong.
func troubledDemo(t *testing.T) *apptest.Cabinet {
	c := busyDemo(t)
	ask := func(title string, replies ...llmtest.Reply) {
		if len(replies) > 0 {
			c.SetScript(llmtest.Sequence(replies...))
		}
		c.Do(http.MethodPatch, "/sessions/"+c.Ask("", "What now?").SessionID, apptest.Object{"title": title})
		c.Settle()
	}
	begin := func() {
		c.Stream(http.MethodPost, "/workflows/price_review/runs", apptest.Object{}).Finish()
		c.Settle()
	}
	ask("Tools", llmtest.Call("query_table", llmtest.Args{"sql": "SELECT customer, mrr FROM financial_model_customers LIMIT 3"}).
		And("update_company_profile", llmtest.Args{"changes": llmtest.Args{"founding_year": 2021}}).
		And("manage_schedule", llmtest.Args{"action": "create", "name": "Renewal", "prompt": "Check it.", "deleteAfterRun": true, "schedule": llmtest.Args{"at": "tomorrow 9:00"}}).
		And("save_memory", llmtest.Args{"key": "board_habits", "content": "The board reads on Sundays."}), llmtest.Text("That is set."))
	c.Write("workflows/price_review.yaml", gated)
	begin()
	c.Write("workflows/broken_one.yaml", "steps: [{id: one}]")

	discord := channeltest.NewDiscord(t)
	c.Do(http.MethodPatch, "/settings", apptest.Object{
		"channels.discord.apiUrl": discord.URL + "/api", "channels.discord.botToken": "mistyped", "channels.email.address": "executive@fernway.example",
		"channels.slack.apiUrl": channeltest.NewSlack(t, "").URL + "/api", "channels.slack.botToken": "xoxb-mistyped", "fastModel": c.App.Settings().FastModel,
	}).Want(http.StatusOK)
	apptest.Until(t, "the channels to fail", func() bool { return strings.Count(c.Get("/channels").Body, `"problem"`) == 3 })

	for _, status := range []int{http.StatusNotFound, http.StatusUnauthorized} {
		c.SetScript(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: status, Message: "No."} })
		ask(http.StatusText(status))
	}
	begin()
	c.Do(http.MethodPost, "/api/schedules/cash-check/run", nil).Want(http.StatusOK)
	c.Settle()
	set(c, "budget.dailyUsd", 0.01)
	c.Do(http.MethodPost, "/alerts", apptest.Object{"source": "googlechat", "external_id": "2", "body": "The lease is up."}).Want(http.StatusAccepted)
	ask("Out of budget")
	begin()
	return c
}

// The crawl takes one page of each kind, and this every agent, skill, run, step, schedule, source and trace.
func TestNoPageShowsAnInternalNameEvenWhenThingsGoWrong(t *testing.T) {
	b := signedIn(t, troubledDemo(t).Client)
	skipped := regexp.MustCompile(`^/app/(documents/library/|company/people/)|\?`)
	queue, all := []string{"/app"}, ""
	for i := 0; i < len(queue); i++ {
		p := b.fetch(queue[i])
		b.plainSpoken(p.Path, script(`new DOMParser().parseFromString(%s, "text/html")`, p.HTML))
		all += p.HTML
		for _, link := range p.Links {
			if !slices.Contains(queue, link.Path) && (link.Nav || !skipped.MatchString(link.Path)) {
				queue = append(queue, link.Path)
			}
		}
	}
	for _, trouble := range []string{"Enter a current key", "Raise the daily budget", "has no way to sign in", "Discord refuses", "Changed the setting", "Is the draft right?", "How it was looked up"} {
		if !strings.Contains(all, trouble) {
			t.Errorf("no page says %q", trouble)
		}
	}
}
