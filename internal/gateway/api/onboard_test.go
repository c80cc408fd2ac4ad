package api_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/store/company"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/library"
)

func interviewQuestion() llmtest.Reply {
	return llmtest.Call("ask_clarifying_question", llmtest.Args{"question": "Who is leadership?"})
}

func interviewDraft() llmtest.Reply {
	return llmtest.Call("emit_company_draft", `{"summary": "Owls.", "profile": {"name": "Acme", "annual_revenue_arr": 987654},
		"people": [{"full_name": "Ana", "is_principal": true}, {"full_name": "Ben", "leadership": true}, {"full_name": "Cy", "role": "CFO"}],
		"departments": [{"title": "finance", "head_person_name": "Cy"}, {"title": "Owl care", "mission": "Feed them", "head_person_name": "Nobody"}]}`)
}

func describing(description string, files ...apptest.File) apptest.Form {
	return apptest.Form{Fields: map[string]string{"description": description}, Files: files}
}

func TestAnInterviewWritesOnlyOnCommit(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		c.SetScript(llmtest.Sequence(llmtest.Text("Nice to meet you."), interviewQuestion(), interviewDraft()))
		c.Do("POST", "/departments", `{"title": "Finance", "mission": "Count"}`).Want(201)
		c.Do("POST", "/departments", `{"title": "Legal"}`).Want(201)
		first := c.Do("POST", "/onboard/interview/start", describing("We rent owls.", apptest.File{Field: "files", Name: "deck.md", Data: []byte("# Forty barns")})).Want(200)
		apptest.Holds(t, first.Body, `"phase":"question"`, `"questions_asked":1`, `"max_questions":8`, `"draft":null`)
		apptest.Holds(t, c.Turns()[0].Prompt(), "We rent owls.", "Forty barns")
		id := first.Object()["session_id"].(string)

		c.Restart()
		answered := c.Do("POST", "/onboard/interview/message", apptest.Object{"session_id": id, "message": "Ben is."}).Want(200)
		apptest.Holds(t, answered.Body, `"phase":"draft"`, "Owl care has no head", "Who is leadership?")
		draft := answered.Object()
		commit := func(change apptest.Object) apptest.Response {
			body := apptest.Object{"session_id": id, "profile": draft["draft"], "people": draft["draft_people"], "departments": draft["draft_departments"]}
			for key := range change {
				body[key] = change[key]
			}
			return c.Do("POST", "/onboard/interview/commit", body)
		}
		for _, bad := range []apptest.Object{
			{"people": []any{}},
			{"profile": apptest.Object{"mission": "SECRET"}},
			{"profile": apptest.Object{"name": "Acme", "headcount": "SECRET"}},
			{"profile": apptest.Object{"name": "Acme", "mission": strings.Repeat("SECRET", 12_000)}},
			{"owner_email": "SECRET"},
			{"people": "SECRET"},
			{"departments": []any{apptest.Object{"title": "New"}, apptest.Object{"title": "SECRET", "head_person_name": "SECRET"}}},
		} {
			if refused := commit(bad); refused.Status != 422 && refused.Status != 413 || strings.Contains(refused.Body, "SECRET") {
				t.Errorf("%.60v: %d %s", bad, refused.Status, refused.Body)
			}
		}
		if _, err := os.Stat(filepath.Join(c.Home, "company", "profile.yaml")); err == nil || len(c.Get("/people").List()) != 1 || len(c.Get("/departments").List()) != 2 {
			t.Error("something was written before the commit")
		}
		apptest.Holds(t, c.Get("/onboard/interview/"+id).Body, `"saved":false`, "987654", "Ben is.")
		_, leader := c.Join("Dee", access.RoleLeadership, people.Details{})
		leader.Do("GET", "/onboard/interview/"+id, nil).Want(404)
		leader.Do("POST", "/onboard/interview/commit", apptest.Object{"session_id": id, "profile": draft["draft"]}).Want(403)

		apptest.Holds(t, commit(apptest.Object{"owner_email": "ana@acme.example"}).Want(200).Body, "987654")
		roles := ""
		for _, p := range c.Get("/people").List() {
			roles += fmt.Sprint(p["full_name"], ":", p["leadership"], " ")
		}
		apptest.Holds(t, roles, "Ana:true", "Ben:true", "Cy:false", "Dee:true")
		apptest.Holds(t, c.Get("/departments").Body, `"title":"Finance"`, "Count", "Legal", "Feed them", `!"title":"finance"`)
		commit(nil).Want(409)
		c.Do("POST", "/onboard/interview/message", apptest.Object{"session_id": id, "message": "More"}).Want(409)
	})
}

