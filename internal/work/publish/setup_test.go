package publish_test

import (
	"archive/zip"
	"bytes"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/gateway/api"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/text/extract"
	"github.com/cabinet/cabinet/internal/text/render"
)

// Each marker stands where no recipient may see it.
const (
	costs = "Line,Sep 2026,Oct 2026\nRevenue,141200,146350\nHosting,21750,23960\nROWMARKER settlement,77123,88456\n"
	bills = "customer,status,amount\nAlder,paid,1210\nBirch,paid,3425\nCedar,paid,2150\nBILLMARKER,void,9876\n"
	terms = "Services agreement\nDated 3 March 2025\n\nThe fee is $48,750 a year. CLAUSEMARKER may audit the accounts at any time."
)

var hidden = []string{"!ROWMARKER", "!88,456", "!88456", "!BILLMARKER", "!CLAUSEMARKER", "!NOTEMARKER", "!SELECT"}

// analyst reads the three files, and then answers with a memo that cites them.
func analyst(r llmtest.Request) llmtest.Reply {
	if len(r.Results()) == 0 {
		return llmtest.Call("read_document", llmtest.Args{"name": "costs.csv"}).
			And("read_document", llmtest.Args{"name": "terms.md"}).
			And("query_table", llmtest.Args{"sql": "SELECT sum(amount) AS paid_amount FROM bills WHERE status = 'paid'"}).
			And("calculate", llmtest.Args{"expression": "146350 - 23960"})
	}
	cite := func(text string) string { return apptest.Citations(r, text) }
	return llmtest.Text("# October memo\n\nRevenue was $146,350 in October 2026" + cite("ROWMARKER") + ". " +
		"Revenue less hosting was $122,390" + cite("122") + ".\n\n" +
		"## Details\n\nThe fee is $48,750 a year" + cite("CLAUSEMARKER") + ".\n\n" +
		"The paid amount is 6,785" + cite("paid_amount") + ".\n\nGoodwill is $777,123.\n\n" +
		"## For the CEO: remove before sending\n\nCall NOTEMARKER first.")
}

// memo uploads the files, asks for the memo, and makes it a deliverable. It returns that one's route.
func memo(c *apptest.Cabinet) string {
	c.T.Helper()
	c.Upload("costs.csv", costs, "visibility", "team").Want(http.StatusOK)
	c.Upload("bills.csv", bills, "visibility", "team").Want(http.StatusOK)
	c.Upload("terms.md", terms, "visibility", "team").Want(http.StatusOK)
	c.SetScript(analyst)
	done := c.Ask("s", "Write the memo.").Of("done")[0]
	return create(c.Client, apptest.Object{"session_id": "s", "message_id": done["message_id"]})
}

func create(c apptest.Client, body apptest.Object) string {
	c.T.Helper()
	return "/deliverables/" + c.Do(http.MethodPost, "/deliverables", body).Want(http.StatusOK).Object()["id"].(string)
}

// call makes a request that must succeed, and returns the deliverable that it answers with.
func call(c apptest.Client, method, route string, body any) (d api.DeliverableDetail) {
	c.T.Helper()
	c.Do(method, route, body).Want(http.StatusOK).Into(&d)
	return d
}

func get(c apptest.Client, route string) api.DeliverableDetail {
	c.T.Helper()
	return call(c, http.MethodGet, route, nil)
}

// statusOf returns a figure's status, and its reason after a colon.
func statusOf(d api.DeliverableDetail, figure string) string {
	for _, f := range d.Figures {
		if f.Text == figure {
			return string(f.Status) + ": " + f.Reason
		}
	}
	return "not a figure of " + d.Content
}

// link makes a link, and returns its id and a function that opens it with no token.
func link(c apptest.Client, route string) (api.DeliverableLink, func() apptest.Response) {
	c.T.Helper()
	var made api.DeliverableLink
	c.Do(http.MethodPost, route+"/links", nil).Want(http.StatusOK).Into(&made)
	outsider := apptest.Client{T: c.T, URL: c.URL}
	return made, func() apptest.Response { return outsider.Do(http.MethodGet, strings.TrimPrefix(made.URL, c.URL), nil) }
}

var markup = regexp.MustCompile(`<[^>]*>|data:[^"\s)]*`)

// contentOf returns all the words in a file, including those that no page shows.
func contentOf(t *testing.T, c *apptest.Cabinet, format string, data []byte) string {
	t.Helper()
	switch format {
	case "pdf":
		read, err := c.App.Reader.Read(t.Context(), "file.pdf", data)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(extract.Join(read.Parts)), " ")
	case "md", "html":
		return markup.ReplaceAllString(string(data), "")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, file := range slices.DeleteFunc(archive.File, func(f *zip.File) bool { return !strings.HasSuffix(f.Name, ".xml") }) {
		part, err := file.Open()
		if err != nil {
			t.Fatal(err)
		}
		text, _ := io.ReadAll(part)
		all.WriteString(markup.ReplaceAllString(string(text), ""))
	}
	return all.String()
}

// eachExport passes the words of each format of a deliverable to check.
func eachExport(t *testing.T, c *apptest.Cabinet, route string, check func(format, content string)) {
	t.Helper()
	for _, format := range render.Formats {
		file := c.Get(route + "/download?format=" + format).Want(http.StatusOK)
		check(format, contentOf(t, c, format, []byte(file.Body)))
	}
}
