//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
	"github.com/cabinet/cabinet/test/rig"
)

const sumQuestion = "What do the sales add up to?"

// script answers at once, or with the result of a query.
func (l limit) script(r llmtest.Request) llmtest.Reply {
	if results := r.Results(); len(results) > 0 {
		return llmtest.Text(results[0].Text)
	}
	if strings.Contains(r.UserText(), sumQuestion) && r.HasTool("query_table") {
		sums := []string{"(SELECT sum(amount) FROM sales)"}
		for i := range l.copies {
			sums = append(sums, fmt.Sprintf("(SELECT sum(amount) FROM copy%dsales)", i))
		}
		return llmtest.Call("query_table", map[string]string{"sql": "SELECT " + strings.Join(sums, " + ")})
	}
	return llmtest.Text("Noted.")
}

// try prints a row of the table for an input, and others for two queries of it.
func try(binary, dir string, memory uint64, l limit, size int) (err error) {
	data, err := l.make(size)
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp(dir, "home")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	// The PDF engine is compiled once, by the first PDF.
	cache := filepath.Join(dir, "cache")
	if err := errors.Join(os.MkdirAll(cache, 0o700), os.Symlink(cache, filepath.Join(home, "cache"))); err != nil {
		return err
	}
	capped := filepath.Join(home, "capped")
	if err := os.WriteFile(capped, fmt.Appendf(nil, "#!/bin/sh\nulimit -d %d\nexec %q \"$@\"\n", memory>>10, binary), 0o700); err != nil {
		return err
	}
	model := llmtest.New(l.script)
	defer model.Close()
	workspace, err := rig.NewWorkspace(capped, home, nil, "ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=sk-bench-0123456789")
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(home, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	server, err := workspace.Serve(log)
	if err != nil {
		return err
	}
	defer func() {
		server.Kill()
		if _, crash, found := strings.Cut(contents(log.Name()), "fatal error: "); found {
			err = fmt.Errorf("the server crashed: %.2000s", crash)
		}
	}()

	want := `"indexed"`
	switch {
	case size > l.size:
		want = l.refusal
	case l.file == "":
		want = "Noted."
	}
	files := []string{l.file}
	for i := range l.copies {
		files = append(files, fmt.Sprint("copy", i, l.file))
	}
	if err = measure(server, l.name, size, size > l.size, want, files, data); err != nil || l.rows == nil || size > l.size {
		return err
	}
	sum := 0
	for row := range l.rows(size) {
		sum += amountOf(row) * len(files)
	}
	for _, query := range []string{", first query", ", second query"} {
		if err := measure(server, l.name+query, size, false, strconv.Itoa(sum), []string{""}, fmt.Appendf(nil, `{"message":%q}`, sumQuestion)); err != nil {
			return err
		}
	}
	return nil
}

// measure sends the data under each of the names, all at once.
func measure(server *rig.Server, name string, size int, refuse bool, want string, files []string, data []byte) error {
	start, before := time.Now(), cpuSeconds(server.Pid)
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		var requests errgroup.Group
		for _, file := range files {
			requests.Go(func() error {
				status, reply, err := send(rig.Client(server.URL), file, data)
				if err == nil && (refuse != (status >= 400) || status >= 500 || !strings.Contains(reply, want)) {
					err = fmt.Errorf("got %d without %q: %.300s", status, want, reply)
				}
				return err
			})
		}
		err = requests.Wait()
	}()
	own, helper := peaks(server.Pid, done)
	result := "accepted"
	if err != nil {
		result = "FAILED"
	} else if refuse {
		result = "refused"
	}
	fmt.Printf("| %s | %d | %s | %.2f | %.2f | %d | %d |\n", name, size, result, time.Since(start).Seconds(), cpuSeconds(server.Pid)-before, own, helper)
	return err
}

// send uploads a file or, without a name, posts a chat request, whose reply is the answer's text.
func send(client rig.Client, file string, data []byte) (status int, reply string, err error) {
	if file != "" {
		got, err := client.Upload(context.Background(), file, data)
		return got.Status, string(got.Body), err
	}
	got, err := client.Do(context.Background(), http.MethodPost, "/chat", "application/json", data)
	var answer strings.Builder
	for line := range bytes.Lines(got.Body) {
		var event struct{ Type, Content string }
		if json.Unmarshal(bytes.TrimPrefix(line, []byte("data:")), &event) == nil && event.Type == "chunk" {
			answer.WriteString(event.Content)
		}
	}
	return got.Status, cmp.Or(answer.String(), string(got.Body)), err
}

// peaks watches a process until done, and returns in MiB the most that it and any child of it had resident.
func peaks(pid int, done <-chan struct{}) (own, child int) {
	for ended := false; !ended; {
		select {
		case <-done:
			ended = true
		case <-time.After(20 * time.Millisecond):
		}
		own = max(own, resident(strconv.Itoa(pid)))
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid)) // the pattern is valid
		for _, list := range lists {
			for id := range strings.FieldsSeq(contents(list)) {
				// Until it has started its own program, a child has the server's memory.
				if !strings.HasSuffix(contents("/proc/"+id+"/cmdline"), "serve\x00") {
					child = max(child, resident(id))
				}
			}
		}
	}
	return own, child
}

// contents returns a file's text, or nothing if it has gone with its process.
func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func resident(pid string) int {
	var kib int
	_, rest, _ := strings.Cut(contents("/proc/"+pid+"/status"), "VmHWM:")
	_, _ = fmt.Sscan(rest, &kib)
	return kib >> 10
}

// cpuSeconds is the time that a process and its ended children have run.
func cpuSeconds(pid int) (seconds float64) {
	_, rest, _ := strings.Cut(contents(fmt.Sprintf("/proc/%d/stat", pid)), ") ")
	if fields := strings.Fields(rest); len(fields) > 14 {
		for _, field := range fields[11:15] {
			ticks, _ := strconv.Atoi(field)
			seconds += float64(ticks) / 100
		}
	}
	return seconds
}
