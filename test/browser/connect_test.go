package browser

import (
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestConnectingAsksForAWorkspaceAndAPriceAndKeepsTheOldModel(t *testing.T) {
	c := start(t, apptest.Options{NoModel: true})
	model := llmtest.Start(t, nil)
	set(c, "providers.anthropic.baseUrl", model.URL)
	set(c, "providers.openai.baseUrl", model.BaseURL("openai"))
	b := signedIn(t, c.Client)
	b.visit("/app/setup")
	b.see("costs about $0.04")
	b.fill("API key", llmtest.UnscopedKey)
	b.click("Test and connect")
	b.blames("workspace_id", "wrkspc_")
	b.fill("Workspace ID (only for some keys)", llmtest.Workspace)
	b.click("Test and connect")
	b.see("Tell it about your company")

	b.visit("/app/setup?way=other")
	b.fill("Model", "gpt-99")
	b.fill("API key", llmtest.Key)
	b.click("Test and connect")
	b.fill("Dollars for a million input tokens", "0.25")
	b.fill("Dollars for a million output tokens", "2")
	b.click("Save the price")
	b.see("Tell it about your company")
	b.visit("/app/settings/model")
	b.see("$0.25 / $2.00")
	apptest.Holds(t, c.Get("/app/settings/model").Body, `value="anthropic/claude-sonnet-5-5"`)
}
