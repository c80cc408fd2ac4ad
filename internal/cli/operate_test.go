package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/cabinet/cabinet/internal/app/apptest"
	"github.com/cabinet/cabinet/internal/platform/config"
)

func TestTheServerStartsStopsAndKeepsSecretsOutOfItsLogs(t *testing.T) {
	u := newUser(t, nil)
	u.start()
	u.run("start").want(t, 0, "already running")
	u.run("serve").want(t, 1, "already running")
	u.run("status").want(t, 0, "executive, atlas", "websocket")
	u.run("open").want(t, 0, "/auth/link?code=")

	var status struct{ PID int }
	if err := json.Unmarshal([]byte(u.run("status", "--json").want(t, 0).stdout), &status); err != nil {
		t.Fatal(err)
	}
	good := u.read(config.FileName)
	u.write(config.FileName, "{broken")
	u.run("approvals").want(t, 0, "last good settings")
	u.run("status").want(t, 0, "settings problem")
	u.run("restart").want(t, 1, "cabinet.json5 line 1")
	u.write(config.FileName, good)

	// A killed server leaves its record behind, which must mislead nobody.
	if server, err := os.FindProcess(status.PID); err != nil || server.Kill() != nil {
		t.Fatal("cannot kill the server")
	}
	u.run("restart").want(t, 0, "running at")
	u.run("stop").want(t, 0, "Stopped")
	u.run("stop").want(t, 0, "not running")
	u.run("logs").want(t, 0, "INFO  started", "stopping")

	token := strings.TrimSpace(u.run("config", "get", "gateway.token", "--reveal").stdout)
	if logs := u.read("logs/cabinet.log") + u.read("logs/console.log"); strings.Contains(logs, token) || strings.Contains(logs, "code=") {
		t.Errorf("a secret is in the logs:\n%s", logs)
	}
	for _, name := range []string{"", ".env", "cabinet.db", "logs/cabinet.log", "logs/console.log"} {
		if info, err := os.Stat(filepath.Join(u.home, name)); err != nil || runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
			t.Errorf("%q is open to other users: %v, %v", name, info, err)
		}
	}
}

func TestConfigSetMendsABadValueAndKeepsSecretsInTheEnvFile(t *testing.T) {
	u := newUser(t, nil)
	u.write(config.FileName, "{\n  \"budget.dailyUsd\": \"lots\", // agreed in May\n}\n")
	u.run("serve").want(t, 1, "cabinet.json5 line 2: budget.dailyUsd must be")
	u.run("doctor", "--offline").want(t, 1, "FAIL", "budget.dailyUsd")
	u.run("config", "set", "budget.dailyUsd", "50").want(t, 0)
	u.run("config", "set", "budget.dailyUsd", "-1").want(t, 1, "at least 0")
	u.run("config", "set", "budget.dayliUsd", "1").want(t, 1, "Did you mean budget.dailyUsd?")
	const secret = "sk-ant-0123456789-secret"
	shown := u.pipe(secret+"\n", "config", "set", "providers.anthropic.apiKey").want(t, 0).stdout +
		u.run("config", "set", "bindings.telegram.cfo", secret).want(t, 0).stdout + u.run("config", "get").want(t, 0, "budget.dailyUsd = 50").stdout
	want := "{\n  \"budget.dailyUsd\": 50, // agreed in May\n  \"bindings.telegram.cfo\": \"${env:BINDINGS_TELEGRAM_CFO}\",\n}\n"
	if got := u.read(config.FileName); got != want || strings.Contains(shown, secret) || !strings.Contains(u.read(".env"), "ANTHROPIC_API_KEY="+secret) {
		t.Errorf("settings:\n%s\n.env:\n%s\nshown:\n%s", got, u.read(".env"), shown)
	}
}

func TestABackupOfARunningServerRestoresElsewhere(t *testing.T) {
	u, other := newUser(t, nil), newUser(t, nil)
	u.start()
	u.run("upload", u.write("files/lease.md", "The notice period is ninety days.")).want(t, 0)
	archive := filepath.Join(t.TempDir(), "b.zip")
	u.run("backup", archive).want(t, 0)
	u.run("restore", "--force", archive).want(t, 1, "cabinet stop")
	other.run("restore", archive).want(t, 0)
	other.run("search", "--in", "documents", "notice").want(t, 0, "ninety days")
	if other.read(".env") != u.read(".env") {
		t.Error("the secrets differ")
	}
}

func TestMistakesAreNamed(t *testing.T) {
	u := newUser(t, nil)
	u.run("serach").want(t, 2, "search")
	u.run("ask").want(t, 2, "give a question")
	u.run("ask", "--agent", "nobody", "Hello").want(t, 1, "no agent")
	u.run("read", u.home).want(t, 1, "is a folder")
	if got := u.run("read", u.write("a.txt", "one\r\ntwo")).want(t, 0); got.stdout != "one\ntwo\n" {
		t.Errorf("read printed %q", got.stdout)
	}
}

func TestDoctorAndAMaskedFormLeaveSecretsAsTheyAre(t *testing.T) {
	const literal, referred = "dummy-literal-key-0123", "dummy-referred-key-4567"
	const settings = "{\n  \"providers.groq.apiKey\": \"" + literal + "\",\n  \"providers.xai.apiKey\": \"${env:MY_KEY}\",\n}\n"
	u := newUser(t, nil)
	u.write(config.FileName, settings)
	u.write(".env", "MY_KEY="+referred+"\n")
	doctor := u.run("doctor", "--offline")
	u.start()
	variables, shown := u.read(".env"), doctor.stdout+doctor.stderr
	var status struct{ URL string }
	if err := json.Unmarshal([]byte(u.run("status", "--json").want(t, 0).stdout), &status); err != nil {
		t.Fatal(err)
	}
	owner := apptest.Client{T: t, URL: status.URL, Token: strings.TrimSpace(u.run("config", "get", "gateway.token", "--reveal").stdout)}
	form := apptest.Object{}
	for _, key := range []string{"providers.groq.apiKey", "providers.xai.apiKey"} {
		field := owner.Get("/settings/" + key)
		form[key], shown = field.Object()["value"], shown+field.Body
	}
	owner.Do("PATCH", "/settings", form).Want(200)
	if u.read(config.FileName) != settings || u.read(".env") != variables || strings.Contains(shown, literal) || strings.Contains(shown, referred) {
		t.Errorf("settings:\n%s\n.env:\n%s\nshown:\n%s", u.read(config.FileName), u.read(".env"), shown)
	}
}
