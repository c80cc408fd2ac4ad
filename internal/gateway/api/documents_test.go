package api_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"
	"time"

	"codeberg.org/go-pdf/fpdf"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
	"github.com/cabinet/cabinet/internal/text/extract"
)

func TestDocumentRoutes(t *testing.T) {
	apptest.Each(t, apptest.Options{}, func(t *testing.T, c *apptest.Cabinet) {
		_, member := c.Join("Mia", access.RoleTeam, people.Details{})
		const path = "/documents/Pl%C3%A4ne%20v8.html"
		first := c.Upload("Pläne v7.html", "<p>Runway is 9 months.", "domain", "finance").Want(http.StatusOK).Object()
		if first["filename"] != "Pläne v7.html" || first["status"] != "indexed" || first["domain"] != "finance" || first["chunks_indexed"] != 1.0 {
			t.Errorf("receipt %v", first)
		}
		offer := c.Upload("Pläne v8.html", "<p>Runway is 14 months.").Object()["similar"].([]any)
		c.Do(http.MethodPost, path+"/supersede", apptest.Object{"replaces": offer[0]}).Want(http.StatusOK)
		var listed struct{ Documents, Versions []api.Document }
		c.Get("/documents").Into(&listed)
		c.Get(path + "/versions").Into(&listed)
		if len(listed.Documents) != 1 || len(listed.Versions) != 2 || listed.Documents[0].ModifiedAt != float64(c.Clock.Now().Unix()) {
			t.Errorf("listed %+v", listed)
		}
		old := c.Get(path + "/original?version=1")
		if old.Body != "<p>Runway is 9 months." || !strings.HasPrefix(old.Header.Get("Content-Disposition"), "attachment;") || old.Header.Get("Content-Type") != "application/octet-stream" {
			t.Errorf("original %q with %v", old.Body, old.Header)
		}

		member.Do(http.MethodGet, path, nil).Want(http.StatusNotFound)
		c.Do(http.MethodPatch, path, apptest.Object{"visibility": "team"}).Want(http.StatusOK)
		if text := member.Get(path).Object()["content"]; text != "Runway is 14 months." {
			t.Errorf("text %q", text)
		}
		member.Do(http.MethodGet, path+"/original?version=1", nil).Want(http.StatusNotFound)
		member.Do(http.MethodDelete, path, nil).Want(http.StatusForbidden)
		if deleted := c.Do(http.MethodDelete, path, nil).Want(http.StatusOK).Object()["deleted"]; deleted != "Pläne v8.html" {
			t.Errorf("deleted %q", deleted)
		}
		c.Do(http.MethodGet, path, nil).Want(http.StatusNotFound)
		if log := c.Get("/audit/logs?event_type=document").Body; !strings.Contains(log, "Deleted document") || strings.Contains(log, "v8") {
			t.Errorf("audit log %s", log)
		}
	})
}

func TestDocumentRefusals(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	c.Upload(".env", "KEY=1").Want(http.StatusBadRequest)
	c.Upload("setup.exe", "MZ").Want(http.StatusBadRequest)
	c.Upload("a.md", "a", "domain", "astrology").Want(http.StatusBadRequest)
	c.Upload("a.md", "a", "visibility", "public").Want(http.StatusBadRequest)
	if refusal := c.Upload("a.md", strings.Repeat("a", extract.MaxBytes+1)).Want(http.StatusRequestEntityTooLarge).Body; !strings.Contains(refusal, "50 MiB") {
		t.Errorf("refused with %s", refusal)
	}
	c.Do(http.MethodPost, "/documents", apptest.Form{Fields: map[string]string{"domain": "hr"}}).Want(http.StatusUnprocessableEntity)
	c.Do(http.MethodGet, "/documents/.env", nil).Want(http.StatusBadRequest)
	c.Do(http.MethodDelete, "/documents/a%2Fb.md", nil).Want(http.StatusBadRequest)
	if body := c.Get("/documents").Body; !strings.Contains(body, `"documents":[]`) {
		t.Errorf("stored after refusals: %s", body)
	}
	c.Upload("large.html", "<p>Past the limit for JSON.<!--"+strings.Repeat("a", api.MaxJSON)+"-->").Want(http.StatusOK)
}

