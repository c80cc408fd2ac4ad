package doctor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cabinet/cabinet/internal/platform/config"
)

const goodKey, badKey = "good-key-0123456789", "revoked-key-0123456789"

func services(w http.ResponseWriter, r *http.Request) {
	switch {
	case !strings.Contains(fmt.Sprint(r.URL, r.Header), goodKey):
		w.WriteHeader(http.StatusUnauthorized)
	case r.URL.Path == "/v1/models/claude-sonnet-4-6":
		fmt.Fprint(w, `{"lifecycle": "deprecated", "retires_at": "2027-02-17T00:00:00Z"}`)
	default:
		fmt.Fprint(w, `{"ok": true, "lifecycle": "active"}`)
	}
}

func TestEachFaultComesWithItsRemedy(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(services))
	defer server.Close()
	tests := map[string]struct {
		file, text string
		level      Level
		want       string
	}{
		"healthy":       {config.FileName, `{}`, OK, "key was not refused"},
		"broken":        {config.FileName, `{"budget.dailyUsd": "lots"}`, Fail, "budget.dailyUsd must be"},
		"misspelt":      {config.FileName, `{timezon: "UTC"}`, Warn, "Did you mean timezone?"},
		"bad key":       {config.FileName, `{"providers.anthropic.apiKey": "` + badKey + `"}`, Fail, "config set providers.anthropic.apiKey"},
		"no key":        {config.FileName, `{defaultFallback: "groq/x"}`, Fail, "GROQ_API_KEY"},
		"stand-in":      {config.FileName, `{deepModel: "groq/x"}`, Warn, "default model stands in"},
		"retired":       {config.FileName, `{fastModel: "claude-3-5-haiku-20241022"}`, Fail, "is retired"},
		"deprecated":    {config.FileName, `{defaultModel: "claude-sonnet-4-6"}`, Warn, "retires 2027-02-17"},
		"bad bot":       {config.FileName, `{"channels.telegram.apiUrl": "${env:URL}", "bindings.telegram.cfo": "` + badKey + `"}`, Fail, "config set bindings.telegram.cfo"},
		"deaf slack":    {config.FileName, `{channels: {slack: {apiUrl: "${env:URL}", botToken: "` + goodKey + `"}}}`, Fail, "SLACK_APP_TOKEN"},
		"unknown agent": {config.FileName, `{defaultAgent: "nobody"}`, Fail, "Correct defaultAgent"},
		"exposed":       {config.FileName, `{"gateway.host": "0.0.0.0"}`, Warn, "beyond loopback"},
		"profile":       {"company/profile.yaml", "company: [unclosed", Fail, "profile.yaml"},
		"damaged":       {"cabinet.db", strings.Repeat("not a database", 100), Fail, "cabinet restore"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			_ = os.Mkdir(filepath.Join(home, "company"), 0o700)
			if err := os.WriteFile(filepath.Join(home, tt.file), []byte(tt.text), 0o600); err != nil {
				t.Fatal(err)
			}
			store, err := config.OpenToEdit(home, []string{"ANTHROPIC_API_KEY=" + goodKey, "ANTHROPIC_BASE_URL=" + server.URL, "URL=" + server.URL})
			if err != nil {
				t.Fatal(err)
			}
			found := Examine(t.Context(), Options{Store: store, Running: true, Now: time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)})
			if !slices.ContainsFunc(found, func(f Finding) bool { return f.Level == tt.level && strings.Contains(f.Detail+f.Remedy, tt.want) }) {
				t.Errorf("no %s with %q in %v", tt.level, tt.want, found)
			}
			if failed := slices.ContainsFunc(found, func(f Finding) bool { return f.Level == Fail }); failed != (tt.level == Fail) {
				t.Errorf("failed = %v: %v", failed, found)
			}
			if strings.Contains(fmt.Sprint(found), "key-0123") {
				t.Errorf("a secret shows in %v", found)
			}
			if after, _ := os.ReadFile(filepath.Join(home, tt.file)); string(after) != tt.text {
				t.Errorf("%s was changed", tt.file)
			}
		})
	}
}

func TestWhatARunningServerReportsIsPassedOn(t *testing.T) {
	health := map[string]any{"channels": []any{
		map[string]any{"name": "slack", "state": "up"},
		map[string]any{"name": "email", "problem": "The password was refused."},
	}}
	found := exam{Options: Options{Health: health}}.live(t.Context())
	if len(found) != 1 || found[0].Check != "email" || found[0].Detail != "The password was refused." {
		t.Errorf("found %v", found)
	}
}
