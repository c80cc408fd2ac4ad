package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cabinet/cabinet/internal/llm/llmtest"
)

func TestUploadAndAskNeedNoServer(t *testing.T) {
	u := newUser(t, func(r llmtest.Request) llmtest.Reply {
		if len(r.Results()) == 0 {
			return llmtest.Call("search_knowledge", llmtest.Args{"query": "comparable sales"})
		}
		id := regexp.MustCompile(`id=\\?"(S\d+)\\?" kind=\\?"document`).FindStringSubmatch(string(r.Body))[1]
		return llmtest.Text("Comparable sales rose 15.6% [" + id + "], and margin is 47.3%.\x1b[2J")
	})
	report := u.write("in/q3.md", "# Results\n\nComparable sales rose 15.6% in the quarter.")
	u.write("in/.hidden/notes.md", "private")
	u.write("in/film.mp4", "x")
	u.run("upload", filepath.Dir(report)).want(t, 0, "q3.md: 1 passage", "film.mp4")
	u.run("search", "--in", "documents", "comparable", "sales").want(t, 0, "1. q3.md", "15.6%")

	got := u.run("ask", "How did it go?").want(t, 0, "15.6% [S", "47.3% (untraced)", "47.3% (untraced): No source", "] q3.md", "Cost: $")
	if strings.Contains(got.stdout, "Cost") || strings.Contains(got.stdout, "\x1b") {
		t.Errorf("standard output is not clean: %q", got.stdout)
	}
	var a answer
	if err := json.Unmarshal([]byte(u.pipe("How did it go?", "ask", "--json").want(t, 0).stdout), &a); err != nil {
		t.Fatal(err)
	}
	if a.CostUSD == 0 || len(a.Sources) == 0 || len(a.Figures) != 2 || !a.Figures[0].Traced || strings.Contains(a.Text, "untraced") {
		t.Errorf("answer: %+v", a)
	}
	u.run("usage").want(t, 0, "executive", "of $20.00")
	u.run("status").want(t, 3, "not running")
}

func TestOneBadFileDoesNotStopAnUpload(t *testing.T) {
	u := newUser(t, nil)
	first, twin := u.write("a/plan.md", "Hire two."), u.write("b/plan.md", "Hire none.")
	u.run("upload", u.write("bad.docx", "junk"), "missing.md", first, twin).
		want(t, 1, "bad.docx", "no file missing.md", "plan.md: 1 passage", "same name", "1 file in, 3 failed")
	u.run("upload", first, u.write("plan v2.md", "Hire three.")).want(t, 0, "plan.md: unchanged")
	final := u.write("plan final.md", "Hire four.")
	u.run("upload", final).want(t, 0, "--replaces")
	u.run("upload", final, "--replaces", "plan.md").want(t, 0, "plan final.md: version 2, 1 passage")
}

func TestARepeatedModelCallLeavesNoHalfAnswerInAPipe(t *testing.T) {
	cut := llmtest.Text("Half of an answer that")
	cut.Cut = true
	u := newUser(t, llmtest.Sequence(cut, llmtest.Text("Whole.")))
	if got := u.run("ask", "--no-sources", "Well?").want(t, 0); got.stdout != "Whole.\n" {
		t.Errorf("printed %q", got.stdout)
	}
}

