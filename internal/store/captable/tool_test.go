package captable_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/text/workbook/workbooktest"
)

// The figures are those of case A in Y Combinator's Post-Money Safe User Guide.
const capTable = `
# Shares
Capitalization as of today

Stakeholder | Share class | Shares | % fully diluted
Founders | Common | 9250000 | 92.5%
Options granted | Options | 300000 | 3%
Options promised | Options | 350000 | 3.5%
Available for grant | Options | 100000 | 1%
Total | | 10000000 | 100%
# SAFEs
Investor | Purchase amount | Valuation cap | Discount | Type | Pro rata
Xenia | $200,000 | $4M | n/a | Post-money |
York | $800,000 | $8,000,000 | | Post-money | Yes`

func TestARoundIsWorkedOutFromAnUploadedCapTable(t *testing.T) {
	var more llmtest.Args
	c := apptest.Start(t, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.Prompt(), "In more you may give") {
			return llmtest.Text("The founders' ownership after the round would be 51.54%" + apptest.Citations(r, "Ownership after") + ".")
		}
		return llmtest.Call("convert_round", llmtest.Args{"pre_money": 15e6, "new_money": 5e6, "more": more})
	}})
	ask := func(name, file, question string, args llmtest.Args) (prompt, figures string) {
		c.Upload(name, file).Want(http.StatusOK)
		c.Pass(1e9)
		more = args
		figures = fmt.Sprint(c.Ask("", question).Of("sources")[0]["figures"])
		return apptest.LastRequest(c).Prompt(), figures
	}
	pool := llmtest.Args{"pool_increase": 1_695_000}
	workbook := string(workbooktest.File(capTable))

	prompt, figures := ask("Cap table.xlsx", workbook, "We raise $5M at $15M pre-money, with 1,695,000 more options. What is left?", pool)
	apptest.Holds(t, prompt, "the price is 1.1144 a share", "Founders | 9250000 | 92.50% | 9250000 | 51.54%",
		"Available for grant | 100000 | 1.00% | 1795000 | 10.00%", "York may buy 448671", "A post-money cap is divided by")
	apptest.Holds(t, figures, "status:calculated")

	prompt, figures = ask("Cap table.xlsx", workbook, "What would be left after raising $5M?", pool)
	apptest.Holds(t, prompt, "Assumption: Pre-money valuation is 15000000.")
	apptest.Holds(t, figures, "status:assumed")

	pool["instruments"] = []llmtest.Args{{"name": "xenia", "cap": 3.8e6, "basis": "pre"}}
	pool["pool_increase"] = 1_700_000
	prompt, _ = ask("Cap table.xlsx", workbook, "And if Xenia's is a pre-money SAFE?", pool)
	apptest.Holds(t, prompt, "| cap | 0.3248 | 615763")

	prompt, _ = ask("cap-table.csv", "Name;Shares\nAnn;600\nBob;300\nTotal;1000\n", "And on this one?", nil)
	apptest.Holds(t, prompt, "add up to 900 shares, but the table's own total is 1000")
}