func TestAnInterviewAsksAtMostEightQuestionsAndSurvivesTheModel(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Settings: map[string]any{"providers.anthropic.idleTimeoutSeconds": 3600}})
	id := c.Do("POST", "/onboard/interview/start", nil).Want(200).Object()["session_id"].(string)
	say := func(text string) apptest.Response {
		return c.Do("POST", "/onboard/interview/message", apptest.Object{"session_id": id, "message": text})
	}
	c.Do("POST", "/onboard/interview/draft", apptest.Object{"session_id": id}).Want(422)
	say(strings.Repeat("x", 20_001)).Want(422)
	apptest.Holds(t, c.Do("POST", "/onboard/interview/start", describing("", apptest.File{Field: "files", Name: "SECRET.pptx", Data: []byte("PK\x03\x04")})).Want(400).Body, "!SECRET")

	c.SetScript(llmtest.Sequence(llmtest.Fail(400, "cannot read: burn is 41k")))
	apptest.Holds(t, say("burn is 41k").Want(502).Body, "!41k")
	c.SetScript(func(llmtest.Request) llmtest.Reply {
		c.Clock.Advance(10 * time.Minute)
		return llmtest.Reply{Wait: make(chan struct{})}
	})
	say("burn is 41k").Want(504)

	c.SetScript(func(r llmtest.Request) llmtest.Reply {
		if r.HasTool("ask_clarifying_question") {
			return interviewQuestion()
		}
		return interviewDraft()
	})
	for range 7 {
		apptest.Holds(t, say("More").Want(200).Body, `"phase":"question"`)
	}
	apptest.Holds(t, say("Last").Want(200).Body, `"phase":"draft"`, `"questions_asked":8`)
	apptest.Holds(t, c.Get("/onboard/interview/"+id).Body, "!41k")
	if refusals := c.Model.Refusals(); len(refusals) > 0 {
		t.Error(refusals)
	}
}

func TestTheFormNeedsNoModel(t *testing.T) {
	apptest.Each(t, apptest.Options{NoModel: true}, func(t *testing.T, c *apptest.Cabinet) {
		apptest.Holds(t, c.Do("POST", "/onboard/interview/start", describing("Owls")).Want(502).Body, "form")
		id := c.Get("/onboard/start").Object()["session_id"].(string)
		answer := func(text string) apptest.Response {
			return c.Do("POST", "/onboard/answer", apptest.Object{"session_id": id, "answer": text})
		}
		for _, text := range []string{"Acme", "Owl rental, seed", "14 people, 2022", "Subscriptions, 1-2 Mio"} {
			answer(text).Want(200)
		}
		apptest.Holds(t, c.Get("/onboard/status/"+id).Body, `"current_step":3`, `"total_steps":12`, `"progress_percent":25`, "Give one amount")
		for _, text := range []string{"1,2 Mio €", "Hawks Ltd", "Grow", "", "about 40k a month", "skip", "Ana Ruiz, CEO", "Ben, CTO, leadership; Cy, designer"} {
			answer(text).Want(200)
		}
		c.Do("GET", "/company-profile", nil).Want(404)
		apptest.Holds(t, answer("none").Want(200).Body, `"completed":true`, `"current_question":null`)
		apptest.Holds(t, c.Get("/company-profile").Body, `"annual_revenue_arr":1200000`, `"currency":"EUR"`, `"burn_rate_monthly":40000`, `"business_model":"Subscriptions"`)
		apptest.Holds(t, c.Get("/people").Body, `"role":"CEO","is_principal":true`, `"role":"CTO","is_principal":false,"leadership":true`, `"role":"designer","is_principal":false,"leadership":false`)
		answer("more").Want(400)
		c.Clock.Advance(8 * 24 * time.Hour)
		c.Do("GET", "/onboard/status/"+id, nil).Want(404)
	})
}

