package config

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

const commented = `// leading
{
  "budget.dailyUsd": /* inline */ 20, // trailing
  providers: {
    anthropic: { apiKey: "${env:KEY}" },
    groq: { apiKey: "dummy-literal-key-0123" }
  } // last
}
`

func TestAnEditChangesOnlyThatValue(t *testing.T) {
	tests := map[string]struct {
		edit     func(*Store) error
		old, new string
	}{
		"in place": {func(s *Store) error { return s.Set("budget.dailyUsd", 7.5) }, "20,", "7.5,"},
		"nested":   {func(s *Store) error { return s.Set("providers.groq.apiKey", "k") }, `"dummy-literal-key-0123"`, `"k"`},
		"new":      {func(s *Store) error { return s.Set("timezone", "UTC") }, "} // last\n", "}, // last\n  \"timezone\": \"UTC\",\n"},
		"unset":    {func(s *Store) error { return s.Unset("budget") }, `"budget.dailyUsd": /* inline */ 20, `, ""},
		"line":     {func(s *Store) error { return s.Unset("providers.anthropic") }, "    anthropic: { apiKey: \"${env:KEY}\" },\n", ""},
		"resolved": {func(s *Store) error { return s.Set("providers.anthropic.apiKey", "from-the-environment") }, "", ""},
		"masked form": {func(s *Store) error {
			form, _ := s.Written()
			if strings.Contains(fmt.Sprint(form, s.Current().Masked("")), "literal") {
				return fmt.Errorf("a secret shows in %v", form)
			}
			return s.Edit(form, nil)
		}, "", ""},
	}
	for name, tt := range tests {
		for _, eol := range []string{"\n", "\r\n"} {
			t.Run(name, func(t *testing.T) {
				s := open(t, strings.ReplaceAll(commented, "\n", eol), "KEY=from-the-environment")
				if err := tt.edit(s); err != nil {
					t.Fatal(err)
				}
				want := strings.ReplaceAll(strings.Replace(commented, tt.old, tt.new, 1), "\n", eol)
				if got, _ := s.Text(); got != want {
					t.Errorf("got\n%s\nwant\n%s", got, want)
				}
			})
		}
	}
}

func TestABadEditIsNotWritten(t *testing.T) {
	s := open(t, commented)
	for key, value := range map[string]any{"budget.dailyUsd": -1, "budget.daily": 1, "timezone": []int{1}} {
		if err := s.Set(key, value); err == nil {
			t.Errorf("%s = %v was accepted", key, value)
		}
	}
	if got, _ := s.Text(); got != commented {
		t.Errorf("the file became\n%s", got)
	}
}

func TestEditsAtOnceAreAllKept(t *testing.T) {
	s := open(t, "")
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			if err := s.Set(fmt.Sprintf("agents.a%d", i), map[string]any{"name": "A"}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got := s.Current().Agents; len(got) != 8 {
		t.Errorf("agents: %v", got)
	}
}

func TestSecretsGoToTheEnvFile(t *testing.T) {
	s := open(t, "", "OUTER=1", "CABINET_TOKEN=t")
	write(t, s.Path(EnvName), "# mine\nexport A=old\nOUTER=2")
	for _, value := range []string{"plain", `pa$$ #word`, `it's "so" $HOME x`, "two\nlines"} {
		if err := s.SetSecret("A", value); err != nil || s.Env("A") != value {
			t.Errorf("%q came back as %q, %v", value, s.Env("A"), err)
		}
	}
	if err := s.SetSecret("A", ""); err != nil {
		t.Fatal(err)
	}
	if got, _ := s.read(EnvName); got != "# mine\nOUTER=2\n" || s.Env("OUTER") != "1" {
		t.Errorf(".env is %q, OUTER %q", got, s.Env("OUTER"))
	}
	if err := s.SetSecret("OUTER", "3"); err == nil {
		t.Error("a value that the environment would hide was accepted")
	}
}
