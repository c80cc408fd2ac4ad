package config

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/settings.md")

func TestDocsListEverySetting(t *testing.T) {
	const page, marker = "../../../docs/settings.md", "<!-- The rest is generated: go test ./internal/platform/config -run Docs -update -->\n"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(text), marker)
	want := head + marker + reference()
	if *update {
		write(t, page, want)
	} else if string(text) != want {
		t.Error("docs/settings.md is out of date; run: go test ./internal/platform/config -run Docs -update")
	}
}

func code(words ...string) string {
	if strings.Join(words, "") == "" {
		return ""
	}
	return "`" + strings.Join(words, "`, `") + "`"
}

func reference() string {
	var out strings.Builder
	out.WriteString("\n## Known providers\n\n| provider | key | address |\n|---|---|---|\n")
	for _, p := range KnownProviders() {
		fmt.Fprintf(&out, "| `%s` | %s | %s |\n", p.Name, cmp.Or(code(p.KeyEnv), "none needed"), strings.TrimSuffix(code(p.BaseURL)+", or "+code(p.URLEnv), ", or "))
	}
	section := ""
	for _, key := range Keys() {
		group, _, nested := strings.Cut(key.Name, ".")
		if !nested {
			group = "General"
		}
		if group != section {
			section = group
			fmt.Fprintf(&out, "\n## %s\n\n| key | takes | default | variable | meaning |\n|---|---|---|---|---|\n", group)
		}
		takes := cmp.Or(code(key.Enum...), key.Type)
		if key.Secret {
			takes = "secret"
		}
		if key.Type == "true or false" && Defaults().Get(key.Name) == false {
			key.Default = "false"
		}
		fmt.Fprintf(&out, "| `%s` | %s | %s | %s | %s |\n", key.Name, takes, code(strings.Fields(key.Default)...), code(key.Env...), key.Doc)
	}
	return out.String()
}
