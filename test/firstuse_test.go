package test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"codeberg.org/go-pdf/fpdf"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

const firstQuestion = "How did the quarter go, and should we hire?"

// sideBySide plays an Executive who consults two specialists. Each answers only
// once both have been asked, and cites the passage it was given that holds the figure.
func sideBySide(figure string) llmtest.Script {
	var asked sync.WaitGroup
	asked.Add(2)
	both := make(chan struct{})
	go func() { asked.Wait(); close(both) }()
	passage := regexp.MustCompile(`<source id="(S\d+)" kind="document"[^>]*>[^<]*` + regexp.QuoteMeta(figure))
	return func(r llmtest.Request) llmtest.Reply {
		switch {
		case apptest.Fast(r):
			return llmtest.Text("Nothing.")
		case !r.HasTool("consult_specialist"):
			asked.Done()
			reply := llmtest.Reply{Text: "I was given no such passage.", Wait: both}
			if found := passage.FindStringSubmatch(r.UserText()); found != nil {
				reply.Text = fmt.Sprintf("Comparable sales rose %s [%s].", figure, found[1])
			}
			return reply
		case len(r.Results()) == 0:
			return llmtest.Call("consult_specialist", llmtest.Args{"specialist": "cfo", "query": "How did the quarter go?"}).
				And("consult_specialist", llmtest.Args{"specialist": "chro", "query": "Should we hire?"})
		}
		return llmtest.Text(r.Results()[0].Text + " " + r.Results()[1].Text)
	}
}

// uploadAndAsk is a new user's first minutes, with no server running.
func uploadAndAsk(t *testing.T, pdf, figure string) {
	p := install(t, sideBySide(figure), nil)
	p.run("upload", pdf)
	answer := p.run("ask", firstQuestion)
	t.Log(answer)
	if strings.Count(answer, "Comparable sales rose "+figure) != 2 || strings.Contains(answer, "untraced") || !strings.Contains(answer, filepath.Base(pdf)+", page ") {
		t.Error("want the figure from both specialists, traced, and a source that names the page")
	}
}

func writeReport(t *testing.T) string {
	t.Helper()
	doc := fpdf.New("P", "mm", "A4", "")
	doc.SetFont("Helvetica", "", 12)
	for _, page := range []string{"Larkspur Stores, third quarter results", "Comparable sales rose 12.4% in the quarter, on more transactions."} {
		doc.AddPage()
		doc.Cell(0, 10, page)
	}
	var pdf bytes.Buffer
	path := filepath.Join(t.TempDir(), "results.pdf")
	if err := doc.Output(&pdf); err != nil || os.WriteFile(path, pdf.Bytes(), 0o600) != nil {
		t.Fatal("cannot write the PDF", err)
	}
	return path
}

func TestFirstUseADocumentInAndASourcedAnswerOut(t *testing.T) {
	uploadAndAsk(t, writeReport(t), "12.4%")
}

func TestFirstUseWithNoModelGivesPassagesAndANotice(t *testing.T) {
	p := install(t, nil, nil)
	p.Env = slices.DeleteFunc(p.Env, func(v string) bool { return strings.HasPrefix(v, "ANTHROPIC_") })
	notes := filepath.Join(t.TempDir(), "notes.md")
	if err := os.WriteFile(notes, []byte("Sales rose 12.4% in the quarter."), 0o600); err != nil {
		t.Fatal(err)
	}
	p.run("upload", notes)
	if answer := p.run("ask", firstQuestion); !strings.Contains(answer, "ANTHROPIC_API_KEY") || !strings.Contains(answer, "12.4%") {
		t.Errorf("answer = %s", answer)
	}
}
