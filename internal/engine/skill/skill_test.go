package skill

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/fault"
	"github.com/cabinet/cabinet/internal/tool"
	"github.com/cabinet/cabinet/internal/tool/tooltest"
	"github.com/cabinet/cabinet/library"
)

func open(t testing.TB, settings string, files map[string]string) *Catalog {
	home := t.TempDir()
	tooltest.Write(t, home, files)
	parsed, err := config.Parse([]byte(settings), map[string]string{"SKILL_KEY": "set", "SKILL_EMPTY": ""})
	if err != nil {
		t.Fatal(err)
	}
	return New(home, library.FS, func() *config.Settings { return parsed }, clockwork.NewFakeClock(), slog.New(slog.DiscardHandler))
}

func file(front, body string) string {
	return "---\ndescription: About it.\n" + front + "\n---\n" + body
}

func loadSkill(t *testing.T, c *Catalog, in Situation, args tooltest.Args) tooltest.Outcome {
	return tooltest.Call(t, []tool.Tool{c.Tool(func(tool.Caller) Situation { return in })}, tool.Caller{}, ToolName, args)
}

func TestEveryBundledSkillLoads(t *testing.T) {
	folders, _ := fs.ReadDir(library.FS, "skills")
	if got := open(t, "{}", nil).All(""); len(got) != len(folders) || len(got) < 6 {
		t.Errorf("%d of %d loaded", len(got), len(folders))
	}
}

func TestGates(t *testing.T) {
	self, _ := os.Executable()
	t.Setenv("PATH", filepath.Dir(self))
	const settings = `{"search.provider": "brave", "own.flag": true, "own.off": false, "teams.ops": {manager: "atlas", members: ["wizard"]}}`
	for want, gates := range map[bool][]string{
		true: {
			"env: [SKILL_KEY]", "bins: [" + filepath.Base(self) + "]", "config: [search.provider, own.flag]", "os: " + runtime.GOOS,
			"tools:\n    - read_file", "role: [manager, worker]", "role: worker", "delegated: false",
		},
		false: {
			"env: [SKILL_KEY, SKILL_EMPTY]", "bins: [absent-program]", "config: [own.off]", "config: [no.such.key]", "os: plan9",
			"tools:\n    - read_file\n    - shell_exec", "role: [manager]", "delegated: true",
		},
	} {
		for _, gate := range gates {
			c := open(t, settings, map[string]string{"skills/gated/SKILL.md": file("requires:\n  "+gate, "BODY")})
			in := Situation{Agent: "wizard", Tools: []string{"read_file", ToolName}}
			listed, loaded := strings.Contains(c.Prompt(in), "- gated:"), loadSkill(t, c, in, tooltest.Args{"name": "gated"}).Shown() == "BODY"
			if listed != want || loaded != want {
				t.Errorf("%q: listed %v, loaded %v, want %v", gate, listed, loaded, want)
			}
		}
	}
}

func TestPrecedence(t *testing.T) {
	levels := []string{"agents/atlas/skills", "skills", "extra"}
	files := map[string]string{}
	for _, level := range levels {
		files[level+"/web-fetch/SKILL.md"] = file("", "from "+level)
	}
	c := open(t, `{"skills.load.extraDirs": ["extra"]}`, files)
	body := func(in Situation) string {
		in.Tools = []string{"fetch_url"}
		return loadSkill(t, c, in, tooltest.Args{"name": "web-fetch"}).Shown()
	}
	bundled := body(Situation{Agent: "atlas", Outsider: true})
	if got := body(Situation{Agent: "wizard"}); got != "from skills" {
		t.Errorf("another agent got %q", got)
	}
	for _, level := range levels {
		if got := body(Situation{Agent: "atlas"}); got != "from "+level {
			t.Errorf("got %q, want that of %s", got, level)
		}
		_ = os.RemoveAll(filepath.Join(c.home, level))
	}
	if got := body(Situation{Agent: "atlas"}); got != bundled || !strings.HasPrefix(got, "fetch_url returns") {
		t.Errorf("got %q, want the bundled one", got)
	}
}

