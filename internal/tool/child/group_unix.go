//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// Detach gives the command a session of its own, away from the server's terminal.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// Kill ends a detached command and whatever it started.
func Kill(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // they may all have ended
	}
}
