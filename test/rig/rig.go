// Package rig builds the real binary and runs it as a process of its own, for
// the tests and benchmarks that kill it, pause it or measure it.
package rig

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// Token is the owner's token in every workspace of a rig.
const Token = "owner-token-for-the-rig-0123456789"

// Build compiles Cabinet into dir and returns the binary's path.
func Build(dir string) (string, error) {
	binary := filepath.Join(dir, "cabinet")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if out, err := exec.Command("go", "build", "-o", binary, "github.com/cabinet/cabinet/cmd/cabinet").CombinedOutput(); err != nil {
		return "", fmt.Errorf("build cabinet: %w\n%s", err, out)
	}
	return binary, nil
}

// A Workspace is a folder and the environment in which the binary is run on it.
type Workspace struct {
	Binary string
	Home   string
	Env    []string // "NAME=value"; a later one wins
}

// NewWorkspace writes the settings, by dot key, into home. Embeddings are off unless they say otherwise.
func NewWorkspace(binary, home string, settings map[string]any, env ...string) (Workspace, error) {
	all := map[string]any{"knowledge.embedder": "off", "memory.extract": false, "alerts.enabled": false, "briefs.enabled": false}
	maps.Copy(all, settings)
	text, err := json.MarshalIndent(all, "", "  ")
	if err == nil {
		err = os.WriteFile(filepath.Join(home, "cabinet.json5"), text, 0o600)
	}
	base := []string{"CABINET_HOME=" + home, "HOME=" + home, "CABINET_TOKEN=" + Token, "PORT=0", "PATH=" + os.Getenv("PATH"), "TZ=UTC"}
	return Workspace{binary, home, append(base, env...)}, err
}

// Command returns a command on the workspace, not yet started.
func (w Workspace) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(w.Binary, args...)
	cmd.Env, cmd.Dir = w.Env, w.Home
	return cmd
}

// A Server is a running `cabinet serve`.
type Server struct {
	*os.Process
	URL string
	cmd *exec.Cmd
}

var runningAt = regexp.MustCompile(`running at (http://[^\s,]+)`)

// Serve starts a server, which logs to log, and returns once it takes requests.
func (w Workspace) Serve(log io.Writer) (*Server, error) {
	cmd := w.Command("serve")
	cmd.Stderr = log
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if found := runningAt.FindStringSubmatch(lines.Text()); found != nil {
			return &Server{cmd.Process, found[1], cmd}, nil
		}
	}
	return nil, errors.Join(errors.New("the server ended before it was ready"), cmd.Wait())
}

// Port returns the setting that makes another server listen where this one does.
func (s *Server) Port() string { return "PORT=" + s.URL[strings.LastIndex(s.URL, ":")+1:] }

// Kill ends the process without warning, and waits until it is gone.
func (s *Server) Kill() {
	_ = s.Process.Kill() // it may have ended already
	_ = s.cmd.Wait()
}

// Stop asks the process to end, and waits until it has.
func (s *Server) Stop() {
	_ = s.Signal(os.Interrupt) // it may have ended already
	_ = s.cmd.Wait()
}
