//go:build !unix

package child

import (
	"os/exec"

	"github.com/cabinet/cabinet/internal/platform/apart"
)

// Detach keeps the command from opening a window. There are no process groups here.
func Detach(cmd *exec.Cmd) { apart.HideWindow(cmd) }

// Kill ends the command.
func Kill(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = cmd.Process.Kill() // it may have ended
	}
}
