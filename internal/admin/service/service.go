// Package service describes Cabinet to systemd and launchd, so that it starts at
// boot or login and after a crash.
package service

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/fault"
)

const label = "app.cabinet.server"

// A Spec says what to run.
type Spec struct {
	OS       string // "linux" or "darwin"
	Program  string
	Home     string // the workspace
	Path     string // PATH, on which tools and MCP servers are found
	UserHome string
	UID      int
	// Account makes it a system service that runs as this user. Empty means one
	// of the user's own.
	Account string
}

// A Unit is a service's file and the commands that switch it on and off.
type Unit struct {
	File, Text      string
	Enable, Disable [][]string
}

// Describe returns the unit for a system.
func Describe(s Spec) (Unit, error) {
	switch s.OS {
	case "linux":
		return systemd(s), nil
	case "darwin":
		return launchd(s), nil
	}
	return Unit{}, fault.Invalid("Cabinet writes services for systemd and launchd only. On Windows, have Task Scheduler run `cabinet start` at log-on.")
}

func systemd(s Spec) Unit {
	quote := func(text string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`).Replace(text) + `"`
	}
	file, scope, account, target := filepath.Join(s.UserHome, ".config/systemd/user/cabinet.service"), "--user", "", "default.target"
	if s.Account != "" {
		file, scope, account, target = "/etc/systemd/system/cabinet.service", "--system", "User="+s.Account+"\n", "multi-user.target"
	}
	return Unit{
		File: file,
		Text: fmt.Sprintf(`[Unit]
Description=Cabinet
After=network-online.target
Wants=network-online.target

[Service]
ExecStart=%s serve --quiet
Environment=%s %s
%sRestart=on-failure
RestartSec=2
TimeoutStopSec=15
UMask=0077
NoNewPrivileges=true

[Install]
WantedBy=%s
`, quote(s.Program), quote("CABINET_HOME="+s.Home), quote("PATH="+s.Path), account, target),
		Enable:  [][]string{{"systemctl", scope, "daemon-reload"}, {"systemctl", scope, "enable", "--now", "cabinet"}},
		Disable: [][]string{{"systemctl", scope, "disable", "--now", "cabinet"}},
	}
}

func launchd(s Spec) Unit {
	dir, domain, account := filepath.Join(s.UserHome, "Library/LaunchAgents"), fmt.Sprint("gui/", s.UID), ""
	if s.Account != "" {
		dir, domain, account = "/Library/LaunchDaemons", "system", "  <key>UserName</key><string>"+html.EscapeString(s.Account)+"</string>\n"
	}
	file := filepath.Join(dir, label+".plist")
	return Unit{
		File: file,
		Text: fmt.Sprintf(`<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
%s  <key>ProgramArguments</key>
  <array><string>%s</string><string>serve</string><string>--quiet</string></array>
  <key>EnvironmentVariables</key>
  <dict>
    <key>CABINET_HOME</key><string>%[4]s</string>
    <key>PATH</key><string>%[5]s</string>
  </dict>
  <key>StandardErrorPath</key><string>%[4]s/logs/console.log</string>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`, label, account, html.EscapeString(s.Program), html.EscapeString(s.Home), html.EscapeString(s.Path)),
		Enable:  [][]string{{"launchctl", "bootstrap", domain, file}},
		Disable: [][]string{{"launchctl", "bootout", domain + "/" + label}},
	}
}
