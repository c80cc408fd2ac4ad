package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/cabinet/cabinet/internal/platform/config"
	"github.com/cabinet/cabinet/internal/platform/db"
	"github.com/cabinet/cabinet/internal/platform/disk"
	"github.com/cabinet/cabinet/internal/tool/shell"
)

func (e exam) files(context.Context) (found []Finding) {
	if problem := e.Store.Problem(); problem != nil {
		found = append(found, Finding{"settings", Fail, problem.Error(), "Correct it; the files are in " + e.Store.Home() + ". The checks that need the settings were skipped."})
	} else {
		found = append(found, ok("settings", "%s is valid.", e.Store.Path(config.FileName)))
		for _, warning := range e.Store.Warnings() {
			found = append(found, Finding{"settings", Warn, warning, ""})
		}
	}
	if err := disk.Check(e.Store.Home()); disk.Full(err) {
		found = append(found, Finding{"disk", Fail, "The disk of " + e.Store.Home() + " is full, so nothing can be saved.",
			"Free some space. With the server stopped, the workspace's cache/ and logs/ may be deleted."})
	} else if err != nil {
		found = append(found, Finding{"disk", Fail, "Nothing can be written in the workspace: " + err.Error(),
			"Give it to the user that runs Cabinet, on a disk that is not read-only."})
	}
	for _, path := range []string{e.Store.Home(), e.Store.Path(config.EnvName)} {
		if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode()&0o077 != 0 {
			found = append(found, Finding{"workspace", Warn, path + " is open to other users.", "Run: chmod go-rwx " + path})
		}
	}
	return found
}

// Exposure lists the ways in which a server with these settings is more exposed than by default.
func Exposure(s *config.Settings) (found []Finding) {
	if os.Geteuid() == 0 {
		found = append(found, Finding{"server", Warn, "Cabinet is running as root, and so would any command that an agent runs.", "Run it as an ordinary user."})
	}
	if !s.Gateway.Loopback() {
		found = append(found, Finding{"server", Warn, fmt.Sprintf("Cabinet listens beyond loopback, on %s, and speaks plain HTTP.", s.Gateway.Host),
			"Let only a TLS proxy reach it, or set gateway.host to 127.0.0.1."})
	}
	return found
}

func (e exam) server(context.Context) []Finding {
	gateway := e.settings.Gateway
	state := ok("server", "It is running.")
	if !e.Running {
		state = ok("server", "It is not running, and %s is free.", gateway.Address())
		if listener, err := net.Listen("tcp", gateway.Address()); err != nil {
			state = Finding{"server", Fail, fmt.Sprintf("It could not listen on %s: %v.", gateway.Address(), errors.Unwrap(err)), "Run: cabinet config set gateway.port 8001"}
		} else {
			_ = listener.Close()
		}
	}
	found := append([]Finding{state}, Exposure(e.settings)...)
	if slices.ContainsFunc(gateway.OwnerTokens(), func(token string) bool { return len(token) < 16 }) {
		found = append(found, Finding{"server", Warn, "An owner token is short enough to guess.", "Give CABINET_TOKEN, BACKEND_SHARED_SECRET and gateway.wsToken at least 16 random characters."})
	}
	return found
}

func (e exam) database(ctx context.Context) []Finding {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	path, address := e.Store.Path("cabinet.db"), e.settings.Database.URL
	name, remedy := path, "Stop the server and run: cabinet restore --force BACKUP"
	if address != "" {
		name, remedy = "PostgreSQL", "Check that PostgreSQL is up and that DATABASE_URL is right."
	} else if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return []Finding{ok("database", "%s will be made at the first start.", path)}
	}
	switch version, err := db.Inspect(ctx, path, address); {
	case err != nil:
		detail := err.Error()
		if address != "" {
			detail = strings.ReplaceAll(detail, address, "DATABASE_URL")
		}
		return []Finding{{"database", Fail, name + ": " + detail, remedy}}
	case version > db.LatestVersion():
		return []Finding{{"database", Fail, name + " was written by a newer Cabinet.", "Upgrade Cabinet, or restore a backup."}}
	case version < db.LatestVersion():
		return []Finding{ok("database", "%s will be brought up to date at the next start.", name)}
	}
	return []Finding{ok("database", "%s is in order.", name)}
}

func (e exam) tools(context.Context) (found []Finding) {
	switch search := e.settings.Search; {
	case search.Provider == "brave" && search.Brave.APIKey == "":
		found = append(found, Finding{"web search", Fail, "Brave is chosen but has no key.", "Run: cabinet config set search.brave.apiKey"})
	case search.Provider == "searxng" && search.SearXNG.BaseURL == "":
		found = append(found, Finding{"web search", Fail, "SearXNG is chosen but has no address.", "Run: cabinet config set search.searxng.baseUrl URL"})
	}
	for _, name := range slices.Sorted(maps.Keys(e.settings.MCP.Servers)) {
		server, key := e.settings.MCP.Servers[name], "mcp.servers."+name
		if (server.Command == "") == (server.URL == "") {
			found = append(found, Finding{"mcp", Fail, name + " needs either a command or a url.", "Set one of " + key + ".command and " + key + ".url."})
		} else if _, err := exec.LookPath(server.Command); server.Command != "" && err != nil {
			found = append(found, Finding{"mcp", Fail, "The program " + server.Command + " is not installed.", "Install it, or correct " + key + ".command."})
		}
	}
	return found
}

func (exam) programs(context.Context) []Finding {
	sandbox, ocr := ok("sandbox", "Landlock confines commands to files/."), ok("ocr", "Tesseract reads scans.")
	if !shell.Confined() {
		sandbox = Finding{"sandbox", Warn, "Landlock is not available, so every command of an agent asks for approval.", "For commands that run unasked, use a Linux kernel with Landlock switched on."}
	}
	if _, err := exec.LookPath("tesseract"); err != nil {
		ocr = Finding{"ocr", Warn, "Tesseract is not installed, so scanned pages cannot be read.", "Run: apt install tesseract-ocr, or brew install tesseract"}
	}
	return []Finding{sandbox, ocr}
}
