package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/render"
)

// costsWorkbook has a year of costs under two titles, and a hidden sheet.
func costsWorkbook(t *testing.T) string {
	f := excelize.NewFile()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	must(f.SetSheetName("Sheet1", "Costs"))
	rows := [][]any{{"Acme Owls Ltd"}, {"Monthly costs, in USD"}, {}, {"Line"}, {"Feed"}, {"Hosting"}, {"Travel"}}
	for i, month := range strings.Fields("Jan Feb Mar Apr May Jun Jul Aug Sep Oct") {
		for r, cell := range []any{month + " 2026", 3110 + 37*i, max(9000+925*i, 4560*i-17080), 1150 + 83*i} {
			rows[3+r] = append(rows[3+r], cell)
		}
	}
	for i, row := range rows {
		must(f.SetSheetRow("Costs", fmt.Sprint("A", i+1), &row))
	}
	_, err := f.NewSheet("Pay")
	must(err)
	must(f.SetSheetRow("Pay", "A1", &[]any{"Name", "Salary"}))
	must(f.SetSheetRow("Pay", "A2", &[]any{"Ottoline", 187654}))
	must(f.SetSheetVisible("Pay", false))
	data, err := f.WriteToBuffer()
	must(err)
	return data.String()
}

// calling has the model make one call, and then answer.
func calling(c *apptest.Cabinet, tool string, args llmtest.Args, answer string) {
	c.SetScript(func(r llmtest.Request) llmtest.Reply {
		if len(r.Results()) == 0 {
			return llmtest.Call(tool, args)
		}
		return llmtest.Text(answer)
	})
}

func TestAFigureLeadsToItsCellAndCanBeConfirmed(t *testing.T) {
	c := start(t, apptest.Options{Background: apptest.NothingToKeep})
	c.Upload("costs.xlsx", costsWorkbook(t)).Want(http.StatusOK)
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	const lit = `all("#source[open] .grid mark").map(words).join() === %s`
	const inSight = `((cell, sheet) => cell.right <= sheet.right && cell.left > sheet.left + 96)(
		all("#source .grid mark")[0].getBoundingClientRect(), all("#source .grid")[0].getBoundingClientRect())`

	calling(c, "query_table", llmtest.Args{"sql": "SELECT sum(oct_2026) AS total FROM costs_costs"},
		"Costs came to $29,300 in October 2026. Hosting was $19,400 in October 2026. Catering was $7,310.")
	b.ask("What did October cost?")
	b.see("This is September's figure. October's is $23,960.")
	b.click("$19,400")
	b.until(lit, "23960,19400")
	b.until(inSight)
	b.see("Monthly costs, in USD", "Oct 2026")
	b.shoot("figure-conflict")
	b.click("$29,300")
	b.see("Computed from", "Costs!K7")
	b.shoot("figure-query")
	b.click("Travel")
	b.until(lit, "1897")
	b.click("Back")
	b.see("Computed from")
	b.click("Close the source")
	b.focusIsOn("$29,300")
	b.until(`all(".findings button").length === 1`) // the conflict has none
	b.click("Confirm")
	b.see("Confirmed by "+c.Owner.Name, "1 of 3 figures")

	calling(c, "calculate", llmtest.Args{"expression": "agency = 5400\nnew_budget = 23960 + agency"},
		"The new budget would be $29,360 a month.\n\n```email\nSubject: A new budget of $29,360 a month\n\nDear Ann,\n\nPlease approve.\n```")
	b.ask("What if we hire an agency?")
	b.see("Assumptions", "Agency = 5,400", "marked figure")
	b.click("$29,360")
	b.see("Costs!K6")
	b.shoot("figure-assumed")
	b.until(`(all("#source .findings button")[0].click(), true)`)
	b.see("2 figures traced")
	b.lose("marked figure")
	b.shoot("figure-confirmed")
}

func TestAFigureOfAPDFIsLitOnItsPage(t *testing.T) {
	c := start(t, apptest.Options{Background: apptest.NothingToKeep})
	file, err := render.Render(render.Document{Title: "Annual report", Markdown: "The barn's lease has a deposit of $4.2 million.\n\n" +
		"| Line | 2026 | 2025 |\n|---|--:|--:|\n| Turnover | 84,210 | 71,930 |\n| Wages | 31,480 | 29,060 |\n| Energy | 5,120 | 6,340 |"}, "pdf")
	if err != nil {
		t.Fatal(err)
	}
	c.Upload("report.pdf", string(file.Data)).Want(http.StatusOK)
	calling(c, "search_knowledge", llmtest.Args{"query": "wages deposit"}, "Wages were 29,060 in 2025. The lease's deposit is $4,200,000.")
	b := signedIn(t, c.Client)
	b.visit("/app/chat")
	b.ask("What were wages, and the deposit?")
	for _, figure := range []string{"$4,200,000", "29,060"} {
		b.click(figure)
		b.until(`words(all("#source[open] h1")[0]) === %s && all("#source .paper rect").length === 2`, figure)
	}
	picture := c.Get(read[string](b, `all("#source .paper image")[0].getAttribute("href")`)).Want(http.StatusOK)
	if !strings.HasPrefix(picture.Body, "\x89PNG") {
		t.Error("the page's picture is no PNG")
	}
	b.shoot("figure-pdf")

	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	sam.Do(http.MethodGet, "/app/documents/1/pages/1?version=1", nil).Want(http.StatusNotFound)
}

func TestAHiddenSheetCannotBeOpenedThroughASource(t *testing.T) {
	c := start(t, apptest.Options{Background: apptest.NothingToKeep})
	c.Upload("costs.xlsx", costsWorkbook(t), "visibility", "team").Want(http.StatusOK)
	_, sam := c.Join("Sam", access.RoleTeam, people.Details{})
	calling(c, "search_knowledge", llmtest.Args{"query": "hosting"}, "Hosting was $23,960 in October 2026.")
	stream := sam.Ask("", "What was hosting?")
	page := fmt.Sprint("/app/sources/", stream.Of("sources")[0]["figures"].([]any)[0].(apptest.Object)["source"])
	apptest.Holds(t, sam.Get(page+"?place=Costs!K6").Want(http.StatusOK).Body, "<mark>23960</mark>")
	apptest.Holds(t, c.Get(page+"?place=Pay!B2").Want(http.StatusOK).Body, "Ottoline")
	apptest.Holds(t, sam.Get(page+"?place=Pay!B2").Want(http.StatusOK).Body, "!Ottoline", "!187654")
	c.Do(http.MethodGet, fmt.Sprint("/app/answers/", stream.Of("done")[0]["message_id"], "/figures/0"), nil).Want(http.StatusNotFound)
}
