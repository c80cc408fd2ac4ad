package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestOnboardByFormSavesOnlyAtTheEnd(t *testing.T) {
	u := newUser(t, nil)
	const answers = "Acme\nOwls, seed\n14, 2022\nRentals, 1-2M\n$1.2M\nHawks\nGrow\n"
	u.pipe(answers, "onboard").want(t, 1, "Give one amount", "nothing was saved")
	if profile := u.read("company/profile.yaml"); profile != "" {
		t.Fatalf("half a form wrote %s", profile)
	}
	u.pipe(answers+strings.Repeat("\n", 6), "onboard").want(t, 0, "12 of 12", "Saved")
	if profile := u.read("company/profile.yaml"); !strings.Contains(profile, "\n  annual_revenue_arr: 1200000\n") {
		t.Errorf("the profile is\n%s", profile)
	}
}

func TestOnboardByInterviewResumesAndAsksWhoIsLeadership(t *testing.T) {
	u := newUser(t, llmtest.Sequence(llmtest.Text("")))
	u.model.SetScript(llmtest.Sequence(
		llmtest.Call("ask_clarifying_question", llmtest.Args{"question": "Who works there?"}),
		llmtest.Call("emit_company_draft", `{"summary": "Owls.", "profile": {"name": "Acme"}, "people": [{"full_name": "Ana", "is_principal": true}, {"full_name": "Ben"}]}`),
	))
	left := u.run("onboard", "We rent owls", "--file", u.write("files/deck.md", "Forty barns")).want(t, 1, "Who works there?")
	id := regexp.MustCompile(`--resume (\w+)`).FindStringSubmatch(left.stderr)[1]
	u.pipe("Ben does\n\ny\n", "onboard", "--resume", id).want(t, 0, "Name: Acme", "Is Ben leadership", "Saved")
	if !strings.Contains(u.model.Requests()[1].Prompt(), "Forty barns") || !strings.Contains(u.read("company/profile.yaml"), "Acme") {
		t.Error("the deck was not read, or the draft not saved")
	}
}

func TestTheDemoLeavesTheRealWorkspaceAlone(t *testing.T) {
	u := newUser(t, nil)
	u.env = append(u.env, "DATABASE_URL=not-a-database")
	for range 2 {
		u.run("demo", "--load-only").want(t, 0, "Fernway", u.home+"-demo")
	}
	profile, err := os.ReadFile(filepath.Join(u.home+"-demo", "company", "profile.yaml"))
	if own, _ := os.ReadDir(u.home); err != nil || !strings.Contains(string(profile), "Fernway") || len(own) != 1 {
		t.Errorf("the demo's profile: %v; the real workspace holds %v", err, own)
	}
}
