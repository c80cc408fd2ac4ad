package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cabinet/cabinet/internal/platform/disk"
)

// Spawn runs this program as a server that outlives the terminal, and waits until
// it answers. What it prints, such as a crash, goes to logs/console.log.
func Spawn(ctx context.Context, home string, environ []string) (Server, error) {
	program, err := os.Executable()
	if err != nil {
		return Server{}, err
	}
	if err := disk.Check(home); disk.Full(err) {
		return Server{}, err // the server could not even write why it ended
	}
	if err := os.MkdirAll(filepath.Join(home, "logs"), 0o700); err != nil {
		return Server{}, err
	}
	console, err := os.OpenFile(filepath.Join(home, "logs", "console.log"), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return Server{}, err
	}
	defer console.Close()
	before, _ := console.Seek(0, io.SeekEnd)

	cmd := exec.Command(program, "serve", "--quiet")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(slices.Clip(environ), "CABINET_HOME="+home), console, console
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return Server{}, err
	}
	ctx, ended := context.WithCancelCause(ctx)
	defer ended(nil)
	go func() {
		_ = cmd.Wait()
		said, _ := io.ReadAll(io.NewSectionReader(console, before, 4096))
		ended(errors.New(cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(said), "cabinet: ")), "the server ended at once")))
	}()
	var server Server
	if !waitFor(ctx, pollEvery, func() bool {
		for _, server = range Lasting(home) {
			if server.PID == cmd.Process.Pid {
				return true
			}
		}
		return false
	}) {
		return Server{}, fmt.Errorf("the server did not start: %w", context.Cause(ctx))
	}
	return server, nil
}