func TestSwitchesAndTheTwoStages(t *testing.T) {
	c := open(t, `{"skills.allowBundled": [], "skills.entries.b.enabled": false, "agents.atlas.skills.b.enabled": true, "agents.atlas.skills.c.enabled": true}`, map[string]string{
		"skills/a/SKILL.md": file("autoload: true", "ALWAYS"), "skills/b/SKILL.md": file("", "LATER"), "skills/c/SKILL.md": file("enabled: false", "NEVER"),
		"skills/broken/SKILL.md": "no front matter",
	})
	const always = "<skill name=\"a\">\nALWAYS\n</skill>"
	for agent, want := range map[string]string{
		"wizard": always,
		"atlas":  always + "\nBefore a job that one of these skills covers, read it with load_skill:\n- b: About it.",
	} {
		if got := c.Prompt(Situation{Agent: agent, Tools: []string{ToolName, "read_file"}}); got != want {
			t.Errorf("%s: prompt %q, want %q", agent, got, want)
		}
	}
}

func TestAgentSkillsConventionLoadsUnchanged(t *testing.T) {
	c := open(t, "{}", map[string]string{
		".env": "hush", "skills/pdf/.env": "hush", "skills/pdf/references/forms.md": "FORMS",
		"skills/pdf/SKILL.md":    "\ufeff---\r\nname: other\r\ndescription: Use when: a PDF has #forms\r\nallowed-tools: Bash(git:*) Read\r\nmetadata:\r\n  version: \"1.0\"\r\n---\r\nSteps\r\n",
		"skills/folded/SKILL.md": "---\nname: folded\ndescription: >\n  Two\n  lines.\nlicense: MIT\n---\nSteps",
	})
	tooltest.Link(t, "../../.env", filepath.Join(c.home, "skills/pdf/link"))
	in := Situation{Tools: []string{ToolName}}
	if got := c.Prompt(in); !strings.Contains(got, "- folded: Two lines.\n- pdf: Use when: a PDF has #forms") {
		t.Errorf("prompt %q", got)
	}
	for name, want := range map[string]string{
		"": "references/forms.md", "./references/forms.md": "FORMS", "../../.env": "has no file", ".env": "has no file", "link": "has no file",
	} {
		if got := loadSkill(t, c, in, tooltest.Args{"name": "pdf", "file": name}).Shown(); !strings.Contains(got, want) {
			t.Errorf("file %q: %q, want %q", name, got, want)
		}
	}
}

func TestEditsKeepGatesAndCanBeUndone(t *testing.T) {
	c := open(t, "{}", nil)
	draft := Draft{Name: "web-fetch", Description: strings.Repeat(`Ours: "long" # text. `, 10) + "End", Body: "---\nBody"}
	if _, err := c.Create(draft); !errors.Is(err, fault.ErrConflict) {
		t.Errorf("Create() error = %v, want a conflict", err)
	}
	s, err := c.Update(draft)
	if err != nil || !s.Customized || s.Description != draft.Description || s.Body != draft.Body || len(s.Requires.Tools) != 1 {
		t.Errorf("Update() = %+v, %v", s, err)
	}
	for _, want := range []string{Reverted, Hidden, Reverted} {
		got, err := c.Delete("web-fetch")
		if s, _ := c.Get("web-fetch"); got != want || err != nil || s.Disabled != (want == Hidden) {
			t.Errorf("Delete() = %q, %v, want %q; disabled %v", got, err, want, s.Disabled)
		}
	}
	draft.Name = "../outside"
	if _, err := c.Create(draft); !errors.Is(err, fault.ErrInvalid) {
		t.Errorf("Create() error = %v, want invalid", err)
	}
}
