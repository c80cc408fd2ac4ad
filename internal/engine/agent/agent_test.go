package agent_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cabinet/cabinet/internal/engine/agent"
	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
)

// catalog returns two shipped agents, under a workspace that has a soul.md for each of the given ids.
func catalog(t *testing.T, souls map[string]string) *agent.Catalog {
	t.Helper()
	shipped := fstest.MapFS{
		"agents/executive/soul.md": {Data: []byte("You lead.")},
		"agents/cfo/soul.md":       {Data: []byte("---\nname: CFO\nspecialist: true\ntier: deep\n---\nYou count.")},
	}
	c := agent.NewCatalog(t.TempDir(), shipped, config.Defaults)
	for id, text := range souls {
		file := c.Path(id, "soul.md")
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func TestAWorkspaceFileChangesOnlyWhatItNames(t *testing.T) {
	cfo, err := catalog(t, map[string]string{"cfo": "\uFEFF---\r\ntier: Fast\r\ndisabledTools: chart, query_*\r\n---\r\n"}).Get("cfo")
	if err != nil || cfo.Tier != "fast" || cfo.Name != "CFO" || cfo.Soul != "You count." {
		t.Fatalf("got %+v, %v", cfo, err)
	}
	for tool, want := range map[string]bool{"calculate": true, "chart": false, "query_table": false, "shell": false} {
		if cfo.Has(tool) != want {
			t.Errorf("Has(%q) = %t", tool, !want)
		}
	}
}

func TestABrokenAgentIsNamedAndTheOthersRun(t *testing.T) {
	all, problems := catalog(t, map[string]string{"analyst": "You look.", "buyer": "---\ntier: huge\n---\nYou buy."}).All()
	var ids []string
	for _, a := range all {
		ids = append(ids, a.ID)
	}
	if got := strings.Join(ids, " "); got != "executive analyst cfo" {
		t.Errorf("the agents are %q", got)
	}
	if problems == nil || !strings.Contains(problems.Error(), "agents/buyer/soul.md: tier must be") {
		t.Errorf("the problems are %v", problems)
	}
}

func TestAnIDIsNeverAPath(t *testing.T) {
	for _, id := range []string{"", "nobody", "../agents/cfo", "cfo/."} {
		if _, err := catalog(t, map[string]string{"cfo": "You count twice."}).Get(id); !errors.Is(err, fault.ErrNotFound) {
			t.Errorf("Get(%q) gave %v", id, err)
		}
	}
}

func TestSettingTheShippedPromptLeavesNoCopy(t *testing.T) {
	c := catalog(t, map[string]string{"cfo": "You count twice."})
	if err := c.SetPrompt("cfo", "You count."); err != nil {
		t.Fatal(err)
	}
	if cfo, err := c.Get("cfo"); err != nil || cfo.Overridden {
		t.Errorf("got %+v, %v", cfo, err)
	}
}

func TestAPromptIsNeverReadAsFrontMatter(t *testing.T) {
	const prompt = "---\ntier: fast\n---\nAll of this is the prompt."
	c := catalog(t, nil)
	if err := c.SetPrompt("cfo", prompt); err != nil {
		t.Fatal(err)
	}
	if cfo, err := c.Get("cfo"); err != nil || cfo.Soul != prompt || cfo.Tier != "deep" {
		t.Errorf("got %+v, %v", cfo, err)
	}
}