func TestTheDemoLoadsOnceAndOnlyIntoAnEmptyWorkspace(t *testing.T) {
	c := apptest.Start(t, apptest.Options{NoModel: true, Files: map[string]string{"company/profile.yaml": "name: Mine"}})
	if err := c.App.LoadDemo(t.Context()); !errors.Is(err, fault.ErrConflict) {
		t.Fatalf("over another company: %v", err)
	}
	c.Write("company/profile.yaml", "")
	if err := errors.Join(c.App.LoadDemo(t.Context()), c.App.LoadDemo(t.Context())); err != nil {
		t.Fatal(err)
	}
	if staff, headcount := len(c.Get("/people").List()), c.Get("/company-profile").Object()["headcount"]; float64(staff) != headcount {
		t.Errorf("%d people and a headcount of %v", staff, headcount)
	}
	apptest.Holds(t, c.Get("/documents").Body, "financial-model.xlsx", "board-memo.md", "halden")
	apptest.Holds(t, c.Do("GET", "/documents", nil, "X-Caller-Email", "sam@fernway.example").Want(200).Body, "!financial-model", "!board-memo", "halden")
}

func TestTheDemosNumbersAgree(t *testing.T) {
	read := func(name string) string {
		data, err := library.FS.ReadFile("demo/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	book, err := excelize.OpenReader(strings.NewReader(read("financial-model.xlsx")))
	var demo struct{ Profile company.Profile }
	if err := errors.Join(err, json.Unmarshal([]byte(read("company.json")), &demo)); err != nil {
		t.Fatal(err)
	}
	cell := func(sheet, at string) float64 {
		stored, _ := book.GetCellValue(sheet, at, excelize.Options{RawCellValue: true})
		computed, err := book.CalcCellValue(sheet, at, excelize.Options{RawCellValue: true})
		value, _ := strconv.ParseFloat(stored, 64)
		if again, _ := strconv.ParseFloat(computed, 64); err != nil || value == 0 || math.Abs(value-again) > 1e-6 {
			t.Errorf("%s!%s holds %s and computes to %s (%v)", sheet, at, stored, computed, err)
		}
		return value
	}
	p := demo.Profile
	for name, pair := range map[string][2]float64{
		"ARR": {*p.ARR, cell("Plan", "L11")}, "customers": {*p.ARR, cell("Customers", "D11")},
		"burn": {*p.Financials.MonthlyBurn, cell("Plan", "L30")}, "runway": {*p.Financials.RunwayMonths, cell("Plan", "L31") / cell("Plan", "L30")},
		"headcount": {float64(*p.Headcount), cell("Plan", "L33")}, "payroll": {cell("Payroll", "E18"), 12 * cell("Plan", "L20")},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: %v", name, pair)
		}
	}
	for at := range strings.FieldsSeq("J10 K10 L10 J7 K7 L7 J30 K30 L30 J31 K31 L31 L11 AA11 AA31") {
		apptest.Holds(t, read("board-memo.md"), "$"+company.FormatAmount(cell("Plan", at)))
	}
	apptest.Holds(t, read("halden-services-agreement.md"), "$"+company.FormatAmount(cell("Customers", "C4")), "$"+company.FormatAmount(cell("Customers", "D4")))
}
