//go:build optin

package test

import (
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/test/rig"
)

func need(t *testing.T, name, what string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("set %s to %s", name, what)
	}
	return value
}

const release = "Ulta Beauty's earnings release for the fourth quarter of fiscal 2022, as a PDF"

func TestARealEarningsRelease(t *testing.T) {
	uploadAndAsk(t, need(t, "CABINET_TEST_RELEASE", release), "15.6%")
}

// The advice of a small model is worthless. This checks that a whole turn survives a real server.
func TestARealEarningsReleaseOnLlamaCpp(t *testing.T) {
	pdf, server := need(t, "CABINET_TEST_RELEASE", release), need(t, "CABINET_TEST_LLAMACPP", "the address of a llama.cpp server")
	p := install(t, nil, map[string]any{"defaultModel": "llamacpp/local", "providers.llamacpp.baseUrl": server})
	p.Env = slices.DeleteFunc(p.Env, func(v string) bool { return strings.HasPrefix(v, "ANTHROPIC_") })
	p.run("upload", pdf)
	answer := p.run("ask", "--json", firstQuestion)
	t.Log(answer)
	if !strings.Contains(answer, "15.6%") || !strings.Contains(answer, `"page `) {
		t.Error("want sources with the passage and its page")
	}
}

func python(t *testing.T) (*product, func(args ...string)) {
	interpreter := need(t, "CABINET_TEST_PYTHON", "a Python that has openai, mcp and schemathesis")
	p := install(t, func(r llmtest.Request) llmtest.Reply { return llmtest.Text("Hire one engineer.") }, map[string]any{"budget.dailyUsd": 1000})
	for _, local := range []string{"ollama", "llamacpp"} {
		p.run("config", "set", "providers."+local+".baseUrl", p.model.URL)
	}
	p.serve()
	return p, func(args ...string) {
		cmd := exec.Command(interpreter, args...)
		cmd.Env, cmd.Stdout, cmd.Stderr, cmd.Dir = append(p.Env, "CABINET_URL="+p.URL, "CABINET="+p.Binary), t.Output(), t.Output(), t.TempDir()
		if err := cmd.Run(); err != nil {
			t.Error(err)
		}
	}
}

func TestTheOfficialPythonClients(t *testing.T) {
	p, run := python(t)
	script, err := os.ReadFile("clients.py")
	if err != nil {
		t.Fatal(err)
	}
	p.Upload("plan.txt", "We plan to hire in March.").Want(http.StatusOK)
	run("-c", string(script))
}

func TestSchemathesis(t *testing.T) {
	p, run := python(t)
	p.Do(http.MethodPost, "/chat", apptest.Object{"message": "Hello"}).Want(http.StatusOK)
	// Left out: routes that connect to an address in the request or change where the server connects, and streams without an end.
	run("-m", "schemathesis.cli", "run", p.URL+"/openapi.json", "-H", "Authorization: Bearer "+rig.Token, "--max-examples", "10", "--request-timeout", "30", "--seed", "1",
		"--checks", "not_a_server_error,response_schema_conformance,content_type_conformance,status_code_conformance",
		"--exclude-path-regex", `^/(models/|settings$|alerts/stream)`)
}
