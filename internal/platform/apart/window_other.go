//go:build !windows

package apart

import "os/exec"

// HideWindow does nothing here: only Windows opens a console for a program.
func HideWindow(*exec.Cmd) {}
