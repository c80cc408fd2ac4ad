//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/cabinet/cabinet/test/rig"
)

// A product is a running server on a workspace of its own.
type product struct {
	rig.Workspace
	server *rig.Server
	model  *model
}

func withProduct(binary, dir string, settings map[string]any, use func(*product) error) error {
	home, err := os.MkdirTemp(dir, "home")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	p := &product{model: newModel()}
	defer p.model.Close()
	// A rig turns the first four off.
	all := map[string]any{
		"knowledge.embedder": "builtin", "memory.extract": true, "alerts.enabled": true, "briefs.enabled": true,
		"budget.dailyUsd": 1e6, "budget.monthlyUsd": 1e6,
	}
	maps.Copy(all, settings)
	env := []string{"ANTHROPIC_BASE_URL=" + p.model.URL, "ANTHROPIC_API_KEY=sk-bench-0123456789"}
	for _, name := range []string{"DATABASE_URL", "HF_ENDPOINT", "HTTPS_PROXY", "SSL_CERT_FILE"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	if p.Workspace, err = rig.NewWorkspace(binary, home, all, env...); err != nil {
		return err
	}
	defer p.stop()
	if err := p.start(); err != nil {
		return err
	}
	return use(p)
}

func (p *product) start() (err error) {
	if p.server, err = p.Serve(io.Discard); err == nil {
		_, err = p.call(http.MethodGet, "/ready", nil)
	}
	return err
}

func (p *product) stop() {
	if p.server != nil {
		p.server.Stop()
	}
}

func (p *product) call(method, path string, body []byte) ([]byte, error) {
	return accepted(rig.Client(p.server.URL).Do(context.Background(), method, path, "application/json", body))
}

func (p *product) upload(name string, content []byte) error {
	_, err := accepted(rig.Client(p.server.URL).Upload(context.Background(), name, content))
	return err
}

func accepted(reply rig.Reply, err error) ([]byte, error) {
	if err == nil && reply.Status != http.StatusOK {
		err = fmt.Errorf("status %d: %s", reply.Status, reply.Body)
	}
	return reply.Body, err
}

// ask reads a whole answer, which ends only once the turn is on disk.
func (p *product) ask(session string, n int) error {
	body, _ := json.Marshal(map[string]string{"session_id": session, "message": fmt.Sprintf("How long is our runway if we hire engineer number %d?", n)})
	stream, err := p.call(http.MethodPost, "/chat", body)
	if err == nil && (!bytes.Contains(stream, []byte(answer)) || !bytes.Contains(stream, []byte(`"done"`)) || bytes.Contains(stream, []byte(`"type":"error"`))) {
		return fmt.Errorf("a turn failed: %s", stream)
	}
	return err
}

// figure returns the number that follows a name at the start of a line.
func figure(text []byte, name string) (value float64) {
	if found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + `:?\s+([\d.e+]+)`).FindSubmatch(text); found != nil {
		value, _ = strconv.ParseFloat(string(found[1]), 64)
	}
	return value
}

// mib returns a field of the kernel's report on the server's memory.
func (p *product) mib(field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.server.Pid)) // a server that has gone fails its next request
	return figure(status, field) / 1024
}

// settle waits for the background jobs, and returns the processor time used so far.
func (p *product) settle() (time.Duration, error) {
	for {
		metrics, err := p.call(http.MethodGet, "/metrics", nil)
		if err != nil || figure(metrics, `cabinet_jobs{state="waiting"}`)+figure(metrics, `cabinet_jobs{state="running"}`) == 0 {
			return time.Duration(figure(metrics, "process_cpu_seconds_total") * float64(time.Second)), err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