func TestAJSONBodyMayHaveTwoMiBExactly(t *testing.T) {
	c := apptest.Start(t, apptest.Options{})
	body := func(size int) apptest.Object {
		return apptest.Object{"more": strings.Repeat("a", size-len(`{"more":""}`+"\n"))}
	}
	c.Do(http.MethodPost, "/chat", body(api.MaxJSON)).Want(http.StatusUnprocessableEntity)
	c.Do(http.MethodPost, "/chat", body(api.MaxJSON+1)).Want(http.StatusRequestEntityTooLarge)
}

func TestUserAndModelLearnOfUnreadPages(t *testing.T) {
	var picture, contract bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)))
	doc := fpdf.New("P", "mm", "A4", "")
	doc.SetFont("Helvetica", "", 11)
	doc.RegisterImageOptionsReader("scan", fpdf.ImageOptions{ImageType: "PNG"}, &picture)
	for page := 1; page <= 25; page++ {
		doc.AddPage()
		if page >= 5 && page <= 9 {
			doc.ImageOptions("scan", 0, 0, 200, 280, false, fpdf.ImageOptions{}, 0, "")
		} else {
			doc.Text(20, 20, "The parties agree.")
		}
	}
	doc.Text(20, 40, "The price is now $91,500.")
	if err := doc.Output(&contract); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir()) // no tesseract
	c := apptest.Start(t, apptest.Options{Script: func(r llmtest.Request) llmtest.Reply {
		if r.HasTool("read_document") && len(r.Results()) == 0 {
			return llmtest.Call("read_document", llmtest.Args{"name": "contract.pdf", "pages": "25"})
		}
		return llmtest.Text("Read.")
	}})
	receipt := c.Upload("contract.pdf", contract.String()).Want(http.StatusOK).Body
	c.Ask("", "Review it.")
	turns := c.Turns()
	for who, told := range map[string]string{"user": receipt, "model": turns[len(turns)-1].Prompt()} {
		if !strings.Contains(told, "Not read: pages 5-9") || !strings.Contains(told, "Install tesseract") || who == "model" && !strings.Contains(told, "$91,500") {
			t.Errorf("the %s was not told", who)
		}
	}
	if found := c.Get("/search?in=documents&k=1&q=price").Body; !strings.Contains(found, "$91,500") || !strings.Contains(found, "not read: 5-9") {
		t.Errorf("found %s", found)
	}
}

func TestAnOldAnswerSaysThatItsSourceIsSuperseded(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: func(llmtest.Request) llmtest.Reply { return llmtest.Text("Cash is $840k.") }})
	c.Upload("cash.md", "Cash is 840,000.").Want(http.StatusOK)
	c.Ask("old", "How much cash is there?").Finish()
	c.Upload("cash.md", "Cash is 610,000.").Want(http.StatusOK)
	var evidence struct{ Sources []api.Source }
	c.Do(http.MethodPost, "/chat", apptest.Object{"session_id": "old", "message": "Say that again."}).Want(http.StatusOK)
	event, err := json.Marshal(c.Stream(http.MethodGet, "/sessions/old/stream", nil).Next("sources"))
	if err = errors.Join(err, json.Unmarshal(event, &evidence)); err != nil {
		t.Fatal(err)
	}
	if line, want := evidence.Sources[0].Line(), "("+c.Clock.Now().Format(time.DateOnly)+") (since superseded)"; !strings.HasSuffix(line, want) {
		t.Errorf("an answer that repeats the old figure lists %q", line)
	}
	if history := c.Get("/sessions/old/messages").Body; strings.Count(history, `"superseded":true`) < 2 {
		t.Errorf("history: %s", history)
	}
}
