package mcp_test

import (
	"net/http"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/internal/platform/access"
	"github.com/cabinet/cabinet/internal/store/people"
)

func callOverMCP(t *testing.T, c apptest.Client, name string, args apptest.Object) string {
	t.Helper()
	signedIn := oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: c.Token}))
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: c.URL + "/mcp", HTTPClient: signedIn}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: args})
	if err != nil || result.IsError {
		t.Fatalf("%s: %v, %+v", name, err, result)
	}
	return result.Content[0].(*sdk.TextContent).Text
}

func TestTheMCPServerActsWithTheTokenHoldersClearance(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: func(llmtest.Request) llmtest.Reply { return llmtest.Text("Payroll is $81,200, or $99,999.") }})
	c.Upload("payroll.txt", "Payroll comes to $81,200 a month.").Want(http.StatusOK)
	_, colleague := c.Join("Tam", access.RoleTeam, people.Details{})
	query := apptest.Object{"query": "payroll", "in": "documents"}
	if !strings.Contains(callOverMCP(t, c.Client, "search", query), "81,200") || strings.Contains(callOverMCP(t, colleague, "search", query), "81,200") {
		t.Error("the owner must find the payroll, and a colleague must not")
	}
	answer := callOverMCP(t, c.Client, "ask", apptest.Object{"question": "What is payroll?"})
	if !strings.Contains(answer, "$81,200, or $99,999 (conflict)") || !strings.Contains(answer, "payroll.txt") {
		t.Errorf("answer = %q", answer)
	}
	apptest.Client{T: t, URL: c.URL}.Do(http.MethodPost, "/mcp", "{}").Want(http.StatusUnauthorized)
}

func TestAWorkflowRunsOverMCP(t *testing.T) {
	c := apptest.Start(t, apptest.Options{Script: func(llmtest.Request) llmtest.Reply { return llmtest.Text("# Update\n\nAll is well.") }})
	if list := callOverMCP(t, c.Client, "workflows", apptest.Object{}); !strings.Contains(list, "month_label") {
		t.Errorf("the list names no inputs: %s", list)
	}
	inputs := c.Get("/workflows/investor_update/sample").Object()["inputs"]
	document, id, _ := strings.Cut(callOverMCP(t, c.Client, "run_workflow", apptest.Object{"name": "investor_update", "inputs": inputs}), "run_id: ")
	if !strings.Contains(document, "All is well.") || !strings.Contains(callOverMCP(t, c.Client, "workflows", apptest.Object{"run_id": id}), `"status":"done"`) {
		t.Errorf("run %s gave %q", id, document)
	}
}
