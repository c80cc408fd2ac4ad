package workflow_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/engine/figure"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

const costing = "inputs: [{name: topic, required: true}, {name: cash}]\nsteps: [{id: cost, agent: cfo, prompt: Cost it.}]"

// analyst calculates and draws in its step, and the Executive adds a figure from nowhere.
func analyst(r llmtest.Request) llmtest.Reply {
	ref := regexp.MustCompile(`\bS\d+\b`)
	switch results := r.Results(); {
	case stepOf(r) == "cost" && len(results) == 0:
		return llmtest.Call("calculate", llmtest.Args{"expression": "49 * 12"}).
			And("chart", llmtest.Args{"sql": "SELECT month, cash FROM cash", "title": "Cash", "kind": "line"})
	case stepOf(r) == "cost":
		return llmtest.Text(fmt.Sprintf("BEGIN Revenue is $588 [%s].\n\n![Cash](chart:%s) END", ref.FindString(results[0].Text), slices.Max(ref.FindAllString(results[1].Text, -1))))
	case stepOf(r) == "revise":
		return llmtest.Text("# Costing\n\nRevenue is $588.")
	}
	part := regexp.MustCompile(`(?s)BEGIN (.*) END`).FindStringSubmatch(r.Prompt())[1]
	return llmtest.Text("Here it is.\n\n# Costing\n\nThe price is $49. Profit will be $777,123.\n\n" + part)
}

func TestADocumentIsCheckedAtEveryVersion(t *testing.T) {
	apptest.Each(t, with(costing, analyst), func(t *testing.T, c *apptest.Cabinet) {
		c.Upload("cash.csv", "month,cash\nJan,900\nFeb,850\nMar,810\n").Want(http.StatusOK)
		run := begin(c.Client)
		text := *rest(c.Client, run).Artifact
		if !strings.HasPrefix(text, "# Costing") || !strings.Contains(text, "$777,123 (untraced)") || !strings.Contains(text, "$49. ") ||
			!strings.Contains(text, "$588 [S") || !strings.Contains(text, "Calculation: `49 * 12") {
			t.Errorf("document = %s", text)
		}
		for format, sign := range map[string]string{"md": "data:image/png", "docx": "word/media/", "pdf": "%PDF-"} {
			file := c.Get(run + "/download?format=" + format)
			if !strings.Contains(file.Body, sign) || file.Header.Get("X-Untraced-Figures") != "1" ||
				file.Header.Get("Content-Disposition") != "attachment; filename=job-v1."+format {
				t.Errorf("the %s has no chart, or the headers %v: %s", format, file.Header, text)
			}
		}

		var doc api.RunDocument
		c.Do(http.MethodPost, run+"/revise", apptest.Object{"instruction": "Drop the profit."}).Want(http.StatusOK).Into(&doc)
		if doc.Version != 2 || doc.Warning != "" || len(doc.Figures) != 1 {
			t.Errorf("revised = %+v", doc)
		}
		edit := apptest.Object{"content": doc.Content + " Costs are $31,999.", "base_version": 1}
		c.Do(http.MethodPut, run+"/document", edit).Want(http.StatusConflict)
		edit["base_version"] = 2
		c.Do(http.MethodPut, run+"/document", edit).Want(http.StatusOK).Into(&doc)
		if doc.Version != 3 || doc.Figures[1].Status != figure.Stated {
			t.Errorf("edited = %+v", doc)
		}
		c.Get(run + "/document?version=1").Into(&doc)
		if versions := c.Get(run + "/versions").Object()["versions"].([]any); len(versions) != 3 || !strings.Contains(doc.Warning, "$777,123") {
			t.Errorf("versions = %v, and the first is %+v", versions, doc)
		}
	})
}

func TestDraftedInputsKeepWhatWasTypedAndMarkWhatIsUntraced(t *testing.T) {
	c := apptest.Start(t, with(costing, func(r llmtest.Request) llmtest.Reply {
		if stepOf(r) != "draft" {
			return llmtest.Text("# Paper\n\nCash is $812,400 and debt is $55,321.")
		}
		ref := regexp.MustCompile(`(?s)\b(S\d+)\b[^<]{0,200}812,400`).FindStringSubmatch(r.Prompt())
		if ref == nil {
			return llmtest.Text("I was given no document.")
		}
		return llmtest.Text(`<input name="topic">other</input><input name="cash">Cash is $812,400 [` + ref[1] + `]. Debt is $55,321.</input>`)
	}))
	c.Upload("bank.md", "Cash in the bank is $812,400.").Want(http.StatusOK)
	inputs := c.Do(http.MethodPost, "/workflows/job/draft", apptest.Object{"topic": "mine"}).Want(http.StatusOK).Object()["inputs"].(apptest.Object)
	if cash := inputs["cash"].(string); inputs["topic"] != "mine" || !strings.Contains(cash, "$812,400 [S") || !strings.Contains(cash, "$55,321 (untraced)") {
		t.Fatalf("inputs = %v", inputs)
	}
	text := c.Stream(http.MethodPost, "/workflows/job/runs", inputs).Finish().Of("artifact")[0]["content"].(string)
	if !strings.Contains(text, "$812,400 and debt is $55,321 (untraced)") {
		t.Errorf("a drafted guess became a fact: %s", text)
	}
}
