//go:build !unix

package child

import "os/exec"

// Detach does nothing where there are no process groups.
func Detach(*exec.Cmd) {}

// Kill ends the command.
func Kill(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = cmd.Process.Kill() // it may have ended
	}
}