func TestChatAsksBeforeACallRuns(t *testing.T) {
	call := func(name string) llmtest.Reply {
		return llmtest.Call("shell_exec", llmtest.Args{"command": "touch " + name})
	}
	u := newUser(t, llmtest.Sequence(
		call("one"), llmtest.Text("I asked."), llmtest.Text("Made it."),
		call("two"), llmtest.Text("I asked again."), llmtest.Text("Left it.")))
	u.pipe("Make one\nperhaps\nyes\nMake two\nno\n", "chat").want(t, 0, "touch one", "Answer yes, no", "Made it.", "Rejected.")
	for name, want := range map[string]bool{"one": true, "two": false} {
		if _, err := os.Stat(filepath.Join(u.home, "files", name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
	u.run("approvals").want(t, 0, "Nothing waits")
}

// stalling returns a script whose first call never ends, and a channel closed when that begins.
func stalling(t *testing.T) (llmtest.Script, <-chan struct{}) {
	var calls atomic.Int32
	begun := make(chan struct{})
	return func(llmtest.Request) llmtest.Reply {
		if calls.Add(1) > 1 {
			return llmtest.Text("Carried on.")
		}
		close(begun)
		return llmtest.Reply{Wait: t.Context().Done()}
	}, begun
}

func TestATemporaryServerGivesWayAndTheAnswerStillComes(t *testing.T) {
	script, begun := stalling(t)
	u := newUser(t, script)
	asked := make(chan result)
	go func() { asked <- u.run("ask", "Well?") }()
	<-begun
	u.start()
	(<-asked).want(t, 0, "Carried on.")
	u.run("status").want(t, 0)
}

func TestCtrlCStopsTheTurnAndChatGoesOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send Ctrl-C to one process")
	}
	script, begun := stalling(t)
	u := newUser(t, script)
	var out bytes.Buffer
	chat := u.process(&out, "chat")
	chat.Stdin = strings.NewReader("First\nSecond\n")
	if err := chat.Start(); err != nil {
		t.Fatal(err)
	}
	<-begun
	_ = chat.Process.Signal(os.Interrupt)
	_ = chat.Wait()
	result{chat.ProcessState.ExitCode(), out.String(), ""}.want(t, 0, "Stopped.", "Carried on.")
}

func TestCommandsSideBySideShareTemporaryServers(t *testing.T) {
	u := newUser(t, func(llmtest.Request) llmtest.Reply { return llmtest.Text("Noted.") })
	const pairs = 4
	results := make(chan result)
	for i := range pairs {
		path := u.write(fmt.Sprintf("in/%d.md", i), strings.Repeat(fmt.Sprintf("Note %d. ", i), 3000*i+1))
		go func() { results <- u.run("upload", path) }()
		go func() { results <- u.run("ask", "Well?") }()
	}
	for range 2 * pairs {
		if r := <-results; r.code != 0 || !strings.Contains(r.stdout, ".md: ") && !strings.HasPrefix(r.stdout, "Noted.\n") {
			t.Errorf("%+v", r)
		}
	}
}

func TestOverlappingCommandsPayForEachCallOnce(t *testing.T) {
	const commands = 5
	var calls atomic.Int32
	arrived := make(chan chan struct{}, 3*commands)
	u := newUser(t, func(llmtest.Request) llmtest.Reply {
		release := make(chan struct{})
		if calls.Add(1) > commands {
			close(release)
		}
		arrived <- release
		return llmtest.Reply{Text: "Noted.", Wait: release}
	})
	// The first command holds the server, and has its answer while the others still wait.
	first, waiting := u.process(nil, "ask", "Well?"), []chan struct{}{}
	first.Stderr = nil
	notes, _ := first.StderrPipe()
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	firstsCall := <-arrived
	results := make(chan result)
	for range commands - 1 {
		go func() { results <- u.run("ask", "Well?") }()
		waiting = append(waiting, <-arrived)
	}
	close(firstsCall)
	for lines := bufio.NewScanner(notes); lines.Scan() && !strings.Contains(lines.Text(), "Waiting for other"); {
	}
	for _, release := range waiting {
		close(release)
	}
	for range waiting {
		(<-results).want(t, 0, "Noted.")
	}
	if err := first.Wait(); err != nil || calls.Load() != commands {
		t.Errorf("%d calls for %d commands; the first ended with %v", calls.Load(), commands, err)
	}
}

func TestAnApprovalThatRanDoesNotComeBackWithARestore(t *testing.T) {
	u := newUser(t, llmtest.Sequence(llmtest.Call("shell_exec", llmtest.Args{"command": "touch made"}), llmtest.Text("I asked.")))
	u.run("ask", "Make it").want(t, 0, "approvals approve 1")
	archive := filepath.Join(t.TempDir(), "b.zip")
	u.run("backup", archive).want(t, 0)
	u.run("restore", "--force", archive).want(t, 0)
	u.run("approvals", "approve", "1").want(t, 0) // it had not run, so it still waited

	u.run("restore", "--force", archive).want(t, 0, "1 waiting approval")
	u.start()
	u.run("approvals").want(t, 0, "Nothing waits")
	u.run("approvals", "approve", "1").want(t, 1)
	if _, err := os.Stat(filepath.Join(u.home, "files", "made")); err == nil {
		t.Error("the command ran again")
	}
}
