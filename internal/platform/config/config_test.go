package config

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

func open(t *testing.T, text string, environ ...string) *Store {
	t.Helper()
	home := t.TempDir()
	write(t, filepath.Join(home, FileName), text)
	s, err := Open(home, environ)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestANewWorkspaceIsPrivateAndKeepsItsToken(t *testing.T) {
	home := filepath.Join(t.TempDir(), "new")
	first, err := Open(home, nil)
	if err != nil {
		t.Fatal(err)
	}
	second, _ := Open(home, nil)
	if token := first.Current().Gateway.Token; len(token) < 26 || token != second.Env("CABINET_TOKEN") {
		t.Errorf("tokens %q and %q", token, second.Env("CABINET_TOKEN"))
	}
	for _, name := range []string{"", FileName, EnvName, "files"} {
		if info, err := os.Stat(first.Path(name)); err != nil || runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
			t.Errorf("%q: %v, %v", name, info, err)
		}
	}
	if len(first.Warnings()) > 0 {
		t.Error(first.Warnings())
	}
}

func TestEveryKeyIsDocumentedAndItsDefaultIsValid(t *testing.T) {
	for _, key := range Keys() {
		p, ok := locate(key.Name)
		if !ok || key.Doc == "" {
			t.Errorf("%s lacks a key or doc tag", key.Name)
		} else if err := assign(reflect.New(p.typ).Elem(), p.tag, key.Default); key.Default != "" && err != nil {
			t.Errorf("the default of %s %v", key.Name, err)
		}
	}
}

func TestValues(t *testing.T) {
	tests := map[string]struct {
		text, env, key string
		want           any
	}{
		"default":            {"", "", "budget.dailyUsd", 20.0},
		"dot key":            {`{"budget.dailyUsd": 3.5}`, "", "budget.dailyUsd", 3.5},
		"nested":             {`{agent: {compaction: {enabled: false,},}} // end`, "", "agent.compaction.enabled", false},
		"letter case":        {`{"Budget.DailyUSD": "7"}`, "", "budget.dailyUsd", 7.0},
		"BOM and CRLF":       {"\ufeff{\r\n // c\r\n timezone: 'Asia/Tokyo'\r\n}\r\n", "", "timezone", "Asia/Tokyo"},
		"object replaces":    {`{"agents.a.name": "A", agents: {b: {name: "B"}}}`, "", "agents.a", nil},
		"budget merges":      {`{"budget.dailyUsd": 1, budget: {turnUsd: 2}}`, "", "budget.dailyUsd", 1.0},
		"two budgets merge":  {`{budget: {dailyUsd: 1}, Budget: {turnUsd: 2}}`, "", "budget.dailyUsd", 1.0},
		"null keeps a group": {`{"budget.dailyUsd": 1, budget: null}`, "", "budget.dailyUsd", 1.0},
		"later value wins":   {`{"budget.dailyUsd": 1, budget: {dailyUsd: 2}}`, "", "budget.dailyUsd", 2.0},
		"deny stays":         {`{"security.mode": "deny", security: {allowHosts: []}}`, "", "security.mode", "deny"},
		"agent's deny stays": {`{"security.agents.a.mode": "deny", security: {agents: {b: {}}}}`, "", "security.agents.a.mode", "deny"},
		"any group merges":   {`{"mcp.enabled": false, mcp: {servers: {}}}`, "", "mcp.enabled", false},
		"dot key adds":       {`{agents: {b: {name: "B"}}, "agents.a.name": "A"}`, "", "agents.b.name", "B"},
		"bare model":         {"", "DEFAULT_MODEL=claude-sonnet-4-6", "defaultModel", "anthropic/claude-sonnet-4-6"},
		"file over variable": {`{"gateway.port": 1}`, "PORT=2", "gateway.port", 1},
		"fallback text":      {`{defaultFallback: "a/b, c"}`, "", "defaultFallback", []string{"a/b", "anthropic/c"}},
		"long id":            {`{"users.owner.channelIds.discord": 123456789012345678}`, "", "users.owner.channelIds.discord", "123456789012345678"},
		"reference":          {`{"agents.a.name": "x${env:N}z"}`, "N=y", "agents.a.name", "xyz"},
		"unset reference":    {`{"agents.a.name": "${env:N}"}`, "", "agents.a.name", "${env:N}"},
		"unset secret":       {`{"gateway.wsToken": "${env:N}"}`, "", "gateway.wsToken", ""},
		"provider variable":  {`{providers: {ollama: {}}}`, "GROQ_API_KEY=k", "providers.groq.apiKey", "k"},
		"dotted model":       {`{"models.ollama/llama3.2.contextWindow": 8192}`, "", "models.ollama/llama3.2.contextWindow", 8192},
		"brief variable":     {"", "PRINCIPAL_BRIEF_EOD_TIME=7:00", "briefs.endOfDay", "07:00 UTC"},
		"bad brief variable": {"", "PRINCIPAL_BRIEF_EOD_TIME=soon", "briefs.endOfDay", "18:00"},
		"lifted list":        {`{"security.agents.a.paths.protectedWrite": []}`, "", "security.agents.a.paths.protectedWrite", []string{}},
		"the day's end":      {`{"heartbeat.activeHours.end": "24:00"}`, "", "heartbeat.activeHours.end", "00:00"},
		"unknown key":        {`{"mine.flag": true}`, "", "mine.flag", true},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			if got := open(t, tt.text, tt.env).Current().Get(tt.key); !reflect.DeepEqual(got, tt.want) {
				t.Errorf("%s = %#v, want %#v", tt.key, got, tt.want)
			}
		})
	}
}

func TestABadValueNamesFileKeyAndRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"{\n'budget.dailyUsd': '$20'}":  "cabinet.json5 line 2: budget.dailyUsd must be a plain number",
		"{security: {mode: 'open'}}":    "security.mode must be one of allowlist, deny, full",
		"{timezone: 'Berlin'}":          "timezone must be an IANA time zone",
		"{budget: 5}":                   "budget is a group",
		"{\na: 1\nb: 2}":                "line 2: a comma or } is missing",
		"{\ntimezone: UTC}":             "line 2: a value is missing or lacks its quotes",
		"{timezone: “UTC”}":             "curly",
		"{a: 1":                         "never closed",
		"{'gateway.port': 70000}":       "at most 65535",
		"{'heartbeat.every': 'hourly'}": "such as 30m",
	} {
		if _, err := Parse([]byte(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want %q", text, err, want)
		}
	}
	if _, err := ParseEnv([]byte("A=1\nsk-secret value\nB=2\n")); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "sk-") {
		t.Errorf("a broken .env: %v", err)
	}
}

func TestAnUnknownKeySuggestsTheNearest(t *testing.T) {
	for key, want := range map[string]string{"budget.dailyUs": "budget.dailyUsd", "agents.cfo.modle": "agents.cfo.model", "dailyUsd": "budget.dailyUsd"} {
		if got := open(t, `{"`+key+`": 1}`).Warnings(); len(got) != 1 || !strings.Contains(got[0], "Did you mean "+want+"?") {
			t.Errorf("%s: %q", key, got)
		}
	}
}

func TestAHandEditAppliesAndABrokenOneKeepsTheLastGood(t *testing.T) {
	s := open(t, `{"budget.dailyUsd": 1}`)
	if first := s.Current(); first != s.Current() {
		t.Error("unchanged files were parsed again")
	}
	for _, step := range []struct {
		text   string
		want   float64
		broken bool
	}{{`{"budget.dailyUsd": 2}`, 2, false}, {`{"budget.dailyUsd": }`, 2, true}, {"", 2, true}, {"{}", 20, false}} {
		write(t, s.Path(FileName), step.text)
		if got := s.Current().Budget.DailyUSD; got != step.want || (s.Problem() != nil) != step.broken {
			t.Errorf("after %q: %v, problem %v", step.text, got, s.Problem())
		}
	}
}

func TestADollarInAPasswordStays(t *testing.T) {
	env, err := ParseEnv([]byte("\ufeffA=pa$WORD$1\r\nB=\"${A}!$X\"\r\n"))
	if err != nil || env["A"] != "pa$WORD$1" || env["B"] != "pa$WORD$1!$X" {
		t.Errorf("%q, %v", env, err)
	}
}
