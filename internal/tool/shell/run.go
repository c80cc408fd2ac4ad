package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/cabinet/cabinet/internal/tool/child"
)

const (
	localTimeout   = 15 * time.Second
	networkTimeout = 2 * time.Minute
	maxOutput      = 512 << 10
)

var (
	errTimeout = errors.New("time limit reached")
	errFlood   = errors.New("output limit reached")
)

// An outcome is what a pipeline printed and how it ended.
type outcome struct {
	output  string
	status  int   // of the last stage
	stopped error // errTimeout, errFlood or nil
}

// A sink collects the output of all stages, and stops them when it is full.
type sink struct {
	mu   sync.Mutex
	text bytes.Buffer
	stop context.CancelCauseFunc
}

func (s *sink) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	room := maxOutput - s.text.Len()
	if len(p) > room {
		s.stop(errFlood)
	}
	s.text.Write(p[:min(len(p), room)])
	return len(p), nil
}

func (s *Shell) run(parent context.Context, stages []stage, timeout time.Duration) (outcome, error) {
	scratch, err := os.MkdirTemp("", "cabinet-shell-")
	if err != nil {
		return outcome{}, fmt.Errorf("make scratch folder: %w", err)
	}
	defer os.RemoveAll(scratch)
	ctx, stop := context.WithCancelCause(parent)
	defer stop(nil)
	defer s.clock.AfterFunc(timeout, func() { stop(errTimeout) }).Stop()

	out := &sink{stop: stop}
	started, err := s.start(ctx, stages, scratch, out)
	if err != nil {
		stop(err)
	}
	var result outcome
	for _, cmd := range started {
		_ = cmd.Wait() // the exit code says how it ended
		child.Kill(cmd)
		result.status = cmd.ProcessState.ExitCode()
	}
	result.output, result.stopped = out.text.String(), context.Cause(ctx)
	if result.stopped != nil && parent.Err() == nil && !errors.Is(result.stopped, err) {
		return result, nil
	}
	return result, errors.Join(err, parent.Err())
}

// start returns the stages that it started, also when a later one fails.
func (s *Shell) start(ctx context.Context, stages []stage, scratch string, out *sink) (started []*exec.Cmd, err error) {
	var input *os.File
	for i, st := range stages {
		cmd := s.command(ctx, st, scratch)
		cmd.Stdout, cmd.Stderr = out, out
		if input != nil {
			cmd.Stdin = input
		}
		if i < len(stages)-1 {
			var output *os.File
			if input, output, err = os.Pipe(); err != nil {
				return started, fmt.Errorf("make pipe: %w", err)
			}
			// Our ends close once all have started, or no stage would see the end of its input.
			defer input.Close()
			defer output.Close()
			cmd.Stdout = output
		}
		if s.confined() {
			err = startConfined(cmd, s.limits(st, scratch))
		} else {
			err = cmd.Start()
		}
		if err != nil {
			return started, fmt.Errorf("start %s: %w", st.args[0], err)
		}
		started = append(started, cmd)
	}
	return started, nil
}

func (s *Shell) command(ctx context.Context, st stage, scratch string) *exec.Cmd {
	home := scratch
	if st.writes {
		home = filepath.Join(s.dir, ".home") // where git and npm look for their settings
	}
	cmd := exec.CommandContext(ctx, st.path)
	cmd.Args, cmd.Dir, cmd.WaitDelay = st.args, s.dir, time.Second
	cmd.Env = append(child.Env(), "HOME="+home, "TMPDIR="+scratch, "GIT_TERMINAL_PROMPT=0", "GIT_CEILING_DIRECTORIES="+filepath.Dir(s.dir))
	cmd.Cancel = func() error { child.Kill(cmd); return nil }
	child.Detach(cmd)
	return cmd
}
